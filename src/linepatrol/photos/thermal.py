"""Telling a thermal frame from a visible-light photo."""

import re

from PIL import ExifTags, Image

from linepatrol.photos.jpeg import has_temperatures
from linepatrol.photos.makers import SPECTRA, xmp_value
from linepatrol.photos.tags import xmp_of

SENSORS = ((320, 256), (336, 256), (640, 512), (1280, 1024))
"""Thermal sensors' sizes. No drone's visible-light camera has their shape."""
_MAKES = re.compile(r"(?i)autel|dji|flir|parrot|skydio|teledyne|workswell|yuneec")


def is_thermal(image: Image.Image, content: bytes) -> bool:
    """By the raw temperatures in the file, or else its maker's tag, or else its sensor's size."""
    if has_temperatures(content):
        return True
    xmp = xmp_of(image)
    said = [
        value.lower() == thermal
        for tag, thermal in SPECTRA.items()
        if (value := xmp_value(xmp, *tag))
    ]
    if said:
        return any(said)
    make = str(image.getexif().get(ExifTags.Base.Make, ""))
    return image.size in SENSORS and bool(_MAKES.search(make))
