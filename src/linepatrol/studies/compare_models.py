"""Whether a fine-tuned model beats the one that it started from, on groups new to both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from linepatrol.core.classes import Classes
from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.run import detect_each
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.seen import Seen
from linepatrol.model.loading import Model
from linepatrol.studies import statistics

FEWEST = 5
"""With fewer groups that show a defect, resampling them gives no honest interval."""


@dataclass(frozen=True)
class ModelComparison:
    """Defect mAP50 `before` and `after` on the held-out `towers`, of which some are `defective`.

    `interval` is the 95% interval of the gain.
    """

    old: str
    new: str
    towers: int = 0
    defective: int = 0
    photos: int = 0
    before: float = 0
    after: float = 0
    interval: tuple[float, float] = (0, 0)

    @property
    def verdict(self) -> Literal["better", "worse", "chance", "too few"]:
        if self.defective < FEWEST:
            return "too few"
        return "better" if self.interval[0] > 0 else "worse" if self.interval[1] < 0 else "chance"

    def __str__(self) -> str:
        if not self.defective:
            return (
                f"Can't tell whether it beats {self.old}: no held-out tower that is new to both"
                " models has a defect. Check more towers, and export them again."
            )
        facts = (
            f"Held-out towers: {self.towers}, with {self.photos} photos. Defect mAP50 is"
            f" {self.after:.3f} for {self.new} and {self.before:.3f} for {self.old}"
        )
        if self.verdict == "too few":
            return (
                f"{facts}.\nToo few to tell which is better: {self.defective} of those towers have"
                f" a defect, and it takes {FEWEST}. Keep {self.old}, and check more towers."
            )
        advice = {
            "better": f"The new model beats {self.old}.",
            "worse": f"The new model is worse. Keep {self.old}.",
            "chance": f"The difference may be chance. Keep {self.old}.",
        }
        gain, (low, high) = self.after - self.before, self.interval
        change = f"{gain:+.3f} (95% interval {low:+.3f} to {high:+.3f})"
        return f"{facts}: {change}.\n{advice[self.verdict]}"


def compare_models(old: Model, new: Model, held_out: Sequence[Sample]) -> ModelComparison:
    """A group is usually a tower. Only the defects that both models look for are scored."""
    exposure = Seen([old.card, new.card]).of
    seen = {sample.group for sample in held_out if any(exposure(sample))}
    samples = [s.in_terms_of(new.classes) for s in held_out if s.group not in seen]
    names = new.classes.matching(old.classes)
    specs = {name: new.classes.root[name] for name in names.values()} or new.classes.root
    shared = Classes({name: s.model_copy(update={"part_of": None}) for name, s in specs.items()})
    defective = {s.group for s in samples if len(s.truth.objects.only(shared.defects))}
    if not defective:
        return ModelComparison(old.card.name, new.card.name)

    def scores(model: Model) -> Scores:
        ours, thresholds = shared.matching(model.classes), model.card.thresholds
        detections = [each.renamed(ours) for each in detect_each(model.detector, samples)]
        limits = dict.fromkeys(shared.names, 1.0) | {ours[name]: thresholds[name] for name in ours}
        return Scores([s.truth for s in samples], detections, shared, limits)

    both = scores(old), scores(new)
    before, after = (scored.overall()["defect_map50"] or 0 for scored in both)
    groups = np.unique([s.group for s in samples], return_inverse=True)[1].tolist()
    weights = statistics.resamples(groups)
    earlier, later = (statistics.resampled(scored, "defect_map50", weights) for scored in both)
    gain = statistics.percentile(after - before, later - earlier)
    counts = len(set(groups)), len(defective), len(samples)
    return ModelComparison(
        old.card.name, new.card.name, *counts, before, after, (gain.low, gain.high)
    )
