"""Drawing labelled boxes and axes on a photo."""

import zlib
from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

from linepatrol.core.axes import Axis

COLOURS = ("#ffe600", "#ff9e2c", "#7dff5c", "#ff6ec7", "#c9a0ff")
STRING = "#00e0ff"
Shape = tuple[tuple[float, float, float, float], str, str, Axis | None]
"""A box, its class, its caption, and its axis if it has one."""


def draw_shapes(image: Image.Image, shapes: Iterable[Shape]) -> None:
    """Lines run outside the boxes, so that they hide none of a defect."""
    draw, line = ImageDraw.Draw(image), max(2, max(image.size) // 900)
    font = ImageFont.load_default(max(11, max(image.size) // 90))
    for (x1, y1, x2, y2), label, caption, axis in shapes:
        colour = (
            STRING if axis else COLOURS[zlib.crc32(label.encode(errors="replace")) % len(COLOURS)]
        )
        draw.rectangle((x1 - line, y1 - line, x2 + line, y2 + line), outline=colour, width=line)
        for x, y in axis.ends.tolist() if axis else ():
            draw.circle((x, y), 2 * line, colour, "black")
        _, _, width, height = draw.textbbox((0, 0), caption, font)
        corner = max(0, min(x1, image.width - width)), max(0, y1 - height - 3 * line)
        draw.text(corner, caption, colour, font, stroke_width=line // 2 + 1, stroke_fill="black")
