"""The signs of a failed attack (Carlini et al., 2019), whose score says nothing about the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linepatrol.robustness.bench import CLEAN, Bench
from linepatrol.robustness.conditions import ATTACKS, Condition, level_text

FAILED = "attack failed: not evidence of robustness"
SAMPLE = 8
"""The checks that need an attack of their own make it on this many photos."""
HUGE = {"eps": 64, "l2": 255}
NOTHING = 0.05
"""A score this low is about 0."""
TIE = 0.02
LITTLE = 0.1


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


def check_attack(bench: Bench, budgets: Sequence[Condition]) -> dict[Condition, list[Check]]:
    """The checks on each of one attack's `budgets`, which `bench` has run on every photo."""
    judge = _Judge(bench, budgets)
    return {budget: list(judge.checks(budget)) for budget in budgets}


def with_controls(budgets: Sequence[Condition]) -> list[Condition]:
    """C&W makes one change for all budgets, so those that its checks need cost nothing more."""
    if ATTACKS[budgets[0].name].method != "cw":
        return list(budgets)
    more = (replace(budget, level=level) for budget in budgets for level in (0, HUGE[budget.unit]))
    return list(dict.fromkeys([*budgets, *more]))


def spread(items: Sequence[int], count: int) -> list[int]:
    """At most `count`, evenly spaced.

    >>> spread(range(10), 4), spread(range(2), 4)
    ([0, 3, 6, 9], [0, 1])
    """
    places = np.linspace(0, len(items) - 1, min(count, len(items)))
    return [items[round(place)] for place in places]


class _Judge:
    def __init__(self, bench: Bench, budgets: Sequence[Condition]) -> None:
        self.bench, self.budgets = bench, budgets
        defects = bench.model.classes.defects
        defective = [i for i in bench.everyone if len(bench.truths[i].objects.only(defects))]
        boxed = [i for i in bench.everyone if len(bench.truths[i].objects)]
        self.sample = spread(defective or boxed, SAMPLE)
        self.few = f"on {len(self.sample)} photo{'s' * (len(self.sample) > 1)}"

    def checks(self, budget: Condition) -> Iterator[Check]:
        bench, everyone = self.bench, self.bench.everyone
        used = max(bench.outcomes[budget, i].used for i in everyone)
        largest = level_text(budget.unit, round(used, 3))
        yield Check("the budget holds", used <= budget.level, f"the largest change is {largest}")
        if budget.name == "noise" or not budget.level:
            return

        zero, photo = replace(budget, level=0), self.sample[0]
        bench.run([zero], [photo], f"Checking {zero}")
        unchanged = not bench.outcomes[zero, photo].used
        yield Check("a budget of 0 changes nothing", unchanged, "on 1 photo")

        score = self._score(budget, everyone)
        noise = self._score(replace(budget, name="noise", steps=1), everyone)
        beats = score < noise or score <= NOTHING
        yield Check("it beats noise", beats, f"it leaves {score:.3f}, and noise {noise:.3f}")
        if ATTACKS[budget.name].steps > 1:
            fgsm = self._score(replace(budget, name="fgsm", steps=1), everyone)
            detail = f"it leaves {score:.3f}, and FGSM {fgsm:.3f}"
            yield Check("it is as strong as FGSM", score <= fgsm + TIE, detail)
            yield self._converged(budget, score)
        yield self._unbounded(budget)

    def _converged(self, budget: Condition, score: float) -> Check:
        name = "twice the steps add little"
        if score <= NOTHING:
            return Check(name, True, "nothing is left to take")
        doubled = [replace(budget, steps=2 * budget.steps) for budget in self.budgets]
        if ATTACKS[budget.name].method == "cw":
            self.bench.run(doubled, self.sample, f"Checking {budget.name} with twice the steps")
        once = self._score(budget, self.sample)
        twice = self._score(doubled[self.budgets.index(budget)], self.sample)
        detail = f"{self.few}, {once:.3f} becomes {twice:.3f}"
        return Check(name, once - twice <= LITTLE * self._score(CLEAN, self.sample), detail)

    def _unbounded(self, budget: Condition) -> Check:
        name = "a huge budget leaves about 0"
        for tried in self.budgets:
            if tried.unit == budget.unit and self._score(tried, self.bench.everyone) <= NOTHING:
                return Check(name, True, f"{level_text(tried.unit, tried.level)} already does")
        huge = replace(budget, level=HUGE[budget.unit])
        left = self._score(huge, self.sample)
        detail = f"{self.few}, {level_text(huge.unit, huge.level)} leaves {left:.3f}"
        return Check(name, left <= NOTHING, detail)

    def _score(self, condition: Condition, photos: Sequence[int]) -> float:
        """Defect mAP50, or mAP50 where there is no defect."""
        self.bench.run([condition], photos, f"Checking with {condition}")
        figures = self.bench.scores(self.bench.detections(condition, photos), photos).overall()
        defects = figures["defect_map50"]
        return (figures["map50"] or 0.0) if defects is None else defects
