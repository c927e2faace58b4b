"""Put a trained model in the package, in INT8, calibrated on the photos that its twins left out.

RUNS holds the models `final`, `no-dvdi`, `fold-1` and `fold-2` that train.sh makes. The test
photos are scored last, and choose nothing.

    python benchmarks/default_model/publish.py DATA SETS RUNS
"""

import argparse
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from linepatrol.calibration.fitting import fitted
from linepatrol.calibration.quantizing import int8_copy
from linepatrol.calibration.recall import catches
from linepatrol.calibration.thresholds import CANDIDATES, LIKELY
from linepatrol.core.boxes import Detections, hosts
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.evaluation.run import detect_each, judged, score
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.seen import Seen
from linepatrol.inference.platt import scale_scores
from linepatrol.model import card
from linepatrol.model.architecture import Following
from linepatrol.model.loading import DEFAULT, Model, model_folder
from linepatrol.recipes.load import load_recipe

NOTES = tomllib.loads(Path(__file__).with_name("card.toml").read_text(encoding="utf-8"))
TESTS = ("flight", "dvdi", "idid", "ground", "cplid/splits/unseen-defect.csv")
MOST_FALSE_ALARMS = 0.2
"""A photo, of each defect class in each source. The aim is 0.5 for both together."""
MOST_GROUND = 0.03
"""The share of photos of bare ground that may get a string."""
Pool = dict[str, tuple[list[Sample], list[Detections]]]


def as_shipped(folder: Path) -> Model:
    """With the built-in recipe's looks, which were chosen on the twins' photos."""
    trained = card.read_card(folder)
    layers = {key: trained.recipe["net"].get(key, False) for key in ("conv_stem", "hardswish")}
    recipe = load_recipe("patrol-strips", {"net": layers})
    changes = {
        "looks": recipe.looks,
        "architecture": Following(strips=recipe.strips),
        "recipe": recipe.model_dump(mode="json"),
    }
    return Model(folder, trained.model_copy(update=changes))


def left_out(shipped: Model, sets: Path, runs: Path) -> Pool:
    """By source: the photos, and the raw scores of a model that has not learnt from each.

    CPLID is scored by both the twins and the shipped model.
    """
    pool: Pool = {}

    def add(model: Model, place: str, some: slice = slice(None)) -> None:
        dataset = load_dataset(sets / place)
        samples = [s.in_terms_of(model.classes) for s in dataset.splits["val"]][some]
        assert Seen([model.card]).clean(samples) == samples
        if dataset.name == "cplid":  # it boxes a double string as one, so the second looks false
            labelled = frozenset(model.classes.defects)
            samples = [replace(s, truth=replace(s.truth, labelled=labelled)) for s in samples]
        known, found = pool.setdefault(dataset.name, ([], []))
        known += samples
        found += detect_each(replace(model.looks, least=0.1), samples)

    for fold in (1, 2):
        add(twin := as_shipped(runs / f"fold-{fold}"), f"fold-{fold}/dvdi")
        add(twin, "twin/idid", slice(fold - 1, None, 2))
        add(twin, "cplid", slice(fold - 1, None, 2))
    add(shipped, "ground")
    add(shipped, "cplid")
    return pool


