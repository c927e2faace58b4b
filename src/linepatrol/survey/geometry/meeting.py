"""Which boxes off the strings, such as a nest's, are one thing: their rays meet on the tower."""

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.survey.geometry.cameras import FOCAL, rays

MISS, SIZE = 0.4, 1.6
"""Two rays pass within this share of the thing's size, which they agree on within this ratio."""
ON_TOWER = 12
"""Metres over the ground from the middle of its strings."""
PARALLAX = 0.03


def meetings(cameras: Floats, boxes: Floats, middle: Floats) -> list[tuple[int, int]]:
    """Pairs of boxes (N, 4), each in its own camera (N, 7), by index.

    Along one line of sight anything meets. So a box that meets two of one photo is left out.
    """
    ways = rays(cameras, (boxes[:, None, :2] + boxes[:, None, 2:]) / 2)[:, 0]
    angles = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(axis=1)) / np.exp(cameras[:, FOCAL])
    offsets, cosines = cameras[:, :3] - cameras[:, None, :3], ways @ ways.T
    sines = (1 - np.square(cosines)).clip(1e-9)
    ranges = (offsets * (ways[:, None] - cosines[..., None] * ways)).sum(-1) / sines
    points, sizes = (
        cameras[:, None, :3] + ranges[..., None] * ways[:, None],
        ranges * angles[:, None],
    )
    gaps = np.linalg.norm(points - points.swapaxes(0, 1), axis=2)
    meets = (sines > PARALLAX**2) & (ranges > 1) & (gaps < MISS * sizes) & (sizes < SIZE * sizes.T)
    meets &= np.linalg.norm(points[..., :2] - middle[:2], axis=2) < ON_TOWER
    is_one_photo = ~offsets.any(axis=2)
    meets &= meets.T & ~is_one_photo
    is_alone = meets.astype(int) @ is_one_photo == 1
    return [(i, j) for i, j in np.argwhere(np.triu(meets & is_alone & is_alone.T)).tolist()]
