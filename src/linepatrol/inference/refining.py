"""Adaptive Context Refinement (ACR): a second opinion on each box, from a crop around it.

From "Fault Detection in Power Distribution Systems Using Sensor Data and Hybrid YOLO with Adaptive
Context Refinement".
"""

from dataclasses import dataclass, replace

import numpy as np

from linepatrol.core.boxes import Detections, Floats, Pixels, Size, areas, centres, clip, iou, sides
from linepatrol.inference.network import Detector, Runner
from linepatrol.inference.views import GREY
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Refining

SCALES = (1.5, 1.3, 1.1)
MAX_OFFSET = 0.1
"""Of the crop's side."""


def context_scale(box: Floats, photo: Size) -> float:
    """The smaller the box, the more context it gets."""
    share = float(areas(box)) / (photo[0] * photo[1])
    return SCALES[(share > 0.1) + (share > 0.5)]


def region(box: Floats, scale: float) -> Floats:
    half = sides(box) * scale / 2
    return np.hstack([centres(box) - half, centres(box) + half])


def relative(box: Floats, to: Floats) -> Floats:
    """The corners of `box` in shares of the region `to`."""
    return (box - np.tile(to[:2], 2)) / np.tile(sides(to), 2)


def crop(photo: Photo, place: Floats, side: int) -> Pixels:
    """The region `place` as a square, grey beyond the photo's edge."""
    shown = clip(relative(np.array([0.0, 0, *photo.size]), place) * side, (side, side))
    pixels = np.full((side, side, 3), GREY, np.uint8)
    whole = np.hstack([np.ceil(shown[:2]), np.floor(shown[2:])])
    x1, y1, x2, y2 = whole.astype(int).tolist()
    if x2 > x1 and y2 > y1:
        source = np.tile(place[:2], 2) + whole * np.tile(sides(place), 2) / side
        pixels[y1:y2, x1:x2] = photo.view(tuple(source.tolist()), (x2 - x1, y2 - y1))
    return pixels


def score_factor(overlap: float) -> float:
    """A box that the refiner barely moves is trusted more."""
    return 1.05 if overlap > 0.9 else 1.02 if overlap > 0.7 else 0.98 if overlap > 0.5 else 0.90


@dataclass(frozen=True)
class Refined:
    """A detector. It never adds, drops or relabels a detection."""

    detector: Detector
    refiner: Runner
    settings: Refining

    def __call__(self, photo: Photo) -> Detections:
        detections = self.detector(photo)
        boxes, scores = detections.boxes.copy(), detections.scores.copy()
        for i in np.flatnonzero(scores > self.settings.above):
            box, factor = self._refine(photo, detections.boxes[i])
            if self.settings.boxes:
                boxes[i] = box
            if self.settings.rescore:
                scores[i] = min(scores[i] * factor, 1)
        return replace(detections, boxes=boxes, scores=scores).ranked()

    def _refine(self, photo: Photo, box: Floats) -> tuple[Floats, float]:
        """Of the three scales: the best score, then the size rule's, then the least movement."""
        places = np.array([region(box, scale) for scale in SCALES])
        (offsets,) = self.refiner(
            np.stack([crop(photo, place, self.settings.crop) for place in places]),
            np.array([relative(box, place) for place in places], np.float32),
        )
        moved = clip(box + offsets * np.tile(sides(places), 2), photo.size)
        overlaps, usual = iou(box[None], moved)[0].tolist(), context_scale(box, photo.size)
        merits = [(score_factor(x), s == usual, x) for x, s in zip(overlaps, SCALES, strict=True)]
        best = merits.index(max(merits))
        return moved[best], merits[best][0]