def calibrated(draft: card.Card, pool: Pool) -> card.Card:
    """Each threshold is the lowest chance that keeps every source within the limits above.

    A defect class may also flag at most one in twenty of CPLID's healthy photos.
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

    curves, thresholds = fit(pool).curves, dict.fromkeys(classes.names, 1.0)
    (string,), bare = classes.parents, pool["ground"][1]
    for chance in CANDIDATES[CANDIDATES >= LIKELY / 2].tolist():
        thresholds[string], least = chance, float(curves[string].inverse(chance))
        seen = sum((one.only([string]).scores >= least).any() for one in bare)
        if seen <= MOST_GROUND * len(bare):
            break
    pool = {name: (s, [on_strings(x, least) for x in found]) for name, (s, found) in pool.items()}
    best = fit(pool)
    curves = best.curves
    for name in classes.defects:
        for chance in CANDIDATES.tolist():
            alone = thresholds | dict.fromkeys(classes.defects, 1.0) | {name: chance}
            totals = {source: scores(source, alone).total for source in pool}
            is_quiet = totals["cplid"].alarmed <= totals["cplid"].healthy / 20
            if is_quiet and all(
                x.false_alarms <= MOST_FALSE_ALARMS * x.judged for x in totals.values()
            ):
                break
        thresholds[name] = chance
    figures = {source: scores(source, thresholds).overall() for source in pool}
    # CPLID's defects are one pasted string, which would flatter what --recall can promise.
    truths = [sample.truth for source in ("dvdi", "idid") for sample in pool[source][0]]
    chances = [scale_scores(one, curves) for source in ("dvdi", "idid") for one in pool[source][1]]
    changes = {
        "classes": card.with_thresholds(classes, thresholds),
        "catches": catches(truths, chances, classes.defects),
        "measured": [
            card.Measured(data=name, split="cross-validation", photos=len(s), scores=figures[name])
            for name, s in named
            if name != "cplid"  # each of its photos is in the pool twice
        ],
        "tuned_on": card.digests("", (s.origin for _, some in named for s in some)),
    }
    return best.model_copy(update=changes)


def on_test(model: Model, dataset: Dataset) -> Scores:
    return score(model, judged(dataset, dataset.splits["test"], model.classes))


def in_words(name: str, scores: Scores) -> str:
    total, photos = scores.total, len(scores.truths)
    said = f"On the {photos} test photos of {name} ({NOTES['shows'][name]}), it"
    if not total.strings:
        return f"{said} reports {total.false_strings} strings and {total.false_alarms} defects."
    return (
        f"{said} finds {total.strings_found} of {total.strings} strings and {total.defects_found}"
        f" of {total.defects} defects, with {total.false_alarms / photos:.2f} false alarms a photo."
    )


def credited(stages: Sequence[card.Stage]) -> list[card.Stage]:
    notes = NOTES["data"]
    return [
        one.model_copy(update={"data": [s.model_copy(update=notes.get(s.name)) for s in one.data]})
        for one in stages
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "sets", "runs"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    trained = as_shipped(options.runs / "final")
    sources = (load_dataset(options.sets / name) for name in ("idid", "dvdi", "ground"))
    examples = [s for one in sources for s in one.samples[:: len(one.samples) // 16]]
    with tempfile.TemporaryDirectory() as scratch:
        small, _ = int8_copy(trained, examples, Path(scratch))
        fresh = {"name": DEFAULT, "curves": {}, "training": credited(small.training)}
        draft = Model(Path(scratch), small.model_copy(update=fresh))
        final = calibrated(draft.card, left_out(draft, options.sets, options.runs))
        shipped, figures = Model(Path(scratch), final), []
        for place in TESTS:
            scores = on_test(shipped, dataset := load_dataset(options.data / place))
            figures.append(in_words(dataset.name, scores))
            facts = {"photos": len(scores.truths), "scores": scores.overall()}
            final.measured.append(card.Measured(data=dataset.name, split="test", **facts))
        twin = as_shipped(options.runs / "no-dvdi")
        fits = {"classes": final.classes, "curves": final.curves}
        for place in TESTS[:2]:
            unaware = Model(twin.folder, twin.card.model_copy(update=fits))
            scores = on_test(unaware, load_dataset(options.data / place))
            print(f"The twin without dvdi, on {place}: {scores.total}")
        shipped.copy_files(model_folder(DEFAULT))
    final.model_copy(update={"limits": figures + NOTES["limits"]}).write(model_folder(DEFAULT))
    print(*figures, sep="\n")


if __name__ == "__main__":
    main()
