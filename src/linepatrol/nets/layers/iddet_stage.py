"""One stage of IDDet's decoder, after Sparse R-CNN (Sun et al., 2021)."""

import math

import torch
from torch import Tensor, nn

from linepatrol.nets.layers.attention import Kernel, attend
from linepatrol.nets.layers.pyramid import POOLED
from linepatrol.recipes.schema import Decoder

PRIOR = 0.01
MAX_GROWTH = 8.74


class DynamicInteraction(nn.Module):
    """Each box's vector makes the two matrices that filter its own pooled features."""

    def __init__(self, width: int, middle: int) -> None:
        super().__init__()
        self.width, self.middle = width, middle
        self.matrices = nn.Linear(width, 2 * width * middle)
        self.join = nn.Linear(POOLED**2 * width, width)
        self.norms = nn.ModuleList(nn.LayerNorm(n) for n in (middle, width, width))

    def forward(self, vectors: Tensor, pooled: Tensor) -> Tensor:
        """(N, width) and (N, 49, width) to (N, width)."""
        first, second = self.matrices(vectors).chunk(2, 1)
        x = self.norms[0](pooled @ first.unflatten(1, (self.width, self.middle))).relu()
        x = self.norms[1](x @ second.unflatten(1, (self.middle, self.width))).relu()
        joined: Tensor = self.norms[2](self.join(x.flatten(1)))
        return joined.relu()


class Stage(nn.Module):
    def __init__(self, width: int, classes: int, settings: Decoder) -> None:
        super().__init__()
        self.heads = settings.heads
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.interaction = DynamicInteraction(width, settings.dynamic_width)
        self.mlp = nn.Sequential(
            nn.Linear(width, settings.mlp_width), nn.ReLU(), nn.Linear(settings.mlp_width, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.timing = nn.Sequential(nn.SiLU(), nn.Linear(4 * width, 2 * width))
        self.class_tower, self.box_tower = _tower(width, 1), _tower(width, 3)
        self.to_classes, self.to_deltas = nn.Linear(width, classes), nn.Linear(width, 4)
        for parameter in self.parameters():
            if parameter.ndim > 1:
                nn.init.xavier_uniform_(parameter)
        nn.init.constant_(self.to_classes.bias, math.log(PRIOR / (1 - PRIOR)))
        for parameter in (*self.to_deltas.parameters(), *self.timing.parameters()):
            nn.init.zeros_(parameter)

    def forward(
        self, vectors: Tensor, pooled: Tensor, boxes: Tensor, time: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The new vectors (B, N, width), boxes (B, N, 4) and class logits (B, N, classes).

        `pooled` is (B * N, 49, width), and the embedded `time` (B, 4 * width).
        """
        q, k, v = self.qkv(vectors).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = attend(q, k, v, Kernel.PLAIN)
        x = self.norms[0](vectors + self.mix(attended.transpose(1, 2).flatten(2)))
        x = self.norms[1](x + self.interaction(x.flatten(0, 1), pooled).view_as(x))
        x = self.norms[2](x + self.mlp(x))
        gain, offset = self.timing(time)[:, None].chunk(2, -1)
        timed = x * (1 + gain) + offset
        moved = apply_deltas(boxes, self.to_deltas(self.box_tower(timed)).float())
        return x, moved, self.to_classes(self.class_tower(timed)).float()


def apply_deltas(boxes: Tensor, deltas: Tensor) -> Tensor:
    extent = boxes[..., 2:] - boxes[..., :2]
    middle = (boxes[..., :2] + boxes[..., 2:]) / 2 + extent * deltas[..., :2] / 2
    half = extent * deltas[..., 2:].clamp(max=MAX_GROWTH).exp() / 2
    return torch.cat([middle - half, middle + half], -1)


def _tower(width: int, blocks: int) -> nn.Sequential:
    tower = nn.Sequential()
    for _ in range(blocks):
        tower.extend([nn.Linear(width, width, bias=False), nn.LayerNorm(width), nn.ReLU()])
    return tower
