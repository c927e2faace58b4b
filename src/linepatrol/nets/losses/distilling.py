"""Teaching a one-stage network what a larger one makes of the same views."""

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.nets.base import as_images, full_precision
from linepatrol.nets.detectors.following import FollowingNet
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.nets.layers.head import Prediction
from linepatrol.nets.layers.string_maps import LINE, LINE_KNOWN, WIDTH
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
    maps = []
    if gains.maps and isinstance(student, FollowingNet) and isinstance(teacher, FollowingNet):
        maps = [student.maps(ours[0]).float(), teacher.maps(theirs[0]).float()]
    with full_precision(images):
        gap = gains.scores * score_gap(prediction, wanted)
        if maps:
            gap = gap + gains.maps * map_gap(maps[0], maps[1], 1 - targets.maps[:, LINE_KNOWN])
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


def map_gap(ours: Tensor, theirs: Tensor, unknown: Tensor) -> Tensor:
    """How far the centre line, width and angle are from the teacher's, where no label has them."""
    line = theirs[:, LINE].sigmoid()
    cross, least = (
        functional.binary_cross_entropy_with_logits(x[:, LINE], line, reduction="none")
        for x in (ours, theirs)
    )
    shape = (ours - theirs)[:, WIDTH:].abs().sum(1) * line / 4
    return ((cross - least + shape) * unknown).sum() / line.sum().clamp(min=50 * len(line))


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
