"""Teaching a one-stage network what a larger one makes of the same views."""

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.nets.base import as_images, full_precision
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.nets.layers.head import Prediction
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Distilling

TEMPERATURE = 2.0


def taught_loss(
    student: OneStage, teacher: OneStage, images: Tensor, targets: Targets, gains: Distilling
) -> Tensor:
    """The student's own terms, and then how far it is from the teacher.

    The teacher sees no weather and no attack, so the student learns to see through them.
    """
    with torch.no_grad():
        wanted = teacher.head(theirs := teacher.levels(as_images(targets.clear)))
    prediction = student.head(ours := student.levels(images))
    own = student.loss_at(ours, prediction, targets)
    with full_precision(images):
        gap = gains.scores * score_gap(prediction, wanted)
        gap = gap + gains.sides * side_gap(prediction, wanted)
        if gains.features:
            gap = gap + gains.features * torch.stack(list(map(feature_gap, ours, theirs))).mean()
        return torch.cat([own, gap[None]])


def score_gap(ours: Prediction, theirs: Prediction) -> Tensor:
    """The divergence of every cell's class scores, over the sum of the teacher's."""
    scores = theirs.class_logits.sigmoid()
    cross, least = (
        functional.binary_cross_entropy_with_logits(x.class_logits, scores, reduction="sum")
        for x in (ours, theirs)
    )
    return (cross - least) / scores.sum().clamp(min=1)


def side_gap(ours: Prediction, theirs: Prediction) -> Tensor:
    """The divergence of the sides' bins, where the teacher sees something (Zheng et al., 2022)."""
    weight = theirs.class_logits.sigmoid().amax(-1)
    mine, wanted = ((x.side_logits / TEMPERATURE).log_softmax(-1) for x in (ours, theirs))
    each = (wanted.exp() * (wanted - mine)).sum(-1).mean(-1) * TEMPERATURE**2
    return (weight * each).sum() / weight.sum().clamp(min=1)


def feature_gap(ours: Tensor, theirs: Tensor) -> Tensor:
    """One less the correlation of two maps (B, C, H, W), channel by channel (Cao et al., 2022)."""
    a, b = (functional.batch_norm(x.float(), None, None, training=True) for x in (ours, theirs))
    return functional.mse_loss(a, b) / 2
