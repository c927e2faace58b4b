"""A photo as grids of patch features, at several scales."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Pixels, Size
from linepatrol.photos.photo import Photo

BACKBONE, PATCH = "vit_small_patch14_reg4_dinov2.lvd142m", 14
FEATURES = "dinov2-s-1"
"""Names stored features. Whatever changes them needs a new name."""
SCALES = ((130, 1), (430, 1), (430, 2))
"""About how many patches a view has, and how many views lie along each side of the photo.

Four views take half the time of one with all their patches.
"""

Vectors = NDArray[np.float32]
Extractor = Callable[[Pixels], Vectors]
"""Maps a view to a vector for each of its patches: (rows, columns, channels)."""
Grid = NDArray[np.int8]
Grids = list[Grid]
"""(rows, columns, channels) for each of `SCALES`."""


def grid_shapes(size: Size) -> list[tuple[int, int]]:
    """Rows and columns. Patches are about square.

    >>> grid_shapes((4000, 3000))
    [(10, 13), (18, 24), (36, 48)]
    """
    (width, height), shapes = size, []
    for count, views in SCALES:
        rows = min(max(1, round((count * height / width) ** 0.5)), count)
        shapes.append((rows * views, round(count / rows) * views))
    return shapes


def views_of(photo: Photo) -> list[Pixels]:
    """The whole photo at each scale."""
    return [photo.view(size=(x * PATCH, y * PATCH)) for y, x in grid_shapes(photo.size)]


def describe(views: Sequence[Pixels], extractor: Extractor) -> Grids:
    grids = []
    for pixels, (_, count) in zip(views, SCALES, strict=True):
        bands = (np.hsplit(band, count) for band in np.vsplit(pixels, count))
        grids.append(_rounded(np.vstack([np.hstack([*map(extractor, band)]) for band in bands])))
    return grids


def _rounded(grid: Vectors) -> Grid:
    """Each patch at one length, at which a channel is about 20 and few reach 127."""
    spread = np.sqrt(np.mean(np.square(grid), axis=-1, keepdims=True)).clip(1e-6)
    return np.asarray(np.rint(grid * (20 / spread)).clip(-127, 127), np.int8)
