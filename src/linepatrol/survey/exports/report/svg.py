"""What the report's drawings share."""

import math
from xml.etree.ElementTree import Element, SubElement

from linepatrol.pages.tables import xml_text
from linepatrol.survey.exports.fonts import FONTS

LETTER, INK = 10, "#1c2530"


def new_svg(width: int, height: int) -> Element:
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    svg.attrib |= {"font-family": ", ".join([*FONTS, "sans-serif"]), "font-size": str(LETTER)}
    add(svg, "rect", width=width, height=height, fill="#f4f6f8")
    return svg


def add(parent: Element, tag: str, text: str = "", /, **values: object) -> None:
    attributes = {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in values.items()
    }
    SubElement(parent, tag, attributes).text = xml_text(text)


def add_north(svg: Element, x: int, y: int, turn: float = 0) -> None:
    """`turn` is in radians, clockwise from up."""
    place = f"translate({x} {y}) rotate({math.degrees(turn):.0f})"
    add(svg, "path", d="M0 -7l4.5 14l-4.5 -3.5l-4.5 3.5z", fill=INK, transform=place)
    across, down = x + 14 * math.sin(turn), y + 3.5 - 14 * math.cos(turn)
    add(svg, "text", "N", x=across, y=down, fill=INK, text_anchor="middle")
