"""Triangle meshes with a colour at each vertex. Lengths are in disc widths."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linepatrol.core.boxes import Floats


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats  # (V, 3)
    faces: NDArray[np.intp]  # (F, 3)
    colours: Floats  # (V, 3), linear reflectance

    @classmethod
    def join(cls, parts: Sequence[Mesh]) -> Mesh:
        starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
        return cls(
            np.vstack([part.vertices for part in parts]),
            np.vstack([part.faces + start for part, start in zip(parts, starts, strict=True)]),
            np.vstack([part.colours for part in parts]),
        )

    def shifted(self, by: ArrayLike) -> Mesh:
        return replace(self, vertices=self.vertices + np.asarray(by))

    def painted(self, colour: ArrayLike) -> Mesh:
        return replace(self, colours=self.colours * np.asarray(colour))


def skin(rings: Floats) -> Mesh:
    """A white surface over closed loops of points, (loops, points, 3)."""
    loops, points = rings.shape[:2]
    here = np.arange((loops - 1) * points).reshape(loops - 1, points)
    beside = np.roll(here, -1, axis=1)
    corners = [(here, beside, here + points), (beside, beside + points, here + points)]
    faces = np.vstack([np.stack(three, -1).reshape(-1, 3) for three in corners])
    return Mesh(rings.reshape(-1, 3), faces, np.ones((loops * points, 3)))


def lathe(profile: ArrayLike, sides: int = 32) -> Mesh:
    """The surface that a profile of (x, radius) points sweeps around the x axis."""
    x, radius = np.asarray(profile, float).T[..., None]
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    return skin(np.stack([x + 0 * turn, radius * np.cos(turn), radius * np.sin(turn)], -1))


def tube(path: ArrayLike, radius: float | Floats, sides: int = 8) -> Mesh:
    """A round bar through the points of `path`, closed at both ends."""
    points = np.asarray(path, float)
    along = np.gradient(points, axis=0)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    # The direction that the path uses least can't be parallel to it, so the bar doesn't twist.
    across = np.cross(along, np.linalg.svd(along)[2][-1])
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    circles = across[:, None] * np.cos(turn) + np.cross(along, across)[:, None] * np.sin(turn)
    radii = np.pad(np.broadcast_to(radius, len(points)), 1, constant_values=1e-3)
    order = [0, *range(len(points)), -1]
    return skin(points[order, None] + circles[order] * radii[:, None, None])


def loop(centre: ArrayLike, first: ArrayLike, second: ArrayLike, radius: float) -> Mesh:
    """A ring of bar with rounded corners, whose half-axes are the vectors `first` and `second`."""
    turn = np.linspace(0, 2 * np.pi, 25)[:, None]
    return tube(np.add(centre, np.cos(turn) * first + np.sin(turn) * second), radius)


def plate(outline: ArrayLike, thickness: ArrayLike) -> Mesh:
    """A flat piece with a convex outline. `thickness` is a vector."""
    edge, half = np.asarray(outline, float), np.divide(thickness, 2)
    middle = edge.mean(axis=0)
    # The loop just inside the edge keeps the smoothed normals of each face flat.
    face = [middle + share * (edge - middle) for share in (0.01, 0.97, 1)]
    return skin(np.stack([*(x - half for x in face), *(x + half for x in face[::-1])]))
