"""Small JPEGs of a photo with boxes drawn on, for reports."""

import io
from collections.abc import Callable, Iterable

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
CONTEXT = 2.5
"""A close-up is this many times as wide as its box."""


def close_up(photo: Photo, box: Box, marks: Iterable[Mark]) -> bytes:
    """`box` with what surrounds it."""
    low, high, frame = np.array(box[:2]), np.array(box[2:]), np.array(photo.size)
    wanted = max(((high - low) / SIZE).max() * CONTEXT, frame.max() / 5 / SIZE[0])
    extent = np.minimum(wanted * np.array(SIZE), frame)
    corner = np.clip((low + high - extent) / 2, 0, frame - extent)
    return _canvas(photo, tuple(np.hstack([corner, corner + extent]).tolist()))(marks)


def overview(photo: Photo, marks: Iterable[Mark]) -> bytes:
    return overviews(photo)(marks)


def overviews(photo: Photo) -> Canvas:
    return _canvas(photo, (0, 0, *photo.size))


def _canvas(photo: Photo, region: Box) -> Canvas:
    width, height = region[2] - region[0], region[3] - region[1]
    scale = min(SIZE[0] / width, SIZE[1] / height)
    size: Size = (max(1, round(width * scale)), max(1, round(height * scale)))
    origin, pixels = np.tile(region[:2], 2), glance(photo, region, size)
    return lambda marks: marked(
        pixels, [(tuple((np.array(box) - origin) * scale), colour) for box, colour in marks]
    )


def marked(pixels: Pixels, marks: Iterable[Mark]) -> bytes:
    """All of `pixels`, at their own size."""
    image = Image.fromarray(pixels)
    draw = ImageDraw.Draw(image)
    for box, colour in marks:
        # The line runs outside the box, so that it hides none of the defect.
        edges = np.array(box) + np.array([-3, -3, 3, 3])
        draw.rectangle((edges + np.array([-1, -1, 1, 1])).tolist(), outline="black", width=4)
        draw.rectangle(edges.tolist(), outline=colour, width=2)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=85, subsampling=0)
    return encoded.getvalue()
