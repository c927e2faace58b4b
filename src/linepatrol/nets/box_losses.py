"""Overlap measures between paired boxes (x1, y1, x2, y2). Arguments broadcast."""

import math

import torch
from torch import Tensor

TINY = 1e-7


def ciou(predicted: Tensor, true: Tensor) -> Tensor:
    """Complete IoU (Zheng et al., 2020). Its loss is 1 minus this."""
    size, true_size = predicted[..., 2:] - predicted[..., :2], true[..., 2:] - true[..., :2]
    low, high = torch.minimum(predicted, true), torch.maximum(predicted, true)
    shared = (low[..., 2:] - high[..., :2]).clamp(min=0).prod(-1)
    iou = shared / (size.prod(-1) + true_size.prod(-1) - shared + TINY)

    offset = (predicted[..., :2] + predicted[..., 2:] - true[..., :2] - true[..., 2:]) / 2
    distance = offset.square().sum(-1) / ((high[..., 2:] - low[..., :2]).square().sum(-1) + TINY)

    angle, true_angle = (torch.atan(s[..., 0] / (s[..., 1] + TINY)) for s in (size, true_size))
    shape = 4 / math.pi**2 * (true_angle - angle).square()
    return iou - distance - shape * (shape / (1 - iou + shape + TINY)).detach()
