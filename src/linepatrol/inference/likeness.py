"""How like some examples each place of a photo is, by linear discriminant analysis.

Patches are whitened by the covariance of the survey's own, and scored along the one direction
that leads from its usual patch to the examples' mean.
"""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from linepatrol.core.boxes import Box
from linepatrol.inference.examples import Example, resolved
from linepatrol.inference.patches import Grid, Grids, Vectors

SHRINK = 0.2
"""The share of the mean variance that each direction is given besides its own."""
AROUND = 0.5
"""How much of the examples' surroundings is taken off them, or steel would pass for a nest."""
REJECTED = 0.05
"""How much each rejected box adds to the covariance, which turns the direction away from it."""
LEAST, FEW = 0.57, 1.5
"""With n examples, a place must reach LEAST * n / (n + FEW) of their own likeness. The fewer they
are, the more the direction is fitted to just them."""
SIZES, EDGES, BLURS = (2, 6), (0.7, 0.45), (0, 1)
"""For small and for large things, in the finest patches: the share of its peak at which a box
ends, and the blur that makes one peak of a thing's parts."""
MOST_IN_PHOTO = 12
_STRIDES = (1, 3, 7)
_ROWS = 256


class Likeness:
    """Fitted to `examples`, of which at least one is wanted. The `usual` photos are a sample."""

    def __init__(self, examples: Sequence[Example], usual: Iterable[Grids]) -> None:
        patches = np.vstack(
            [
                _flat(grid)[::step].astype(np.float32)
                for grids in usual
                for grid, step in zip(grids, _STRIDES, strict=True)
            ]
        )
        mean = patches.mean(axis=0, dtype=np.float64)
        patches -= mean
        spread = (patches.T @ patches).astype(np.float64) / len(patches)
        spread += np.eye(len(mean)) * (SHRINK * spread.trace() / len(mean) + 1e-6)
        wanted = [example for example in examples if example.is_wanted]
        rejected = np.reshape(
            [x.inside - mean for x in examples if not x.is_wanted], (-1, len(mean))
        )
        inside = np.mean([example.inside for example in wanted], axis=0) - mean
        around = np.mean([example.around for example in wanted], axis=0) - mean
        spread += REJECTED * rejected.T @ rejected
        direction = np.linalg.solve(spread, inside - AROUND * around)
        # Examples that are no more than the usual lead nowhere.
        direction = direction / own if (own := direction @ inside) > 1e-9 else 0 * direction
        self._direction, self._usual = direction.astype(np.float32), float(direction @ mean)

        sizes = [example.size for example in wanted]
        self._weights = (weights := np.square(resolved(sizes))) / weights.sum()
        size = np.log(max(float(np.median(sizes)), 1))
        self._edge, self._blur = (float(np.interp(size, np.log(SIZES), x)) for x in (EDGES, BLURS))
        self.least = LEAST * len(wanted) / (len(wanted) + FEW)

    def heat(self, grids: Grids) -> Vectors:
        """On the finest grid: 0 where it is usual, and 1 where it is as the examples are."""
        heat = np.full(grids[-1].shape[:2], -self._usual, np.float32)
        for grid, weight in zip(grids, self._weights.tolist(), strict=True):
            heat += weight * cv2.resize(self._along(grid), heat.shape[::-1])
        return np.asarray(cv2.GaussianBlur(heat, (0, 0), self._blur)) if self._blur else heat

    def places(self, heat: Vectors) -> Iterator[tuple[Box, float]]:
        """Each peak's box, in shares of the photo's sides, and its likeness. The best is first."""
        heat = np.asarray(cv2.resize(heat, None, fx=2, fy=2))
        left, (rows, columns), found = heat.copy(), heat.shape, 0
        while found < MOST_IN_PHOTO and (peak := float(left.max())) >= self.least:
            _, parts = cv2.connectedComponents((heat >= peak * self._edge).astype(np.uint8))
            own = parts == parts.flat[left.argmax()]
            # A region that reaches a higher peak is the slope of that one.
            if heat[own].max() <= peak:
                x, y, width, height = cv2.boundingRect(own.astype(np.uint8))
                yield (x / columns, y / rows, (x + width) / columns, (y + height) / rows), peak
                found += 1
            left[own] = -np.inf

    def _along(self, grid: Grid) -> Vectors:
        """A few rows at a time stay in the processor's cache as they are widened."""
        flat = _flat(grid)
        some = (flat[start : start + _ROWS] for start in range(0, len(flat), _ROWS))
        scores = np.concatenate([rows.astype(np.float32) @ self._direction for rows in some])
        return scores.reshape(grid.shape[:2])


def _flat(grid: Grid) -> Grid:
    return grid.reshape(-1, grid.shape[-1])
