"""Scoring a model on one split of a data set."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from linepatrol.boxes import Detections
from linepatrol.datasets.entries import split_named
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.errors import InputError
from linepatrol.evaluation.scores import Scores
from linepatrol.photos.photo import Photo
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
    split, chosen = _choose(dataset, split)
    samples = [sample.in_terms_of(model.classes) for sample in chosen]
    if not any(sample.truth.labelled for sample in samples):
        raise InputError(
            f"The set's classes ({', '.join(dataset.labels)}) are none of the model's"
            f" ({', '.join(model.classes.names)})."
        )
    trained_on = set(model.card.trained_on.split())

    def look(sample: Sample) -> tuple[Detections, bool]:
        photo = Photo(sample.path)
        return model.detector(photo), photo.digest[:DIGEST_LENGTH] not in trained_on

    found, unseen = [], []
    for i, (detections, is_new) in enumerate(in_parallel(look, samples)):
        found.append(detections)
        unseen += [i] if is_new else []
        on_progress(i + 1, len(samples))

    def score(some: range | list[int]) -> Scores:
        truths = [samples[i].truth for i in some]
        return Scores(truths, [found[i] for i in some], model.classes, model.card.thresholds)

    scores, leaked = score(range(len(samples))), len(samples) - len(unseen)
    summary = {
        "model": model.card.name,
        "data": dataset.name,
        "split": split,
        **scores.summary(),
        "trained_on": leaked,
        "unseen": {"photos": len(unseen), **score(unseen).overall()} if leaked and unseen else None,
        "unknown_labels": [name for name in dataset.labels if not model.classes.resolve(name)],
        "warnings": dataset.warnings,
    }
    return Evaluation(samples, scores, summary)


def _choose(dataset: Dataset, asked: str | None) -> tuple[str, list[Sample]]:
    split = split_named(asked) or asked if asked else None
    if split is None:
        split = next((name for name in ("test", "val") if name in dataset.splits), ALL)
    if split == ALL:
        return split, dataset.samples
    if split not in dataset.splits:
        known = ", ".join([*filter(None, dataset.splits), ALL])
        raise InputError(f"{dataset.name} has no split '{asked}'. Choose from: {known}.")
    return split, dataset.splits[split]
