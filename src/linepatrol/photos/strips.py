"""A straightened picture of what lies along a line in a photo."""

from collections.abc import Sequence

import numpy as np

from linepatrol.core.boxes import Pixels
from linepatrol.photos.photo import Photo

BLANK = (128, 128, 128)


def straightened(
    photo: Photo, line: Sequence[Sequence[float]], reach: float, height: int, longest: int = 2400
) -> Pixels:
    """All within `reach` pixels of the points of `line`, whose first is at the left.

    It is `height` pixels high, unless that would make it over `longest`. What is out of frame is
    grey.

    >>> straightened(Photo(np.zeros((90, 200, 3), np.uint8)), [(0, 0), (160, 120)], 20, 80).shape
    (80, 400, 3)
    """
    import cv2  # it is slow to import

    points = np.array(line, float)
    length = max(float(np.linalg.norm(points[-1] - points[0])), 1)
    along = (points[-1] - points[0]) / length
    scale = min(height / (2 * reach), longest / length)
    steps = (np.arange(max(round(length * scale), 1)) + 0.5) / scale
    middles = [np.interp(steps, (points - points[0]) @ along, side) for side in points.T]
    aside = (np.arange(max(round(2 * reach * scale), 1)) + 0.5) / scale - reach
    grid = np.array(middles).T + aside[:, None, None] * along[::-1] * [-1, 1]
    pixels, shrink = photo.level(min(scale, 1))
    places = (grid * shrink - 0.5).astype(np.float32)
    strip = cv2.remap(pixels, places[..., 0], places[..., 1], cv2.INTER_CUBIC, borderValue=BLANK)
    return np.asarray(strip, np.uint8)
