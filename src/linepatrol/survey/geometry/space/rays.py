"""Where the rays through boxes in several photos meet."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Detections, Floats, Mask, centres, sides
from linepatrol.survey.geometry.poses.cameras import Camera, unit

Indices = NDArray[np.intp]
APART = np.cos(np.radians(3))
"""Rays that are closer than this to each other are one point of view."""
POSE_ERROR = 0.002
"""Radians."""
SEEDS, GUESSES = 300, 1500
"""The most rays that are paired, and the most points that are tried, in one round."""


@dataclass(frozen=True, eq=False)
class Rays:
    """One through the centre of each of `boxes`. `photos` (N,) are keys of `cameras`, in order."""

    cameras: Mapping[int, Camera]
    photos: Indices
    boxes: Detections

    def __len__(self) -> int:
        return len(self.photos)

    @cached_property
    def by_photo(self) -> list[tuple[Camera, slice]]:
        photos, starts, counts = np.unique(self.photos, return_index=True, return_counts=True)
        return [
            (self.cameras[photo], slice(start, start + count))
            for photo, start, count in zip(photos, starts, counts, strict=True)
        ]

    @cached_property
    def origins(self) -> Floats:
        return np.array([self.cameras[photo].centre for photo in self.photos]).reshape(-1, 3)

    @cached_property
    def directions(self) -> Floats:
        middles = centres(self.boxes.boxes)
        return np.vstack([np.empty((0, 3)), *(c.rays(middles[own]) for c, own in self.by_photo)])

    @cached_property
    def focals(self) -> Floats:
        return np.array([self.cameras[photo].focal for photo in self.photos])

    @cached_property
    def spans(self) -> Floats:
        """The angle of each box's diagonal."""
        boxes, chords = self.boxes.boxes, [np.empty((0, 3))]
        chords += [c.rays(boxes[own, 2:]) - c.rays(boxes[own, :2]) for c, own in self.by_photo]
        return np.asarray(np.linalg.norm(np.vstack(chords), axis=1).clip(1e-6))

    @cached_property
    def is_cut(self) -> Mask:
        """Whether a box touches its photo's edge."""
        sizes = np.array([self.cameras[photo].size for photo in self.photos]).reshape(-1, 2)
        gaps = np.hstack([self.boxes.boxes[:, :2], sizes - self.boxes.boxes[:, 2:]])
        return np.asarray(gaps.min(axis=1) < 0.002 * sizes.max(axis=1))

    def misses(self, points: Floats) -> Floats:
        """(points, rays): how far from a box's centre a point shows. At 1 it leaves the box."""
        middles = centres(self.boxes.boxes)
        halves = sides(self.boxes.boxes) / 2 + POSE_ERROR * self.focals[:, None]
        misses = np.empty((len(points), len(self)))
        for camera, own in self.by_photo:
            off = (camera.project(points)[:, None] - middles[own]) / halves[own]
            misses[:, own] = np.hypot(off[..., 0], off[..., 1])
        return misses

    def meeting_point(self, chosen: Indices) -> Floats:
        """By least squares, with less weight for rays that miss, or whose box is cut."""
        origins, directions = self.origins[chosen], self.directions[chosen]
        across = np.eye(3) - directions[:, :, None] * directions[:, None]
        weights = trust = np.where(self.is_cut[chosen], 0.1, 1)
        for _ in range(4):
            weighted = across * weights[:, None, None]
            target = np.einsum("nij,nj->i", weighted, origins)
            point = np.linalg.lstsq(weighted.sum(axis=0), target, rcond=None)[0]
            off = np.linalg.norm(unit(point - origins) - directions, axis=1) / self.spans[chosen]
            weights = trust / (1 + np.square(off / 0.06))
        return np.asarray(point, float)

    def viewpoints(self, chosen: Indices) -> int:
        """How many of them, up to three, look from clearly different directions."""
        left, count = self.directions[chosen], 0
        while len(left) and count < 3:
            outermost = left[(left @ left.mean(axis=0)).argmin()]
            left, count = left[left @ outermost < APART], count + 1
        return count


def meetings(rays: Rays, tolerance: float) -> Iterator[Indices]:
    """Groups of rays, at most one of a photo, that meet within `tolerance`; the surest first."""
    free, rng = np.ones(len(rays), bool), np.random.default_rng(0)
    starts = [own.start for _, own in rays.by_photo]
    while (left := int(free.sum())) > 1:
        points = _crossings(rays, rng.permutation(np.flatnonzero(free))[:SEEDS], tolerance)
        is_everything = left <= SEEDS and len(points) <= GUESSES
        points = rng.permutation(points)[:GUESSES]
        votes = np.square((1 - rays.misses(points) / tolerance).clip(0)) * free
        while len(points):
            best = np.maximum.reduceat(votes, starts, axis=1)
            alive = (best > 0).sum(axis=1) > 1
            if not alive.any():
                break
            points, votes = points[alive], votes[alive]
            point = points[best[alive].sum(axis=1).argmax()]
            first = _nearest(rays, point, free, tolerance)
            again = _nearest(rays, rays.meeting_point(first), free, tolerance)
            group = again if len(again) >= len(first) else first
            free[group], votes[:, group] = False, 0
            yield group
        if is_everything or free.sum() == left:
            return


def _nearest(rays: Rays, point: Floats, free: Mask, tolerance: float) -> Indices:
    misses = np.where(free, rays.misses(point[None])[0], np.inf)
    nearest = np.array([own.start + misses[own].argmin() for _, own in rays.by_photo])
    return np.asarray(nearest[misses[nearest] < tolerance])


def _crossings(rays: Rays, seeds: Indices, tolerance: float) -> Floats:
    """The points where two rays nearly cross, with boxes of about one size there."""
    i, j = (seeds[half] for half in np.triu_indices(len(seeds), 1))
    cosine = (rays.directions[i] * rays.directions[j]).sum(axis=1)
    usable = (rays.photos[i] != rays.photos[j]) & (np.abs(cosine) < APART)
    i, j, cosine = i[usable], j[usable], cosine[usable]
    between = rays.origins[j] - rays.origins[i]
    along_i, along_j = ((between * rays.directions[k]).sum(axis=1) for k in (i, j))
    s, t = (along_i - cosine * along_j, cosine * along_i - along_j) / (1 - cosine**2)
    a = rays.origins[i] + s[:, None] * rays.directions[i]
    b = rays.origins[j] + t[:, None] * rays.directions[j]
    small, large = np.sort([s * rays.spans[i], t * rays.spans[j]], axis=0)
    meet = (large < 3.5 * small) & (np.linalg.norm(a - b, axis=1) < tolerance * large / 2)
    return np.asarray((a + b)[meet & (small > 0)] / 2)


def usual(numbers: Indices) -> int | None:
    """The commonest of some counts, where 0 stands for an unknown one.

    >>> usual(np.array([0, 0, 0, 14, 13, 14])), usual(np.array([0]))
    (14, None)
    """
    return int(np.bincount(numbers[numbers > 0]).argmax()) if numbers.any() else None
