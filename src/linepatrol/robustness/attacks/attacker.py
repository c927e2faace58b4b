"""Making an attack on a photo, with the networks of a model."""

import hashlib
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from linepatrol.core.boxes import Pixels
from linepatrol.datasets.sample import Sample
from linepatrol.model.loading import Model
from linepatrol.nets.trained import load_net
from linepatrol.robustness.attacks.cw import carlini_wagner
from linepatrol.robustness.attacks.goals import GOALS
from linepatrol.robustness.attacks.signs import Ball, apgd, pgd
from linepatrol.robustness.attacks.victim import Victim, rounded
from linepatrol.robustness.budgets import filling, within
from linepatrol.robustness.conditions import ATTACKS, Condition


class Attacker:
    """It attacks all the members of a fusion that have weights, at once."""

    def __init__(self, model: Model) -> None:
        self.victims = [
            Victim(load_net(single), looks, single.classes, single.card.raw_thresholds)
            for single in model.singles
            if single.has_weights and (looks := single.looks)
        ]

    def fingerprint(self) -> str:
        """Changes with any bit of any weight or buffer."""
        digest = hashlib.sha256()
        for net in (victim.net for victim in self.victims):
            for tensor in (*net.parameters(), *net.buffers()):
                digest.update(tensor.numpy(force=True).tobytes())
        return digest.hexdigest()

    def attack(
        self, pixels: Pixels, sample: Sample, budgets: Sequence[Condition], seed: int
    ) -> Iterator[Pixels]:
        """`pixels`, which `sample` labels, under one attack at each of its `budgets`."""
        attack, steps = ATTACKS[budgets[0].name], budgets[0].steps
        clean, goal = torch.from_numpy(pixels).float(), GOALS[attack.goal]
        labelled = [(victim, sample.in_terms_of(victim.classes).truth) for victim in self.victims]

        def slope(x: Tensor) -> tuple[float, Tensor]:
            first, *others = (victim.slope(goal, truth, x) for victim, truth in labelled)
            return sum((v for v, _ in others), first[0]), sum((g for _, g in others), first[1])

        torch.manual_seed(seed)
        smallest = carlini_wagner(slope, clean, steps) if attack.method == "cw" else None
        for budget in budgets:
            torch.manual_seed(seed)
            if smallest is not None:
                yield within(pixels, (smallest - clean).numpy(), budget)
            elif budget.unit == "l2":  # FGSM's twin, which C&W is checked against
                yield filling(pixels, slope(clean)[1].numpy(), budget)
            else:
                ball = Ball(clean, budget.level, white=255)
                start = ball.anywhere() if attack.random_start else clean
                if attack.method == "apgd":
                    yield rounded(apgd(slope, ball, start, steps))
                else:
                    size = attack.step * budget.level
                    yield rounded(pgd(slope, ball, start, steps, size, attack.best))
