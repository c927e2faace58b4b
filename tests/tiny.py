"""Settings that shrink each family of recipe until a test can afford it."""

from linepatrol.core.settings import merged
from linepatrol.recipes.load import load_recipe
from linepatrol.recipes.schema import Augment

SMALL = {
    "looks": {"size": 128},
    "views": {"shapes": [[128, 96]], "rotation": 0},
    "augment": Augment().model_dump(),
    "optimiser": {"batch": 2, "accumulate": 1, "averaging": 0.5, "averaging_ramp": 0},
    "validation": {"times": 1},
}
TWO_GRAPHS = {
    "net": {"backbone": "convnext_atto.d2_in1k", "pretrained": False, "width": 16},
    "optimiser": {"rate": 1e-3},
}
RECIPES = {
    "yolo12n": {"optimiser": {"rate": 0.003}},
    "faster-yolo12n": {"net": {"int8_attention": True}, "optimiser": {"rate": 0.003}},
    "rppva": {"optimiser": {"rate": 0.003}},
    "iddet-small": TWO_GRAPHS | {"decoder": {"stages": 2}, "sampling": {"boxes": 20, "steps": 2}},
    "faster-rcnn": TWO_GRAPHS,
}


def tiny(name):
    return load_recipe(name, merged(SMALL, RECIPES[name]))
