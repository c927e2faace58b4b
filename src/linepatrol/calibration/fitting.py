"""Fitting a model's curves and thresholds on labelled photos, for its card."""

from collections.abc import Callable, Sequence

from linepatrol.calibration.recall import catches
from linepatrol.calibration.thresholds import CANDIDATES, LIKELY, UNFITTED, fit_threshold
from linepatrol.core.boxes import Detections
from linepatrol.core.errors import InputError
from linepatrol.core.parallel import in_parallel
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.evaluation.reliability import fit_curve
from linepatrol.evaluation.run import choose_split, judged
from linepatrol.evaluation.scores import Scores
from linepatrol.inference.platt import PlattScaler, scale_scores
from linepatrol.model.card import (
    DIGEST_LENGTH,
    Card,
    Measured,
    digests,
    unfitted,
    with_thresholds,
)
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo


def calibrate(
    model: Model, dataset: Dataset, split: str | None, say: Callable[[str], None]
) -> Card:
    """On `split`; by default the validation split, else the photos that are in no split.

    Photos that the model trained on are left out: on them, every threshold looks too safe.
    """
    split, chosen = calibration_split(dataset, split)
    new = unlearnt(model.card, chosen)
    if not new:
        raise InputError("The model trained on all of these photos. Calibrate it on others.")
    if len(new) < len(chosen):
        say(f"Leaving out {len(chosen) - len(new)} photos that the model trained on.")
    card = calibrated(model, [(dataset.name, judged(dataset, new, model.classes))], split, say)
    # Of the earlier scores, average precision still holds: it depends on no threshold.
    earlier = [
        one.model_copy(update={"scores": {k: x for k, x in one.scores.items() if "map" in k}})
        for one in model.card.measured
        if (one.data, one.split) != (dataset.name, split)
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


def unlearnt(card: Card, samples: Sequence[Sample]) -> list[Sample]:
    trained_on = set(card.trained_on.split())
    return [s for s in samples if Photo(s.path).origin[:DIGEST_LENGTH] not in trained_on]


def calibrated(
    model: Model,
    sets: Sequence[tuple[str, Sequence[Sample]]],
    split: str,
    say: Callable[[str], None],
) -> Card:
    """The model's card, with curves, thresholds and scores from the named `sets`."""

    def look(sample: Sample) -> tuple[Detections, str]:
        photo = Photo(sample.path)
        return model.detector(photo), photo.origin

    found, seen = zip(*in_parallel(look, [s for _, some in sets for s in some]), strict=True)
    card = model.card.model_copy(update={"tuned_on": digests(model.card.tuned_on, seen)})
    return fitted(card, sets, found, split, say)


def fitted(
    card: Card,
    sets: Sequence[tuple[str, Sequence[Sample]]],
    found: Sequence[Detections],
    split: str,
    say: Callable[[str], None],
) -> Card:
    """As `calibrated`, from what the model `found`. A class not found there keeps its threshold.

    A refiner works on scores that are chances already, so its model's curves stay.
    """
    classes, truths = card.roles, [sample.truth for _, some in sets for sample in some]
    names = [] if card.refining else classes.names
    curves = {name: curve for name in names if (curve := fit_curve(truths, found, name))}
    found = [scale_scores(some, curves) for some in found]
    thresholds, limits = card.thresholds, list(card.limits)
    for name in classes.names:
        if threshold := fit_threshold(truths, found, name):
            # A false string makes a tower look seen, and sets of strings seldom hold bare ground.
            least = LIKELY if name in card.curves | curves else UNFITTED
            thresholds[name] = max(threshold, least) if name in classes.parents else threshold
            stale = tuple(map(unfitted, (name, *classes.root[name].aliases)))
            limits = [limit for limit in limits if not limit.endswith(stale)]
        else:
            curves.pop(name, None)
            is_shown = any(name in truth.objects.labels for truth in truths)
            why = f"No true {name} scored {CANDIDATES[0]}" if is_shown else f"No photo has {name}"
            say(f"{why}, so that threshold stays at {thresholds[name]}.")

    measured, rest = [], iter(found)
    for name, some in sets:
        scores = Scores([s.truth for s in some], [next(rest) for _ in some], classes, thresholds)
        measured.append(Measured(data=name, split=split, photos=len(some), scores=scores.overall()))
    joined = {name: new.after(card.curves.get(name, PlattScaler())) for name, new in curves.items()}
    return card.model_copy(
        update={
            "classes": with_thresholds(classes, thresholds),
            "curves": card.curves | joined,
            "catches": catches(truths, found, classes.defects),
            "measured": measured,
            "limits": limits,
        }
    )
