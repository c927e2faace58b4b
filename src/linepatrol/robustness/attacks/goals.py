"""What an attack raises in one view (1, 3, H, W), given the view's labels."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.inference.network import LOWEST_SCORE
from linepatrol.nets.base import DetectorNet
from linepatrol.nets.losses.box_losses import Pair
from linepatrol.nets.targets import Targets

MATCH = 0.5
NOTHING = math.log(LOWEST_SCORE)
CERTAIN = 5.0
"""Logits past these two change no ranking, so an attack's budget is better spent elsewhere."""


@dataclass(frozen=True)
class Reader:
    """A network, and for each of its classes the threshold's logit and whether it is a defect."""

    net: DetectorNet
    thresholds: Tensor
    defects: Tensor


Goal = Callable[[Reader, Tensor, Targets], Tensor]


def plain_loss(reader: Reader, view: Tensor, targets: Targets) -> Tensor:
    return reader.net.attack_loss(view, targets, plain=True)


def own_loss(reader: Reader, view: Tensor, targets: Targets) -> Tensor:
    return reader.net.attack_loss(view, targets, plain=False)


def fabrication(reader: Reader, view: Tensor, targets: Targets) -> Tensor:
    """TOG (Chow et al., 2020): the cross-entropy against "all is background"."""
    return reader.net.presence(view, targets.labelled)


def vanishing(reader: Reader, view: Tensor, targets: Targets) -> Tensor:
    return -fabrication(reader, view, targets)


def hiding(reader: Reader, view: Tensor, targets: Targets) -> Tensor:
    """Minus C&W's F: how far the true boxes' best logits are above their thresholds."""
    boxes, logits = reader.net.candidates(view)
    matching = torch.where(_hits(boxes, targets), logits, -torch.inf)
    return -(matching.amax(1) - reader.thresholds).relu().sum()


def margin(reader: Reader, view: Tensor, targets: Targets) -> Tensor:
    """Aims at defect AP: the best false logit of each defect class, less each true defect's."""
    boxes, logits = reader.net.candidates(view)
    counted = reader.defects & targets.labelled[0]
    hits = _hits(boxes, targets) & counted
    true = torch.where(hits, logits, 10 * NOTHING).flatten(1).logsumexp(1)
    false = torch.where(hits.any(0) | ~counted, 10 * NOTHING, logits).logsumexp(0)
    above = functional.softplus(true - NOTHING).sum()
    return (CERTAIN - functional.softplus(CERTAIN - false[counted])).sum() - above


def _hits(boxes: Tensor, targets: Targets) -> Tensor:
    """(true boxes, N, classes): which candidates would count as finding each true box."""
    overlap = Pair(boxes.detach(), targets.boxes[0, :, None, None]).iou
    classes = torch.arange(targets.labelled.shape[1], device=boxes.device)
    return (overlap >= MATCH) & (targets.labels[0, :, None, None] == classes)


GOALS: dict[str, Goal] = {
    "loss": plain_loss,
    "own-loss": own_loss,
    "vanishing": vanishing,
    "fabrication": fabrication,
    "hiding": hiding,
    "margin": margin,
}
