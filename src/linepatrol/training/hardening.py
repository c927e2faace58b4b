"""Adversarial training: attacking a share of each batch before learning from it."""

import torch
from torch import Tensor

from linepatrol.nets.base import DetectorNet
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Adversarial, TrainingAttack
from linepatrol.robustness.attacks.signs import Ball, pgd


def choose_attacks(views: int, settings: Adversarial) -> Tensor:
    """The index of each view's attack, or -1. Every batch is as near the shares as it can be."""
    spread = (torch.randperm(views) + torch.rand(1)) / views
    chosen = (spread / settings.share * len(settings.attacks)).long()
    return torch.where(chosen < len(settings.attacks), chosen, -1)


def mixed(
    net: DetectorNet,
    images: Tensor,
    targets: Targets,
    chosen: Tensor,
    settings: Adversarial,
    progress: float,
) -> Tensor:
    """`images` with the `chosen` attacks made. The network is left exactly as it was."""
    strength = min(1.0, progress / settings.ramp) if settings.ramp else 1.0
    images, was_training = images.clone(), net.training
    net.eval()
    try:
        for i, attack in enumerate(settings.attacks):
            if (picked := chosen == i).any():
                labels = Targets(*(tensor[picked] for tensor in targets))
                images[picked] = _attacked(net, images[picked], labels, attack, strength / 255)
    finally:
        net.train(was_training)
    return images


def _attacked(
    net: DetectorNet, images: Tensor, targets: Targets, attack: TrainingAttack, unit: float
) -> Tensor:
    def slope(x: Tensor) -> tuple[float, Tensor]:
        x = x.detach().contiguous(memory_format=torch.channels_last).requires_grad_()
        loss = net.loss(x, targets).sum()
        return float(loss.detach()), torch.autograd.grad(loss, x)[0]

    ball = Ball(images, attack.eps * unit, white=1)
    start = ball.anywhere() if attack.random_start else images
    return pgd(slope, ball, start, attack.steps, attack.step * unit, best=False)
