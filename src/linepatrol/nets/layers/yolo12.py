"""The backbone and neck of YOLOv12n, release 1.0 (Tian, Ye and Doermann, 2025)."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from linepatrol.nets.layers.attention import attention_blocks
from linepatrol.nets.layers.blocks import A2C2f, C3k, C3k2, Conv, bottleneck
from linepatrol.nets.layers.rppva import lr_relan

Block = Callable[[int, int], nn.Module]
"""Makes a block from its input and output widths."""
WIDTHS = (64, 128, 128, 256)


def yolo12_stages(light: bool) -> list[nn.Module]:
    """The stages that end at strides 4, 8, 16 and 32. `light` puts LR-RELAN for attention."""

    def deep(width: int, areas: int) -> nn.Module:
        if light:
            return lr_relan(width, width)
        return A2C2f(width, width, 2, partial(attention_blocks, areas=areas))

    return [
        nn.Sequential(Conv(3, 16, 3, 2), Conv(16, 32, 3, 2), C3k2(32, 64, 16, bottleneck(16, 8))),
        nn.Sequential(Conv(64, 64, 3, 2), C3k2(64, 128, 32, bottleneck(32, 16))),
        nn.Sequential(Conv(128, 128, 3, 2), deep(128, areas=4)),
        nn.Sequential(Conv(128, 256, 3, 2), deep(256, areas=1)),
    ]


class Yolo12Neck(nn.Module):
    """Maps features at strides 8, 16 and 32 to 64, 128 and 256 channels.

    `block` replaces the A2C2f of layers 11, 14 and 17.
    """

    def __init__(self, widths: Sequence[int], block: Block | None) -> None:
        super().__init__()
        block = block or partial(A2C2f, count=1, unit=C3k)
        fine, middle, coarse = widths
        self.widths = [64, 128, 256]
        self.mix_down = nn.ModuleList([block(128 + fine, 64), block(coarse + middle, 128)])
        self.shrink = nn.ModuleList([Conv(64, 64, 3, 2), Conv(128, 128, 3, 2)])
        self.mix_up = nn.ModuleList([block(64 + 128, 128), C3k2(128 + coarse, 256, 128, C3k(128))])

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        levels = list(features)
        for i in (1, 0):
            coarse = functional.interpolate(levels[i + 1], scale_factor=2.0)
            levels[i] = self.mix_down[i](torch.cat([coarse, levels[i]], 1))
        for i in (0, 1):
            levels[i + 1] = self.mix_up[i](torch.cat([self.shrink[i](levels[i]), levels[i + 1]], 1))
        return levels
