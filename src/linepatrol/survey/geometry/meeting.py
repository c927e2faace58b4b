"""Where a box off the strings is, such as a nest's, from its rays; and which boxes are one thing.

Places are in metres east and north of the tower's middle, and up from the take-off point. Boxes are
in pixels from the middle of their photos.
"""

import numpy as np

from linepatrol.core.boxes import Floats, centres
from linepatrol.survey.geometry.cameras import FOCAL, rays

MISS, SIZE = 0.4, 1.6
"""Two rays pass within this share of the thing's size, which they agree on within this ratio."""
ON_TOWER = 12
"""Metres over the ground from the tower's middle."""
PARALLAX, FIXING = 0.03, 0.15
"""The least sine of the angle between two rays that tells if they meet, and where."""


def meetings(cameras: Floats, boxes: Floats) -> list[tuple[int, int]]:
    """Pairs of boxes (N, 4), each in its own camera (N, 7), by index.

    Along one line of sight anything meets. So a box that meets two of one photo is left out.
    """
    ways = ways_to(cameras, boxes)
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
    meets &= np.linalg.norm(points[..., :2], axis=2) < ON_TOWER
    is_one_photo = ~offsets.any(axis=2)
    meets &= meets.T & ~is_one_photo
    is_alone = meets.astype(int) @ is_one_photo == 1
    return [(i, j) for i, j in np.argwhere(np.triu(meets & is_alone & is_alone.T)).tolist()]


def ways_to(cameras: Floats, boxes: Floats) -> Floats:
    """Unit vectors (N, 3) to the boxes' middles."""
    return rays(cameras, centres(boxes)[:, None])[:, 0]


def crossing(starts: Floats, ways: Floats) -> Floats | None:
    """The point nearest to all of these rays (N, 3), if they fix one on the tower.

    >>> crossing(np.array([[-9.0, 1, 20], [2, -9, 20]]), np.eye(3)[:2]).round().tolist()
    [2.0, 1.0, 20.0]
    """
    if np.square(ways @ ways.T).min() > 1 - FIXING**2:
        return None
    across = np.eye(3) - ways[:, :, None] * ways[:, None]
    point: Floats = np.linalg.solve(across.sum(axis=0), np.einsum("nij,nj->i", across, starts))
    misses = np.linalg.norm(np.einsum("nij,nj->ni", across, point - starts), axis=1)
    is_ahead = ((point - starts) * ways).sum(axis=1).min() > 1
    return point if is_ahead and misses.max() < 2 and np.hypot(*point[:2]) < ON_TOWER else None


def passing(start: Floats, way: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Where a ray comes nearest to each of the points (..., 3), and how near."""
    nearest = start + ((points - start) @ way).clip(0)[..., None] * way
    return nearest, np.linalg.norm(nearest - points, axis=-1)


def by_the_middle(start: Floats, way: Floats) -> Floats | None:
    """Where a ray passes the tower's upright middle. From above, that says nothing of height."""
    if (level := float(way[:2] @ way[:2])) < 0.25:
        return None
    point = start + way * (reach := -float(start[:2] @ way[:2]) / level)
    return point if reach > 1 and np.hypot(*point[:2]) < ON_TOWER else None
