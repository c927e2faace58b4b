"""Copying a real defect onto another string."""

import cv2
import numpy as np

from linepatrol.core.boxes import Detections, Floats, centres, inside, intersections, sides
from linepatrol.core.classes import Classes
from linepatrol.datasets.sample import Truth
from linepatrol.training.augment.cutting import Cut, together

MARGIN = 5
TRIES = 4
HEALTHY = 0.3
"""The share of grafts that hold no defect, or the seam itself would give defects away."""


def graft(rng: np.random.Generator, view: Cut, donor: Cut, classes: Classes) -> Cut:
    """Blend in one of the donor's defects, which takes the colour of its new surroundings."""
    objects = donor.truth.objects.only(classes.parts)
    if not len(objects):
        return view
    part = objects[[int(rng.integers(len(objects)))]]
    extent = np.ceil(sides(part.boxes[0])) + 2 * MARGIN
    source: Floats | None = np.floor(part.boxes[0, [0, 1, 0, 1]] - MARGIN) + np.r_[0, 0, extent]
    if is_healthy := rng.random() < HEALTHY:
        source = _on_string(rng, donor, extent, classes)
    target = _on_string(rng, view, extent, classes)
    if source is None or target is None or not _fits(source, donor):
        return view
    (x1, y1, x2, y2), (left, top, right, bottom) = source.astype(int), target.astype(int)
    pixels = view.pixels.copy()
    pixels[top:bottom, left:right] = _blended(
        donor.pixels[y1:y2, x1:x2].astype(np.float32), pixels[top:bottom, left:right]
    )
    added = Detections.of() if is_healthy else part.with_boxes(part.boxes + target - source)
    return Cut(pixels, together(view.truth, Truth(added, labelled=view.truth.labelled)))


def _blended(patch: np.ndarray, under: np.ndarray) -> np.ndarray:
    """Poisson blending, nearly: the difference along the rim is spread smoothly inwards."""
    rim = np.pad(np.zeros(np.array(patch.shape[:2]) - 4, np.float32), 2, constant_values=1)
    spread = min(rim.shape) / 4
    shift, weight = (
        cv2.GaussianBlur(x, (0, 0), spread) for x in ((under - patch) * rim[..., None], rim)
    )
    y, x = (np.minimum(np.arange(n) + 1, n - np.arange(n)).clip(max=MARGIN) for n in rim.shape)
    alpha = (y[:, None] * x / MARGIN**2)[..., None]
    mixed = (patch + shift / weight[..., None]) * alpha + under * (1 - alpha)
    return np.asarray(np.rint(mixed).clip(0, 255))


def _on_string(
    rng: np.random.Generator, view: Cut, extent: Floats, classes: Classes
) -> Floats | None:
    """A free box between a defect and the middle of its string, which is surely on the discs."""
    every = Detections.join([view.truth.objects, view.truth.ignored])
    strings, parts = view.truth.objects.only(classes.parents).boxes, every.only(classes.parts).boxes
    pairs = np.argwhere(inside(parts, strings) > 0.9)
    for part, string in rng.choice(pairs, TRIES) if len(pairs) else ():
        start, end = centres(parts[part]), centres(strings[string])
        corner = np.rint(start + (end - start) * rng.uniform(0, 1.6) - extent / 2)
        box = np.r_[corner, corner + extent]
        if _fits(box, view) and not intersections(box[None], parts).any():
            return np.asarray(box)
    return None


def _fits(box: Floats, view: Cut) -> bool:
    return bool(box.min() >= 0 and (box[2:] <= view.size).all())
