"""Photos of flat rectangles, and a network that finds them by colour: a known right answer."""

import cv2
import numpy as np
from PIL import Image

from linepatrol.core.boxes import Detections
from linepatrol.core.classes import assume_classes
from linepatrol.inference.tracing import CELL, USUAL_WIDTH
from linepatrol.model.architecture import Following
from linepatrol.model.card import read_card, with_thresholds
from linepatrol.model.loading import Model, model_folder

CLASSES = assume_classes(["insulator", "broken", "flashover"])
THRESHOLDS = {"insulator": 0.38, "broken": 0.29, "flashover": 0.38}
DISCS = 14
"""Of every painted string, for the detector that counts them."""
_COLOURS = {"insulator": (0, 0, 255), "broken": (255, 0, 255), "flashover": (0, 255, 255)}


def paint(objects, size=(800, 600), ground=0):
    """`objects` are (label, box), strings first."""
    pixels = np.full((size[1], size[0], 3), ground, np.uint8)
    for label, (x1, y1, x2, y2) in objects:
        pixels[y1:y2, x1:x2] = _COLOURS[label]
    return pixels


def save(path, objects, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(paint(objects, **options)).save(path, quality=95, subsampling=0)
    return path


def by_colour(views, smallest=4):
    """A network that, like a real one, can't see what is under `smallest` pixels."""
    results = []
    for view in views:
        boxes, labels = [], []
        for label, channel in (("insulator", 2), ("broken", 0), ("flashover", 1)):
            mask = (view[..., channel] > 127).astype(np.uint8)
            for x, y, w, h, _ in cv2.connectedComponentsWithStats(mask)[2][1:]:
                if max(w, h) >= smallest:
                    boxes.append([x, y, x + w, y + h])
                    labels.append(label)
        results.append(Detections.of(boxes, labels, [0.9] * len(labels)))
    return results


def with_maps(views):
    """`by_colour` as the graph of a model that follows strings, which must be level or upright."""
    (found,) = by_colour(views)
    scores = found.scores[:, None] * (found.labels[:, None] == CLASSES.names)
    maps = _maps(found.only(["insulator"]).boxes, views.shape[1:3])
    # A graph always gives some box, if only with no score.
    boxes, scores = np.vstack([found.boxes, [0, 0, 1, 1]]), np.vstack([scores, [0, 0, 0]])
    return [output[None].astype(np.float32) for output in (boxes, scores, maps)]


def _maps(strings, shape):
    """The channels of `Maps`: centre line, discs, width, and cos and sin of twice the angle."""
    maps = np.zeros((5, shape[0] // CELL, shape[1] // CELL))
    for box in strings:
        left, top, right, bottom = np.rint(box / CELL).astype(int).clip(0, maps.shape[:0:-1] * 2)
        x, y = (np.arange(left, right) + 0.5) * CELL, (np.arange(top, bottom)[:, None] + 0.5) * CELL
        sides = (x - box[0]) / (box[2] - box[0]), (y - box[1]) / (box[3] - box[1])
        is_level = box[2] - box[0] >= box[3] - box[1]
        along, across = sides if is_level else sides[::-1]
        line = np.exp(-0.5 * np.square((across - 0.5) / 0.09))
        discs = line * np.sin(np.pi * DISCS * along) ** 4
        width = np.log(min(box[2:] - box[:2]) / USUAL_WIDTH)
        channels = line, discs, width, 1 if is_level else -1, 0
        maps[:, top:bottom, left:right] = np.broadcast_arrays(*channels)
    return maps


def painted_model():
    """The shipped kind of model around `with_maps`, with classes and thresholds of its own."""
    card = read_card(folder := model_folder("default"))
    strips = card.architecture.strips.model_copy(update={"turn": 1})  # it has no cells to turn
    own = {
        "classes": with_thresholds(CLASSES, THRESHOLDS),
        "graphs": {
            "detector": card.graphs["detector"].model_copy(update={"classes": CLASSES.names})
        },
        "architecture": Following(strips=strips),
        "curves": {},
        "refining": None,
    }
    return Model(folder, card.model_copy(update=own), engine=lambda *_: with_maps)
