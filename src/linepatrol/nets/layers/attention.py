"""Area attention (Tian, Ye and Doermann, 2025), and SageAttention's (Zhang et al., 2025) form."""

import math
from enum import Enum, auto

import torch
from torch import Tensor, nn
from torch.nn import functional

from linepatrol.nets.layers.blocks import Conv, Residual

HEAD_WIDTH = 32
QUERY_BLOCK, KEY_BLOCK = 128, 64
SHORT = 2048
"""Up to this many tokens, plain products beat the CPU's fused 16-bit kernel by half."""


class Kernel(Enum):
    PLAIN = auto()
    SMOOTHED = auto()
    """Keys lose their mean over tokens, which leaves the softmax as it was."""
    INT8 = auto()
    """Smoothed, then queries and keys are rounded to 8 bits, except while training."""


def attend(queries: Tensor, keys: Tensor, values: Tensor, kernel: Kernel) -> Tensor:
    """All are (B, heads, tokens, channels)."""
    if kernel is not Kernel.PLAIN:
        keys = keys - keys.mean(2, keepdim=True)
    if kernel is Kernel.INT8:
        queries, keys = as_int8(queries, QUERY_BLOCK), as_int8(keys, KEY_BLOCK)
    if queries.is_cpu and queries.dtype == torch.bfloat16 and keys.shape[2] <= SHORT:
        return (queries / math.sqrt(queries.shape[3]) @ keys.mT).softmax(-1) @ values
    return functional.scaled_dot_product_attention(queries, keys, values)


def as_int8(x: Tensor, block: int) -> Tensor:
    """`x` as 8 bits would hold it, with a scale for each head and `block` of tokens.

    The gradient passes straight through, so rounding can't hide the network from an attack.
    """
    largest = functional.pad(x.detach().abs().amax(-1, keepdim=True), (0, 0, 0, 2 * block))
    by_block = functional.max_pool2d(largest, (block, 1))
    scale = by_block[:, :, torch.arange(x.shape[2], device=x.device) // block].clamp(min=1e-9) / 127
    return x + ((x / scale).round() * scale - x).detach()


class AreaAttention(nn.Module):
    """Attention within each of `areas` equal runs of the row-major tokens."""

    def __init__(self, width: int, areas: int, kernel: Kernel) -> None:
        super().__init__()
        self.areas, self.kernel = areas, kernel
        self.qkv = Conv(width, 3 * width, 1, activation=nn.Identity)
        self.position = Conv(width, width, 7, groups=width, activation=nn.Identity)
        self.project = Conv(width, width, 1, activation=nn.Identity)

    def forward(self, x: Tensor) -> Tensor:
        batch, width, rows, columns = x.shape
        tokens = self.qkv(x).permute(0, 2, 3, 1)
        split = tokens.reshape(batch * self.areas, -1, 3, width // HEAD_WIDTH, HEAD_WIDTH)
        queries, keys, values = split.permute(2, 0, 3, 1, 4).unbind()
        kernel = Kernel.SMOOTHED if self.training and self.kernel is Kernel.INT8 else self.kernel

        def as_map(heads: Tensor) -> Tensor:
            return heads.transpose(1, 2).reshape(batch, rows, columns, width).permute(0, 3, 1, 2)

        mixed = as_map(attend(queries, keys, values, kernel)) + self.position(as_map(values))
        projected: Tensor = self.project(mixed)
        return projected


def attention_blocks(width: int, areas: int, kernel: Kernel = Kernel.PLAIN) -> nn.Sequential:
    """Two ABlocks: residual area attention, then a residual MLP."""
    blocks = nn.Sequential()
    for _ in range(2):
        mlp = Conv(width, 2 * width, 1), Conv(2 * width, width, 1, activation=nn.Identity)
        blocks.extend([Residual(AreaAttention(width, areas, kernel)), Residual(*mlp)])
    for layer in blocks.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.trunc_normal_(layer.weight, std=0.02)
    return blocks
