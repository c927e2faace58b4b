"""Attacks that move every pixel by at most `eps`, along the sign of a gradient.

PGD is from Madry et al. (2018), and APGD from Croce and Hein (2020). One step of PGD from the clean
pixels is FGSM (Goodfellow, Shlens and Szegedy, 2015). Pixels, budgets and steps are on one scale.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

Slope = Callable[[Tensor], tuple[float, Tensor]]
"""Maps pixels to the value that an attack raises, and its gradient."""
MOMENTUM = 0.25
RAISED = 0.75


class Ball:
    """The pixels within `eps` of `clean`, and from 0 to `white`."""

    def __init__(self, clean: Tensor, eps: float, white: float) -> None:
        self.clean, self.eps = clean, eps
        self.low, self.high = (clean - eps).clamp_(min=0), (clean + eps).clamp_(max=white)

    def project(self, x: Tensor) -> Tensor:
        return x.clamp(self.low, self.high)

    def step(self, x: Tensor, gradient: Tensor, size: float) -> Tensor:
        return self.project(x.add(gradient.sign(), alpha=size))

    def anywhere(self) -> Tensor:
        return self.project(torch.empty_like(self.clean).uniform_(-self.eps, self.eps) + self.clean)


def pgd(slope: Slope, ball: Ball, start: Tensor, steps: int, size: float, best: bool) -> Tensor:
    """The last iterate, or with `best` the one of the highest value."""
    x, kept, highest = start, start, -math.inf
    for _ in range(steps):
        value, gradient = slope(x)
        if value > highest:
            kept, highest = x, value
        x = ball.step(x, gradient, size)
    return kept if best and slope(x)[0] < highest else x


def apgd(slope: Slope, ball: Ball, start: Tensor, steps: int) -> Tensor:
    """PGD with momentum, which halves its step and goes back to its best point when it stalls."""
    x = before = start
    value, gradient = slope(x)
    best, size, checks = (value, x, gradient), 2 * ball.eps, checkpoints(steps)
    checked, raised, halved, best_then = 0, 0, False, value
    for step in range(1, steps + 1):
        moved = ball.step(x, gradient, size)
        if step > 1:
            moved = ball.project(torch.lerp(moved, 2 * x - before, MOMENTUM))
        before, x, last = x, moved, value
        value, gradient = slope(x)
        raised += value > last
        if value > best[0]:
            best = (value, x, gradient)
        if step in checks:
            is_stuck = not halved and best[0] == best_then
            if halved := raised <= RAISED * (step - checked) or is_stuck:
                size /= 2
                value, x, gradient = best
            checked, raised, best_then = step, 0, best[0]
    return best[1]


def checkpoints(steps: int) -> list[int]:
    """The steps after which APGD may halve its step.

    >>> checkpoints(100)
    [22, 41, 57, 70, 80, 87, 93, 99]
    """
    percents, gap = [22], 22
    while percents[-1] + (gap := max(gap - 3, 6)) < 100:
        percents.append(percents[-1] + gap)
    return sorted({math.ceil(percent * steps / 100) for percent in percents})
