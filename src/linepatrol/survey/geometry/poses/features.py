"""Features of a photo, and their matches in another.

OpenCV's SIFT on a small copy, matched by one matrix product, poses as many photos as COLMAP's own
in a fraction of the time.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Floats, Size
from linepatrol.photos.photo import Photo
from linepatrol.photos.warping import glance

SIDE, AREA, FEATURES = 1000, 600_000, 3000
GRAZING = np.radians(22)
"""Ground that is seen at a flatter angle is too smeared to be seen from above."""
RATIO = 0.8
"""A feature's best match must be this much closer than its next."""
FEWEST = 15


@dataclass(frozen=True, eq=False)
class Features:
    """`points` (N, 2) are in a copy of this `size`. `descriptors` (N, 128) are RootSIFT.

    The strongest of each part of the photo come first.
    """

    size: Size
    points: Floats
    descriptors: NDArray[np.uint8]

    @classmethod
    def of(cls, photo: Photo, focal: float | None, pitch: float | None) -> "Features":
        """`focal` is in long sides of the photo, and `pitch` in degrees.

        With both, the ground is described as it would look from straight above. It then matches
        from much further round the tower.
        """
        scale = min(1, SIDE / max(photo.size))
        size = width, height = (
            max(1, round(photo.size[0] * scale)),
            max(1, round(photo.size[1] * scale)),
        )
        grey = cv2.cvtColor(glance(photo, (0, 0, *photo.size), size), cv2.COLOR_RGB2GRAY)
        shrink, parts, top = min(1, (AREA / (width * height)) ** 0.5), [], height
        if focal and pitch is not None and -90 <= pitch < 0:
            focal, down = focal * max(size), np.radians(-pitch)
            if (edge := max(0, int(height / 2 + focal * np.tan(GRAZING - down)))) < 0.8 * height:
                top = edge if edge > height / 3 else 0
                above = _from_above(size, focal, down)
                parts.append(_described(grey, above, edge, height, shrink, 1 - top / height))
        if top:
            parts.append(_described(grey, np.eye(3), 0, top, shrink, top / height))
        points, counts = (np.vstack(column) for column in zip(*parts, strict=True))
        roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1))
        return cls(size, points, (roots * 512).round().clip(0, 255).astype(np.uint8))


def _from_above(size: Size, focal: float, down: float) -> Floats:
    """The homography to a camera at the same place that looks straight down."""
    sine, cosine = np.sin(down), np.cos(down)
    lens = np.array([[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, focal]])
    return np.asarray(np.array([[1, 0, 0], [0, sine, -cosine], [0, cosine, sine]]) @ lens)


def _described(
    grey: np.ndarray, mapping: Floats, top: int, bottom: int, shrink: float, share: float
) -> tuple[Floats, np.ndarray]:
    """SIFT on the rows from `top` to `bottom` under `mapping`, with that `share` of the work."""
    height, width = grey.shape
    corners = np.array([[[0, top], [width, top], [width, bottom], [0, bottom]]], float)
    (outline,) = cv2.perspectiveTransform(corners, mapping)
    extent = np.ptp(outline, axis=0)
    scale = shrink * (share * width * height / extent.prod()) ** 0.5
    left, upper = outline.min(axis=0) * scale
    mapping = np.array([[scale, 0, -left], [0, scale, -upper], [0, 0, 1]]) @ mapping
    size = (extent * scale).round().clip(1).astype(int).tolist()
    view = cv2.warpPerspective(grey, mapping, size, flags=cv2.INTER_CUBIC)
    shown = cv2.warpPerspective(np.ones_like(grey), mapping, size, flags=cv2.INTER_NEAREST)
    finder = cv2.SIFT.create(
        max(1, round(share * FEATURES * min(1, grey.size / 560_000))), contrastThreshold=0.02
    )
    keys, counts = finder.detectAndCompute(view, cv2.erode(shown, np.ones((9, 9), np.uint8)))
    if not keys:
        return np.empty((0, 2)), np.empty((0, 128), np.float32)
    order = np.argsort([-key.response for key in keys], kind="stable")
    # SIFT's doubled first octave adds a quarter of a pixel, and OpenCV counts from pixel centres.
    points = np.array(cv2.KeyPoint.convert(keys), float)[None, order] - 0.25
    return cv2.perspectiveTransform(points, np.linalg.inv(mapping))[0] + 0.5, np.asarray(counts)[
        order
    ]


def match(a: Features, b: Features) -> NDArray[np.intp]:
    """Pairs (N, 2) of indices, with no feature in two."""
    if min(len(a.points), len(b.points)) < FEWEST:
        return np.empty((0, 2), np.intp)
    alike = _unit(a.descriptors) @ _unit(b.descriptors).T
    rows, best = np.arange(len(alike)), alike.argmax(axis=1)
    first = alike[rows, best]
    alike[rows, best] = -1
    clear = np.flatnonzero(1 - first < RATIO**2 * (1 - alike.max(axis=1)))
    clear = clear[np.argsort(-first[clear], kind="stable")]
    clear = clear[np.unique(best[clear], return_index=True)[1]]
    return np.column_stack([clear, best[clear]])


def _unit(descriptors: NDArray[np.uint8]) -> NDArray[np.float32]:
    values = descriptors.astype(np.float32)
    return np.asarray(values / np.sqrt(np.einsum("ij,ij->i", values, values))[:, None].clip(1))
