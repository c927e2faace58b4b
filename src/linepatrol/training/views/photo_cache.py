"""Keeping training photos decoded, since each is drawn hundreds of times."""

import math
from pathlib import Path

from linepatrol.datasets.sample import Sample
from linepatrol.photos.photo import Photo

BYTES = 3_000_000_000
BYTES_A_PIXEL = 4
"""Three, and a third more for the halved copies."""


class PhotoCache:
    """The first photos that fit in `room` bytes. Draws are even, so swapping would gain nothing."""

    def __init__(self) -> None:
        self.room: float = BYTES
        self._used, self._photos = 0.0, dict[Path, Photo]()

    def photo(self, sample: Sample) -> Photo:
        if photo := self._photos.get(sample.path):
            return photo
        photo, needed = Photo(sample.path), BYTES_A_PIXEL * math.prod(sample.size)
        # Renders are many, and each is seldom drawn.
        if self._used + needed <= self.room and not sample.rendered:
            photo = Photo(photo.level(1)[0])
            self._used, self._photos[sample.path] = self._used + needed, photo
        return photo

    def clear(self) -> None:
        self._used, self._photos = 0.0, {}


PHOTO_CACHE = PhotoCache()
"""Each loader process has its own."""
