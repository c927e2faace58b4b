"""Release 0.5.0 as a teacher of what it knows, so that learning nests and pins costs none of it."""

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.core.boxes import KINDS
from linepatrol.nets.base import as_images, full_precision
from linepatrol.nets.layers.head import Prediction
from linepatrol.nets.layers.string_maps import KIND, LINE
from linepatrol.nets.losses.distilling import score_gap, side_gap
from linepatrol.nets.targets import Targets
from linepatrol.training.trainer import Trainer

KNOWN = 3
"""The teacher knows this many of the classes, from the first."""


class TaughtTrainer(Trainer):
    """The teacher gives scores, boxes and centre lines, in the views that show no pin."""

    def _learn(self, images: Tensor, *parts: Tensor) -> Tensor:
        targets = Targets(*parts)
        with self.hardware.precision():
            prediction = self.net.head(levels := self.net.levels(images))
            own = self.net.loss_at(levels, prediction, targets)
            gap = self._gap(prediction, levels[0], targets)
        terms = torch.cat([own, gap[None]]) * len(images)
        terms.sum().backward()
        return terms.detach()

    def _gap(self, prediction: Prediction, finest: Tensor, targets: Targets) -> Tensor:
        with torch.no_grad():
            theirs = self.teacher.head(levels := self.teacher.levels(as_images(targets.clear)))
            wanted = self.teacher.maps(levels[0])[:, LINE].float().sigmoid()
        line = self.net.maps(finest)[:, LINE].float()
        ours = prediction._replace(class_logits=prediction.class_logits[..., :KNOWN])
        # Where there is a pin the student is its own teacher, so that shapes stay as they are.
        has_pin = (targets.maps[:, KIND] == KINDS.index("pin") + 1).flatten(1).any(1).view(-1, 1, 1)
        theirs = theirs._replace(
            class_logits=ours.class_logits.detach().where(
                has_pin, theirs.class_logits[..., :KNOWN]
            ),
            side_logits=ours.side_logits.detach().where(has_pin[..., None], theirs.side_logits),
        )
        # It is not to learn to miss the strings that the teacher misses.
        wanted = line.detach().sigmoid().where(has_pin, wanted.maximum(targets.maps[:, LINE]))
        with full_precision(line):
            return score_gap(ours, theirs) + side_gap(ours, theirs) + line_gap(line, wanted)


def line_gap(logits: Tensor, wanted: Tensor) -> Tensor:
    """The divergence of two maps (B, H, W) of centre lines, over the mass of the wanted one."""
    cross = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
    entropy = -(torch.xlogy(wanted, wanted) + torch.xlogy(1 - wanted, 1 - wanted)).sum()
    return (cross - entropy) / wanted.sum().clamp(min=50 * len(wanted))
