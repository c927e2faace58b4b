"""What `stress` gives. The names are those of `stress --json`."""

from linepatrol.evaluation.results import CleanFigures, Intervals, Provenance, Result
from linepatrol.robustness.conditions import Unit, level_text


class StressFigures(Result):
    """`ap50` is by class. A class with few boxes can sway the means."""

    ap50: dict[str, float | None]
    map50: float | None
    defect_map50: float | None
    defective_flagged: float | None
    healthy_flagged: float | None
    stray_boxes: float | None
    intervals: Intervals
    unseen: CleanFigures | None


class HarmedFigures(StressFigures):
    """`kept` is the share of the clean defect mAP50. `note` words the other marks."""

    kept: float | None
    attack_failed: bool
    upper_bound: bool
    bounds: list[str]
    note: str


class CheckResult(Result):
    name: str
    passed: bool
    detail: str


class AtLevel(Result):
    level: int | float
    unit: Unit

    @property
    def level_text(self) -> str:
        return level_text(self.unit, self.level)


class ConditionFigures(HarmedFigures, AtLevel):
    name: str
    steps: int | None
    checks: list[CheckResult]


class LevelFigures(AtLevel):
    """Over all conditions of one level: the mean, and each photo's worst."""

    mean_kept: float | None
    worst: HarmedFigures


class StressResult(Provenance):
    """A model's scores on clean photos, and under each of the `conditions`."""

    source: str | None
    seed: int
    by_transfer: bool
    clean: StressFigures
    conditions: list[ConditionFigures]
    levels: list[LevelFigures]
    weights_unchanged: bool | None
