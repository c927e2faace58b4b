"""Fitting a model's thresholds on labelled photos, and putting the result on its card."""

from collections.abc import Callable, Sequence

from linepatrol.boxes import Detections
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.errors import InputError
from linepatrol.evaluation.run import choose_split, judged
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.thresholds import CANDIDATES, fit_threshold
from linepatrol.parallel import in_parallel
from linepatrol.photos.photo import Photo
from linepatrol.runtime.card import (
    DIGEST_LENGTH,
    Card,
    Measured,
    digests,
    unfitted,
    with_thresholds,
)
from linepatrol.runtime.model import Model


def calibrate(
    model: Model, dataset: Dataset, split: str | None, say: Callable[[str], None]
) -> Card:
    """On `split`; by default the validation split, else the photos that are in no split.

    Photos that the model trained on are left out: on them, every threshold looks too safe.
    """
    if split is None and not {"val", ""} & dataset.splits.keys():
        raise InputError(
            f"{dataset.name} has no validation split, only {' and '.join(dataset.splits)}. Scores"
            " on the photos that set the thresholds are too high; to use them anyway, give --split."
        )
    if split or "val" in dataset.splits:
        split, chosen = choose_split(dataset, split or "val")
    else:
        split, chosen = "unsplit", dataset.splits[""]
    trained_on = set(model.card.trained_on.split())
    new = [s for s in chosen if Photo(s.path).origin[:DIGEST_LENGTH] not in trained_on]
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


def calibrated(
    model: Model,
    sets: Sequence[tuple[str, Sequence[Sample]]],
    split: str,
    say: Callable[[str], None],
) -> Card:
    """The model's card, with thresholds and scores from the named `sets`.

    A class that is not found in them keeps its threshold.
    """
    card, classes = model.card, model.classes

    def look(sample: Sample) -> tuple[Detections, str]:
        photo = Photo(sample.path)
        return model.detector(photo), photo.origin

    samples = [sample for _, some in sets for sample in some]
    found, seen = zip(*in_parallel(look, samples), strict=True)
    thresholds, limits = card.thresholds, list(card.limits)
    for name in classes.names:
        if fitted := fit_threshold([sample.truth for sample in samples], found, name):
            thresholds[name] = fitted
            stale = tuple(map(unfitted, (name, *classes.root[name].aliases)))
            limits = [limit for limit in limits if not limit.endswith(stale)]
        else:
            is_shown = any(name in sample.truth.objects.labels for sample in samples)
            why = f"No true {name} scored {CANDIDATES[0]}" if is_shown else f"No photo has {name}"
            say(f"{why}, so that threshold stays at {thresholds[name]}.")

    measured, rest = [], iter(found)
    for name, some in sets:
        scores = Scores([s.truth for s in some], [next(rest) for _ in some], classes, thresholds)
        measured.append(Measured(data=name, split=split, photos=len(some), scores=scores.overall()))
    return card.model_copy(
        update={
            "classes": with_thresholds(classes, thresholds),
            "measured": measured,
            "limits": limits,
            "tuned_on": digests(card.tuned_on, seen),
        }
    )
