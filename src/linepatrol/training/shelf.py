"""Keeping training photos decoded, since each is drawn hundreds of times."""

import math
from pathlib import Path

from linepatrol.datasets.sample import Sample
from linepatrol.photos.photo import Photo

BYTES = 2_000_000_000
BYTES_A_PIXEL = 9
"""Pillow holds four and NumPy three, each at several scales."""


class Shelf:
    """The first photos that fit in `room` bytes. Draws are even, so swapping would gain nothing."""

    def __init__(self) -> None:
        self.room: float = BYTES
        self._used, self._photos = 0.0, dict[Path, Photo]()

    def photo(self, sample: Sample) -> Photo:
        if photo := self._photos.get(sample.path):
            return photo
        photo, needed = Photo(sample.path), BYTES_A_PIXEL * math.prod(sample.size)
        if self._used + needed <= self.room:
            self._used, self._photos[sample.path] = self._used + needed, photo
        return photo

    def clear(self) -> None:
        self._used, self._photos = 0.0, {}


SHELF = Shelf()
"""Each loader process has its own."""
