"""A string in space as a rod, fitted to its boxes in several photos."""

from dataclasses import dataclass

import numpy as np

from linepatrol.core.boxes import Floats, sides
from linepatrol.survey.geometry.poses.cameras import unit
from linepatrol.survey.geometry.space.rays import Indices, Rays

_STEPS = np.arange(1200) + 0.5
_HEIGHTS, _TURNS = _STEPS / len(_STEPS), np.pi * (1 + 5**0.5) * _STEPS
DIRECTIONS = np.column_stack(
    [np.sqrt(1 - _HEIGHTS**2) * np.cos(_TURNS), np.sqrt(1 - _HEIGHTS**2) * np.sin(_TURNS), _HEIGHTS]
)
"""A half sphere, in steps of about four degrees."""
THINNEST, THICKEST = 1 / 30, 1 / 2
VIEWS = 24


@dataclass(frozen=True, eq=False)
class Rod:
    """`direction` is a unit vector, and `width` a disc's."""

    centre: Floats
    direction: Floats
    length: float
    width: float

    @property
    def ends(self) -> Floats:
        return np.asarray(self.centre + np.outer([-0.5, 0.5], self.length * self.direction))

    def at(self, along: float) -> Floats:
        return self.centre + along * self.direction

    def locate(self, point: Floats) -> tuple[float, float]:
        """How far along it from its centre a point lies, and how far from the nearest of it."""
        along = float((point - self.centre) @ self.direction)
        nearest = self.at(np.clip(along, -self.length / 2, self.length / 2))
        return along, float(np.linalg.norm(point - nearest))

    def crossed(self, rays: Rays, beyond: float = 0) -> tuple[Floats, Floats]:
        """The same for where each ray passes it, if it reached `beyond` its ends by that share."""
        offsets, cosine = rays.origins - self.centre, rays.directions @ self.direction
        ahead = (offsets * rays.directions).sum(axis=1)
        along = (offsets @ self.direction - cosine * ahead) / (1 - cosine**2).clip(1e-6)
        within = along.clip(-self.length * (0.5 + beyond), self.length * (0.5 + beyond))
        to_rod = within[:, None] * self.direction - offsets
        depth = (to_rod * rays.directions).sum(axis=1).clip(0)
        return along, np.linalg.norm(to_rod - depth[:, None] * rays.directions, axis=1)

    def broadside(self, rays: Rays) -> Floats:
        """For each ray's camera: 1 if it sees the rod from the side, and 0 if end on."""
        return np.asarray(
            np.linalg.norm(np.cross(unit(self.centre - rays.origins), self.direction), axis=1)
        )

    def shown(self, rays: Rays) -> Floats:
        """Each box's diagonal, as a share of what the whole rod's would be."""
        whole = np.hypot(self.length * self.broadside(rays) + self.width / 2, self.width)
        return np.asarray(rays.spans * np.linalg.norm(self.centre - rays.origins, axis=1) / whole)


def fit_rod(rays: Rays, chosen: Indices) -> Rod:
    """Tries every direction. For each, the boxes' sides are linear in the length and the width."""
    centre = rays.meeting_point(chosen)
    chosen = chosen[:: 1 + len(chosen) // VIEWS]
    gradients, extents, normals = [], [], []
    for i in chosen.tolist():
        camera = rays.cameras[rays.photos[i]]
        step = 1e-3 * np.linalg.norm(centre - camera.centre)
        moved = camera.project(np.vstack([centre, centre + step * np.eye(3)]))
        # For each side of the box, how its pixels grow with a step in space.
        gradient = (moved[1:] - moved[0]).T / step
        gradients.append(unit(gradient))
        extents.append(sides(rays.boxes.boxes[i]) / np.linalg.norm(gradient, axis=1).clip(1e-9))
        if (axis := rays.boxes.axes[i]) is not None and axis.length > 2 * axis.width:
            normals.append(unit(np.cross(*camera.rays(axis.ends))))
    along = np.abs(DIRECTIONS @ np.vstack(gradients).T)
    across, seen = np.sqrt((1 - along**2).clip(0)), np.concatenate(extents)
    trust = np.repeat(np.where(rays.is_cut[chosen], 0.05, 1), 2)
    weights, unit_error = np.broadcast_to(trust, along.shape), 0.05 * np.percentile(seen, 75)
    for _ in range(4):
        aa, ab, ay = ((weights * along * x).sum(axis=1) for x in (along, across, seen))
        bb, by = ((weights * across * x).sum(axis=1) for x in (across, seen))
        with np.errstate(divide="ignore", invalid="ignore"):
            stoutness = np.nan_to_num((aa * by - ab * ay) / (bb * ay - ab * by))
        stoutness = stoutness.clip(THINNEST, THICKEST)
        shapes = along + stoutness[:, None] * across
        lengths = (weights * shapes * seen).sum(axis=1) / (weights * shapes**2).sum(axis=1)
        errors = np.square((lengths[:, None] * shapes - seen) / unit_error)
        weights = trust / (1 + errors)
    # A box can be smaller than its string, which may be half hidden, but hardly larger.
    is_short = lengths[:, None] * shapes > seen
    costs = (trust * np.log1p(errors) * np.where(is_short, 0.6, 1)).sum(axis=1)
    # Views from one side would be explained as well by a long rod that points at them.
    longest = np.hypot(*np.array(extents).T).max()
    costs += np.square(np.log((lengths / longest).clip(1)) / 0.15)
    if normals:
        costs += np.log1p(np.square(DIRECTIONS @ np.array(normals).T / 0.05)).sum(axis=1)
    best = int(costs.argmin())
    length = float(lengths[best])
    return Rod(centre, DIRECTIONS[best], length, length * float(stoutness[best]))
