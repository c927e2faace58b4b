"""The one photo reader: training, evaluation, inspection and reports all see these pixels."""

from __future__ import annotations

import hashlib
import io
import math
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path

import numpy as np
import simplejpeg
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from linepatrol.core.boxes import Box, Floats, Pixels, Size
from linepatrol.core.errors import InputError, PhotoError
from linepatrol.photos.files import READS_HEIC
from linepatrol.photos.jpeg import is_corrupt, is_whole
from linepatrol.photos.tags import Tags, read_tags
from linepatrol.photos.thermal import is_thermal

MAX_PIXELS = 300_000_000
MAX_BYTES = 2_000_000_000
COARSEST = 1000
"""No JPEG is decoded to a shorter long side than this, in pixels."""
COPY_OF = "linepatrol made this from SHA-256 "
"""The start of a changed copy's JPEG comment."""
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", *["HEIF"] * READS_HEIC)
if READS_HEIC:
    import_module("pillow_heif").register_heif_opener()

# Pillow warns at this value and refuses at twice it; `_open` refuses everything that would warn.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS

# EXIF orientation -> (swap the axes, then mirror left-right, then mirror top-bottom).
_TURNS = {
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}
_UPRIGHT = (False, False, False)
_INCOMPLETE = "the file is cut short or partly blank; copy it from the card again"
_DAMAGED = "the image data is damaged"
_TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} megapixels"


Source = str | os.PathLike[str] | bytes | Pixels | Image.Image
"""A file's path or content, an 8-bit RGB array, or a Pillow image."""


def view_halvings(shrink: float, size: Size) -> int:
    """How often a photo of `size` is halved before a view shrinks it by `shrink`.

    Decoding costs nearly as much at any scale, so the coarsest should serve every view.
    """
    return sum(
        2**n <= shrink and max(size) / 2**n >= COARSEST and min(size) >= 2**n for n in (1, 2)
    )


def halvings_for(scale: float, size: Size) -> int:
    """How often a photo of `size` can be halved and keep `scale` of it."""
    return int(np.log2(min(max(1 / scale, 1), min(size))))


