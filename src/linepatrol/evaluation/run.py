"""Scoring a model on one split of a data set."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linepatrol.core.boxes import Detections
from linepatrol.core.classes import Classes
from linepatrol.core.errors import InputError
from linepatrol.core.parallel import in_parallel
from linepatrol.datasets.formats.entries import split_named
from linepatrol.datasets.predictions import read_predictions
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.evaluation.scores import Scores
from linepatrol.model.card import DIGEST_LENGTH
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo

ALL = "all"


@dataclass(frozen=True)
class Evaluation:
    samples: list[Sample]
    scores: Scores
    summary: dict[str, Any]


def evaluate(
    model: Model,
    dataset: Dataset,
    split: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Evaluation:
    """Without `split`: the test split, else the validation split, else every photo.

    If some photos are leaked or were trained on, the summary also has the scores without them.
    """
    split, chosen = choose_split(dataset, split)
    samples = judged(dataset, chosen, model.classes)

    def look(sample: Sample) -> tuple[Detections, str]:
        photo = Photo(sample.path)
        return model.detector(photo), photo.origin

    found, digests = [], []
    for detections, digest in in_parallel(look, samples):
        found.append(detections)
        digests.append(digest)
        on_progress(len(found), len(samples))
    scores = Scores([s.truth for s in samples], found, model.classes, model.card.thresholds)
    facts, unseen = provenance(model, dataset, samples, digests)
    summary = _summary(model.card.name, dataset, split, scores) | facts
    return Evaluation(samples, scores, summary | {"unseen": figures_on(unseen, scores)})


def provenance(
    model: Model | None, dataset: Dataset, samples: Sequence[Sample], digests: Sequence[str] = ()
) -> tuple[dict[str, Any], list[int]]:
    """What a reader must know before believing scores on these photos; and which are clean."""
    leaked = dataset.leaked
    unseen = [i for i, sample in enumerate(samples) if sample.path not in leaked]
    facts: dict[str, Any] = {"leaked": len(samples) - len(unseen)}
    if not model:
        return facts, unseen
    card, starts = model.card, [digest[:DIGEST_LENGTH] for digest in digests]
    trained_on, tuned_on = set(card.trained_on.split()), set(card.tuned_on.split())
    facts |= {
        "trained_on": sum(start in trained_on for start in starts),
        "tuned_on": sum(start in tuned_on for start in starts),
        "trained_elsewhere": card.trained_elsewhere,
        **_faults(dataset, model.classes),
    }
    return facts, [i for i in unseen if starts[i] not in trained_on]


def figures_on(unseen: Sequence[int], scores: Scores) -> dict[str, Any] | None:
    """The overall figures on those photos alone, if they are neither all nor none."""
    if not 0 < len(unseen) < len(scores.truths):
        return None
    truths, found = [scores.truths[i] for i in unseen], [scores.found[i] for i in unseen]
    return {
        "photos": len(unseen),
        **Scores(truths, found, scores.classes, scores.thresholds).overall(),
    }


def evaluate_predictions(
    path: Path,
    dataset: Dataset,
    classes: Classes,
    split: str | None,
    categories: Mapping[str, str],
    threshold: float,
    say: Callable[[str], None],
) -> Evaluation:
    """Score a file of COCO results. It comes with no thresholds, so one serves every class."""
    split, chosen = choose_split(dataset, split)
    samples = judged(dataset, chosen, classes)
    found = read_predictions(path, dataset, chosen, classes, categories, say)
    thresholds = dict.fromkeys(classes.names, threshold)
    scores = Scores([sample.truth for sample in samples], found, classes, thresholds)
    facts, unseen = provenance(None, dataset, samples)
    summary = _summary(path.name, dataset, split, scores) | facts
    return Evaluation(samples, scores, summary | {"unseen": figures_on(unseen, scores)})


def judged(dataset: Dataset, samples: Sequence[Sample], classes: Classes) -> list[Sample]:
    """`samples` under the names of `classes`, of which the set must label some."""
    renamed = [sample.in_terms_of(classes) for sample in samples]
    if not any(sample.truth.labelled for sample in renamed):
        raise InputError(
            f"The set's classes ({', '.join(dataset.labels)}) are none of the model's"
            f" ({', '.join(classes.names)})."
        )
    return renamed


def _summary(name: str, dataset: Dataset, split: str, scores: Scores) -> dict[str, Any]:
    return {
        "model": name,
        "data": dataset.name,
        "split": split,
        **scores.summary(),
        "trained_on": 0,
        "tuned_on": 0,
        "trained_elsewhere": True,
        **_faults(dataset, scores.classes),
    }


def _faults(dataset: Dataset, classes: Classes) -> dict[str, list[str]]:
    return {
        "unknown_labels": [label for label in dataset.labels if not classes.resolve(label)],
        "warnings": dataset.warnings,
    }


def choose_split(dataset: Dataset, asked: str | None) -> tuple[str, list[Sample]]:
    split = split_named(asked) or asked if asked else None
    if split is None:
        split = next((name for name in ("test", "val") if name in dataset.splits), ALL)
    if split == ALL:
        return split, dataset.samples
    if split not in dataset.splits:
        known = ", ".join([*filter(None, dataset.splits), ALL])
        raise InputError(f"{dataset.name} has no split '{asked}'. Choose from: {known}.")
    return split, dataset.splits[split]
