"""Learning from photos that are known only inside the boxes that a person decided on.

The rest of such a photo can't be taught as sound, since it may hold a missed defect. But with
nothing to hold them there, scores rise everywhere with those of the confirmed boxes. So they are
held to what the starting network gives, which changes nothing until they move.
"""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.nets.base import as_images, full_precision
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.nets.hardware import Hardware
from linepatrol.nets.layers.head import Prediction
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Recipe
from linepatrol.training.distributed import Team
from linepatrol.training.trainer import Trainer
from linepatrol.training.views.verdicts import CELL, REJECTED, UNKNOWN


class ReviewTrainer(Trainer):
    """Its teacher is `net` as it starts. For each class, `is_known` says if that has learnt it."""

    net: OneStage
    teacher: OneStage

    def __init__(
        self,
        net: OneStage,
        recipe: Recipe,
        hardware: Hardware,
        team: Team,
        is_known: Sequence[bool],
    ) -> None:
        start = hardware.place(copy.deepcopy(net)).eval().requires_grad_(False)
        super().__init__(net, recipe, hardware, team, start)
        self.terms = (*net.terms, "review")
        self.is_known = torch.tensor(is_known, device=hardware.device)

    def _loss(self, images: Tensor, targets: Targets) -> Tensor:
        with torch.no_grad():
            before = self.teacher(as_images(targets.clear))
        prediction = self.net.head(levels := self.net.levels(images))
        own = self.net.loss_at(levels, prediction, targets)
        with full_precision(images):
            gap = review_gap(prediction, before, targets.verdicts, self.is_known)
        return torch.cat([own, gap[None]])


def review_gap(now: Prediction, before: Prediction, verdicts: Tensor, is_known: Tensor) -> Tensor:
    """The divergence of the class scores: from 0 where rejected, and from `before` where unknown.

    `verdicts` is (B, classes, H / 8, W / 8), and `is_known` (classes,).
    """
    column, row = (now.centres // CELL).long().unbind(1)
    said = verdicts[:, :, row, column].transpose(1, 2)
    scores = before.class_logits.float().sigmoid()
    is_held = (said == UNKNOWN) & is_known
    wanted = scores * is_held
    cross = functional.binary_cross_entropy_with_logits(
        now.class_logits.float(), wanted, reduction="none"
    )
    least = -torch.xlogy(wanted, wanted) - torch.xlogy(1 - wanted, 1 - wanted)
    return ((cross - least) * (is_held | (said == REJECTED))).sum() / scores.sum().clamp(min=1)
