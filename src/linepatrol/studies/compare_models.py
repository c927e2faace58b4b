"""Whether a fine-tuned model beats the one that it started from, on groups new to both."""

import logging
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from linepatrol.calibration.thresholds import RECALL_WEIGHT
from linepatrol.core.boxes import Detections, inside, iou
from linepatrol.core.classes import Classes, joined_classes
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.core.wording import counted
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.evaluation.run import detect_each
from linepatrol.evaluation.seen import Seen
from linepatrol.evaluation.tallies import NEAR_DEFECT
from linepatrol.model.loading import Model

log = logging.getLogger(__name__)

Verdict = Literal["better", "worse", "chance", "unjudged", "too few"]
CHANCE = 0.05
FEWEST = 5
"""Groups that show a defect. A model would win at every one of four by luck one time in 16."""
MISS = round(RECALL_WEIGHT**2)
"""The false alarms that one missed defect is worth, as in the F2 that sets thresholds."""


class Counts(NamedTuple):
    """Boxes in photos. An alarm is `unjudged` if nobody has looked at its place."""

    defects: int = 0
    found: int = 0
    false_alarms: int = 0
    unjudged: int = 0

    @classmethod
    def total(cls, many: Iterable["Counts"]) -> "Counts":
        return cls(*map(sum, zip(*many, strict=True)))


@dataclass(frozen=True)
class ModelComparison:
    """Each label's counts `before` and `after`, on held-out `towers`; some of them are `defective`.

    The `verdict` is "unjudged" if the new model loses only by alarms that nobody has looked at.
    `old` and `new` are as `load_model` takes them. The new model `wins` at some towers and `loses`
    at others, and `chance` is how often two equal models would differ as much in that direction.
    """

    old: str
    new: str
    towers: int = 0
    defective: int = 0
    photos: int = 0
    before: Mapping[str, Counts] = field(default_factory=dict)
    after: Mapping[str, Counts] = field(default_factory=dict)
    wins: int = 0
    loses: int = 0
    chance: float = 1
    verdict: Verdict = "too few"

    @property
    def use(self) -> str:
        """The model to go on with: the old one, until the new is shown to be better."""
        return self.new if self.verdict == "better" else self.old

    def __str__(self) -> str:
        command = f"  linepatrol inspect PHOTOS -o SURVEY --model {shlex.quote(self.use)}"
        figures = [*self._table(), *self._remarks()] if self.defective else []
        return "\n".join([*figures, self._advice(), command])

    def _table(self) -> Iterator[str]:
        yield f"Held-out towers: {self.towers}, with {counted(self.photos, 'photo')}."
        rows = [(label, old, self.after[label]) for label, old in self.before.items()]
        if len(rows) > 1:
            rows.append(("all", *self._totals))
        width = max(len(label) for label, _, _ in rows)
        yield f"  {'':{width}}  defects  found: old   new  false alarms: old   new"
        for label, old, new in rows:
            found, false = f"{old.found:12}{new.found:6}", f"{old.false_alarms:19}"
            yield f"  {label:{width}}{old.defects:9}{found}{false}{new.false_alarms:6}"

    @property
    def _totals(self) -> tuple[Counts, Counts]:
        return Counts.total(self.before.values()), Counts.total(self.after.values())

    def _remarks(self) -> Iterator[str]:
        old, new = self._totals
        if old.unjudged or new.unjudged:
            yield (
                f"Other alarms, where nobody has checked: {old.unjudged} old, {new.unjudged} new."
                " Some may be real, but until their photos are fully checked, any extra ones count"
                " against the new model."
            )
        if self.verdict != "too few":
            luck = f"{self.chance:.0%}" if self.chance >= 0.01 else "under 1%"
            yield (
                f"Counting a missed defect as {MISS} false alarms, the new model does better at"
                f" {counted(self.wins, 'tower')} and worse at {self.loses}. Two equal models would"
                f" differ as much {luck} of the time."
            )

    def _advice(self) -> str:
        if self.verdict == "too few":
            return (
                f"Too few to tell which is better: it takes {FEWEST} held-out towers that have a"
                f" defect and are new to both models, and there are {self.defective}. Review more"
                " towers; until then, keep the old model:"
            )
        return {
            "better": "The new model beats the old. Use it:",
            "worse": "The new model is worse. Keep the old one:",
            "unjudged": "The new model is worse unless its other alarms are real. Fully check the"
            " photos and train again; until then, keep the old model:",
            "chance": "The difference may be chance. Keep the old model:",
        }[self.verdict]


