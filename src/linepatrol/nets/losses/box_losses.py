"""Losses between paired boxes (x1, y1, x2, y2). Arguments broadcast."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from linepatrol.recipes.schema import BoxLossName, Loss

TINY = 1e-7
WISE_BASE, WISE_PIVOT, WISE_MOMENTUM = 1.9, 3.0, 0.01


class Pair:
    """What the losses measure. Lengths are (..., 2), along x and y; the rest are (...)."""

    def __init__(self, predicted: Tensor, true: Tensor) -> None:
        self.size = predicted[..., 2:] - predicted[..., :2]
        self.true_size = true[..., 2:] - true[..., :2]
        self.offset = (predicted[..., :2] + predicted[..., 2:] - true[..., :2] - true[..., 2:]) / 2
        low, high = torch.minimum(predicted, true), torch.maximum(predicted, true)
        self.enclosing = high[..., 2:] - low[..., :2]
        shared = _area((low[..., 2:] - high[..., :2]).clamp(min=0))
        self.union = _area(self.size) + _area(self.true_size) - shared + TINY
        self.iou = shared / self.union

    def distance(self, weights: Tensor | float = 1.0) -> Tensor:
        """The squared distance between centres, over the enclosing box's squared diagonal."""
        return (weights * self.offset.square()).sum(-1) / (self.enclosing.square().sum(-1) + TINY)

    def misfit(self, weights: Tensor | float = 1.0) -> Tensor:
        """SIoU's shape cost."""
        gap = (self.size - self.true_size).abs() / (torch.maximum(self.size, self.true_size) + TINY)
        return (1 - torch.exp(-weights * gap)).pow(4).sum(-1) / 2

    def slenderness(self) -> Tensor:
        """The error in log aspect ratio."""
        ratios = torch.log((self.size + TINY) / (self.true_size + TINY))
        return (ratios[..., 0] - ratios[..., 1]).abs()


def _area(size: Tensor) -> Tensor:
    return size[..., 0] * size[..., 1]


def giou_loss(pair: Pair) -> Tensor:
    """Rezatofighi et al., 2019."""
    return 2 - pair.iou - pair.union / (_area(pair.enclosing) + TINY)


def diou_loss(pair: Pair) -> Tensor:
    """Zheng et al., 2020."""
    return 1 - pair.iou + pair.distance()


def ciou_loss(pair: Pair) -> Tensor:
    """Zheng et al., 2020."""
    ours, true = (torch.atan(s[..., 0] / (s[..., 1] + TINY)) for s in (pair.size, pair.true_size))
    shape = 4 / math.pi**2 * (true - ours).square()
    return diou_loss(pair) + shape * (shape / (1 - pair.iou + shape + TINY)).detach()


def eiou_loss(pair: Pair) -> Tensor:
    """Zhang et al., 2022."""
    sides = (pair.size - pair.true_size).square() / (pair.enclosing.square() + TINY)
    return diou_loss(pair) + sides.sum(-1)


def siou_loss(pair: Pair) -> Tensor:
    """Gevorgyan, 2022."""
    angle = 2 - 2 * _area(pair.offset).abs() / (pair.offset.square().sum(-1) + TINY)
    apart = 1 - torch.exp(-angle[..., None] * (pair.offset / (pair.enclosing + TINY)).square())
    return 1 - pair.iou + apart.sum(-1) / 2 + pair.misfit()


def inner_siou_loss(pair: Pair, ratio: float) -> Tensor:
    """SIoU with the overlap of both boxes scaled by `ratio` (Zhang, Xu and Zhang, 2023)."""
    half, true_half = pair.size * ratio / 2, pair.true_size * ratio / 2
    scaled = torch.cat([pair.offset - half, pair.offset + half], -1)
    return siou_loss(pair) + pair.iou - Pair(scaled, torch.cat([-true_half, true_half], -1)).iou


def shape_iou_loss(pair: Pair, scale: float, swapped: bool) -> Tensor:
    """Zhang and Zhang, 2023: an error along the true box's short side counts for more."""
    powers = (pair.true_size + TINY).pow(scale)
    along = 2 * powers / powers.sum(-1, keepdim=True)
    across = 2 - along
    return 1 - pair.iou + pair.distance(along if swapped else across) + pair.misfit(across)


def wise_gain(outlier: Tensor) -> Tensor:
    """Wise-IoU v3's weight (Tong et al., 2023), which is highest for middling boxes."""
    return outlier / (WISE_PIVOT * WISE_BASE ** (outlier - WISE_PIVOT))


def _shape(pair: Pair, settings: Loss) -> Tensor:
    return shape_iou_loss(pair, settings.shape_scale, settings.shape_swapped)


BOX_LOSSES: dict[BoxLossName, Callable[[Pair, Loss], Tensor]] = {
    "giou": lambda pair, _: giou_loss(pair),
    "diou": lambda pair, _: diou_loss(pair),
    "ciou": lambda pair, _: ciou_loss(pair),
    "eiou": lambda pair, _: eiou_loss(pair),
    "siou": lambda pair, _: siou_loss(pair),
    "inner-siou": lambda pair, settings: inner_siou_loss(pair, settings.inner_ratio),
    "shape-iou": _shape,
    "wise-shape-iou": _shape,
}


class BoxLoss(nn.Module):
    """The recipe's loss for each pair of boxes (P, 4).

    Wise-ShapeIoU keeps a running mean, which changes only while training.
    """

    mean: Tensor

    def __init__(self, settings: Loss) -> None:
        super().__init__()
        self.settings, self.wise = settings, settings.box_loss == "wise-shape-iou"
        self.register_buffer("mean", torch.tensor(1.0), persistent=self.wise)

    def forward(self, predicted: Tensor, true: Tensor) -> Tensor:
        pair = Pair(predicted, true)
        loss = BOX_LOSSES[self.settings.box_loss](pair, self.settings)
        if self.wise and len(loss):
            loss = loss * wise_gain(self._outlier(1 - pair.iou.detach(), loss.detach()))
        if self.settings.slenderness:
            loss = loss + self.settings.slenderness * pair.slenderness()
        return loss

    def _outlier(self, missed: Tensor, loss: Tensor) -> Tensor:
        if self.settings.wise_mean == "batch":
            return loss / (loss.mean() + TINY)
        if self.training:
            self.mean.lerp_(missed.mean(), WISE_MOMENTUM)
        return missed / (self.mean + TINY)
