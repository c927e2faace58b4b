"""Scoring a model on one split of a data set."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linepatrol.boxes import Detections
from linepatrol.datasets.entries import split_named
from linepatrol.datasets.predictions import read_predictions
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.errors import InputError
from linepatrol.evaluation.scores import Scores
from linepatrol.photos.photo import Photo
from linepatrol.recipes.classes import Classes
from linepatrol.runtime.card import DIGEST_LENGTH
from linepatrol.runtime.model import Model
from linepatrol.runtime.parallel import in_parallel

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

    If the model trained on some of the photos, the summary also has the scores without them.
    """
    split, chosen = choose_split(dataset, split)
    samples = judged(dataset, chosen, model.classes)
    trained_on = set(model.card.trained_on.split())

    def look(sample: Sample) -> tuple[Detections, str]:
        photo = Photo(sample.path)
        return model.detector(photo), photo.origin[:DIGEST_LENGTH]

    found, unseen, digests = [], [], []
    for i, (detections, digest) in enumerate(in_parallel(look, samples)):
        found.append(detections)
        unseen += [] if digest in trained_on else [i]
        digests.append(digest)
        on_progress(i + 1, len(samples))

    def score(some: range | list[int]) -> Scores:
        truths = [samples[i].truth for i in some]
        return Scores(truths, [found[i] for i in some], model.classes, model.card.thresholds)

    scores, leaked = score(range(len(samples))), len(samples) - len(unseen)
    summary = _summary(model.card.name, dataset, split, scores)
    summary |= provenance(model, dataset, digests)
    if leaked and unseen:
        summary["unseen"] = {"photos": len(unseen), **score(unseen).overall()}
    return Evaluation(samples, scores, summary)


def provenance(model: Model, dataset: Dataset, digests: Sequence[str]) -> dict[str, Any]:
    """What a reader must know before believing the model's scores on these photos."""
    card, starts = model.card, [digest[:DIGEST_LENGTH] for digest in digests]
    trained_on, tuned_on = set(card.trained_on.split()), set(card.tuned_on.split())
    return {
        "trained_on": sum(start in trained_on for start in starts),
        "tuned_on": sum(start in tuned_on for start in starts),
        "trained_elsewhere": card.trained_elsewhere,
        **_faults(dataset, model.classes),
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
    return Evaluation(samples, scores, _summary(path.name, dataset, split, scores))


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
        "unseen": None,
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