def compare_models(
    old: Model, new: Model, held_out: Sequence[Sample], on_progress: OnProgress = quiet
) -> ModelComparison:
    """Each at its own thresholds. A group is usually a tower, and counts as one piece of evidence.

    The defects are those that either model looks for, and that the photos say something of.
    """
    exposure = Seen([old.card, new.card]).of
    seen = {sample.group for sample in held_out if any(exposure(sample))}
    if seen:
        log.warning(
            f"Leaving out {counted(len(seen), 'held-out tower')} with photos that one of the models"
            " was trained or tuned on."
        )
    classes = joined_classes([*new.classes.root.items(), *old.classes.root.items()])
    samples = [s.in_terms_of(classes) for s in held_out if s.group not in seen]
    told = {name for s in samples for name in s.truth.labelled | s.truth.partly_labelled}
    labels = [name for name in classes.defects if name in told]
    defective = {s.group for s in samples if s.truth.objects.among(labels).any()}
    if not defective:
        return ModelComparison(old.places[0], new.places[0])

    earlier, later = (_counts(model, classes, labels, samples, on_progress) for model in (old, new))
    before, after = (
        {label: Counts.total(photo[label] for photo in each) for label in labels}
        for each in (earlier, later)
    )
    shown = [label for label in labels if any(before[label]) or any(after[label])]
    towers = [sample.group for sample in samples]
    pairs = list(zip(_by_group(towers, earlier), _by_group(towers, later), strict=True))
    judged = [MISS * (b.found - a.found) + a.false_alarms - b.false_alarms for a, b in pairs]
    # A review judges the old model's boxes. If the new one's other alarms were free, it would win
    # by boxing everything else.
    doubts = [max(b.unjudged - a.unjudged, 0) for a, b in pairs]
    gains = [gain - doubt for gain, doubt in zip(judged, doubts, strict=True)]
    return ModelComparison(
        *(old.places[0], new.places[0], len(gains), len(defective), len(samples)),
        before={label: before[label] for label in shown},
        after={label: after[label] for label in shown},
        wins=sum(gain > 0 for gain in gains),
        loses=sum(gain < 0 for gain in gains),
        chance=_chance(gains),
        verdict=_verdict(gains, judged) if len(defective) >= FEWEST else "too few",
    )


def _verdict(gains: Sequence[int], judged: Sequence[int]) -> Verdict:
    """By how far the new model is ahead at each tower: in all, and in the boxes `judged`."""
    if _chance(gains) >= CHANCE:
        return "chance"
    if sum(gains) > 0:
        return "better"
    return "worse" if sum(judged) < 0 and _chance(judged) < CHANCE else "unjudged"


def _counts(
    model: Model,
    classes: Classes,
    labels: Collection[str],
    samples: Sequence[Sample],
    on_progress: OnProgress,
) -> list[dict[str, Counts]]:
    ours, thresholds = classes.matching(model.classes), model.card.thresholds
    found = detect_each(model.detector, samples, on_progress, "comparing")
    return [
        _in_photo(sample.truth, detections.above(thresholds).renamed(ours).only(labels), labels)
        for sample, detections in zip(samples, found, strict=True)
    ]


def _in_photo(truth: Truth, said: Detections, labels: Collection[str]) -> dict[str, Counts]:
    """A box of any defect class finds a defect, since it leads an inspector there."""
    true, ignored = truth.objects.only(labels), truth.ignored.only(labels).boxes
    is_near = iou(said.boxes, true.boxes) >= NEAR_DEFECT
    in_doubt = (inside(said.boxes, ignored) >= 0.5) | (iou(said.boxes, ignored) >= NEAR_DEFECT)
    strays = said[np.flatnonzero(~is_near.any(axis=1) & ~in_doubt.any(axis=1))]
    on_rejected = (iou(strays.boxes, truth.absent.boxes) >= NEAR_DEFECT).any(axis=1)
    is_false = on_rejected | strays.among(truth.labelled)
    kinds = true, true[np.flatnonzero(is_near.any(axis=0))], strays[is_false], strays[~is_false]
    tallies = [Counter(boxes.labels.tolist()) for boxes in kinds]
    return {label: Counts(*(tally[label] for tally in tallies)) for label in labels}


def _by_group(groups: Sequence[str], photos: Sequence[dict[str, Counts]]) -> list[Counts]:
    each: dict[str, list[Counts]] = defaultdict(list)
    for group, photo in zip(groups, photos, strict=True):
        each[group] += photo.values()
    return list(map(Counts.total, each.values()))


def _chance(gains: Sequence[int]) -> float:
    """How often the gains add up to as much if each one's sign is a coin's toss: an exact test.

    >>> _chance([4, 1, 1, 2, 8]), _chance([4, -4, 0])
    (0.03125, 0.75)
    """
    odds = np.ones(1)  # of each sum of the gains that come up positive
    for size in map(abs, gains):
        odds = (np.pad(odds, (0, size)) + np.pad(odds, (size, 0))) / 2
    ahead = max(sum(gain for gain in gains if gain > 0), -sum(gain for gain in gains if gain < 0))
    return float(odds[ahead:].sum())
