"""Pseudo point clouds, from YOLOv12-RPPVA's paper: a point a pixel, as high as it is bright."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import KDTree

from linepatrol.core.boxes import Box, Floats, Mask
from linepatrol.photos.photo import Photo

MAX_POINTS = 20_000
HEIGHT = 32
"""Of white, in steps of the grid."""
VIRIDIS: NDArray[np.uint8] = colormaps["viridis"](np.arange(256), bytes=True)[:, :3]


@dataclass(frozen=True)
class Filters:
    """SOR's `neighbours` (k) and `deviations` (m), and ROR's `radius` (r) and `within` (n)."""

    neighbours: int = 20
    deviations: float = 2
    radius: float = 2.5
    within: int = 5


@dataclass(frozen=True, eq=False)
class Cloud:
    """`grey` is every `stride`th pixel of a box. `kept` marks the points of "raw", "sor", "ror"."""

    grey: NDArray[np.uint8]
    stride: int
    points: Floats
    kept: dict[str, Mask]

    @classmethod
    def of(cls, photo: Photo, box: Box, filters: Filters) -> "Cloud":
        low = np.clip(np.floor(box[:2]), 0, np.array(photo.size) - 1)
        high = np.clip(np.ceil(box[2:]), low + 1, photo.size)
        whole = np.asarray(Image.fromarray(photo.view((*low, *high))).convert("L"))
        stride = math.ceil(math.sqrt(whole.size / MAX_POINTS))
        while (grey := whole[::stride, ::stride]).size > MAX_POINTS:
            stride += 1
        rows, columns = np.indices(grey.shape)
        points = np.column_stack([columns.ravel(), rows.ravel(), grey.ravel() / 255 * HEIGHT])
        kept = {
            "raw": np.ones(len(points), bool),
            "sor": statistical_inliers(points, filters.neighbours, filters.deviations),
            "ror": radius_inliers(points, filters.radius, filters.within),
        }
        return cls(grey.copy(), stride, points, kept)

    def save(self, kind: str, npy: Path, ply: Path) -> None:
        points = self.points[self.kept[kind]]
        np.save(npy, points)
        rows = np.empty(len(points), [("place", "<f4", 3), ("colour", "u1", 3)])
        rows["place"], rows["colour"] = points, VIRIDIS[self.grey.ravel()[self.kept[kind]]]
        header = [
            "ply",
            "format binary_little_endian 1.0",
            "comment z is brightness, not depth",
            f"element vertex {len(points)}",
            *(f"property float {axis}" for axis in "xyz"),
            *(f"property uchar {colour}" for colour in ("red", "green", "blue")),
            "end_header\n",
        ]
        ply.write_bytes("\n".join(header).encode() + rows.tobytes())


def statistical_inliers(points: Floats, neighbours: int, deviations: float) -> Mask:
    """SOR: those whose mean distance to their nearest others is not far above the usual."""
    if len(points) <= neighbours:
        return np.ones(len(points), bool)
    distances = KDTree(points).query(points, neighbours + 1)[0][:, 1:].mean(axis=1)
    return np.asarray(distances <= distances.mean() + deviations * distances.std(ddof=1))


def radius_inliers(points: Floats, radius: float, within: int) -> Mask:
    """ROR: those with at least `within` others no farther than `radius`."""
    return np.asarray(KDTree(points).query(points, [within + 1])[0][:, 0] <= radius)
