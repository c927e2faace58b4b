"""IDDet's set loss: each true box takes its cheapest few predictions, as in DiffusionDet."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import sigmoid_focal_loss

from linepatrol.nets.losses.assign import cells_inside
from linepatrol.nets.losses.box_losses import Pair, giou_loss
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Loss

MOST = 5
OUTSIDE, FAR, RADIUS = 100.0, 10_000.0, 2.5


def set_loss(boxes: Tensor, logits: Tensor, targets: Targets, size: Tensor, gains: Loss) -> Tensor:
    """The weighted focal, L1 and GIoU terms (3,) of `boxes` (B, N, 4) and `logits`."""
    owner = match(boxes, logits, targets, size, gains)
    view, box = (owner >= 0).nonzero(as_tuple=True)
    true, wanted = targets.boxes[view, owner[view, box]], torch.zeros_like(logits)
    wanted[view, box, targets.labels[view, owner[view, box]]] = 1
    middle = (boxes[..., :2] + boxes[..., 2:]).detach()[:, None] / 2
    counted = (wanted > 0) | targets.known(cells_inside(middle, targets.ignored_boxes))
    terms = [
        gains.classes * (sigmoid_focal_loss(logits, wanted) * counted).sum(),
        gains.l1 * ((boxes[view, box] - true).abs() / size.repeat(2)).sum(),
        gains.box * giou_loss(Pair(boxes[view, box], true)).sum(),
    ]
    return torch.stack(terms) / max(len(view), 1)


@torch.no_grad()
def match(boxes: Tensor, logits: Tensor, targets: Targets, size: Tensor, gains: Loss) -> Tensor:
    """(B, N): the index of each prediction's true box, or -1."""
    real, true = targets.labels >= 0, targets.boxes[:, :, None]
    pair = Pair(boxes[:, None], true)  # (B, M, N)
    as_object, as_nothing = (sigmoid_focal_loss(logits, torch.full_like(logits, t)) for t in (1, 0))
    classes = functional.one_hot(targets.labels.clamp(min=0), logits.shape[2]).float()
    near = (pair.offset.abs() <= RADIUS * pair.true_size).all(-1) & real[..., None]
    cost = (
        gains.classes * classes @ (as_object - as_nothing).transpose(1, 2)
        + gains.l1 * ((boxes[:, None] - true).abs() / size.repeat(2)).sum(-1)
        + gains.box * giou_loss(pair)
        + OUTSIDE * (pair.offset.abs() > pair.true_size / 2).any(-1)
        + FAR * ~near.any(1, keepdim=True)
    )

    most = min(MOST, boxes.shape[1])
    count = pair.iou.topk(most).values.sum(-1, keepdim=True).floor().clamp(min=1) * real[..., None]
    ranks = torch.arange(most, device=cost.device)
    cheapest = cost.topk(most, largest=False).indices
    claimed = torch.zeros_like(near).scatter_(2, cheapest, ranks < count)
    owner = torch.where(claimed.any(1), cost.masked_fill(~claimed, torch.inf).argmin(1), -1)

    truths = torch.arange(real.shape[1], device=cost.device)
    for view, truth in (real & ~(owner[:, None] == truths[:, None]).any(-1)).nonzero().tolist():
        mine = owner[view]
        free = mine < 0
        if not free.any():
            free = mine.bincount()[mine] > 1  # another true box can spare these
        if free.any():
            mine[cost[view, truth].masked_fill(~free, torch.inf).argmin()] = truth
    return owner
