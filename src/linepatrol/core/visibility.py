"""`Visibility`: which of a string's discs a view shows, and why it does not show the others."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

DiscState = Literal["shown", "out-of-frame", "covered", "end-on", "dark"]
"""`covered` is behind steel or another string; `end-on` is behind its own neighbours; `dark` is a
black outline."""
DISC_STATES: tuple[DiscState, ...] = get_args(DiscState)


@dataclass(frozen=True, eq=False)
class Visibility:
    """`points` (N, 2) lie along a string from its first end, and each has one of the `states`.

    Where the discs are counted, the points are their centres. Otherwise they are about a disc's
    pitch apart. The last point at an end is `out-of-frame` if more discs may lie beyond the frame.

    >>> Visibility(np.array([[10.0, 5], [20, 5]]), ("shown", "covered")).shown.tolist()
    [True, False]
    """

    points: NDArray[np.float64]
    states: tuple[DiscState, ...]

    @classmethod
    def all_shown(cls, points: NDArray[np.float64]) -> Visibility:
        return cls(points, tuple("shown" for _ in points))

    @property
    def shown(self) -> NDArray[np.bool_]:
        return np.array([state == "shown" for state in self.states], bool)

    def hiding(self, which: NDArray[np.bool_], state: DiscState) -> Visibility:
        """With the points marked in `which` in that state."""
        pairs = zip(self.states, which.tolist(), strict=True)
        return Visibility(self.points, tuple(state if hides else old for old, hides in pairs))

    def reversed(self) -> Visibility:
        return Visibility(self.points[::-1], self.states[::-1])

    def moved(self, matrix: NDArray[np.float64]) -> Visibility:
        """After the affine map `matrix` (2, 3)."""
        return Visibility(self.points @ matrix[:, :2].T + matrix[:, 2], self.states)
