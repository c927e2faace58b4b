"""Keeping training photos decoded, since each is drawn hundreds of times."""

import math
from collections.abc import Sequence
from pathlib import Path

from linepatrol.core.parallel import in_parallel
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

    def fill(self, samples: Sequence[Sample]) -> None:
        """Hold all of them, whatever the room. Loaders that fork afterwards share the memory."""

        def decoded(sample: Sample) -> Photo:
            photo = Photo(Photo(sample.path).level(1)[0])
            photo.level(1 / 8)
            return photo

        self._photos = dict(
            zip((s.path for s in samples), in_parallel(decoded, samples), strict=True)
        )

    def clear(self) -> None:
        self._used, self._photos = 0.0, {}


PHOTO_CACHE = PhotoCache()
"""Each loader process has its own."""
