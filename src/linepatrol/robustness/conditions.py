"""The attacks, their budgets, and the conditions that a stress run is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from linepatrol.core.boxes import Pixels
from linepatrol.core.errors import InputError, check_range
from linepatrol.recipes.schema import WEATHER_KINDS, WeatherKind

LEVELS = (1, 2, 3, 4, 5)
EPS = (1, 2, 4, 8)
PAPER_EPS = (8, 16, 32, 48)
PAPER_L2 = (0.5, 1, 2, 3)
Unit = Literal["weather", "eps", "l2"]


@dataclass(frozen=True)
class Attack:
    """`goal` is a key of `attacks.goals.GOALS`, and `step` a share of the budget."""

    about: str
    method: Literal["noise", "pgd", "apgd", "cw"]
    goal: str = "loss"
    steps: int = 1
    step: float = 0.25
    random_start: bool = True
    best: bool = True
    """Whether it gives its best iterate, or its last."""
    eps: tuple[int, ...] = EPS


_TOG = Attack("", "pgd", steps=10, best=False, eps=(8,))
ATTACKS = {
    "noise": Attack("random signs: the control", "noise"),
    "fgsm": Attack("one step up the loss", "pgd", step=1, random_start=False, best=False),
    "pgd": Attack("steps of eps/4 up the loss, keeping the best", "pgd", steps=10),
    "pgd-paper": Attack(
        "the paper's weak preset, whose steps add up to only eps",
        "pgd",
        goal="own-loss",
        steps=20,
        step=0.05,
        best=False,
        eps=PAPER_EPS,
    ),
    "apgd": Attack("PGD that sets its own step", "apgd", steps=20),
    "apgd-margin": Attack("APGD that ranks false defects over true ones", "apgd", "margin", 20),
    "tog-vanishing": replace(_TOG, about="lowers every score", goal="vanishing"),
    "tog-fabrication": replace(_TOG, about="raises every score", goal="fabrication"),
    "cw": Attack("the smallest change that hides every object", "cw", "hiding", 50, eps=()),
}


@dataclass(frozen=True)
class Condition:
    """A kind of weather at a level, or an attack at a budget.

    `eps` bounds each value's change, in 255ths; `l2` bounds the length of the whole change, with
    values from 0 to 1.
    """

    name: str
    unit: Unit
    level: float
    steps: int = 0

    def __str__(self) -> str:
        return f"{self.name}, {level_text(self.unit, self.level)}"

    @property
    def needs_gradients(self) -> bool:
        return self.unit != "weather" and self.name != "noise"

    def used(self, clean: Pixels, changed: Pixels) -> float:
        """How much of this unit a change takes."""
        change = changed.astype(np.float32) - clean
        if self.unit == "eps":
            return float(np.abs(change).max())
        return float(np.sqrt(np.square(change).sum(dtype=np.float64))) / 255


def level_text(unit: Unit, level: float) -> str:
    return {"weather": "level {:g}", "eps": "{:g}/255", "l2": "L2 {:g}"}[unit].format(level)


def weather_kinds(asked: Sequence[str]) -> list[WeatherKind]:
    """
    >>> weather_kinds(["Low_Light, fog", "fog"])
    ['fog', 'low-light']
    """
    names = chosen(asked, WEATHER_KINDS, "weather")
    return [kind for kind in WEATHER_KINDS if kind in names]


def attack_conditions(
    asked: Sequence[str], eps: Sequence[int], l2: Sequence[float], steps: int | None
) -> list[Condition]:
    """Without `eps` or `l2`, each attack has its usual budgets. `steps` leaves FGSM at one."""
    check_range("steps", steps, 1, 10_000)
    conditions: list[Condition] = []
    for name in chosen(asked, list(ATTACKS), "attack"):
        attack = ATTACKS[name]
        count = steps if steps and attack.steps > 1 else attack.steps
        budgets: list[tuple[Unit, float]] = [("eps", x) for x in sorted(set(eps or attack.eps))]
        if attack.method == "cw":
            budgets += [("l2", x) for x in sorted(set(l2 or (() if eps else PAPER_L2)))]
        conditions += [Condition(name, unit, level, count) for unit, level in budgets]
    if l2 and not any(condition.unit == "l2" for condition in conditions):
        raise InputError("`l2=` goes with `attack=cw`.")
    return conditions


def chosen(asked: Sequence[str], known: Sequence[str], noun: str) -> list[str]:
    """Each of `asked` may be a list with commas, or "all"."""
    typed = [part for text in asked for part in text.split(",")]
    names = ["-".join(name.casefold().replace("_", " ").split()) for name in typed]
    for name, as_typed in zip(names, typed, strict=True):
        if name not in (*known, "all"):
            choices = ", ".join(known)
            raise InputError(f"There is no {noun} '{as_typed}'. Choose from: {choices}, all.")
    return [name for name in known if name in names or "all" in names]
