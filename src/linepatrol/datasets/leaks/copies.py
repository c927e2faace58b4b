"""Photos that are one picture, however it was mirrored, turned by right angles or rescaled."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from linepatrol.photos.photo import Photo

SIDE, COARSE = 64, 8
CANDIDATES, LIKELY, SAME = 3, 0.8, 0.93
BLOCK = 64
Grey = NDArray[np.uint8]


def thumbnail(photo: Photo) -> Grey:
    pixels = photo.view(size=(SIDE, SIDE))
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)


def copies(thumbnails: list[Grey]) -> Iterator[tuple[int, int]]:
    """Pairs, by index. Not every pair of a group is given, but enough to connect it."""
    outlines = np.array(
        [[_outline(_turned(thumbnail, way)) for way in range(8)] for thumbnail in thumbnails]
    )
    for start in range(0, len(outlines), BLOCK):
        block = outlines[start : start + BLOCK]
        # Each is compared with those before it.
        alike = block @ outlines[: start + len(block), 0].T
        for i, by_way in enumerate(alike, start):
            best = by_way[:, :i].max(axis=0, initial=-1)
            likely = np.flatnonzero(best > LIKELY)
            for j in likely[np.argsort(-best[likely])[:CANDIDATES]].tolist():
                turned = _turned(thumbnails[i], int(by_way[:, j].argmax()))
                if _detail(turned) @ _detail(thumbnails[j]) > SAME:
                    yield j, i


def _turned(grey: Grey, way: int) -> Grey:
    return np.rot90(grey if way < 4 else grey.T, way)


def _outline(grey: Grey) -> NDArray[np.float32]:
    """The lowest frequencies, evened out so that sky above ground doesn't make photos alike."""
    waves = cv2.dct(grey.astype(np.float32, order="C"))[:COARSE, :COARSE]
    return _unit(waves * np.hypot(*np.indices(waves.shape)))


def _detail(grey: Grey) -> NDArray[np.float32]:
    values = grey.astype(np.float32, order="C")
    return _unit(cv2.GaussianBlur(values, (0, 0), 0.7) - cv2.GaussianBlur(values, (0, 0), 3))


def _unit(values: np.ndarray) -> NDArray[np.float32]:
    """A blank picture is like no other."""
    return np.asarray(values.ravel() / (np.linalg.norm(values) + 0.1), np.float32)
