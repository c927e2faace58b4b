"""Train the trials of trials.toml on folds of idid's training and validation photos.

DATA holds `idid` and `cplid`. No test photo is used. A fold's weights are the last ones, so its
photos choose nothing within a run. The fold "all" trains on every photo, to ship.

    python benchmarks/default_model/trials.py DATA runs closer dinov2 --folds 1 2 3 all
"""

import argparse
import json
import time
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from linepatrol.boxes import Detections
from linepatrol.datasets.drawn.flight import draw_flight
from linepatrol.datasets.leaks.grouping import with_shared_groups
from linepatrol.datasets.leaks.splitting import find_groups, stratify
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.nets.hardware import Hardware, choose_hardware
from linepatrol.nets.one_stage import OneStage
from linepatrol.nets.weights import compact, save_weights
from linepatrol.parallel import in_parallel
from linepatrol.photos.photo import Photo
from linepatrol.recipes.classes import Classes
from linepatrol.recipes.load import load_recipe
from linepatrol.recipes.schema import Recipe
from linepatrol.recipes.settings import merged
from linepatrol.runtime.card import WEIGHTS_FILE
from linepatrol.runtime.network import Detector
from linepatrol.runtime.wiring import wire
from linepatrol.training.batches import batches
from linepatrol.training.data import TrainingData, combine
from linepatrol.training.sampler import ViewSampler
from linepatrol.training.trainer import Trainer

HERE = Path(__file__).parent
CLASSES = Classes.model_validate(tomllib.loads((HERE / "classes.toml").read_text()))
FOLDS = ("1", "2", "3")
SHARES = (0.77, 0.20, 0.03)
RESULT_FILE = "result.json"


@dataclass(frozen=True)
class Sets:
    """idid's photos by fold, and the sets that every fold trains on."""

    idid: Dataset
    others: list[Dataset]

    def scored(self, fold: str) -> list[Sample]:
        return [sample.in_terms_of(CLASSES) for sample in self.idid.splits.get(fold, [])]

    def found(self, fold: str, detector: Detector) -> list[Detections]:
        return list(in_parallel(lambda sample: detector(Photo(sample.path)), self.scored(fold)))

    def training(self, fold: str) -> TrainingData:
        rest = [s for other in FOLDS if other != fold for s in self.idid.splits[other]]
        return combine(
            [replace(self.idid, splits={"train": rest}), *self.others], SHARES, CLASSES, print
        )


def load_sets(data: Path, runs: Path) -> Sets:
    if not (drawn := runs / "drawn").exists():
        draw_flight(drawn, photos=60, seed=1)  # the demo's seed is 0
    places = data / "idid", data / "cplid/splits/unseen-defect.csv", drawn
    idid, *others = sets = list(map(load_dataset, places))
    for dataset in sets:
        dataset.splits.pop("test", None)
    (idid,) = with_shared_groups([idid])
    pool = idid.samples
    parts = stratify(pool, find_groups(pool, {s.path: "" for s in pool}), len(FOLDS))
    folds = {name: [pool[i] for i in np.flatnonzero(parts == n)] for n, name in enumerate(FOLDS)}
    return Sets(replace(idid, splits=folds), others)


def trial_of(name: str) -> dict[str, Any]:
    trials = tomllib.loads((HERE / "trials.toml").read_text())
    base = trials[name]["base"]
    inherited = trial_of(base) if base in trials else {"recipe": base, "set": {}}
    return merged(inherited, trials[name])


def recipe_of(name: str, changes: dict[str, Any] | None = None) -> Recipe:
    trial = trial_of(name)
    return load_recipe(trial["recipe"], merged(trial["set"], changes or {}))


def finished(runs: Path, name: str) -> list[str]:
    return [fold for fold in FOLDS if (runs / name / fold / RESULT_FILE).exists()]


def trained(runs: Path, name: str, fold: str) -> OneStage:
    net = OneStage(recipe_of(name), len(CLASSES.names))
    net.load_state_dict(load_file(runs / name / fold / WEIGHTS_FILE))
    return net.eval().requires_grad_(False)


def run(
    sets: Sets, runs: Path, name: str, fold: str, hardware: Hardware, say: Callable[[str], None]
) -> None:
    """A trial's `teacher` and `from` are other trials, of which it takes the same fold."""
    trial, recipe, data = trial_of(name), recipe_of(name), sets.training(fold)
    torch.manual_seed(seed := trial.get("seed", 0))
    net = OneStage(recipe, len(CLASSES.names), download="from" not in trial)
    if "from" in trial:
        net.load_state_dict(trained(runs, trial["from"], fold).state_dict())
    teacher = trial.get("teacher") and hardware.place(trained(runs, trial["teacher"], fold))
    trainer = Trainer(net, recipe, hardware, say, teacher=teacher)
    sampler = ViewSampler(data.train, np.array(data.weights), CLASSES, recipe, seed)
    steps, started, losses = trial["views"] // recipe.optimiser.views_a_step, time.monotonic(), []
    for step, batch in zip(range(steps), batches(sampler, 0, hardware), strict=False):
        losses.append(trainer.step(*batch, step, step / steps))
        if (step + 1) % max(1, steps // 5) == 0:
            spent, loss = time.monotonic() - started, np.mean(losses[-50:], axis=0).round(2)
            say(f"{name} {fold}: step {step + 1} of {steps}, {spent:.0f} s, loss {loss}")
    minutes = (time.monotonic() - started) / 60
    (folder := runs / name / fold).mkdir(parents=True, exist_ok=True)
    save_weights(compact(trainer.average.state_dict()), folder)
    # On a processor, since a GPU takes about a second to prepare for each new shape of view.
    detector = wire(net.wiring, trained(runs, name, fold).runners(), CLASSES, recipe.looks)
    found = [list(detector(Photo(sample.path))) for sample in sets.scored(fold)]
    result = {"steps": steps, "minutes": minutes, "hardware": str(hardware), "found": found}
    (folder / RESULT_FILE).write_text(json.dumps(result))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("trials", nargs="+")
    parser.add_argument("--folds", nargs="+", choices=(*FOLDS, "all"), default=FOLDS)
    options = parser.parse_args()
    sets = load_sets(options.data, options.runs)
    for name in options.trials:
        for fold in options.folds:
            if not (options.runs / name / fold / RESULT_FILE).exists():
                run(sets, options.runs, name, fold, choose_hardware(), print)


if __name__ == "__main__":
    main()
