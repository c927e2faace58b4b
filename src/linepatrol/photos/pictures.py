"""Small JPEGs of a photo with boxes drawn on, for reports."""

import io
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw

from linepatrol.core.boxes import Box, Pixels, Size
from linepatrol.photos.photo import Photo
from linepatrol.photos.warping import glance

Mark = tuple[Box, str]
"""A box of the photo and its colour."""
Canvas = Callable[[Iterable[Mark]], bytes]
"""Gives the same picture with any marks."""
SIZE = (400, 300)
LARGE = (900, 600)
CONTEXT = 2.5
"""A close-up is this many times as wide as its box."""


def close_up(photo: Photo, box: Box, marks: Iterable[Mark]) -> bytes:
    """`box` with what surrounds it."""
    return _canvas(photo, _around(photo, box, SIZE, CONTEXT))(marks)


def surroundings(photo: Photo, box: Box, marks: Iterable[Mark], names: Sequence[str]) -> bytes:
    """A large picture that `box` nearly fills, with each mark's name beside it."""
    return _canvas(photo, _around(photo, box, LARGE, 1.25), LARGE, names)(marks)


def _around(photo: Photo, box: Box, shape: Size, context: float) -> Box:
    low, high, frame = np.array(box[:2]), np.array(box[2:]), np.array(photo.size)
    wanted = max(((high - low) / shape).max() * context, frame.max() / 5 / shape[0])
    extent = np.minimum(wanted * np.array(shape), frame)
    corner = np.clip((low + high - extent) / 2, 0, frame - extent)
    x1, y1, x2, y2 = np.hstack([corner, corner + extent]).tolist()
    return x1, y1, x2, y2


def overview(photo: Photo, marks: Iterable[Mark]) -> bytes:
    return overviews(photo)(marks)


def overviews(photo: Photo) -> Canvas:
    return _canvas(photo, (0, 0, *photo.size))


def _canvas(photo: Photo, region: Box, most: Size = SIZE, names: Sequence[str] = ()) -> Canvas:
    width, height = region[2] - region[0], region[3] - region[1]
    scale = min(most[0] / width, most[1] / height)
    size: Size = (max(1, round(width * scale)), max(1, round(height * scale)))
    origin, pixels = np.tile(region[:2], 2), glance(photo, region, size)
    return lambda marks: marked(
        pixels, [(tuple((np.array(box) - origin) * scale), colour) for box, colour in marks], names
    )


def marked(pixels: Pixels, marks: Iterable[Mark], names: Sequence[str] = ()) -> bytes:
    """All of `pixels`, at their own size."""
    image = Image.fromarray(pixels)
    draw = ImageDraw.Draw(image)
    width = 4 if names else 2
    for i, (box, colour) in enumerate(marks):
        # The line runs outside the box, so that it hides none of the defect.
        edges = np.array(box) + np.array([-1, -1, 1, 1]) * (width + 1)
        draw.rectangle(
            (edges + np.array([-1, -1, 1, 1])).tolist(), outline="black", width=width + 2
        )
        draw.rectangle(edges.tolist(), outline=colour, width=width)
        if names:
            place = ((box[0] + box[2]) / 2, box[1] - 24 if box[1] > 44 else box[3] + 24)
            plate = np.array(draw.textbbox(place, names[i], anchor="mm", font_size=32))
            draw.rectangle((plate + np.array([-5, -5, 5, 5])).tolist(), fill="black")
            draw.text(place, names[i], colour, anchor="mm", font_size=32)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=85, subsampling=0)
    return encoded.getvalue()
