"""Running a model on labelled photos, and scoring it."""

from collections.abc import Sequence

from linepatrol.core.boxes import Detections
from linepatrol.core.classes import Classes
from linepatrol.core.errors import InputError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, quiet, tracked
from linepatrol.datasets.formats.entries import split_named
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.evaluation.results import CleanFigures, Evaluation, Provenance
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.seen import Seen
from linepatrol.inference.network import Detector
from linepatrol.model.card import Card
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo

ALL = "all"


def detect_each(
    detector: Detector,
    samples: Sequence[Sample],
    on_progress: OnProgress = quiet,
    stage: str = "detecting",
) -> list[Detections]:
    results = in_parallel(lambda sample: detector(Photo(sample.path)), samples)
    return list(tracked(results, stage, len(samples), on_progress))


def score(model: Model, samples: Sequence[Sample], on_progress: OnProgress = quiet) -> Scores:
    """`samples` are labelled in terms of the model's classes."""
    detections = detect_each(model.detector, samples, on_progress)
    truths = [sample.truth for sample in samples]
    return Scores(truths, detections, model.classes, model.card.thresholds)


def provenance(
    source: Card | str, classes: Classes, dataset: Dataset, split: str, samples: Sequence[Sample]
) -> tuple[Provenance, list[int]]:
    """Also gives the indices of the clean photos. `source` is a model, or a file of results."""
    card = source if isinstance(source, Card) else None
    exposures = list(map(Seen([card] if card else [], dataset).of, samples))
    facts = Provenance(
        model=card.name if card else str(source),
        data=dataset.name,
        split=split,
        photos=len(samples),
        leaked=sum(exposure.leaked for exposure in exposures),
        trained_on=sum(exposure.trained for exposure in exposures),
        tuned_on=sum(exposure.tuned for exposure in exposures),
        trained_elsewhere=card.trained_elsewhere if card else True,
        unknown_labels=[label for label in dataset.labels if not classes.resolve(label)],
        warnings=dataset.warnings,
    )
    return facts, [i for i, exposure in enumerate(exposures) if exposure.is_clean]


def evaluation_of(scores: Scores, facts: Provenance, clean: Sequence[int]) -> Evaluation:
    unseen = {"unseen": figures_on(clean, scores)}
    return Evaluation.model_validate(facts.model_dump() | scores.summary() | unseen)


def figures_on(clean: Sequence[int], scores: Scores) -> CleanFigures | None:
    """The overall figures on those photos alone, if they are neither all nor none."""
    if not 0 < len(clean) < len(scores.truths):
        return None
    truths, detections = [scores.truths[i] for i in clean], [scores.detections[i] for i in clean]
    figures = Scores(truths, detections, scores.classes, scores.thresholds).overall()
    return CleanFigures.model_validate({"photos": len(clean), **figures})


def judged(dataset: Dataset, samples: Sequence[Sample], classes: Classes) -> list[Sample]:
    """`samples` under the names of `classes`, of which the set must label some."""
    renamed = [sample.in_terms_of(classes) for sample in samples]
    if not any(sample.truth.labelled for sample in renamed):
        raise InputError(
            f"The set's classes ({', '.join(dataset.labels)}) are none of the model's"
            f" ({', '.join(classes.names)})."
        )
    return renamed


def choose_split(dataset: Dataset, asked: str | None) -> tuple[str, list[Sample]]:
    """If none is `asked` for: the test split, else the validation split, else every photo."""
    split = split_named(asked) or asked if asked else None
    if split is None:
        split = next((name for name in ("test", "val") if name in dataset.splits), ALL)
    if split == ALL:
        return split, dataset.samples
    if split not in dataset.splits:
        known = ", ".join([*filter(None, dataset.splits), ALL])
        raise InputError(f"{dataset.name} has no split '{asked}'. Choose from: {known}.")
    return split, dataset.splits[split]
