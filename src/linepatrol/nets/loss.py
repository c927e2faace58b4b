"""The one-stage loss: box overlap, class and distribution focal loss (DFL)."""

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.nets.assign import assign, cells_inside
from linepatrol.nets.box_losses import ciou
from linepatrol.nets.head import BINS, Prediction
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Loss


def detection_loss(prediction: Prediction, targets: Targets, gains: Loss) -> Tensor:
    """The weighted box, class and DFL terms (3,). Their sum times the batch size is minimised."""
    logits, boxes = prediction.class_logits, prediction.boxes()
    soft, true_boxes = assign(
        logits.sigmoid(), boxes, prediction.centres, targets.boxes, targets.labels
    )
    weight = soft.sum(-1)
    counted = (soft > 0) | _known(prediction, targets)
    errors = functional.binary_cross_entropy_with_logits(logits, soft, reduction="none")

    view, cell = (weight > 0).nonzero(as_tuple=True)
    true, centres = true_boxes[view, cell], prediction.centres[cell]
    reach = torch.cat([centres - true[:, :2], true[:, 2:] - centres], 1) / prediction.strides[cell]
    terms = [
        gains.box * (weight[view, cell] * (1 - ciou(boxes[view, cell], true))).sum(),
        gains.classes * (errors * counted).sum(),
        gains.dfl * (weight[view, cell] * dfl(prediction.side_logits[view, cell], reach)).sum(),
    ]
    return torch.stack(terms) / weight.sum().clamp(min=1)


def dfl(logits: Tensor, reach: Tensor) -> Tensor:
    """Cross-entropy of `logits` (P, 4, BINS) on the bins around `reach` (P, 4), mean of sides."""
    bins = torch.arange(BINS, device=logits.device)
    nearness = (1 - (reach.clamp(0, BINS - 1.01)[..., None] - bins).abs()).clamp(min=0)
    return -(logits.log_softmax(-1) * nearness).sum(-1).mean(-1)


def _known(prediction: Prediction, targets: Targets) -> Tensor:
    """(B, A, classes): where the lack of a true box shows that nothing is there."""
    classes = torch.arange(targets.labelled.shape[1], device=targets.labelled.device)
    within = cells_inside(prediction.centres, targets.ignored_boxes).transpose(1, 2)
    ignored = within.float() @ (targets.ignored_labels[..., None] == classes).float()
    return targets.labelled[:, None] & (ignored == 0)
