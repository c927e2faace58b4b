"""The L2 attack of Carlini and Wagner (2017), as Faster-YOLOv12n's paper sets it."""

import math

import torch
from torch import Tensor

from linepatrol.robustness.attacks.signs import Slope

RATE = 0.01
MOST_WEIGHT = 10.0
BISECTIONS = 5


def carlini_wagner(slope: Slope, clean: Tensor, steps: int) -> Tensor:
    """The nearest pixels, from 0 to 255, at which `slope` gives 0; failing that, the most.

    `slope` gives minus F, and this minimises squared length + c F for a bisected c.
    """
    start = torch.atanh((clean / 127.5 - 1) * (1 - 1e-3))  # tanh never reaches black or white
    low, high = 0.0, MOST_WEIGHT
    best, kept = (math.inf, math.inf), clean
    for _ in range(BISECTIONS):
        weight, z, succeeded = (low + high) / 2, start.clone(), False
        optimiser = torch.optim.Adam([z], RATE)
        for _ in range(steps):
            squashed = z.tanh()
            x = (squashed + 1) * 127.5
            value, gradient = slope(x)
            change = (x - clean) / 255
            if (merit := (-value, float(change.norm()))) < best:
                best, kept = merit, x
            succeeded |= value >= 0
            z.grad = (2 * change - weight * 255 * gradient) * (1 - squashed**2) / 2
            optimiser.step()
        low, high = (low, weight) if succeeded else (weight, high)
    return kept
