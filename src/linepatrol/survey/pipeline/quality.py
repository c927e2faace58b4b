"""Whether a string shows well enough for "no defect seen" to mean anything."""

import math
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Box, Detections, Floats, Pixels, Size, areas, clip, inside, sides
from linepatrol.core.visibility import Visibility
from linepatrol.inference.traits import framed
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo
from linepatrol.survey.record.coverage import BLURRED, DARK, DISTANT, GLARE, HAZY
from linepatrol.survey.record.observations import ModelBox, as_boxes
from linepatrol.survey.record.sightings import OUT_OF_FRAME, SHOWN
from linepatrol.survey.record.strings import CELLS

LIGHTEST = 110
"""Of 255: the brightest hundredth of the string's box must reach this."""
WHITE, FULL = 0.25, 0.4
"""The most of it that may be white, and that may be pale with one colour at its maximum."""
CONTRAST = 55
"""Of 255: between its darkest and its lightest fiftieth."""
SHARE, PIXELS = 80 / 5472, 48
"""A disc must be this share of the photo's long side wide, and this many pixels.

Below either, a model that looks at boxes loses over a tenth of its recall: see
benchmarks/far_strings.py.
"""
PIXELS_ALONG = 24
"""The same for a model that follows the string's axis."""
SLENDERNESS = 5
"""A string is about this many discs' widths long."""
BLUR, CRISP = 0.58, 0.4
"""Shake blurs a whole photo, so beside a larger string that is blurred, the second limit holds."""
DIAGONAL = 448
"""Blur is measured at about the scale of the second look."""
STEPS = ((0, 1, 9), (1, 0, 9), (1, 1, 7), (1, -1, 7), (1, 2, 5), (2, 1, 5), (1, -2, 5), (2, -1, 5))
"""Blur is measured in these directions, down and across, over so many pixels."""
AT_EDGE = 0.004
"""A box that comes within this share of the photo's long side of the frame is cut by it."""
SURE = 0.5
"""The score at which a photo's second string is more likely there than not."""


def flaws_of(photo: Photo, strings: Detections) -> list[str | None]:
    """For each string, why it can't be judged."""
    flaws: dict[int, str | None] = {}
    for i in np.argsort(-areas(strings.boxes), kind="stable").tolist():
        box, axis = strings.boxes[i], strings.axes[i]
        if axis is None:
            is_distant = disc_width(box) < max(PIXELS, SHARE * max(photo.size))
        else:
            is_distant = axis.width < PIXELS_ALONG
        flaws[i] = _spoilt(photo, box, is_distant, CRISP if BLURRED in flaws.values() else BLUR)
    return [flaws[i] for i in range(len(strings))]


def photo_flaw(photo: Photo, strings: Detections, flaws: list[str | None]) -> str | None:
    """None if any string can be judged, else the largest's flaw. With no string, all of it counts.

    A frame of bare sky or snow is not spoilt, so without a string only darkness is a flaw.
    """
    if not len(strings):
        flaw = _spoilt(photo, np.array([0, 0, *photo.size], float), is_distant=False)
        return flaw if flaw == DARK else None
    return None if None in flaws else flaws[areas(strings.boxes).argmax()]


def judged(
    strings: Detections, flaws: list[str | None], photo: Size, model: Model
) -> list[ModelBox]:
    """A photo's ranked strings as the record keeps them."""
    unmeasured = {kind for (kind, _), evidence in model.card.pairs.items() if not evidence}
    each = zip(as_boxes(strings), strings.axes, flaws, certain(strings), strict=True)
    return [
        box._replace(
            flaw=flaw,
            certain=is_certain,
            hidden=hidden_stretches(axis, box.box, photo),
            is_unmeasured=box.kind in unmeasured,
        )
        for box, axis, flaw, is_certain in each
    ]


