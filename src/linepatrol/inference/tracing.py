"""Reading strings' axes and discs from a network's maps. Lengths are in pixels of the view."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.axes import BULGE, Axis, Points
from linepatrol.core.boxes import Floats, centres, sides
from linepatrol.core.visibility import DiscState

CELL = 4
"""Pixels of the view to a cell of the maps."""
USUAL_WIDTH = 32
"""The width map holds the logarithm of a disc's width over this."""
BRIDGE = 1.3
"""A gap in a centre line that is shorter than this many disc widths is something in front."""
TWIN = 0.2
"""A second line in a strip must average this to be a string of its own."""
APART = 0.22
"""Nearer than this many disc widths, a second line is the flank of the first."""
ONWARD, PATCH = 0.3, 0.2
"""What the line map must reach to lengthen an axis, and to suggest a string by itself."""
PEAK = 0.2
"""What the disc map must reach on a disc."""
SIGHTS: tuple[DiscState, ...] = ("shown", "covered", "end-on")
"""The states that a network maps. The others follow from the frame and the pixels."""
_SHARES = np.linspace(0.03, 0.97, 24)
"""Where along a strip a straight line is sampled."""
UNEVEN = 0.28
"""Discs are counted only if no gap is further than this share of a pitch from a whole number."""


@dataclass(frozen=True, eq=False)
class Maps:
    """Each is (rows, columns). `line` and `disc` peak at 1 on centre lines and disc centres.

    `cos` and `sin` are of twice the string's angle, since a string has no front. A network with
    traits adds probabilities on the centre lines: `kinds` (3, rows, columns) of each of `KINDS`,
    and `sights` of each of `SIGHTS`.
    """

    line: NDArray[np.float32]
    disc: NDArray[np.float32]
    log_width: NDArray[np.float32]
    cos: NDArray[np.float32]
    sin: NDArray[np.float32]
    kinds: NDArray[np.float32] | None = None
    sights: NDArray[np.float32] | None = None

    @classmethod
    def of(cls, channels: NDArray[np.float32]) -> "Maps":
        """From a graph's output for one view."""
        traits = np.split(channels[5:], 2) if len(channels) > 5 else []
        return cls(*channels[:5], *traits)

    def cell(self, points: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and columns that hold these points, or the nearest that exist."""
        height, width = self.line.shape
        within = np.minimum(np.maximum(points / CELL, 0), (width - 1, height - 1))
        columns, rows = within.astype(np.intp).T
        return rows, columns

    def width(self, cells: tuple[NDArray[np.intp], ...], weights: NDArray[np.floating]) -> float:
        logarithm = self.log_width[cells] @ (weights := weights + 1e-12) / weights.sum()
        return USUAL_WIDTH * math.exp(min(max(logarithm, -2.5), 3))


def axis_in(box: Floats, maps: Maps) -> Axis:
    """The straight axis of the string whose upright box this is."""
    (top, bottom), (left, right) = maps.cell(box.reshape(2, 2))
    step = 1 + int(min(bottom - top, right - left)) // 40
    rows, columns = np.mgrid[top : bottom + 1 : step, left : right + 1 : step].reshape(2, -1)
    middle, half, cells = centres(box), sides(box) / 2, (rows, columns)
    offsets = (np.column_stack([columns, rows]) + 0.5) * CELL - middle
    on_line = maps.line[cells].astype(np.float64) ** 2 + 1e-9
    central = on_line * np.exp(-3 * np.square(offsets / (half + CELL)).sum(axis=1))
    angle = np.arctan2(central @ maps.sin[cells], central @ maps.cos[cells]) / 2
    width, shift = maps.width(cells, central), np.zeros(2)
    for band in (0.4, 0.25, 0.2):
        frame = _frame(angle)
        along, beside = ((offsets - shift) @ frame.T).T
        weights = on_line * np.exp(-0.5 * np.square(beside / max(band * width, CELL)))
        weights /= weights.sum() + 1e-300
        # The added terms keep a short string to the angle that the maps give.
        lever, mean = along - weights @ along, weights @ beside
        slope = weights @ (lever * beside) / (weights @ lever**2 + 0.25 * width**2)
        shift, angle = shift + frame[1] * (mean - slope * (weights @ along)), angle + slope
    frame, width = _frame(angle), maps.width(cells, weights)
    reach = np.hypot(*(frame * [[BULGE * width], [width / 2]]))
    length = max(float((half - reach) @ np.abs(frame[0])) + BULGE * width, 0.3 * width)
    return Axis(middle + shift + np.outer([-length, length], frame[0]), width)


def lines_in(maps: Maps) -> list[tuple[Axis, float]]:
    """Each patch of centre line as a short axis, with the patch's mean. The brightest come first.

    A string behind steel may show here and get no box.
    """
    import cv2  # not at start-up: only this detector has a use for it

    is_lit = maps.line > PATCH
    count, patches, facts, _ = cv2.connectedComponentsWithStats(is_lit.astype(np.uint8))
    means = np.bincount(patches[is_lit], maps.line[is_lit], count) / facts[:, 4].clip(1)
    lines = []
    for i in (i for i in range(1, count) if facts[i, 4] >= 4):
        corner, extent = facts[i, :2], facts[i, 2:4]
        box = np.r_[corner, corner + extent] * float(CELL)
        margin = 0.3 * maps.width(maps.cell(centres(box)[None]), np.ones(1))
        lines.append((axis_in(box + np.array([-1, -1, 1, 1]) * margin, maps), float(means[i])))
    return sorted(lines, key=lambda pair: -pair[1])


def lengthened(axis: Axis, maps: Maps) -> Axis:
    """As far as its centre line goes on. A long string's box often holds only a part of it."""
    steps, size = np.arange(1, 200) * max(axis.width / 4, CELL), np.array(maps.line.shape[::-1])
    reach = []
    for along in (-steps, axis.length + steps):
        points = axis.at(along)
        is_on = (maps.line[maps.cell(points)] > ONWARD) & (
            points == points.clip(0, size * CELL)
        ).all(1)
        reach.append(steps[0] * np.append(is_on, False).argmin())
    return Axis(axis.at([-reach[0], axis.length + reach[1]]), axis.width)


def trace(maps: Maps, guess: Axis) -> list[tuple[Axis, float]]:
    """In a level strip: the string nearest to `guess`, and any twin. Each has its line's mean."""
    line, lines = maps.line.copy(), list[tuple[Axis, float]]()
    rows, columns = np.arange(len(line))[:, None], np.arange(line.shape[1])
    first, last = np.sort(maps.cell(guess.ends)[1])
    for least in (0.03, TWIN):
        if line[:, first : last + 1].max(axis=0).mean() < least:
            break
        track, level = _straight_track(line, first, last)
        if level < least:
            break
        run = (columns >= first) & (columns <= last)
        for _ in range(2):
            near = line * (np.abs(rows - track) <= max(0.17 * guess.width / CELL, 1.5))
            profile, mass = near.max(axis=0), near.sum(axis=0) + 1e-9
            run = _run(profile, run, BRIDGE * guess.width / CELL)
            if (length := run.sum() * CELL / guess.width) < 0.5 or run.sum() < 3:
                return lines
            heights = (near * rows).sum(axis=0) / mass
            heights = np.where(profile > 0.02, heights, track)
            degree = 2 if length > 6 else 1
            curve = _polynomial(columns[run], heights[run], profile[run] + 1e-3, degree)
            track = curve(columns.clip(*columns[run][[0, -1]]))
        start, end = columns[run][[0, -1]]
        knots = np.linspace(start - 0.5, end + 0.5, 7 if degree == 2 else 2)
        path = (np.column_stack([knots, curve(knots)]) + 0.5) * CELL
        points = (np.column_stack([columns, track]) + 0.5) * CELL
        axis = Axis(path, maps.width(maps.cell(points[run]), profile[run]))
        lines.append((replace(axis, discs=_discs(maps, axis, points)), float(profile[run].mean())))
        line[np.abs(rows - track) <= APART * axis.width / CELL] = 0
    return lines


def _frame(angle: float) -> Floats:
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _straight_track(line: NDArray[np.float32], first: int, last: int) -> tuple[Floats, float]:
    """The row at each column of the best straight line between these columns, and its mean."""
    ends, tracks, priors = _tracks(len(line))
    sampled = line[:, np.rint(first + (last - first) * _SHARES).astype(np.intp)]
    means = sampled.take(tracks).mean(axis=1)
    best = int((means * priors).argmax())
    left, right = ends[best]
    slope = (right - left) / max(last - first, 1)
    return left + slope * (np.arange(line.shape[1]) - first), float(means[best])


@cache
def _tracks(height: int) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Every straight line across a strip of this many rows: its two end rows (N, 2), its flat
    indices (N, shares) into the columns at `_SHARES`, and a prior for the central ones.
    """
    ends = np.mgrid[1 : height - 1, 1 : height - 1].reshape(2, -1).T
    rows = np.rint(ends[:, :1] + np.diff(ends) * _SHARES).astype(np.intp)
    astray = np.square(ends + 0.5 - height / 2).sum(axis=1) / height**2
    return ends, rows * len(_SHARES) + np.arange(len(_SHARES)), 1 - 1.2 * astray


def _polynomial(
    x: NDArray[np.intp], y: Floats, weights: NDArray[np.floating], degree: int
) -> Callable[[NDArray[np.number]], Floats]:
    """As `np.polyfit`, whose checks and scaling take longer than a strip's few dozen points."""
    middle, powers = x[len(x) // 2], np.arange(degree + 1)
    terms = (x - middle)[:, None] ** powers * weights[:, None].astype(np.float64)
    factors = np.linalg.solve(terms.T @ terms, terms.T @ (y * weights))
    return lambda at: np.asarray((at - middle)[:, None] ** powers @ factors)


def _run(profile: NDArray[np.float32], within: NDArray[np.bool_], gap: float) -> NDArray[np.bool_]:
    """The unbroken stretch of the line that has most of itself `within` these columns."""
    ordered, columns = np.sort(profile[within]), np.arange(len(profile))
    quartile = np.interp(0.75 * (len(ordered) - 1), columns[: len(ordered)], ordered)
    lit = columns[profile >= 0.45 * quartile]
    stretch = np.concatenate([[0], (lit[1:] - lit[:-1] > gap).cumsum()])
    best = lit[stretch == np.bincount(stretch, (profile * within)[lit]).argmax()]
    return np.asarray((columns >= best[0]) & (columns <= best[-1]))


def _discs(maps: Maps, axis: Axis, track: Points) -> Points | None:
    """Evenly spaced peaks from tip to tip, with those that steel hides filled in; or None."""
    rows, columns = maps.cell(track)
    heat = maps.disc[(rows + np.arange(-1, 2)[:, None]).clip(0, len(maps.disc) - 1), columns]
    edged = np.concatenate([[0], heat.max(axis=0), [0]])
    before, here, after = edged[:-2], edged[1:-1], edged[2:]
    (start, _), (end, _) = axis.ends
    inside = (track[:, 0] > start - 0.1 * axis.width) & (track[:, 0] < end + 0.1 * axis.width)
    peaks = np.flatnonzero((here > before) & (here >= after) & (here > PEAK) & inside)
    peaks = peaks[here[peaks] > 0.4 * np.median(here[peaks])] if len(peaks) else peaks
    if len(peaks) < 2:
        return None
    bend = (before + after - 2 * here)[peaks]
    places = track[peaks, 0] + CELL * (before - after)[peaks] / (2 * bend)
    gaps = np.diff(places)
    # Perspective changes the pitch along a string, so each gap is judged by its neighbours.
    mirrored = np.concatenate([gaps, gaps[::-1]])
    windows = mirrored.take(np.arange(len(gaps))[:, None] + np.arange(-3, 4), mode="wrap")
    pitches = np.sort(windows)[:, 3]
    steps = np.rint(gaps / pitches)
    numbers = np.r_[0, np.cumsum(steps)]
    spare = np.array([places[0] - start, end - places[-1]])
    if (
        (np.abs(gaps / pitches - steps) > UNEVEN * np.sqrt(steps)).any()
        or len(peaks) < 0.75 * (numbers[-1] + 1)
        or (spare > 0.45 * axis.width + pitches[[0, -1]] / 2).any()
    ):
        return None
    every = np.interp(np.arange(numbers[-1] + 1), numbers, places)
    return np.column_stack([every, np.interp(every, *track.T)])
