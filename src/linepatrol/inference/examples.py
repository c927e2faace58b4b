"""What boxes look like, as patch features: all that a search by example learns."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from linepatrol.core.boxes import Box, Floats, areas, sides
from linepatrol.inference.patches import SCALES, Grid, Grids

_DETAIL = np.sqrt([count * views**2 for count, views in SCALES])


class Example(NamedTuple):
    """The mean patch `inside` a box and `around` it. Its `size` is a side, in the finest patches.

    One that `is_wanted` was confirmed, and any other was rejected.
    """

    is_wanted: bool
    size: float
    inside: Floats
    around: Floats


def example_of(grids: Grids, box: Box, is_wanted: bool) -> Example:
    """`box` is in shares of the photo's sides."""
    own = np.array(box)
    size = float(np.sqrt(areas(own)) * _DETAIL[-1])
    inside, around = [], []
    for grid in grids:
        margin = np.maximum(sides(own) / 2, 1 / np.array(grid.shape[1::-1]))
        covered = _covered(grid.shape, own)
        inside.append(_mean(grid, covered))
        wider = own + np.concatenate([-margin, margin])
        around.append(_mean(grid, _covered(grid.shape, wider) - covered))
    weights = resolved([size])
    return Example(is_wanted, size, *(np.average(x, 0, weights) for x in (inside, around)))


def resolved(sizes: Sequence[float]) -> Floats:
    """For each scale, how well it shows things of these sizes: 1 from two patches across.

    >>> resolved([2]).round(2).tolist()
    [0.08, 0.25, 1.0]
    """
    across = np.outer(sizes, _DETAIL / _DETAIL[-1])
    return np.asarray(np.square(across.clip(1e-3, 2) / 2).mean(axis=0))


def distinct(examples: Iterable[Example]) -> list[Example]:
    """Of two that were made of one box, the later stands."""
    return list({example.inside.tobytes(): example for example in examples}.values())


def _covered(shape: Sequence[int], box: Floats) -> Floats:
    """The share of each patch that is in the box: (rows, columns)."""
    down, across = (
        np.diff(np.arange(count + 1).clip(low * count, high * count))
        for count, low, high in ((shape[0], *box[1::2]), (shape[1], *box[::2]))
    )
    return np.outer(down, across)


def _mean(grid: Grid, weights: Floats) -> Floats:
    # A box over the whole photo has nothing around it.
    weights = weights if weights.sum() > 0 else np.ones_like(weights)
    return np.asarray(np.average(grid[weights > 0], 0, weights[weights > 0]))