def certain(strings: Detections) -> list[bool]:
    """For each of a photo's ranked strings, whether it is surely one more than those before it."""
    shares = inside(strings.boxes, strings.boxes)
    is_nested, counted = np.maximum(shares, shares.T) > 0.7, list[int]()
    for i, axis in enumerate(strings.axes):
        is_new = not counted or strings.scores[i] >= SURE
        for j in counted:
            if axis is None or (other := strings.axes[j]) is None:
                is_new &= not is_nested[i, j]
                continue
            # Steelwork in front of a string leaves two pieces on one line, with a short gap.
            along, beside = other.locate(axis.ends).T
            gap = max(along.min() - other.length, -along.max())
            is_new &= bool(np.abs(beside).max() > 0.6 * other.width or gap > 2 * other.width)
        counted += [i] if is_new else []
    return [i in counted for i in range(len(strings))]


def hidden_stretches(axis: Axis | None, box: Box, photo: Size) -> list[tuple[float, float, str]]:
    """Between shares of its length, with why. Of a model that can't tell, only the frame hides."""
    if axis is None:
        is_cut = min(*box[:2], photo[0] - box[2], photo[1] - box[3]) < AT_EDGE * max(photo)
        return [(0, 1, OUT_OF_FRAME)] * is_cut
    if axis.visibility is None:
        points = axis.at((np.arange(CELLS) + 0.5) * axis.length / CELLS)
        axis = framed(replace(axis, visibility=Visibility.all_shown(points)), photo)
    assert axis.visibility
    shares = axis.locate(axis.visibility.points)[:, 0] / max(axis.length, 1)
    edges = [0, *((shares[1:] + shares[:-1]) / 2).clip(0, 1).round(3).tolist(), 1]
    stretches, start = [], 0
    for state, run in groupby(axis.visibility.states):
        end = start + len(list(run))
        stretches += [(edges[start], edges[end], str(state))] * (state != SHOWN)
        start = end
    return stretches


def disc_width(string: Floats) -> float:
    """An estimate from the string's box, which is wider than a disc if the string is aslant."""
    return min(float(sides(string).min()), math.hypot(*sides(string)) / SLENDERNESS)


def blur(pixels: Pixels) -> float:
    """From 0 to 1: the share of the contrast that more blur would leave (Crete et al., 2007).

    Shake blurs one way only, so the worst direction counts.
    """
    grey, worst = pixels[..., 1].astype(np.int16), 0.0
    mirrored = grey[:, ::-1].copy()
    for down, across, span in STEPS:
        rows = mirrored if across < 0 else grey
        height, width = np.subtract(rows.shape, (span * down, span * abs(across)))
        if min(height, width) > 0:
            first, before, after, last = (
                rows[step * down :, step * abs(across) :][:height, :width]
                for step in (0, span // 2, span // 2 + 1, span)
            )
            sharp, soft = span * np.abs(after - before), np.abs(last - first)
            left, contrast = (x.sum(dtype=np.int32) for x in (np.minimum(sharp, soft), sharp))
            worst = max(worst, float(left / max(contrast, span)))
    return worst


def _spoilt(photo: Photo, box: Floats, is_distant: bool, most_blur: float = BLUR) -> str | None:
    margin = 0.05 * sides(box).min() + 1
    box = clip(box + margin * np.array([-1, -1, 1, 1]), photo.size)
    if not sides(box).all():
        return DISTANT
    scale = min(1, DIAGONAL / math.hypot(*sides(box)))
    width, height = (sides(box) * scale).round().clip(1).astype(int).tolist()
    pixels = photo.view(tuple(box.tolist()), (width, height), slack=1.3)
    colours = pixels[::2, ::2].transpose(2, 0, 1).reshape(3, -1).copy()
    lightest, grey = colours.max(axis=0), np.array([0.299, 0.587, 0.114], np.float32) @ colours
    if _levels(lightest, 0.99)[0] < LIGHTEST:
        return DARK
    if np.mean(grey >= 245) > WHITE or np.mean((lightest >= 250) & (grey > 150)) > FULL:
        return GLARE
    if all(np.ptp(_levels(colour, 0.02, 0.98)) < CONTRAST for colour in colours):
        return HAZY
    if is_distant:
        return DISTANT
    return BLURRED if blur(pixels) > most_blur else None


def _levels(values: NDArray[np.uint8], *shares: float) -> NDArray[np.intp]:
    """Quantiles, by counting, which is several times quicker than sorting."""
    return np.bincount(values).cumsum().searchsorted(np.multiply(shares, len(values)))
