"""Drawing labelled boxes on a photo."""

import zlib
from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

COLOURS = ("#ffe600", "#ff9e2c", "#7dff5c", "#ff6ec7", "#c9a0ff")
STRING = "#00e0ff"
Corners = tuple[float, float, float, float]


def colour_of(label: str) -> str:
    return COLOURS[zlib.crc32(label.encode(errors="replace")) % len(COLOURS)]


def draw_boxes(image: Image.Image, boxes: Iterable[tuple[Corners, str, str]]) -> None:
    """Each with its colour and caption. Lines run outside, so that they hide none of a defect."""
    draw, line = ImageDraw.Draw(image), max(2, max(image.size) // 900)
    font, written = ImageFont.load_default(max(11, max(image.size) // 90)), list[Corners]()
    for (x1, y1, x2, y2), colour, caption in boxes:
        draw.rectangle((x1 - line, y1 - line, x2 + line, y2 + line), outline=colour, width=line)
        _, _, width, height = draw.textbbox((0, 0), caption, font)
        x, y = max(0, min(x1, image.width - width)), max(0, y1 - height - 3 * line)
        if any(a < x + width and x < c and b < y + height and y < d for a, b, c, d in written):
            y = min(y2 + line, image.height - height)
        written.append((x, y, x + width, y + height))
        draw.text((x, y), caption, colour, font, stroke_width=line // 2 + 1, stroke_fill="black")
