"""The parts of YOLOv12-RPPVA.

From "Power Defect Detection with Improved YOLOv12 and ROI Pseudo Point Cloud Visual Analytics".
The paper's equations were not available, so the constants are a reconstruction from its prose.
"""

from functools import partial

import torch
from torch import Tensor, nn

from linepatrol.nets.layers.blocks import Conv, Residual

GROUPS = 4


def row_prior(rows: int, device: torch.device | None = None) -> Tensor:
    """(rows,): 1 at the top, falling as a parabola to 0.3 at the bottom."""
    row = torch.arange(rows, dtype=torch.float32, device=device)
    return 0.3 + 0.7 * (1 - row / row[-1].clamp(min=1)).square()


class PriorGuidedAttention(nn.Module):
    """PG-RA: amplifies each place by a gate that knows its height, unless `constant`."""

    def __init__(self, width: int, constant: bool) -> None:
        super().__init__()
        self.constant = constant
        self.gate = nn.Sequential(
            nn.Conv2d(width + 1, width // 4, 1),
            nn.ReLU(),
            nn.Conv2d(width // 4, 1, 3, padding=1),
            nn.Sigmoid(),
        )

    def forward(self, x: Tensor) -> Tensor:
        prior = torch.ones_like(x[:, :1])
        if not self.constant:
            prior = prior * row_prior(x.shape[2], x.device)[:, None].to(x.dtype)
        gate: Tensor = self.gate(torch.cat([x, prior], 1))
        return x * (1 + gate)


def lr_relan(inputs: int, width: int) -> nn.Sequential:
    """LR-RELAN: a thin residual branch in each of four groups of channels, then a mix."""
    conv, half = partial(Conv, activation=nn.ReLU), width // 2
    return nn.Sequential(
        nn.Identity() if inputs == width else conv(inputs, width, 1),
        Residual(
            conv(width, half, 1, groups=GROUPS),
            conv(half, half, 3, groups=half),
            Conv(half, width, 1, groups=GROUPS, activation=nn.Identity),
        ),
        conv(width, width, 1),
    )
