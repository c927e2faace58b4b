"""Task-aligned assignment of cells to true boxes (Feng et al., 2021)."""

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.nets.losses.box_losses import Pair, ciou_loss

CANDIDATES = 10
NARROWEST = 16


def cells_inside(centres: Tensor, boxes: Tensor) -> Tensor:
    """(B, N, A): whether each cell is centred in each box, widened so that it holds some cell."""
    middle = (boxes[..., :2] + boxes[..., 2:]) / 2
    half = (boxes[..., 2:] - boxes[..., :2]).clamp(min=NARROWEST) / 2
    return ((centres - middle[:, :, None]).abs() < half[:, :, None]).all(-1)


@torch.no_grad()
def assign(
    scores: Tensor, boxes: Tensor, centres: Tensor, true_boxes: Tensor, true_labels: Tensor
) -> tuple[Tensor, Tensor]:
    """Each cell's soft class target (B, A, classes) and true box (B, A, 4).

    `scores` (B, A, classes) and `boxes` (B, A, 4) are the predictions at `centres` (A, 2);
    `true_boxes` (B, N, 4) has `true_labels` (B, N), padded with -1. A cell without an object has
    an all-zero target, and its box means nothing.
    """
    cells, classes = scores.shape[1:]
    labels = true_labels.clamp(min=0)
    candidate = cells_inside(centres, true_boxes) & (true_labels >= 0)[..., None]
    overlap = (1 - ciou_loss(Pair(boxes[:, None], true_boxes[:, :, None]))).clamp(min=0) * candidate
    score = scores.transpose(1, 2).gather(1, labels[..., None].expand(-1, -1, cells))
    fit = score.sqrt() * overlap**6

    best = fit.topk(min(CANDIDATES, cells), dim=2).indices
    chosen = torch.zeros_like(candidate).scatter_(2, best, True) & candidate
    owner = torch.where(chosen, overlap, -1).argmax(1)
    chosen &= functional.one_hot(owner, labels.shape[1]).transpose(1, 2).bool()

    fit, overlap = fit * chosen, overlap * chosen
    tiny = torch.finfo(fit.dtype).tiny
    target = fit / fit.amax(2, keepdim=True).clamp(min=tiny) * overlap.amax(2, keepdim=True)
    one_hot = functional.one_hot(labels.gather(1, owner), classes)
    owned_boxes = true_boxes.gather(1, owner[..., None].expand(-1, -1, 4))
    return one_hot * target.amax(1)[..., None], owned_boxes
