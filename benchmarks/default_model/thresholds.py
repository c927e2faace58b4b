"""The default model's chances and thresholds, from photos that the scoring network has not learnt.

The shipped network scores the `val` photos of ground and CPLID. It has learnt the other sets'
`val` photos, so the fold model scores those.
"""

from dataclasses import replace
from pathlib import Path

from linepatrol.calibration.fitting import fitted
from linepatrol.calibration.recall import catches
from linepatrol.calibration.thresholds import CANDIDATES
from linepatrol.core.boxes import Detections, hosts
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.run import detect_each
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.seen import Seen
from linepatrol.evaluation.tallies import tally
from linepatrol.inference.platt import scale_scores
from linepatrol.model import card
from linepatrol.model.loading import Model

CHANCES = CANDIDATES[CANDIDATES >= 0.25].tolist()
MOST_FALSE_ALARMS = 0.1
"""A photo, of each defect on a string, in each source."""
MOST_HEALTHY, MOST_NESTS = 0.05, 0.02
"""The share of CPLID's healthy photos that each defect may flag; and of all the photos with no
nest, that may get one."""
LABELS = {
    # It boxes a double string as one, so the second would look false.
    "cplid": {"broken", "flashover", "nest"},
    # Their other labels are assumed, or are a model's doubts.
    "distribution": {"insulator", "nest"},
    "nests": {"nest"},
}
"""The classes that count, in the sets where not all do."""
Pool = dict[str, tuple[list[Sample], list[Detections]]]


def val_photos(model: Model, sets: Path, name: str) -> list[Sample]:
    samples = [s.in_terms_of(model.classes) for s in load_dataset(sets / name).splits["val"]]
    if labelled := frozenset(LABELS.get(name, ())):
        return [replace(s, truth=replace(s.truth, labelled=labelled)) for s in samples]
    return samples


def left_out(model: Model, sets: Path, *names: str) -> Pool:
    """By source: its `val` photos, and the model's raw scores in them."""
    pool: Pool = {}
    for name in names:
        samples = val_photos(model, sets, name)
        assert Seen([model.card]).clean(samples) == samples
        pool[name] = samples, detect_each(replace(model.looks, least=0.1), samples)
    return pool


def calibrated(draft: card.Card, pool: Pool) -> card.Card:
    """Each threshold is the lowest of `CHANCES` that keeps within the limits above.

    That of strings puts none on any photo of bare ground.
    """
    classes, named = draft.roles, [(name, samples) for name, (samples, _) in pool.items()]

    def fit(found: Pool) -> card.Card:
        return fitted(draft, named, [x for _, some in found.values() for x in some], "")

    def scores(source: str, thresholds: dict[str, float]) -> Scores:
        samples, found = pool[source]
        chances = [scale_scores(one, curves) for one in found]
        return Scores([s.truth for s in samples], chances, classes, thresholds)

    def on_strings(found: Detections, least: float) -> Detections:
        strings = found[found.scores >= least].only(classes.parents)
        return found[~found.among(classes.parts) | (hosts(found, strings) >= 0)]

    def is_quiet(name: str, chance: float) -> bool:
        alone = dict.fromkeys(classes.names, 1.0) | {name: chance}
        totals = {source: scores(source, alone).total for source in pool}
        if name in classes.parents:
            return not totals["ground"].false_strings
        if name not in classes.parts:
            others = [scores(source, alone) for source in pool if source != "nests"]
            flags = [
                tally(truth, found, classes, alone).false_alarms > 0
                for one in others
                for truth, found in zip(one.truths, one.detections, strict=True)
            ]
            return sum(flags) <= MOST_NESTS * len(flags)
        return totals["cplid"].alarmed <= MOST_HEALTHY * totals["cplid"].healthy and all(
            total.false_alarms <= MOST_FALSE_ALARMS * total.judged for total in totals.values()
        )

    def lowest(name: str) -> float:
        return next((chance for chance in CHANCES if is_quiet(name, chance)), CHANCES[-1])

    (string,), curves = classes.parents, fit(pool).curves
    thresholds = {string: lowest(string)}
    least = float(curves[string].inverse(thresholds[string]))
    pool = {name: (s, [on_strings(x, least) for x in found]) for name, (s, found) in pool.items()}
    best = fit(pool)
    curves = best.curves
    thresholds |= {name: lowest(name) for name in classes.defects}
    # CPLID's defects are one pasted string, which would flatter what --recall can promise.
    truths = [sample.truth for source in ("dvdi", "idid") for sample in pool[source][0]]
    chances = [scale_scores(one, curves) for source in ("dvdi", "idid") for one in pool[source][1]]
    changes = {
        "classes": card.with_thresholds(classes, thresholds),
        "catches": catches(truths, chances, classes.parts),
        "measured": [
            card.Measured(
                data=name, split="val", photos=len(s), scores=scores(name, thresholds).overall()
            )
            for name, s in named
        ],
        "tuned_on": card.digests("", (s.origin for _, some in named for s in some)),
    }
    return best.model_copy(update=changes)
