"""Line plots as pictures that go inside a page."""

import io
from collections.abc import Mapping

from matplotlib import rc_context
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from linepatrol.pages.render import Picture

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES = ("-", "--", ":")


def line_plot(
    title: str,
    across: str,
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]],
    top: float | None = None,
    dots: Mapping[str, tuple[float, float]] | None = None,
) -> Picture:
    """A line for each name in `lines`, with a dot of its colour where `dots` has one."""
    # Text stays text: the browser has the fonts, and a name with $ in it is not a formula.
    with rc_context({"svg.fonttype": "none", "text.parse_math": False, "font.size": 9}):
        figure = Figure(figsize=(4.2, 3.1), layout="constrained")
        axes = figure.subplots()
        drawn = []
        for i, (name, (x, y)) in enumerate(lines.items()):
            colour, dash = COLOURS[i % len(COLOURS)], DASHES[i // len(COLOURS) % len(DASHES)]
            drawn += axes.plot(x, y, dash, color=colour, linewidth=1.6)
            if dots and name in dots:
                axes.plot(*dots[name], "o", color=colour, clip_on=False)
        axes.set(xlabel=across, ylim=(0, top and top * 1.02))
        axes.set_title(title, loc="left", fontweight="bold")
        axes.margins(x=0)
        axes.grid(color="#e4e7eb")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(drawn, list(lines), frameon=False)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Picture(svg.getvalue(), "image/svg+xml", title)
