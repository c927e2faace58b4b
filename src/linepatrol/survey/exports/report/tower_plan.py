"""A tower's strings from above and by height, with one or a defect picked out, as SVG."""

import math
from collections.abc import Sequence
from xml.etree.ElementTree import Element, tostring

import numpy as np

from linepatrol.survey.exports.report.svg import INK, add, add_north, new_svg
from linepatrol.survey.record.findings import OnTower
from linepatrol.survey.store.sheets import StringView

WIDTH, HEIGHT, PLAN, EDGE = 250, 160, 180, 24
"""The heights are to the right of the `PLAN`."""
LEAST_SPAN = 8
"""Metres across the plan, and from the lowest height to the highest."""
PICKED, OTHER = "#b42318", "#8a95a1"
CAPTION = (
    "The tower's strings from above, with a dot at each tower end, and their heights above"
    " take-off. {} is red."
)


def draw_plan(picked: StringView | OnTower, strings: Sequence[StringView]) -> str:
    """`strings` are all of its tower's. The `picked` one must have a place."""
    placed: list[StringView | OnTower] = [one for one in strings if one.plan and one is not picked]
    placed.append(picked)
    ends = np.array([one.plan for one in placed])
    low, span = ends.min(axis=(0, 1)), np.ptp(ends, axis=(0, 1))
    scale = float((np.subtract((PLAN, HEIGHT), 2 * EDGE) / np.maximum(span, LEAST_SPAN)).min())
    points = (ends - low - span / 2) * (scale, -scale) + (PLAN / 2, HEIGHT / 2 - 4)
    svg = new_svg(WIDTH, HEIGHT)
    for one, ((x1, y1), (x2, y2)) in zip(placed, points.tolist(), strict=True):
        colour, width = (PICKED, 5) if one is picked else (OTHER, 2.5)
        line = {"stroke": colour, "stroke_width": width, "stroke_linecap": "round"}
        add(svg, "line", x1=x1, y1=y1, x2=x2, y2=y2, **line)
        # One that hangs is hardly more than a point from above.
        if math.dist((x1, y1), (x2, y2)) < 2 * width:
            add(svg, "circle", cx=(x1 + x2) / 2, cy=(y1 + y2) / 2, r=width, fill=colour)
        if isinstance(one, StringView) and one.is_oriented:
            add(svg, "circle", cx=x1, cy=y1, r=1.8, fill=INK)
    metres = max((step for step in (2, 5, 10, 20, 50) if step * scale <= 50), default=1)
    add(svg, "path", d=f"M8 {HEIGHT - 11}v4h{metres * scale:.1f}v-4", stroke=INK, fill="none")
    add(svg, "text", f"{metres} m", x=12 + metres * scale, y=HEIGHT - 6, fill=INK)
    add_north(svg, 12, 24)
    if picked.height is not None:
        _add_heights(svg, picked.height, [one.height for one in placed if one.height is not None])
    return tostring(svg, "unicode")


def _add_heights(svg: Element, own: float, heights: Sequence[float]) -> None:
    """Arms that lie above each other are one from above."""
    middle, span = (max(heights) + min(heights)) / 2, max(max(heights) - min(heights), LEAST_SPAN)

    def level(height: float) -> float:
        return HEIGHT / 2 + 6 - (height - middle) / span * (HEIGHT - 2.5 * EDGE)

    add(svg, "path", d=f"M{PLAN} 0v{HEIGHT}", stroke="white", stroke_width=3)
    add(svg, "text", "Height", x=(PLAN + WIDTH) / 2, y=14, fill=INK, text_anchor="middle")
    add(svg, "path", d=f"M{PLAN + 10} {EDGE}V{HEIGHT - 10}", stroke=OTHER)
    for height in heights:
        add(svg, "path", d=f"M{PLAN + 10} {level(height):.1f}h18", stroke=OTHER, stroke_width=2.5)
    add(svg, "path", d=f"M{PLAN + 10} {level(own):.1f}h22", stroke=PICKED, stroke_width=5)
    words = {"fill": PICKED, "font_weight": "bold"}
    add(svg, "text", f"{own:.0f} m", x=PLAN + 35, y=level(own) + 3.5, **words)
