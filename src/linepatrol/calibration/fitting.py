"""Fitting a model's curves and thresholds on labelled photos, for its card."""

import logging
from collections import Counter
from collections.abc import Sequence

from linepatrol.calibration.evidence import evidence
from linepatrol.calibration.recall import catches
from linepatrol.calibration.thresholds import CANDIDATES, FEWEST, LIKELY, UNFITTED, fit_threshold
from linepatrol.core.boxes import Detections
from linepatrol.core.errors import InputError
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.evaluation.reliability import fit_curve
from linepatrol.evaluation.run import choose_split, detect_each, judged
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.seen import Seen
from linepatrol.inference.platt import PlattScaler, scale_scores
from linepatrol.model.card import (
    Card,
    Measured,
    digests,
    with_thresholds,
)
from linepatrol.model.loading import Model

log = logging.getLogger(__name__)
LEAKED = "val, leaked"


def calibrate(
    model: Model, dataset: Dataset, split: str | None, on_progress: OnProgress = quiet
) -> Card:
    """On `split`; by default the validation split, else the photos that are in no split."""
    split, chosen = calibration_split(dataset, split)
    if not (clean := without_leaks(model.card, dataset, chosen)):
        raise InputError(
            "The model trained on all of these photos, or they are leaked. Calibrate it on others."
        )
    sets = [(dataset.name, judged(dataset, clean, model.classes))]
    card = calibrated(model, sets, split, on_progress)
    # Of the earlier scores, average precision still holds: it depends on no threshold.
    earlier = [
        entry.model_copy(update={"scores": {k: x for k, x in entry.scores.items() if "map" in k}})
        for entry in model.card.measured
        if (entry.data, entry.split) != (dataset.name, split)
    ]
    return card.model_copy(update={"measured": [*earlier, *card.measured]})


def calibration_split(dataset: Dataset, split: str | None) -> tuple[str, list[Sample]]:
    if split is None and not {"val", ""} & dataset.splits.keys():
        raise InputError(
            f"{dataset.name} has no validation split, only {' and '.join(dataset.splits)}. Scores"
            " on the photos that set the thresholds are too high; to use them, give `split=`."
        )
    if split or "val" in dataset.splits:
        return choose_split(dataset, split or "val")
    return "unsplit", dataset.splits[""]


def without_leaks(card: Card, dataset: Dataset, samples: Sequence[Sample]) -> list[Sample]:
    """On a training photo, or one that shows the same, every threshold looks too safe."""
    clean = Seen([card], dataset).clean(samples)
    if clean and (count := len(samples) - len(clean)):
        log.warning(f"Leaving out {count} photos that the model trained on, or that are leaked.")
    return clean


def calibrated(
    model: Model,
    sets: Sequence[tuple[str, Sequence[Sample]]],
    split: str,
    on_progress: OnProgress = quiet,
) -> Card:
    """The model's card, with curves, thresholds and scores from the named `sets`."""
    samples = [sample for _, own in sets for sample in own]
    tuned_on = digests(model.card.tuned_on, (sample.origin for sample in samples))
    card = model.card.model_copy(update={"tuned_on": tuned_on})
    detections = detect_each(model.detector, samples, on_progress, "calibrating")
    return fitted(card, sets, detections, split)


def fitted(
    card: Card,
    sets: Sequence[tuple[str, Sequence[Sample]]],
    detections: Sequence[Detections],
    split: str,
) -> Card:
    """As `calibrated`, from the model's `detections`. A class that they miss keeps its threshold,
    and so does one that was fitted before and has few boxes here.

    A refiner works on scores that are chances already, so its model's curves stay.
    """
    classes, truths = card.roles, [sample.truth for _, own in sets for sample in own]
    names = [] if card.refining else classes.names
    curves = {name: curve for name in names if (curve := fit_curve(truths, detections, name))}
    detections = [scale_scores(boxes, curves) for boxes in detections]
    thresholds, unfitted = card.thresholds, list(card.unfitted)
    counts = Counter(name for t in truths for name in t.objects.only(t.labelled).labels.tolist())
    # Where nobody searched, a lower threshold seems to cost no false alarm.
    unchecked = {name for t in truths for name in t.partly_labelled if not counts[name]}
    if defects := [name for name in classes.defects if name in unchecked]:
        log.warning(
            f"No fully checked validation photo shows {' or '.join(defects)}, so nothing can set"
            f" new thresholds. They stay at {' and '.join(str(thresholds[n]) for n in defects)}."
        )
    for name in (name for name in classes.names if name not in unchecked):
        count = counts[name]
        near = thresholds[name] if count < FEWEST else 0
        if 0 < count < FEWEST and name not in unfitted:
            log.warning(
                f"Too few boxes of {name} ({count}, and it takes {FEWEST}), so that threshold"
                f" stays at {thresholds[name]}."
            )
        elif threshold := fit_threshold(truths, detections, name, near):
            if count < FEWEST:
                log.warning(
                    f"Too few boxes of {name} ({count}) to set its threshold with confidence."
                )
            # A false string makes a tower look seen, and sets of strings seldom hold bare ground.
            least = LIKELY if name in card.curves | curves else UNFITTED
            thresholds[name] = max(threshold, least) if name in classes.parents else threshold
            unfitted = [other for other in unfitted if other != name]
        else:
            curves.pop(name, None)
            why = f"No true {name} scored {CANDIDATES[0]}" if count else f"No photo has {name}"
            log.warning(f"{why}, so that threshold stays at {thresholds[name]}.")

    measured, rest = [], iter(detections)
    shown = [entry for entry in card.evidence if entry.data not in dict(sets)]
    for name, samples in sets:
        scores = Scores(
            [s.truth for s in samples], [next(rest) for _ in samples], classes, thresholds
        )
        measured.append(
            Measured(data=name, split=split, photos=len(samples), scores=scores.overall())
        )
        if split != LEAKED and not any(sample.rendered for sample in samples):
            shown += evidence(name, scores)
    joined = {name: new.after(card.curves.get(name, PlattScaler())) for name, new in curves.items()}
    return card.model_copy(
        update={
            "classes": with_thresholds(classes, thresholds),
            "curves": card.curves | joined,
            "catches": catches(truths, detections, classes.defects),
            "measured": measured,
            "evidence": shown,
            "unfitted": unfitted,
        }
    )
