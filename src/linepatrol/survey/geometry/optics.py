"""The tags that only placing needs: a photo's focal length, and its height."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from linepatrol.photos.photo import FORMATS
from linepatrol.photos.tags import xmp_of

LONG_SIDE = 34.6
"""Millimetres, of a 4:3 frame with the diagonal of 35 mm film."""
SHORTEST, LONGEST = 10, 2000
"""Millimetres on that film. No camera on a drone is beyond these."""


class Optics(NamedTuple):
    """`focal` is in long sides of the photo. Makers differ on whether it includes digital `zoom`.

    `height` is in metres above the take-off point, and `altitude` above the sea, roughly.
    """

    focal: float | None = None
    zoom: float | None = None
    height: float | None = None
    altitude: float | None = None


def read_optics(path: Path) -> Optics | None:
    """None if the file can't be read now."""
    with suppress(OSError, ValueError), Image.open(path, formats=FORMATS) as image:
        exif, xmp, gps = image.getexif(), xmp_of(image), ExifTags.GPS
        lens, fix = exif.get_ifd(ExifTags.IFD.Exif), exif.get_ifd(ExifTags.IFD.GPSInfo)
        film = _number(lens.get(ExifTags.Base.FocalLengthIn35mmFilm))
        altitude = _number(fix.get(gps.GPSAltitude))
        if altitude and fix.get(gps.GPSAltitudeRef) in (1, b"\x01"):
            altitude = -altitude
        height = re.search(r"RelativeAltitude\s*(?:=\s*[\"']|>)([^\"'<]+)", xmp)
        return Optics(
            film / LONG_SIDE if film and SHORTEST <= film <= LONGEST else None,
            _number(lens.get(ExifTags.Base.DigitalZoomRatio)),
            _number(height[1]) if height else None,
            altitude,
        )
    return None


def _number(tag: object) -> float | None:
    with suppress(TypeError, ValueError):
        if math.isfinite(value := float(tag)) and abs(value) < 1e4:  # type: ignore[arg-type]
            return value
    return None
