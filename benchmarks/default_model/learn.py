"""Train RUNS/0.5.0 on into RUNS/main, with a class for nests and a head for traits; then briefly
on into RUNS/final, on the false alarms that it gives on bare ground. It resumes.

`linepatrol train` can't add that head, and would label the real photos again.

    python benchmarks/default_model/learn.py SETS RUNS
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from linepatrol.core.classes import read_classes
from linepatrol.core.progress import Progress
from linepatrol.datasets.load import load_dataset
from linepatrol.model.card import CARD_FILE, Stage, read_card
from linepatrol.model.loading import Model
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.nets.weights import load_weights
from linepatrol.recipes.load import load_recipe
from linepatrol.training.job import training_in
from linepatrol.training.loop import Budget, fit
from linepatrol.training.output.finish import write_model
from linepatrol.training.preparing.data import combine
from linepatrol.training.preparing.self_labelling import self_labelled
from linepatrol.training.trainer import Trainer
from linepatrol.training.validation import validate
from linepatrol.training.views.sampler import ViewSampler

HERE = Path(__file__).parent
CLASSES = read_classes(HERE / "classes.toml")
SHARES = {
    "rendered": 27,
    "idid": 26,
    "dvdi": 13,
    "cplid": 5,
    "ground": 6,
    "distribution": 5,
    "nests": 11,
    "pasted": 6,
    "drawn": 1,
}
LEARNT = ("idid", "dvdi")
"""Release 0.5.0 has learnt the `val` photos of these too, so leaving those out shows nothing."""
SEED = 4


def report(progress: Progress) -> None:
    if progress.metrics["step"] % 500 == 0:
        print(f"{progress.done:.0%}", progress.detail, flush=True)


def learn(sets: Path, start: Path, folder: Path, minutes: float, on_mistakes: bool) -> None:
    parent, hardware = read_card(start), choose_hardware()
    changes = {"net": {key: parent.recipe["net"][key] for key in ("conv_stem", "hardswish")}}
    changes |= {"optimiser": {"rate": 1.2e-4}} if on_mistakes else {}
    recipe, seed = load_recipe(HERE / "recipe.toml", changes), SEED + on_mistakes
    datasets = [load_dataset(sets / name) for name in SHARES]
    for dataset in (one for one in datasets if one.name in LEARNT):
        dataset.splits = {"train": dataset.samples}
    shares = SHARES | ({"ground": 22, "rendered": 18, "idid": 30} if on_mistakes else {})
    data = combine(datasets, list(shares.values()), CLASSES, learnt=CLASSES.parents)
    if on_mistakes:
        bare = [sample for sample in data.train if sample.path.is_relative_to(sets / "ground")]
        looks, names = Model(start).looks, CLASSES.matching(CLASSES)
        mined = {sample.path: sample for sample in self_labelled(bare, looks, names, CLASSES)}
        data.train = [mined.get(sample.path, sample) for sample in data.train]
    # The last weights are kept, and publish.py sets the thresholds, so a few photos do here.
    few = replace(data, val=[(name, own[::12]) for name, own in data.val])
    torch.manual_seed(seed)
    load_weights(net := build_net(recipe, len(CLASSES.names)), CLASSES.names, start)
    with training_in(folder) as checkpoint:
        weights, record = fit(
            Trainer(net, recipe, hardware),
            ViewSampler(data.train, np.array(data.weights), CLASSES, recipe, seed),
            Budget(minutes),
            {},
            checkpoint,
            partial(validate, few, CLASSES, recipe),
            report,
        )
        net.load_state_dict(weights)
        spent = {"steps": record.step, "minutes": round(record.seconds / 60, 1)}
        stage = Stage(data=data.sources, seed=seed, hardware=str(hardware), **spent)
        write_model(net, folder, recipe, CLASSES, few, stage, parent, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("runs", type=Path)
    options = parser.parse_args()
    for start, name, minutes in (("0.5.0", "main", 52), ("main", "final", 4)):
        if not ((folder := options.runs / name) / CARD_FILE).exists():
            learn(options.sets, options.runs / start, folder, minutes, on_mistakes=name == "final")


if __name__ == "__main__":
    main()
