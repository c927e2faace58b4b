"""What `evaluate` gives. The names are those of `evaluate --json`; None is "nothing to measure"."""

from pydantic import BaseModel, ConfigDict

Intervals = dict[str, tuple[float, float] | None]
"""The 95% interval of each figure, by its name."""


class Result(BaseModel):
    """`model_dump()` gives it as a dictionary, and `model_dump_json()` as the command's JSON."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Figures(Result):
    map50: float | None
    map75: float | None
    map50_95: float | None
    defect_map50: float | None
    defective_flagged: float | None
    healthy_flagged: float | None
    stray_boxes: float | None
    strings_found: float | None
    defects_found: float | None
    false_alarms: float | None
    strings_counted: float | None
    counted_within_one: float | None


class CleanFigures(Figures):
    """On those photos alone that are neither leaked nor trained on."""

    photos: int


class ClassFigures(Result):
    ap50: float | None
    ap75: float | None
    ap50_95: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    calibration_error: float | None
    intervals: Intervals
    boxes: int
    threshold: float


class Provenance(Result):
    """What a reader must know before believing the scores. The first four numbers count photos."""

    model: str
    data: str
    split: str
    photos: int
    leaked: int
    trained_on: int
    tuned_on: int
    trained_elsewhere: bool
    unknown_labels: list[str]
    warnings: list[str]

    @property
    def cautions(self) -> list[str]:
        """Each reason why the scores may mislead."""
        unknown = ", ".join(self.unknown_labels)
        reasons = (
            (
                self.trained_elsewhere,
                "Its training photos are unknown. If they include these, its scores are too high.",
            ),
            (unknown, f"Not scored, since the model has no such class: {unknown}."),
            (
                self.trained_on,
                f"The model trained on {self.trained_on} of these photos, so its scores on them"
                " are too high.",
            ),
            (
                self.leaked,
                f"{self.leaked} of these photos show what the set's training photos do, so they"
                " are leaked.",
            ),
            (
                self.tuned_on,
                f"{self.tuned_on} of these photos chose the model's settings, so its scores are"
                " somewhat high.",
            ),
        )
        return [text for holds, text in reasons if holds]


class Evaluation(Figures, Provenance):
    """A model's scores on one split. `unseen` is there if only some of its photos are clean."""

    defective_photos: int
    healthy_photos: int
    intervals: Intervals
    map50_95_by_size: dict[str, float | None]
    classes: dict[str, ClassFigures]
    unseen: CleanFigures | None
