"""Whether a heat map deserves belief: the pointing game, and the deletion curve."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linepatrol.core.boxes import areas, clip
from linepatrol.core.parallel import in_parallel
from linepatrol.explanation.probes import Heat, Probe
from linepatrol.explanation.rise import CELLS, faded, smooth

SHARES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1)
"""Of a window's pixels, hidden at each point of a deletion curve."""
RANDOM_MAPS = 4


@dataclass(frozen=True)
class Measures:
    """`chance` is how often a random peak is in the box. The curves are scores at `SHARES`."""

    points: bool
    chance: float
    deletion: list[float]
    random_deletion: list[float]

    @property
    def areas(self) -> tuple[float, float] | None:
        """Under each curve, as a share of the first score. Lower is better."""
        if not (start := self.deletion[0]):
            return None
        own, random = (
            np.trapezoid(curve, SHARES) for curve in (self.deletion, self.random_deletion)
        )
        return float(own) / start, float(random) / start


def measure(probe: Probe, heat: Heat, rng: np.random.Generator) -> Measures:
    """Random maps are smooth, since hiding scattered pixels is noise, which any detector minds."""
    grids = rng.random((RANDOM_MAPS, CELLS + 1, CELLS + 1), np.float32)
    randoms = [smooth(grid, probe.shown, rng) for grid in grids]
    # Where the map is level, as it is wherever it is 0, a random map decides.
    orders = [
        np.lexsort((randoms[0].ravel(), hotness.ravel()))[::-1] for hotness in (heat, *randoms)
    ]

    def curve(order: np.ndarray) -> list[float]:
        mask, scores = np.ones(heat.size, np.float32), []
        for share in SHARES:
            mask[order[: round(share * heat.size)]] = 0
            scores.append(probe.score(faded(probe.shown, mask.reshape(heat.shape))))
        return scores

    own, *others = in_parallel(curve, orders)
    chance = float(areas(clip(probe.box, (heat.shape[1], heat.shape[0])))) / heat.size
    return Measures(points_at(heat, probe.box), chance, own, np.mean(others, 0).tolist())


def points_at(heat: Heat, box: ArrayLike) -> bool:
    """Whether the hottest pixel is in the box (Zhang et al., 2016). A blank map points nowhere."""
    x1, y1, x2, y2 = np.asarray(box)
    row, column = np.array(np.unravel_index(heat.argmax(), heat.shape)) + 0.5
    return bool(heat.any() and x1 <= column <= x2 and y1 <= row <= y2)
