"""The default model's chances and thresholds, from photos that this same network has not learnt.

They are the `val` photos of ground, CPLID, distribution and nests. None has a real chip, burn or
missing shell, since the starting model has learnt all of idid and dvdi. So the classes of that
model, which is also its teacher, keep its curves. Their thresholds are never above its own: a
missed string or defect costs more than a false one.
"""

from dataclasses import replace
from pathlib import Path

from linepatrol.calibration.thresholds import CANDIDATES
from linepatrol.core.boxes import Detections, hosts
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.reliability import fit_curve
from linepatrol.evaluation.run import detect_each
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.seen import Seen
from linepatrol.evaluation.tallies import Tally, tally
from linepatrol.inference.platt import scale_scores
from linepatrol.model import card
from linepatrol.model.loading import Model

LOWEST = 0.25
"""The least threshold of a string or a nest."""
MOST_GROUND = 0.03
"""The share of photos of bare ground that may get a string."""
MOST_NESTS = 0.02
"""The share of the photos with no nest that may get one."""
LABELS = {
    "ground": {"insulator", "broken", "flashover", "nest"},
    # It boxes a double string as one, so the second would look false.
    "cplid": {"broken", "flashover", "nest"},
    # Their other labels are assumed, or are a model's doubts.
    "distribution": {"insulator", "nest"},
    "nests": {"nest"},
}
"""The classes that count in each source."""


def left_out(model: Model, sets: Path, name: str) -> list[Sample]:
    samples = [s.in_terms_of(model.classes) for s in load_dataset(sets / name).splits["val"]]
    assert Seen([model.card]).clean(samples) == samples
    return [replace(s, truth=replace(s.truth, labelled=frozenset(LABELS[name]))) for s in samples]


def calibrated(draft: Model, parent: card.Card, sets: Path) -> card.Card:
    """Strings and nests get the lowest threshold that keeps within the limits above."""
    classes, (string,) = draft.classes, draft.classes.parents
    photos = {name: left_out(draft, sets, name) for name in LABELS}
    truths = {name: [sample.truth for sample in own] for name, own in photos.items()}
    raw = {name: detect_each(replace(draft.looks, least=0.1), own) for name, own in photos.items()}
    every = ([one for own in each.values() for one in own] for each in (truths, raw))
    curves = parent.curves | {"nest": fit_curve(*every, "nest")}
    found = {name: [scale_scores(one, curves) for one in own] for name, own in raw.items()}

    def is_quiet(name: str, chance: float) -> bool:
        alone = dict.fromkeys(classes.names, 1.0) | {name: chance}
        each: dict[str, list[Tally]] = {
            source: [tally(*pair, classes, alone) for pair in zip(own, found[source], strict=True)]
            for source, own in truths.items()
        }
        if name == string:
            bare = [one.false_strings > 0 for one in each["ground"]]
            return sum(bare) <= MOST_GROUND * len(bare)
        others = [one for source, own in each.items() if source != "nests" for one in own]
        return sum(one.false_alarms > 0 for one in others) <= MOST_NESTS * len(others)

    def lowest(name: str) -> float:
        chances = [x for x in CANDIDATES.tolist() if LOWEST <= x <= parent.thresholds.get(name, 1)]
        return next((chance for chance in chances if is_quiet(name, chance)), chances[-1])

    def on_strings(one: Detections) -> Detections:
        strings = one[one.scores >= thresholds[string]].only([string])
        return one[~one.among(classes.parts) | (hosts(one, strings) >= 0)]

    thresholds = parent.thresholds | {name: lowest(name) for name in (string, "nest")}
    found = {name: list(map(on_strings, own)) for name, own in found.items()}
    scores = {name: Scores(own, found[name], classes, thresholds) for name, own in truths.items()}
    changes = {
        "classes": card.with_thresholds(classes, thresholds),
        "curves": curves,
        "catches": parent.catches,
        "unfitted": [],
        "measured": [
            card.Measured(data=name, split="val", photos=len(own), scores=scores[name].overall())
            for name, own in photos.items()
        ],
        "tuned_on": card.digests(
            parent.tuned_on, (sample.origin for own in photos.values() for sample in own)
        ),
    }
    return draft.card.model_copy(update=changes)
