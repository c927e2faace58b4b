"""Turning a change into 8-bit pixels that keep to a budget, and the control: a random change."""

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Pixels
from linepatrol.robustness.conditions import Condition

Change = NDArray[np.float32]
"""Shaped as the photo, in 255ths."""
HALVINGS = 16


def within(clean: Pixels, change: Change, budget: Condition) -> Pixels:
    """As much of `change` as fits once it is rounded, which can lengthen it."""
    if budget.unit == "eps":
        return _added(clean, change.clip(-budget.level, budget.level))
    if budget.used(clean, whole := _added(clean, change)) <= budget.level:
        return whole
    low, high = 0.0, 1.0
    for _ in range(HALVINGS):
        share = (low + high) / 2
        fits = budget.used(clean, _added(clean, share * change)) <= budget.level
        low, high = (share, high) if fits else (low, share)
    return _added(clean, low * change)


def filling(clean: Pixels, direction: Change, budget: Condition) -> Pixels:
    """The change along `direction` that takes all of the budget."""
    if budget.unit == "eps":
        return _added(clean, np.sign(direction) * np.float32(budget.level))
    length = float(np.linalg.norm(direction.astype(np.float64))) or 1.0
    # Far too long, since rounding takes a small change away.
    return within(clean, direction * np.float32(16 * 255 * budget.level / length), budget)


def noisy(clean: Pixels, budget: Condition, rng: np.random.Generator) -> Pixels:
    return filling(clean, rng.standard_normal(clean.shape, np.float32), budget)


def _added(clean: Pixels, change: Change) -> Pixels:
    return np.asarray(np.rint(clean + change).clip(0, 255), np.uint8)
