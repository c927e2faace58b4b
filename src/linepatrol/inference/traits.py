"""Reading a string's kind, and which of its discs show, from a view and a network's maps of it."""

from dataclasses import replace

import numpy as np

from linepatrol.core.axes import Axis, Points
from linepatrol.core.boxes import KINDS, Floats, Mask, Pixels, Size, centres, sides
from linepatrol.core.visibility import Visibility
from linepatrol.inference.tracing import SIGHTS, Maps

PITCH = 0.55
"""Of a usual disc, in its widths. Points are this far apart where the discs are not counted."""
SHOWN = 0.75
"""A disc is shown if the network gives that this probability. Any higher, and over a fifth of the
plain real strings in validation photos have a disc that is not."""
PAST, BARRED = 0.25, 0.2
"""A string is often traced only up to the steel that crosses it. More may lie behind that, if this
many disc widths past an end are covered with this probability."""
BLACK, SKY = 38, 150
"""A disc is dark if it is mostly under the first level, and nearly all the rest over the second,
as the sky between thin discs is."""
FITTING = 0.7
"""The frame must hold this many disc widths beyond an end, to show that no disc follows."""
_FACE = np.mgrid[-0.12:0.12:3j, -0.36:0.36:7j].reshape(2, -1).T
"""Points on a disc, along and across its string, in its widths."""
_MIDDLE = np.mgrid[-0.2:0.2:5j, -0.2:0.2:5j].reshape(2, -1).T


def kind_at(maps: Maps, points: Points) -> str:
    """The likeliest kind at these points, by those on a centre line most; "" if it maps none."""
    if maps.kinds is None:
        return ""
    cells = maps.cell(points)
    return KINDS[int((maps.kinds[:, *cells] @ (maps.line[cells] + 0.05)).argmax())]


def kind_in(maps: Maps, box: Floats) -> str:
    return kind_at(maps, centres(box) + _MIDDLE * sides(box))


def with_visibility(axis: Axis, maps: Maps, pixels: Pixels) -> Axis:
    """`axis` is in the view `pixels`. A network with no traits leaves it as it is."""
    if maps.sights is None:
        return axis
    points = axis.discs
    if points is None:
        count = max(1, round(axis.length / axis.width / PITCH))
        points = axis.at((np.arange(count) + 0.5) * axis.length / count)
    shown, *hidden = maps.sights[:, *maps.cell(points)]
    places = np.where(shown >= SHOWN, 0, 1 + np.argmax(hidden, axis=0))
    past = axis.at([-PAST * axis.width, axis.length + PAST * axis.width])
    covered = SIGHTS.index("covered")
    places[np.array([0, -1])[maps.sights[covered][*maps.cell(past)] >= BARRED]] = covered
    visibility = Visibility(points, tuple(SIGHTS[place] for place in places))
    faces = (points[:, None] + _FACE * axis.width @ axis.frame).astype(np.intp)
    x, y = np.minimum(np.maximum(faces, 0), np.array(pixels.shape[1::-1]) - 1).T
    levels = pixels[y, x].max(axis=2)
    black, sky = (levels < BLACK).mean(axis=0), (levels > SKY).mean(axis=0)
    is_dark = (black >= 0.5) & (black + sky >= 0.8)
    return replace(axis, visibility=visibility.hiding(is_dark & (places == 0), "dark"))


def framed(axis: Axis, photo: Size, beyond: float = FITTING) -> Axis:
    """With the discs marked that the frame cuts, and an end past which it may hide more."""
    if axis.visibility is None:
        return axis

    def outside(points: Points) -> Mask:
        return np.asarray(((points < 0) | (points > photo)).any(axis=1))

    points, across = axis.visibility.points, 0.35 * axis.width * axis.frame[1]
    is_cut = outside(points + across) | outside(points - across)
    reach = beyond * axis.width
    before, after = outside(axis.at([-reach, axis.length + reach]))
    is_cut[0] |= before
    is_cut[-1] |= after
    return replace(axis, visibility=axis.visibility.hiding(is_cut, "out-of-frame"))


def upright_axis(box: Floats) -> Axis:
    """For a pin insulator, which stands upright and is about as wide as its box."""
    width, height = np.maximum(sides(box), 1)
    ends = centres(box) + np.outer([-0.5, 0.5], [0, height])
    return Axis(ends, float(np.sqrt(width * min(width, height))))
