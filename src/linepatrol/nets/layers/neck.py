"""A light feature pyramid: context flows down to the fine level, then detail flows back up."""

from collections.abc import Sequence
from functools import partial

from torch import Tensor, nn
from torch.nn import functional

from linepatrol.nets.layers.blocks import Conv
from linepatrol.nets.layers.yolo12 import Block


class LightNeck(nn.Module):
    """Maps features at strides 8, 16 and 32 to three maps of `width` channels.

    `block` replaces the convolution at the three places where YOLOv12's neck has an A2C2f.
    """

    def __init__(self, widths: Sequence[int], width: int, block: Block | None) -> None:
        super().__init__()
        block = block or partial(Conv, kernel=3)
        self.widths = [width] * 3
        self.lateral = nn.ModuleList(Conv(inputs, width, 1) for inputs in widths)
        self.mix_down = nn.ModuleList(block(width, width) for _ in range(2))
        self.shrink = nn.ModuleList(Conv(width, width, 3, stride=2) for _ in range(2))
        self.mix_up = nn.ModuleList([block(width, width), Conv(width, width, 3)])

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        levels = [conv(x) for conv, x in zip(self.lateral, features, strict=True)]
        for i in (1, 0):
            coarse = functional.interpolate(levels[i + 1], scale_factor=2.0)
            levels[i] = self.mix_down[i](levels[i] + coarse)
        for i in (0, 1):
            levels[i + 1] = self.mix_up[i](levels[i + 1] + self.shrink[i](levels[i]))
        return levels
