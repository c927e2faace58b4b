"""Grid and elastic warps of a training view, with the boxes following."""

import cv2
import numpy as np

from linepatrol.core.boxes import Detections, Floats, areas, clip
from linepatrol.training.augment.cutting import BORDER, Cut

CELLS = 5
STRETCH = 0.3
"""A grid's cell grows or shrinks by up to this share."""
SWAY = 0.1
"""An elastic warp moves each knot by up to this share of a cell."""


def grid_warp(rng: np.random.Generator, view: Cut) -> Cut:
    """Each column and each row of a grid is stretched by its own factor."""
    shifts = []
    for length in view.size:
        knots = np.append(0, (1 + rng.uniform(-STRETCH, STRETCH, CELLS)).cumsum())
        at = np.arange(length) + 0.5
        moved = np.interp(at, np.linspace(0, length, CELLS + 1), knots / knots[-1] * length)
        shifts.append(moved - at)
    return _warped(view, np.stack(np.meshgrid(*shifts), -1))


def elastic_warp(rng: np.random.Generator, view: Cut) -> Cut:
    """A smooth random displacement."""
    knots = rng.uniform(-SWAY, SWAY, (CELLS, CELLS, 2)) * min(view.size) / CELLS
    return _warped(view, np.asarray(cv2.resize(knots, view.size, interpolation=cv2.INTER_CUBIC)))


def _warped(view: Cut, field: Floats) -> Cut:
    """Each pixel takes the colour that lay `field` (H, W, 2) away from it."""
    places = np.stack(np.meshgrid(*map(np.arange, view.size)), -1) + field
    x, y = places.astype(np.float32).transpose(2, 0, 1)
    pixels = cv2.remap(view.pixels, x, y, cv2.INTER_LINEAR, borderValue=BORDER)

    def followed(detections: Detections) -> Detections:
        shares = np.stack(np.meshgrid(*[np.linspace(0, 1, 9)] * 2), -1).reshape(-1, 2)
        low, high = detections.boxes[:, None, :2], detections.boxes[:, None, 2:]
        points = moved = low + shares * (high - low)
        for _ in range(20):  # the field is gentle, so this converges to its inverse
            column, row = np.clip(moved.astype(int), 0, np.array(view.size) - 1).transpose(2, 0, 1)
            moved = (moved + points - field[row, column]) / 2
        boxes = clip(np.hstack([moved.min(axis=1), moved.max(axis=1)]), view.size)
        return detections.with_boxes(boxes)[areas(boxes) > 0]

    return Cut(np.asarray(pixels, np.uint8), view.truth.mapped(followed))
