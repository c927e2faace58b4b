"""The anchor-free head of YOLOv12 (Tian, Ye and Doermann, 2025), with no objectness."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from linepatrol.inference.network import STRIDES
from linepatrol.nets.layers.blocks import Conv

BINS = 16


class Prediction(NamedTuple):
    """Raw outputs for B views of A cells each. Lengths are in pixels of the view."""

    class_logits: Tensor  # (B, A, classes)
    side_logits: Tensor  # (B, A, 4, BINS): left, top, right and bottom distance, in strides
    centres: Tensor  # (A, 2)
    strides: Tensor  # (A, 1)

    def boxes(self) -> Tensor:
        """(B, A, 4): each side lies at the expectation over its bins."""
        bins = torch.arange(BINS, dtype=torch.float32, device=self.side_logits.device)
        reach = (self.side_logits.softmax(-1) * bins).sum(-1) * self.strides
        return torch.cat([self.centres - reach[..., :2], self.centres + reach[..., 2:]], -1)


class Head(nn.Module):
    """A box branch and a class branch for each of the three levels.

    `side_prior` is how much each bin's starting logit falls below the one before. At 0 every box
    starts 15 strides wide, and small objects give almost no signal until the boxes have shrunk.
    """

    def __init__(self, widths: Sequence[int], classes: int, side_prior: float = 0.0) -> None:
        super().__init__()
        hidden = max(64, min(classes, 100))
        self.sides, self.classes = nn.ModuleList(), nn.ModuleList()
        for width, stride in zip(widths, STRIDES, strict=True):
            to_sides, to_classes = nn.Conv2d(64, 4 * BINS, 1), nn.Conv2d(hidden, classes, 1)
            to_sides.bias = nn.Parameter(-side_prior * torch.arange(BINS).float().repeat(4))
            prior = math.log(5 / classes / (640 / stride) ** 2)
            to_classes.bias = nn.Parameter(torch.full((classes,), prior))
            self.sides.append(nn.Sequential(Conv(width, 64, 3), Conv(64, 64, 3), to_sides))
            self.classes.append(
                nn.Sequential(
                    Conv(width, width, 3, groups=width),
                    Conv(width, hidden, 1),
                    Conv(hidden, hidden, 3, groups=hidden),
                    Conv(hidden, hidden, 1),
                    to_classes,
                )
            )

    def forward(self, levels: Sequence[Tensor]) -> Prediction:
        def cells(branches: nn.ModuleList) -> Tensor:
            maps = [branch(x).flatten(2) for branch, x in zip(branches, levels, strict=True)]
            return torch.cat(maps, 2).transpose(1, 2).float()

        centres, strides = [], []
        for x, stride in zip(levels, STRIDES, strict=True):
            rows, columns = (torch.arange(n, device=x.device) for n in x.shape[2:])
            grid = torch.stack(torch.meshgrid(rows, columns, indexing="ij")[::-1], -1).flatten(0, 1)
            centres.append((grid + 0.5) * stride)
            strides.append(torch.full_like(centres[-1][:, :1], stride))
        sides = cells(self.sides).unflatten(2, (4, BINS))
        return Prediction(cells(self.classes), sides, torch.cat(centres), torch.cat(strides))
