"""The tags that only posing needs: a photo's focal length, and its height."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image

from linepatrol.photos.photo import FORMATS

_HEIGHT = re.compile(r"RelativeAltitude\s*(?:=\s*[\"']|>)\s*([-+]?\d+(?:\.\d+)?)")
_LONG_SIDE = 34.6
"""Millimetres, of a 4:3 frame with the diagonal of 35 mm film."""


@dataclass(frozen=True)
class Optics:
    """`focal` is in long sides of the photo, and `height` in metres above the take-off point.

    `zoom` is digital. Makers differ on whether `focal` includes it, so it only tells lenses apart.
    """

    focal: float | None = None
    zoom: float | None = None
    height: float | None = None


def read_optics(path: Path) -> Optics:
    with suppress(OSError, ValueError, TypeError), Image.open(path, formats=FORMATS) as image:
        exif = image.getexif().get_ifd(ExifTags.IFD.Exif)
        film, zoom = (
            float(exif.get(tag) or "nan")
            for tag in (ExifTags.Base.FocalLengthIn35mmFilm, ExifTags.Base.DigitalZoomRatio)
        )
        height = _HEIGHT.search(str(image.info.get("xmp", "")))
        return Optics(
            film / _LONG_SIDE if film > 0 else None,
            zoom if math.isfinite(zoom) else None,
            float(height[1]) if height else None,
        )
    return Optics()
