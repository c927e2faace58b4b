"""Whether a photo is too dark, distant or blurred for "no defect seen" to mean anything."""

import math

import numpy as np

from linepatrol.boxes import Detections, Floats, Pixels, areas, sides
from linepatrol.photos.photo import Photo

DARK = 50
"""Of 255: the brightest twentieth of the string's box must reach this."""
SHARE, PIXELS = 80 / 5472, 48
"""A disc must be this share of the photo's long side wide, and this many pixels.

Below either, the default model loses over a tenth of its recall: see benchmarks/far_strings.py.
"""
SLENDERNESS = 5
"""A string is about this many discs' widths long."""
BLURRED = 0.62
DIAGONAL = 448
"""Blur is measured at about the scale of the second look."""
SPAN = 9


def flaw_of(photo: Photo, strings: Detections) -> str | None:
    """By the largest string, which is what the photo was taken for; with none, by all of it."""
    box = (
        strings.boxes[areas(strings.boxes).argmax()]
        if len(strings)
        else np.array([0, 0, *photo.size])
    )
    diagonal = math.hypot(*sides(box))
    width, height = (sides(box) * min(1, DIAGONAL / diagonal)).round().clip(1).astype(int).tolist()
    pixels = photo.view(tuple(box.tolist()), (width, height), slack=1.3)
    if np.percentile(pixels[::2, ::2].max(axis=2), 95) < DARK:
        return "dark"
    if len(strings) and disc_width(box) < max(PIXELS, SHARE * max(photo.size)):
        return "distant"
    return "blurred" if blur(pixels) > BLURRED else None


def disc_width(string: Floats) -> float:
    """An estimate from the string's box, which is wider than a disc if the string is aslant."""
    return min(float(sides(string).min()), math.hypot(*sides(string)) / SLENDERNESS)


def blur(pixels: Pixels) -> float:
    """From 0 to 1: the share of the contrast that more blur would leave (Crete et al., 2007).

    Shake blurs one way only, so the worse axis counts.
    """
    grey, worst = pixels[..., 1].astype(np.float32), 0.0
    for rows in (one for one in (grey, grey.T) if len(one) > SPAN):
        sharp = np.abs(np.diff(rows, axis=0))[SPAN // 2 : -(SPAN // 2)]
        soft = np.abs(rows[SPAN:] - rows[:-SPAN]) / SPAN
        worst = max(worst, float(np.minimum(sharp, soft).sum() / max(sharp.sum(), 1)))
    return worst
