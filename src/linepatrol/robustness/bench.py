"""Running a model on labelled photos under a condition, once for each photo."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

from linepatrol.core.boxes import Detections, Pixels
from linepatrol.core.errors import InputError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, tracked
from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.scores import Scores
from linepatrol.model.loading import Model
from linepatrol.pages.render import FOUND, IGNORED, TRUE
from linepatrol.photos.photo import Photo
from linepatrol.photos.pictures import overview
from linepatrol.recipes.schema import WeatherKind
from linepatrol.robustness.budgets import noisy
from linepatrol.robustness.conditions import Condition
from linepatrol.robustness.weather import photo_rng, weathered

if TYPE_CHECKING:
    from linepatrol.robustness.attacks.attacker import Attacker

CLEAN = Condition("clean", "weather", 0)


def attacker_of(model: Model) -> "Attacker":
    if not any(single.has_weights for single in model.singles):
        raise InputError(
            f"{model.card.name} has no weights, so it gives no gradients to attack with. stress"
            " can attack it by transfer from a model that has them, such as `source=default`."
        )
    from linepatrol.robustness.attacks.attacker import Attacker

    return Attacker(model)


@dataclass(frozen=True)
class Outcome:
    """`used` is how much of an attack's budget the photo's change took."""

    detections: Detections
    used: float
    picture: bytes | None


@dataclass
class Bench:
    """`samples` keep their set's own class names. Pictures are kept of the photo `example`."""

    model: Model
    samples: Sequence[Sample]
    attacker: "Attacker | None"
    seed: int
    on_progress: OnProgress
    example: int = 0
    outcomes: dict[tuple[Condition, int], Outcome] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.truths = [sample.in_terms_of(self.model.classes).truth for sample in self.samples]
        self.everyone = range(len(self.samples))

    def run(self, conditions: Sequence[Condition], photos: Sequence[int], title: str) -> None:
        """Levels of one kind of weather, or budgets of one attack, which may share their work."""

        def work(i: int) -> dict[tuple[Condition, int], Outcome]:
            if not (
                due := [
                    condition for condition in conditions if (condition, i) not in self.outcomes
                ]
            ):
                return {}
            photo = Photo(self.samples[i].path)
            clean = photo.view()
            changed = zip(due, self._changed(i, photo, clean, due), strict=True)
            return {
                (condition, i): self._outcome(i, clean, condition, x) for condition, x in changed
            }

        # torch spreads one photo over the cores itself, and has only one source of random numbers.
        each = map if conditions[0].needs_gradients else in_parallel
        for outcomes in tracked(
            each(work, photos), "stressing", len(photos), self.on_progress, title
        ):
            self.outcomes |= outcomes

    def detections(self, condition: Condition, photos: Sequence[int]) -> list[Detections]:
        return [self.outcomes[condition, i].detections for i in photos]

    def scores(self, detections: Sequence[Detections], photos: Sequence[int]) -> Scores:
        truths = [self.truths[i] for i in photos]
        return Scores(truths, detections, self.model.classes, self.model.card.thresholds)

    def _changed(
        self, i: int, photo: Photo, clean: Pixels, conditions: Sequence[Condition]
    ) -> Iterable[Pixels]:
        def plainly(condition: Condition) -> Pixels:
            rng = photo_rng(photo.digest, self.seed)
            if condition.unit != "weather":
                return noisy(clean, condition, rng)
            kind = cast(WeatherKind, condition.name)
            return (
                clean if condition == CLEAN else weathered(clean, kind, int(condition.level), rng)
            )

        if not conditions[0].needs_gradients:
            return map(plainly, conditions)
        assert self.attacker
        seed = int(photo_rng(photo.digest, self.seed).integers(2**63))
        return self.attacker.attack(clean, self.samples[i], conditions, seed)

    def _outcome(self, i: int, clean: Pixels, condition: Condition, changed: Pixels) -> Outcome:
        seen = Photo(changed)
        detections, picture = self.model.detector(seen), None
        if i == self.example:
            said = detections.above(self.model.card.thresholds)
            truth, defects = self.truths[i], self.model.classes.defects
            marks = [(box, IGNORED) for box, _, _ in truth.ignored]
            marks += [(box, TRUE) for box, _, _ in truth.objects.only(defects)]
            marks += [(box, FOUND if label in defects else "white") for box, _, label in said]
            picture = overview(seen, marks)
        used = 0.0 if condition.unit == "weather" else condition.used(clean, changed)
        return Outcome(detections, used, picture)
