"""Plots as SVG pictures."""

import io
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from linepatrol.pages.render import Picture

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES = ("-", "--", ":")
MARKERS = "osD^v"
Point = tuple[float, float]


def line_plot(
    title: str,
    across: str,
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]],
    top: float | None = None,
    dots: Mapping[str, Point] | None = None,
    sparse: bool = False,
) -> Picture:
    """A line for each name in `lines`, with a dot of its colour where `dots` has one.

    `sparse` lines have few points, which are marked, and their legend is beside them.
    """
    with _drawing(title, across, (6.2 if sparse else 4.2, 3.1), svg := io.BytesIO()) as axes:
        drawn = []
        for i, (name, (x, y)) in enumerate(lines.items()):
            colour, dash = COLOURS[i % len(COLOURS)], DASHES[i // len(COLOURS) % len(DASHES)]
            drawn += axes.plot(x, y, dash + "." * sparse, color=colour, linewidth=1.6)
            if dots and name in dots:
                axes.plot(*dots[name], "o", color=colour, clip_on=False)
        axes.set(ylim=(0, top and top * 1.02))
        axes.margins(x=0.02 * sparse)
        beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if sparse else {}
        axes.legend(drawn, list(lines), frameon=False, **beside)
    return Picture(svg.getvalue(), "image/svg+xml", title)


def pareto_front(points: Mapping[str, Point], less_is_better: bool) -> list[str]:
    """The points that no other beats on both axes, from the best x on. More y is better.

    >>> pareto_front({"a": (1, 0.5), "b": (2, 0.4), "c": (3, 0.9)}, less_is_better=True)
    ['a', 'c']
    """
    sign, front, best = 1 if less_is_better else -1, [], -math.inf
    known = {name: (x, y) for name, (x, y) in points.items() if not math.isnan(x + y)}
    for name, (_, y) in sorted(known.items(), key=lambda item: (sign * item[1][0], -item[1][1])):
        if y > best:
            front.append(name)
            best = y
    return front


def pareto_plot(up: str, across: str, points: Mapping[str, Point], less_is_better: bool) -> Picture:
    """A mark for each point, and a line through the Pareto front."""
    title, front = f"{up} against {across}", pareto_front(points, less_is_better)
    size = (7.5, max(3.6, 0.8 + 0.2 * len(points)))
    with _drawing(title, across, size, svg := io.BytesIO()) as axes:
        drawn = []
        for i, point in enumerate(points.values()):
            marker = MARKERS[i % len(MARKERS)]
            drawn += axes.plot(*point, marker, color=COLOURS[i % len(COLOURS)], zorder=3)
        x, y = ([points[name][axis] for name in front] for axis in (0, 1))
        drawn += axes.step(x, y, "--", where="post", color="#8a94a0", linewidth=1)
        names = [*points, "Pareto front"]
        axes.legend(drawn, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return Picture(svg.getvalue(), "image/svg+xml", title)


@contextmanager
def _drawing(title: str, across: str, size: Point, svg: io.BytesIO) -> Iterator[Axes]:
    # Text stays text: the browser has the fonts, and a name with $ in it is not a formula.
    with rc_context({"svg.fonttype": "none", "text.parse_math": False, "font.size": 9}):
        figure = Figure(figsize=size, layout="constrained")
        axes = figure.subplots()
        axes.set(xlabel=across)
        axes.set_title(title, loc="left", fontweight="bold")
        axes.grid(color="#e4e7eb")
        axes.spines[["top", "right"]].set_visible(False)
        yield axes
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
