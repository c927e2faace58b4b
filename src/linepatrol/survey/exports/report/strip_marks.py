"""Drawing a string's findings, and its discs' numbers and states, on a strip of it."""

import io

from PIL import Image, ImageDraw

from linepatrol.pages.render import FOUND
from linepatrol.survey.record.sightings import NOT_LINED_UP, SHOWN
from linepatrol.survey.record.statements import REJECTED
from linepatrol.survey.record.strings import WAITING
from linepatrol.survey.store.sheets import Cell, Strip, StripMark

BAND, LETTER = 24, 17
"""In pixels: the band under a strip, and the numbers in it."""
UNSEEN, ELSEWHERE, PLAIN = "#a03a8f", "#566270", "#e9edf1"
LEGEND = (
    "Each string is straightened along the middle of its strip, with its tower end to the left and"
    " its discs numbered from there. A yellow box is a finding, with its number, and a white one an"
    " alarm that other views did not bear out. Hatched purple is seen in no view; dark grey is"
    " hidden here, but seen in another."
)


def with_marks(bare: bytes, strip: Strip) -> bytes:
    """Both are JPEGs."""
    with Image.open(io.BytesIO(bare)) as picture:
        image = Image.new("RGB", (picture.width, picture.height + BAND), PLAIN)
        image.paste(picture)
    for cell in strip.cells:
        # Such a view says nothing of which disc is where.
        if cell.here != NOT_LINED_UP and cell.start < cell.end:
            _add_cell(image, cell, is_hidden=bool(strip.flaw) or cell.here != SHOWN)
    for mark in strip.marks:
        if mark.status != REJECTED:
            _add_mark(image, mark)
    image.save(encoded := io.BytesIO(), "JPEG", quality=85)
    return encoded.getvalue()


def _add_cell(image: Image.Image, cell: Cell, is_hidden: bool) -> None:
    draw, top = ImageDraw.Draw(image), image.height - BAND
    left, right = round(cell.start * image.width), round(cell.end * image.width)
    is_unseen = cell.state not in (SHOWN, WAITING)
    fill = UNSEEN if is_unseen else ELSEWHERE if is_hidden else PLAIN
    draw.rectangle((left, top, right, image.height), fill, outline="white")
    if is_unseen:  # so that it tells in black and white too
        hatch = Image.new("1", (right - left, top))
        for x in range(-left % 28 - 28 * (top // 28 + 1), right - left, 28):
            ImageDraw.Draw(hatch).line((x, top, x + top, 0), 1, 2)
        image.paste(UNSEEN, (left, 0), hatch)
    size = LETTER if right - left > 1.4 * LETTER else LETTER - 4
    # Where discs are too close for all their numbers, every fifth has its own.
    if cell.number and (right - left > 1.3 * size or cell.number % 5 == 0):
        place, ink = ((left + right) / 2, top + BAND / 2), "black" if fill == PLAIN else "white"
        draw.text(place, str(cell.number), ink, anchor="mm", font_size=size)


def _add_mark(image: Image.Image, mark: StripMark) -> None:
    draw, bottom = ImageDraw.Draw(image), image.height - BAND - 1
    left, right = round(mark.start * image.width), round(mark.end * image.width)
    colour, width = (FOUND, 3) if mark.finding else ("white", 2)
    draw.rectangle((left - 1, 0, right + 1, bottom), outline="black", width=width + 2)
    draw.rectangle((left, 0, right, bottom), outline=colour, width=width)
    if mark.finding:
        place, number = ((left + right) / 2, 3), f"#{mark.finding}"
        x1, _, x2, y2 = draw.textbbox(place, number, anchor="mt", font_size=LETTER)
        draw.rectangle((x1 - 3, 0, x2 + 3, y2 + 3), FOUND)
        draw.text(place, number, "black", anchor="mt", font_size=LETTER)
