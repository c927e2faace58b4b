"""Layers shared by the networks, and the convolutional blocks of YOLOv12."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


def batch_norm(width: int) -> nn.BatchNorm2d:
    return nn.BatchNorm2d(width, eps=1e-3, momentum=0.03)


class Conv(nn.Sequential):
    """Bias-free convolution with same padding, batch norm and an activation."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int,
        stride: int = 1,
        groups: int = 1,
        activation: Callable[[], nn.Module] = nn.SiLU,
    ) -> None:
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False),
            batch_norm(outputs),
            activation(),
        )


class Residual(nn.Sequential):
    """The input plus its layers' result."""

    def forward(self, input: Tensor) -> Tensor:
        change = input
        for layer in self:
            change = layer(change)
        return input + change


def bottleneck(width: int, middle: int) -> Residual:
    return Residual(Conv(width, middle, 3), Conv(middle, width, 3))


class C3k(nn.Module):
    """Two half-width paths, one through two bottlenecks."""

    def __init__(self, width: int) -> None:
        super().__init__()
        half = width // 2
        self.deep = nn.Sequential(
            Conv(width, half, 1), bottleneck(half, half), bottleneck(half, half)
        )
        self.direct, self.join = Conv(width, half, 1), Conv(width, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        joined: Tensor = self.join(torch.cat([self.deep(x), self.direct(x)], 1))
        return joined


class C3k2(nn.Module):
    """Two halves of width `half`, joined with what `unit` makes of the second."""

    def __init__(self, inputs: int, outputs: int, half: int, unit: nn.Module) -> None:
        super().__init__()
        self.split, self.unit = Conv(inputs, 2 * half, 1), unit
        self.half_width, self.join = half, Conv(3 * half, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        both = self.split(x)
        joined: Tensor = self.join(torch.cat([both, self.unit(both[:, self.half_width :])], 1))
        return joined


class A2C2f(nn.Module):
    """`count` units in series at half the output width, with every result joined."""

    def __init__(
        self, inputs: int, outputs: int, count: int, unit: Callable[[int], nn.Module]
    ) -> None:
        super().__init__()
        half = outputs // 2
        self.narrow = Conv(inputs, half, 1)
        self.units = nn.ModuleList(unit(half) for _ in range(count))
        self.join = Conv((count + 1) * half, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        results = [self.narrow(x)]
        for unit in self.units:
            results.append(unit(results[-1]))
        joined: Tensor = self.join(torch.cat(results, 1))
        return joined
