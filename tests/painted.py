"""Photos of flat rectangles, and a network that finds them by colour: a known right answer."""

import cv2
import numpy as np
from PIL import Image

from linepatrol.core.boxes import Detections
from linepatrol.core.classes import assume_classes

CLASSES = assume_classes(["insulator", "broken", "flashover"])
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
