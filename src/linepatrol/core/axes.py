"""`Axis`: the centre line of a string in a photo, with its discs."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linepatrol.core.visibility import Visibility

Points = NDArray[np.float64]
"""x and y in pixels, shaped (N, 2)."""
BULGE = 0.2
"""How far an end disc reaches along the axis from its centre, in disc widths."""


@dataclass(frozen=True, eq=False)
class Axis:
    """`path` runs from one tip of the string to the other, and follows its sag.

    `width` is a disc's, in pixels. `discs` are their centres in the order of the path: none for a
    composite string, and `None` where they are not known. `visibility` says which discs the photo
    shows, if the model can tell.

    >>> axis = Axis.of([[0, 50], [100, 50]], width=20)
    >>> axis.length, axis.box().tolist(), axis.locate([[30, 45]]).tolist()
    (100.0, [0.0, 40.0, 100.0, 60.0], [[30.0, -5.0]])
    """

    path: Points
    width: float
    discs: Points | None = None
    visibility: Visibility | None = None

    @classmethod
    def of(cls, path: ArrayLike, width: float, discs: ArrayLike | None = None) -> Axis:
        return cls(_points(path), float(width), None if discs is None else _points(discs))

    @property
    def ends(self) -> Points:
        return self.path[[0, -1]]

    @cached_property
    def length(self) -> float:
        return math.dist(*self.ends.tolist())

    @cached_property
    def frame(self) -> Points:
        """Unit vectors along the string and across it, as rows."""
        x, y = (self.path[-1] - self.path[0]) / self.length if self.length else (1.0, 0.0)
        return np.array([[x, y], [-y, x]])

    @cached_property
    def _sag(self) -> Points:
        """The path's distances along the string and to the side of it, as two rows."""
        return np.asarray(self.frame @ (self.path - self.path[0]).T)

    def locate(self, points: ArrayLike) -> Points:
        """How far each point lies along the string from its first end, and to the side of it."""
        placed = (_points(points) - self.path[0]) @ self.frame.T
        placed[:, 1] -= np.interp(placed[:, 0], *self._sag)
        return np.asarray(placed)

    def at(self, along: ArrayLike) -> Points:
        """The points of the path at these distances from its first end; straight on beyond it."""
        along = np.asarray(along, np.float64).reshape(-1)
        placed = np.array([along, np.interp(along, *self._sag)]).T
        return np.asarray(placed @ self.frame + self.path[0])

    def distance(self, points: ArrayLike) -> NDArray[np.float64]:
        """From each point to the nearest of the path, in disc widths."""
        along, beside = self.locate(points).T
        return np.asarray(np.hypot(along - along.clip(0, self.length), beside) / self.width)

    def box(self, size: tuple[int, int] | None = None) -> NDArray[np.float64]:
        """The upright box around the string, or around as much of it as a photo of `size` shows."""
        bulge = min(BULGE * self.width, self.length / 2)
        middles = self.at(np.linspace(bulge, self.length - bulge, 48))
        reach = np.hypot(*(self.frame * [[bulge], [self.width / 2]]))
        boxes = np.hstack([middles - reach, middles + reach])
        if size:
            boxes = boxes.clip(0, [*size, *size])
            shown = (boxes[:, 2:] - boxes[:, :2] > 0.6 * reach).all(axis=1)
            boxes = boxes[shown] if shown.any() else boxes[:1] * 0
        return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])

    def within(self, size: tuple[int, int]) -> Axis | None:
        """As much of it as a photo of `size` shows."""
        if (self.path >= 0).all() and (self.path <= size).all():
            return self
        points = self.at(np.linspace(0, self.length, 200))
        shown = points[((points >= 0) & (points <= size)).all(axis=1)]
        if len(shown) < 2:
            return None
        discs = self.discs
        if discs is not None and len(discs):
            discs = discs[((discs >= 0) & (discs <= size)).all(axis=1)]
            discs = discs if len(discs) else None
        path = shown[np.unique(np.linspace(0, len(shown) - 1, 7).astype(int))]
        return replace(self, path=path, discs=discs)

    def from_left(self) -> Axis:
        """Starting at its left end, or at its top if it is steeper than 45 degrees."""
        span = self.path[-1] - self.path[0]
        if span[np.abs(span).argmax()] >= 0:
            return self
        discs = None if self.discs is None else self.discs[::-1]
        visibility = self.visibility and self.visibility.reversed()
        return Axis(self.path[::-1], self.width, discs, visibility)

    def moved(self, matrix: NDArray[np.float64]) -> Axis:
        """After the affine map `matrix` (2, 3)."""
        linear, shift = matrix[:, :2].T, matrix[:, 2]
        discs = None if self.discs is None else self.discs @ linear + shift
        stretch = float(np.hypot(*(self.frame[1] @ linear)))
        visibility = self.visibility and self.visibility.moved(matrix)
        return Axis(self.path @ linear + shift, self.width * stretch, discs, visibility)


def _points(values: ArrayLike) -> Points:
    return np.asarray(values, np.float64).reshape(-1, 2)
