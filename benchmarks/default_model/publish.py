"""Put a trial's model in the package, calibrated on the photos that its folds left out.

The trial must be finished on "all" and on at least one fold. Each becomes a model folder, with its
INT8 copy in `int8`. The test photos are scored last, and choose nothing.

    python benchmarks/default_model/publish.py DATA runs taught
"""

import argparse
import json
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from trials import (
    CLASSES,
    HERE,
    RESULT_FILE,
    Sets,
    finished,
    load_sets,
    recipe_of,
    trained,
    trial_of,
)

from linepatrol.boxes import Detections
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.calibration import fitted
from linepatrol.evaluation.quantizing import int8_copy
from linepatrol.evaluation.run import evaluate
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.thresholds import CANDIDATES, UNFITTED
from linepatrol.parallel import in_parallel
from linepatrol.photos.photo import Photo
from linepatrol.runtime import card
from linepatrol.runtime.chances import as_chances
from linepatrol.runtime.model import DEFAULT, Model, model_folder
from linepatrol.training.finish import export_checked

NOTES = tomllib.loads((HERE / "card.toml").read_text(encoding="utf-8"))
MOST_STRAYS, MOST_HEALTHY = 0.5, 0.03


def stages(runs: Path, name: str, fold: str, sources: list[card.Source]) -> list[card.Stage]:
    trial, result = trial_of(name), json.loads((runs / name / fold / RESULT_FILE).read_text())
    facts = {key: result[key] for key in ("steps", "hardware")}
    minutes, seed = round(result["minutes"], 1), trial.get("seed", 0)
    earlier = stages(runs, trial["from"], fold, sources) if "from" in trial else []
    return [*earlier, card.Stage(data=sources, minutes=minutes, seed=seed, **facts)]


def exported(sets: Sets, runs: Path, name: str, fold: str) -> Model:
    """The fold's INT8 model, with no curve or threshold fitted."""
    folder, data = runs / name / fold, sets.training(fold)
    recipe = recipe_of(name, {"looks": {"half_turn": True}})
    net, photos = trained(runs, name, fold), [Photo(s.path) for s in data.train[::120]]
    graphs, agreement = export_checked(net, CLASSES, recipe.looks, photos)
    sources = [one.model_copy(update=NOTES["data"][one.name]) for one in data.sources]
    draft = card.Card(
        name=DEFAULT,
        classes=card.with_thresholds(CLASSES, dict.fromkeys(CLASSES.names, UNFITTED)),
        looks=recipe.looks,
        graphs={
            "detector": card.write_graph(folder, "detector", graphs["detector"], CLASSES.names)
        },
        parameters=sum(parameter.numel() for parameter in net.parameters()),
        recipe=recipe.model_dump(mode="json"),
        training=stages(runs, name, fold, sources),
        agreement=agreement,
        measured=[],
        limits=NOTES["limits"],
        trained_on=card.digests("", data.digests),
    )
    (small := folder / "int8").mkdir(exist_ok=True)
    draft.write(folder)
    return Model(small, int8_copy(Model(folder, draft), data.train, small)[0])


def looked(model: Model, samples: Sequence[Sample]) -> list[Detections]:
    return list(in_parallel(lambda sample: model.detector(Photo(sample.path)), samples))


def calibrated(sets: Sets, models: dict[str, Model]) -> card.Card:
    """The defects' threshold is the lowest chance that keeps false alarms within both limits."""
    folds = [fold for fold in models if fold != "all"]
    pool = [sample for fold in folds for sample in sets.scored(fold)]
    lines = [sample.in_terms_of(CLASSES) for sample in sets.others[0].splits["val"]]
    healthy = [s for s in lines if not s.truth.objects.among(CLASSES.defects).any()]
    raw = [one for fold in folds for one in looked(models[fold], sets.scored(fold))]
    raw += looked(models["all"], healthy)
    named = [(sets.idid.name, pool), (f"{sets.others[0].name}, healthy", healthy)]
    best = fitted(models["all"].card, named, raw, "cross-validation", print)
    found = [as_chances(one, best.curves) for one in raw]
    for chance in CANDIDATES.tolist():
        thresholds = best.thresholds | dict.fromkeys(CLASSES.defects, chance)
        defective, sound = scores = [
            Scores([s.truth for s in some], said, CLASSES, thresholds).overall()
            for some, said in ((pool, found[: len(pool)]), (healthy, found[len(pool) :]))
        ]
        if defective["stray_boxes"] <= MOST_STRAYS and sound["healthy_flagged"] <= MOST_HEALTHY:
            break
    splits = ("cross-validation", "val")
    changes = {
        "classes": card.with_thresholds(CLASSES, thresholds),
        "measured": [
            one.model_copy(update={"split": split, "scores": figures})
            for one, split, figures in zip(best.measured, splits, scores, strict=True)
        ],
        "tuned_on": card.digests("", (Photo(s.path).origin for s in np.r_[pool, healthy])),
    }
    return best.model_copy(update=changes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("trial")
    options = parser.parse_args()
    sets = load_sets(options.data, options.runs)
    done = finished(options.runs, options.trial)
    models = {fold: exported(sets, options.runs, options.trial, fold) for fold in (*done, "all")}
    final = calibrated(sets, models)
    for model in models.values():
        fits = {"classes": final.classes, "curves": final.curves}
        model.card.model_copy(update=fits).write(model.folder)
    shipped = Model(models["all"].folder, final)
    for place in ("idid", "cplid/splits/unseen-defect.csv"):
        tested = evaluate(shipped, dataset := load_dataset(options.data / place), "test")
        photos, scores = len(tested.samples), tested.scores.overall()
        final.measured.append(
            card.Measured(data=dataset.name, split="test", photos=photos, scores=scores)
        )
    shipped.copy_files(model_folder(DEFAULT))
    final.write(model_folder(DEFAULT))


if __name__ == "__main__":
    main()
