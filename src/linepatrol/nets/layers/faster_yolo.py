"""The parts of Faster-YOLOv12n.

From "Adversarially Robust and Explainable Insulator Defect Detection for Smart Grid
Infrastructure". Its backbone is FasterNet (Chen et al., 2023), at the T0 widths.
"""

from functools import partial

import torch
from torch import Tensor, nn

from linepatrol.nets.layers.attention import Kernel, attention_blocks
from linepatrol.nets.layers.blocks import A2C2f, Conv, Residual, batch_norm

WIDTHS, DEPTHS = (40, 80, 160, 320), (1, 2, 8, 2)
AREAS = 4


class PartialConv(nn.Module):
    """A 3x3 convolution on the first quarter of the channels; the rest pass through."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.parts = [width // 4, width - width // 4]
        self.conv = nn.Conv2d(width // 4, width // 4, 3, padding=1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        first, rest = x.split(self.parts, 1)
        return torch.cat([self.conv(first), rest], 1)


def fasternet_stages() -> list[nn.Module]:
    """The stages that end at strides 4, 8, 16 and 32."""
    stages: list[nn.Module] = []
    for inputs, width, depth in zip((3, *WIDTHS[:-1]), WIDTHS, DEPTHS, strict=True):
        patch = 2 if stages else 4
        stage = nn.Sequential(nn.Conv2d(inputs, width, patch, patch, bias=False), batch_norm(width))
        for _ in range(depth):
            widen = Conv(width, 2 * width, 1, activation=nn.GELU)
            narrow = nn.Conv2d(2 * width, width, 1, bias=False)
            stage.append(Residual(PartialConv(width), widen, narrow))
        stages.append(stage)
    return stages


class SGC2f(nn.Module):
    """A 1x1 convolution, plus an attention path that starts at a hundredth of its weight."""

    def __init__(self, inputs: int, outputs: int, int8: bool) -> None:
        super().__init__()
        kernel = Kernel.INT8 if int8 else Kernel.SMOOTHED
        self.direct = Conv(inputs, outputs, 1)
        self.path = A2C2f(inputs, outputs, 1, partial(attention_blocks, areas=AREAS, kernel=kernel))
        self.alpha = nn.Parameter(torch.full((outputs,), 0.01))

    def forward(self, x: Tensor) -> Tensor:
        direct: Tensor = self.direct(x)
        return direct.addcmul(self.alpha[:, None, None].to(direct.dtype), self.path(x))
