"""The network that a recipe describes."""

from collections.abc import Callable

from linepatrol.nets.base import DetectorNet
from linepatrol.nets.detectors.faster_rcnn import FasterRCNN
from linepatrol.nets.detectors.following import FollowingNet
from linepatrol.nets.detectors.iddet import IDDet
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.nets.layers.quick import use_hardswish
from linepatrol.recipes.schema import Recipe

NETS: dict[str, Callable[[Recipe, int, bool], DetectorNet]] = {
    "one-stage": OneStage,
    "iddet": IDDet,
    "faster-rcnn": FasterRCNN,
}


def build_net(recipe: Recipe, classes: int, download: bool = False) -> DetectorNet:
    """With `download`, the backbone starts from its pretrained weights."""
    kind = FollowingNet if recipe.net.axes else NETS[recipe.net.detector]
    net = kind(recipe, classes, download)
    if recipe.net.hardswish:
        use_hardswish(net)
    net.frozen_statistics = recipe.net.frozen_statistics
    return net
