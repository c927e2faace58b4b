"""The one-stage loss: box overlap, class and distribution focal loss (DFL)."""

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.nets.layers.head import BINS, Prediction
from linepatrol.nets.losses.assign import CANDIDATES, assign, cells_inside
from linepatrol.nets.losses.box_losses import BoxLoss
from linepatrol.nets.targets import Targets


def detection_loss(prediction: Prediction, targets: Targets, box_loss: BoxLoss) -> Tensor:
    """The weighted box, class and DFL terms (3,). Their sum times the batch size is minimised."""
    logits, boxes, gains = prediction.class_logits, prediction.boxes(), box_loss.settings
    soft, true_boxes = assign(
        logits.sigmoid(), boxes, prediction.centres, targets.boxes, targets.labels
    )
    weight = soft.sum(-1)
    counted = (soft > 0) | targets.known(cells_inside(prediction.centres, targets.ignored_boxes))
    errors = functional.binary_cross_entropy_with_logits(logits, soft, reduction="none")
    if gains.focal:
        errors = errors * (soft - logits.sigmoid()).abs().clamp(min=1e-9).pow(gains.focal)

    if weight.is_cuda and not box_loss.wise:  # a fixed count, so that the GPU need not be asked
        cell = weight.topk(min(weight.shape[1], CANDIDATES * targets.labels.shape[1])).indices
        view = torch.arange(len(cell), device=cell.device)[:, None].expand_as(cell).flatten()
        cell = cell.flatten()
    else:
        view, cell = (weight > 0).nonzero(as_tuple=True)
    true, centres = true_boxes[view, cell], prediction.centres[cell]
    reach = torch.cat([centres - true[:, :2], true[:, 2:] - centres], 1) / prediction.strides[cell]
    terms = [
        gains.box * (weight[view, cell] * box_loss(boxes[view, cell], true)).sum(),
        gains.classes * (errors * counted).sum(),
        gains.dfl * (weight[view, cell] * dfl(prediction.side_logits[view, cell], reach)).sum(),
    ]
    return torch.stack(terms) / weight.sum().clamp(min=1)


def dfl(logits: Tensor, reach: Tensor) -> Tensor:
    """Cross-entropy of `logits` (P, 4, BINS) on the bins around `reach` (P, 4), mean of sides."""
    bins = torch.arange(BINS, device=logits.device)
    nearness = (1 - (reach.clamp(0, BINS - 1.01)[..., None] - bins).abs()).clamp(min=0)
    return -(logits.log_softmax(-1) * nearness).sum(-1).mean(-1)
