"""A map of the towers by state, as SVG. It needs no tiles."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

import numpy as np

from linepatrol.core.boxes import Box, Floats
from linepatrol.photos.earth import in_space, middle
from linepatrol.survey.exports.report.svg import INK, LETTER, add, add_north, new_svg
from linepatrol.survey.record import coverage, states
from linepatrol.survey.record.states import STATES, Tower

COLOURS = {
    states.NEEDS_CREW: "#b42318",
    states.TO_REVIEW: "#c26a00",
    coverage.NOT_PHOTOGRAPHED: "#6b4fbb",
    coverage.UNJUDGED: "#a03a8f",
    coverage.PARTLY: "#7a6a00",
    states.TO_WATCH: "#1769aa",
    coverage.UNVERIFIED: "#6b7785",
    states.REPAIRED: "#0b7a85",
    states.NO_DEFECT: "#2f7d4f",
}
SHAPES = dict.fromkeys(STATES, "dot") | {states.NEEDS_CREW: "triangle", states.TO_REVIEW: "square"}
SHAPES |= dict.fromkeys((coverage.NOT_PHOTOGRAPHED, coverage.UNJUDGED, coverage.PARTLY), "ring")
"""So that it can be read in black and white. A ring is a tower to fly again."""
WIDTH, HEIGHTS, EDGE = 700, (110, 215), 34
LEAST_SPAN = 400
"""Metres across the map."""
LABELLED, FAINT = 60, "#b5bec8"


def draw_map(towers: Sequence[Tower]) -> str:
    """Empty if none has a position. A long line is turned to lie across the page."""
    if not (placed := [tower for tower in towers if tower.id and tower.latitude is not None]):
        return ""
    metres, turn = _flattened(np.array([(tower.latitude, tower.longitude) for tower in placed]))
    span = np.ptp(metres, axis=0)
    room = np.array([WIDTH - 3 * EDGE, HEIGHTS[1] - 2 * EDGE])
    scale = float((room / np.maximum(span, (LEAST_SPAN, 1))).min())
    height = round(max(HEIGHTS[0], span[1] * scale + 2 * EDGE))
    centre = metres.min(axis=0) + span / 2
    points = (metres - centre) * (scale, -scale) + (WIDTH / 2 - 6, height / 2 - 3)
    svg = new_svg(WIDTH, height)
    spacing = _add_spans(svg, placed, points)
    _add_towers(svg, placed, points, min(max(spacing / 2.4, 1.6), 4.5))
    _add_scale_and_north(svg, scale, turn, height)
    _add_labels(svg, placed, points, height)
    return tostring(svg, "unicode")


def _flattened(places: Floats) -> tuple[Floats, float]:
    """In metres right and up, and the radians that east is turned clockwise from the right."""
    latitude, longitude = np.radians(middle(places))
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    north = np.cross(in_space(np.degrees([latitude, longitude])), east)
    flat = in_space(places) @ np.column_stack([east, north / np.linalg.norm(north)])
    flat -= flat.mean(axis=0)
    width, height = np.ptp(flat, axis=0)
    if height < 0.25 * width or height < LEAST_SPAN / 4:
        return flat, 0
    x, y = np.linalg.eigh(flat.T @ flat).eigenvectors[:, -1]
    turn = math.atan2(y, x) if x > 0 else math.atan2(-y, -x)
    cos, sin = math.cos(turn), math.sin(turn)
    return flat @ np.array([[cos, -sin], [sin, cos]]), turn


def _add_spans(svg: Element, towers: Sequence[Tower], points: Floats) -> float:
    """Joins each line's towers in their order, but not across a jump. Gives the usual span."""
    by_line = defaultdict(list)
    for tower, point in zip(towers, points.tolist(), strict=True):
        by_line[tower.line].append(point)
    spans = [span for line in by_line.values() for span in pairwise(line) if span[0] != span[1]]
    if not spans:
        return WIDTH
    usual = float(np.median([math.dist(*span) for span in spans]))
    # Where towers touch, they draw the line themselves.
    if usual > 2:
        near = (span for span in spans if math.dist(*span) <= 4 * usual)
        path = "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*a, *b) for a, b in near)
        add(svg, "path", d=path, stroke=FAINT, stroke_width=1.2, fill="none")
    return usual


def _add_towers(svg: Element, towers: Sequence[Tower], points: Floats, least: float) -> None:
    """The gravest are the largest, and on top."""
    spots = {
        (STATES.index(tower.state), x, y)
        for tower, (x, y) in zip(towers, (np.round(points * 2) / 2).tolist(), strict=True)
    }
    for rank, x, y in sorted(spots, reverse=True):
        colour, shape = COLOURS[STATES[rank]], SHAPES[STATES[rank]]
        edged = {"fill": colour, "stroke": "white", "stroke_width": 0.7}
        if shape == "triangle":
            add(svg, "path", d=f"M{x} {y - 6.5}l6 10.5h-12z", **edged)
        elif shape == "square":
            add(svg, "path", d=f"M{x - 4} {y - 4}h8v8h-8z", **edged)
        elif shape == "ring":
            ring = {"fill": "white", "stroke": colour, "stroke_width": 1.6}
            add(svg, "circle", cx=x, cy=y, r=max(least, 2.8), **ring)
        else:
            radius = max(least, 3.2) if STATES[rank] == states.TO_WATCH else least
            add(svg, "circle", cx=x, cy=y, r=radius, fill=colour)


def _add_scale_and_north(svg: Element, scale: float, turn: float, height: int) -> None:
    power = 10 ** math.floor(math.log10(100 / scale))
    metres = max(step * power for step in (1, 2, 5) if step * power * scale <= 100.001)
    bar = f"M10 {height - 13}v4h{metres * scale:.1f}v-4"
    add(svg, "path", d=bar, stroke=INK, fill="none")
    words = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
    add(svg, "text", words, x=15 + metres * scale, y=height - 8, fill=INK)
    add_north(svg, WIDTH - 22, 24, turn)


def _add_labels(svg: Element, towers: Sequence[Tower], points: Floats, height: int) -> None:
    """The gravest first, then each line's ends, wherever they cover no tower and no other label."""
    ends = {tower.line: i for i, tower in enumerate(towers)}.values()
    starts = {tower.line: i for i, tower in reversed(list(enumerate(towers)))}.values()
    by_gravity = sorted(range(len(towers)), key=lambda i: STATES.index(towers[i].state))
    with_work = [i for i in by_gravity if SHAPES[towers[i].state] in ("triangle", "square")]
    rest = by_gravity if len(towers) <= LABELLED / 2 else []
    taken: list[Box] = [(0, height - 20, 160, height), (WIDTH - 44, 0, WIDTH, 44)]
    for i in list(dict.fromkeys([*with_work, *starts, *ends, *rest]))[:LABELLED]:
        name = towers[i].name if len(towers[i].name) <= 16 else f"…{towers[i].name[-15:]}"
        half = sum(0.32 if letter.isascii() else 0.5 for letter in name) * LETTER + 1
        x, y = points[i].tolist()
        for right, down in ((0, -14), (0, 12), (half + 8, 0), (-half - 8, 0)):
            box = (x + right - half, y + down - 5, x + right + half, y + down + 5)
            is_inside = box[0] >= 0 and box[2] <= WIDTH
            covers = ((points > np.array(box[:2]) - 4) & (points < np.array(box[2:]) + 4)).all(1)
            if is_inside and not covers.any() and not any(_overlap(box, b) for b in taken):
                taken.append(box)
                add(
                    svg, "text", name, x=x + right, y=y + down + 3.5, fill=INK, text_anchor="middle"
                )
                break


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