class Photo:
    """A photo from any `Source`, decoded only when and as finely as needed.

    Anything that touches an unreadable file raises `PhotoError`.

    >>> photo = Photo(np.zeros((300, 400, 3), np.uint8))
    >>> photo.size, photo.view((0, 0, 200, 100), (64, 32)).shape
    ((400, 300), (32, 64, 3))
    """

    def __init__(self, source: Source) -> None:
        self._levels: dict[int, tuple[Pixels, Floats]] = {}
        self._source: Path | bytes | Pixels
        if isinstance(source, Image.Image):
            self.name = "image"
            with self._reading():
                self._source = np.asarray(self._as_rgb(ImageOps.exif_transpose(source)))
        elif isinstance(source, np.ndarray):
            if source.dtype != np.uint8 or source.shape[2:] != (3,) or not source.size:
                raise InputError(
                    "A photo array must be 8-bit RGB, shaped (height, width, 3), not"
                    f" {source.dtype} shaped {source.shape}."
                )
            self._source, self.name = source, "array"
        elif isinstance(source, bytes):
            self._source, self.name = source, "bytes"
        elif isinstance(source, str | os.PathLike):
            self._source, self.name = Path(source), os.fspath(source)
        else:
            raise InputError(
                f"A photo is a path, bytes, a NumPy array or a Pillow image, not {type(source)}."
            )

    @property
    def source(self) -> Source:
        """Enough to open it again, without what has been decoded."""
        return self._source

    @property
    def size(self) -> Size:
        """Width and height of the upright photo."""
        (width, height), (swap, _, _), _ = self._header
        return (height, width) if swap else (width, height)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the content, which is the same for every copy of a file."""
        return hashlib.sha256(self._content).hexdigest()

    @property
    def origin(self) -> str:
        """The digest of the photo that linepatrol made this one from, or else its own."""
        named = re.search(rb"%s([0-9a-f]{64})" % COPY_OF.encode(), self._content[:1000])
        return named[1].decode() if named else self.digest

    @property
    def thermal(self) -> bool:
        with self._reading():
            is_file = not isinstance(self._source, np.ndarray)
            return is_file and is_thermal(self._open(), self._content)

    @property
    def tags(self) -> Tags:
        """Of a file, only the start is read."""
        with self._reading():
            if "_content" in vars(self) or not isinstance(self._source, Path):
                return read_tags(self._open())
            if not self._source.is_file():
                raise PhotoError(self.name, "not a file")
            with Image.open(self._source, formats=FORMATS) as image:
                return read_tags(image)

    def view(self, box: Box | None = None, size: Size | None = None, slack: float = 1) -> Pixels:
        """The part of the upright photo in `box` (default: all), resized to `size`.

        To save a decode, the view may have up to `slack` times less detail than its size holds.
        """
        width, height = self.size
        x1, y1, x2, y2 = box or (0, 0, width, height)
        size = size or (max(1, round(x2 - x1)), max(1, round(y2 - y1)))
        shrink = min((x2 - x1) / size[0], (y2 - y1) / size[1]) * slack
        pixels, scale = self.level(0.5 ** view_halvings(shrink, self.size))
        limits = np.array(pixels.shape[1::-1])
        low, high = (np.reshape([x1, y1, x2, y2], (2, 2)) * scale).clip(0, limits)
        reach = 2 * np.maximum((high - low) / size, 1) + 1  # of the bicubic filter
        (left, top), (right, bottom) = np.array([low - reach, high + reach + 1]).clip(0).astype(int)
        within = np.r_[low, high] - (left, top, left, top)
        cut = Image.fromarray(pixels[top:bottom, left:right])
        # Pillow shrinks by whole factors down to this multiple of the size; at 3, harmlessly.
        return np.array(cut.resize(size, Image.Resampling.BICUBIC, tuple(within.tolist()), 3))

    def decode(self) -> None:
        """Decode all of it, so that every later view is the same as of an array of its pixels.

        Without this, a JPEG's coarse views come from a quicker decode that differs a little.
        """
        if 0 not in self._levels:
            self._levels = {0: self._halved(0)}

    def level(self, scale: float) -> tuple[Pixels, Floats]:
        """All of the upright photo, halved as often as leaves `scale` of it; and its scale (x, y).

        The array is shared, so it must not be changed.
        """
        halvings = halvings_for(scale, self.size)
        if halvings not in self._levels:
            self._levels[halvings] = self._halved(halvings)
        return self._levels[halvings]

    def _halved(self, halvings: int) -> tuple[Pixels, Floats]:
        import cv2  # not at start-up: listing photos has no use for it

        if isinstance(self._source, np.ndarray) and not halvings:
            return self._source, np.ones(2)
        _, (swap, mirror_x, mirror_y), is_jpeg = self._header
        has_finer = any(held < halvings for held in self._levels)
        if halvings and (has_finer or not is_jpeg or halvings > view_halvings(math.inf, self.size)):
            pixels, scale = self.level(2.0 ** (1 - halvings))
            even = pixels[: len(pixels) // 2 * 2, : pixels.shape[1] // 2 * 2]
            halved = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            return np.asarray(halved, np.uint8), scale / 2
        pixels = self._stored(2**halvings)
        if swap:
            pixels = np.asarray(cv2.transpose(pixels), np.uint8)
        if mirror_x or mirror_y:
            pixels = np.asarray(
                cv2.flip(pixels, -1 if mirror_x and mirror_y else int(mirror_x)), np.uint8
            )
        return pixels, np.divide(pixels.shape[1::-1], self.size)

    def _stored(self, reduction: int) -> Pixels:
        """At about 1/reduction of its size. Pillow passes over damage in the middle of a JPEG."""
        (width, height), _, is_jpeg = self._header
        if is_jpeg and self._open().mode == "RGB":
            least = {"min_width": width // reduction, "min_height": height // reduction}
            try:
                return np.asarray(simplejpeg.decode_jpeg(self._content, **least))
            except ValueError as error:
                if is_corrupt(self._content, str(error)):
                    raise PhotoError(self.name, _DAMAGED) from error
        with self._reading():
            image = self._open()
            image.draft("RGB", (width // reduction, height // reduction))
            return np.asarray(self._as_rgb(image))

    @cached_property
    def _content(self) -> bytes:
        if isinstance(self._source, np.ndarray):
            return self._source.tobytes()
        if isinstance(self._source, bytes):
            return self._source
        with self._reading():
            if self._source.stat().st_size > MAX_BYTES:
                raise PhotoError(self.name, f"over the limit of {MAX_BYTES // 10**9} GB")
            if not self._source.is_file():
                raise PhotoError(self.name, "not a file")
            return self._source.read_bytes()

    @cached_property
    def _header(self) -> tuple[Size, tuple[bool, bool, bool], bool]:
        """Size as decoded, the turn that makes it upright, and whether it can decode scaled."""
        if isinstance(self._source, np.ndarray):
            return (self._source.shape[1], self._source.shape[0]), _UPRIGHT, False
        with self._reading():
            image = self._open()
            jpeg = image.format in ("JPEG", "MPO")
            if jpeg and not is_whole(self._content):
                raise PhotoError(self.name, _INCOMPLETE)
            # These formats have no end marker, and a copy that stopped early ends in zeros.
            if image.format in ("TIFF", "BMP", "WEBP") and self._ends_blank():
                raise PhotoError(self.name, _INCOMPLETE)
            # Pillow turns a TIFF upright by itself.
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
            turn = _UPRIGHT if image.format == "TIFF" else _TURNS.get(orientation, _UPRIGHT)
            return image.size, turn, jpeg

    def _ends_blank(self) -> bool:
        return self._content.endswith(bytes(max(4096, len(self._content) // 10)))

    def _open(self) -> Image.Image:
        if isinstance(self._source, np.ndarray):
            return Image.fromarray(self._source)
        if not self._content:
            raise PhotoError(self.name, "the file is empty")
        image = Image.open(io.BytesIO(self._content), formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise PhotoError(self.name, _TOO_LARGE)
        return image

    def _as_rgb(self, image: Image.Image) -> Image.Image:
        image.load()
        if image.mode in ("I", "F"):
            raise PhotoError(self.name, "32-bit pixels are measurements, not a visible-light photo")
        if image.mode.startswith("I;16"):
            # Pillow's own conversion clips at 255, which turns a 16-bit photo white.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return image if image.mode == "RGB" else image.convert("RGB")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UnidentifiedImageError:
            raise PhotoError(self.name, "not a JPEG, PNG, TIFF, WebP or BMP image") from None
        except Image.DecompressionBombError:
            raise PhotoError(self.name, _TOO_LARGE) from None
        except (
            OSError,
            ValueError,
            TypeError,
            SyntaxError,
            EOFError,
            RuntimeError,
            struct.error,
        ) as error:
            reason = getattr(error, "strerror", None) or _DAMAGED
            raise PhotoError(self.name, reason) from error


def unchanged(path: Path, digest: str) -> Photo:
    """The photo at `path`, if it is still the one that had this digest."""
    if (photo := Photo(path)).digest != digest:
        raise PhotoError(photo.name, "another photo has taken this file's place")
    return photo
