"""The fonts that reports and captions are set in, and the letters that they can't print."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import typst

FONTS = ("Arial", "Liberation Sans", "DejaVu Sans")
"""The last comes with matplotlib. Letters that it lacks are taken from any installed font."""
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@cache
def fonts() -> typst.Fonts:
    import matplotlib
    import typst

    return typst.Fonts(font_paths=[str(Path(matplotlib.get_data_path(), "fonts", "ttf"))])


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r", ""))


def missing_letters(text: str) -> str:
    """A few of those that no font has. Typst would print a box for each, and say nothing."""
    if not (
        missing := {letter for letter in set(text) if not letter.isascii() and letter.isalnum()}
    ):
        return ""
    from matplotlib import font_manager

    # DejaVu Sans has most, so it is asked first.
    faces = sorted(fonts().fonts(), key=lambda face: face.family != FONTS[-1])
    for path in dict.fromkeys(face.path for face in faces if face.path):
        try:
            font = font_manager.get_font(path)
        except (OSError, RuntimeError):
            continue
        # This one has a box for every letter.
        if font.family_name.startswith("Last Resort"):
            continue
        if not (missing := {letter for letter in missing if not font.get_char_index(ord(letter))}):
            break
    return " ".join(sorted(missing)[:12])
