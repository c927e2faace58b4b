"""Each photo's worst case among the conditions of one level."""

from collections.abc import Sequence
from dataclasses import dataclass

from linepatrol.evaluation.scores import Scores
from linepatrol.robustness.bench import Bench
from linepatrol.robustness.conditions import Condition


@dataclass(frozen=True)
class Case:
    """One photo under one condition. The counts are of defects, at the model's thresholds."""

    condition: Condition
    defects: int
    found: int
    false_alarms: int
    ap50: float | None
    margin: float
    """The scores of the true defects found, less the best false one of each class."""


def case(bench: Bench, condition: Condition, photo: int) -> Case:
    scores = bench.scores(bench.detections(condition, [photo]), [photo])
    defects = caught = false_alarms = 0
    margin = 0.0
    for name in scores.classes.defects:
        matches = scores.matches[name]
        true, false = matches.scores[matches.hits[0]], matches.scores[matches.errors[0]]
        defects += int(matches.truths.sum())
        caught += int((true >= scores.thresholds[name]).sum())
        false_alarms += int((false >= scores.thresholds[name]).sum())
        margin += float(true.sum() - false[:1].sum())
    return Case(condition, defects, caught, false_alarms, scores.overall()["defect_map50"], margin)


def worst_cases(bench: Bench, conditions: Sequence[Condition]) -> list[Case]:
    """For each photo, the condition of the lowest defect AP50 on that photo alone."""
    return [
        min(
            (case(bench, condition, i) for condition in conditions),
            key=lambda c: (c.ap50 or 0, c.margin),
        )
        for i in bench.everyone
    ]


def worst_scores(bench: Bench, conditions: Sequence[Condition], cases: Sequence[Case]) -> Scores:
    """AP ranks boxes across photos, so one condition throughout can be worse than `cases`."""
    mixed = [bench.outcomes[worst.condition, i].detections for i, worst in enumerate(cases)]
    choices = [mixed, *(bench.detections(condition, bench.everyone) for condition in conditions)]

    def harm(scores: Scores) -> tuple[float, float]:
        figures = scores.overall()
        return figures["defect_map50"] or 0, figures["map50"] or 0

    return min((bench.scores(detections, bench.everyone) for detections in choices), key=harm)
