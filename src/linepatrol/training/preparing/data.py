"""Several sets as one: which photos train, which validate, and how often each is drawn."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from linepatrol.core.classes import Classes
from linepatrol.core.errors import InputError
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.evaluation.seen import Seen
from linepatrol.model.card import Card, Source
from linepatrol.recipes.schema import Augment
from linepatrol.training.preparing.holding_out import hold_out, with_boxes_to_validate

log = logging.getLogger(__name__)


@dataclass
class TrainingData:
    train: list[Sample] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)
    val: list[tuple[str, list[Sample]]] = field(default_factory=list)
    """Each set's name and validation photos."""
    sources: list[Source] = field(default_factory=list)
    epoch: int = 0
    """The views in one epoch."""

    def with_few_to_validate(self, most: int) -> "TrainingData":
        """With about this many validation photos, spread over each set."""
        step = math.ceil(sum(len(own) for _, own in self.val) / most)
        return replace(self, val=[(name, own[::step]) for name, own in self.val])


def combine(
    datasets: Sequence[Dataset],
    shares: Sequence[float],
    classes: Classes,
    augment: Augment | None = None,
    earlier: Sequence[Card] = (),
    learnt: Collection[str] = (),
) -> TrainingData:
    """Without `shares`, every photo is drawn equally often. Test splits are never used.

    `augment` expands the training photos, and only those, by whether they show a defect.
    Photos that the `earlier` models trained on don't validate, if any others can. Validation gets
    boxes of each class that is `learnt`, by default all.
    """
    if shares and (len(shares) != len(datasets) or not all(0 < s < np.inf for s in shares)):
        raise InputError("Give `share=` once for each data set, in their order, each above 0.")
    train = [[*d.splits.get("train", []), *d.splits.get("", [])] for d in datasets]
    val = [d.splits.get("val", []) for d in datasets]
    if not any(train):
        raise InputError(
            "There is nothing to train on: every photo is in a val or test split, by its folder's"
            " name or the set's lists."
        )
    digests = {s.path: s.origin for d in datasets for s in d.samples}
    if not any(val):
        real = [[s for s in own if not s.rendered] for own in train]
        real = real if any(real) else train
        val = list(map(hold_out, real))
        log.warning(
            f"No validation split: holding out {sum(map(len, val))} photos, by group and by name."
            " If they show strings that other photos show too, validation scores will be too high."
        )
    seen = Seen(earlier)
    val = with_boxes_to_validate(train, val, classes, learnt or classes.names, seen)
    tests = [d.splits.get("test", []) for d in datasets]
    reserved = {digests[s.path] for own in (*val, *tests) for s in own}
    held = {s.path for own in val for s in own}
    if copies := sum(digests[s.path] in reserved and s.path not in held for t in train for s in t):
        log.warning(
            f"Leaving out {copies} training photos that are copies of validation or test photos."
        )
    train = [[s for s in own if digests[s.path] not in reserved] for own in train]
    if not any(train) or not any(val):
        raise InputError(
            "Training needs at least two different photos, one of them to validate on."
        )

    fresh = [[s for s in own if not seen.of(s).trained] for own in val]
    if not any(fresh):
        log.warning(
            "The starting model trained on every validation photo, so its scores will be too high."
        )
    elif known := sum(map(len, val)) - sum(map(len, fresh)):
        log.warning(f"Leaving out {known} validation photos that the starting model trained on.")
        val = fresh

    train = [[s.in_terms_of(classes) for s in own] for own in train]
    augment = augment or Augment()
    repeats = [[_repeats(s, classes, augment) for s in own] for own in train]
    sizes = np.array([sum(own) for own in repeats])
    amounts = np.array(shares or sizes) * (sizes > 0)
    data = TrainingData(epoch=int(sizes.sum()))
    for dataset, samples, counts, check, share in zip(
        datasets, train, repeats, val, amounts / amounts.sum(), strict=True
    ):
        if check:
            data.val.append((dataset.name, [s.in_terms_of(classes) for s in check]))
        if samples:
            data.train += samples
            data.weights += (share * np.array(counts) / sum(counts)).tolist()
            data.digests += [digests[s.path] for s in samples]
            boxes = Counter(name for s in samples for name in s.truth.objects.labels.tolist())
            data.sources.append(
                Source(
                    name=dataset.name,
                    licence=dataset.licence,
                    photos=len(samples),
                    boxes=boxes,
                    share=round(share, 4),
                )
            )
    _warn_of_no_negatives(data.train, classes, learnt or classes.names)
    return data


def _warn_of_no_negatives(samples: list[Sample], classes: Classes, learnt: Collection[str]) -> None:
    defects = [name for name in classes.defects if name in learnt]
    truths = [sample.truth for sample in samples if sample.truth.labelled.intersection(defects)]
    if truths and all(truth.objects.among(defects).any() for truth in truths):
        log.warning(
            f"Every training photo shows {' or '.join(defects)}, so the model may report it on"
            " sound equipment too, and validation won't tell. Add labelled photos without it."
        )


def _repeats(sample: Sample, classes: Classes, augment: Augment) -> int:
    is_defective = sample.truth.objects.among(classes.defects).any()
    return augment.expand_defective if is_defective else augment.expand_normal
