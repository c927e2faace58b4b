"""Train RUNS/0.5.0 on, with a class for nests and a head for traits, in three runs. It resumes.

`linepatrol train` can't add that head, and would label the real photos again.

    python benchmarks/default_model/learn.py SETS RUNS
"""

import argparse
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from teaching import TaughtTrainer

from linepatrol.core.classes import read_classes
from linepatrol.core.progress import Progress
from linepatrol.datasets.load import load_dataset
from linepatrol.model.card import CARD_FILE, Stage, read_card
from linepatrol.model.loading import Model
from linepatrol.nets.base import DetectorNet
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.nets.weights import load_weights
from linepatrol.recipes.load import load_recipe
from linepatrol.recipes.schema import Recipe
from linepatrol.training.job import training_in
from linepatrol.training.loop import Budget, fit
from linepatrol.training.output.finish import write_model
from linepatrol.training.preparing.data import TrainingData, combine
from linepatrol.training.preparing.self_labelling import self_labelled
from linepatrol.training.trainer import Trainer
from linepatrol.training.validation import validate
from linepatrol.training.views.sampler import ViewSampler

HERE = Path(__file__).parent
CLASSES = read_classes(HERE / "classes.toml")
SETS = ("rendered", "idid", "dvdi", "cplid", "ground", "distribution", "nests", "pasted", "drawn")
RELEASE = "0.5.0"
LEARNT = ("idid", "dvdi")
"""Release 0.5.0 has learnt the `val` photos of these too, so leaving those out shows nothing."""


@dataclass(frozen=True)
class Run:
    """`shares` of the views go to each of `SETS`."""

    name: str
    minutes: float
    shares: tuple[int, ...]
    seed: int
    recipe: str = "recipe.toml"
    changes: dict[str, dict[str, float]] = field(default_factory=dict)
    on_mistakes: bool = False
    """Whether it dwells on its starting model's false alarms on bare ground."""
    is_taught: bool = False


RUNS = (
    Run("main", 52, (27, 26, 13, 5, 6, 5, 11, 6, 1), seed=4),
    Run(
        "mined",
        4,
        (18, 30, 13, 5, 22, 5, 11, 6, 1),
        seed=5,
        changes={"optimiser": {"rate": 1.2e-4}},
        on_mistakes=True,
    ),
    Run("final", 50, (33, 24, 11, 6, 8, 6, 7, 4, 1), seed=5, recipe="taught.toml", is_taught=True),
)


def report(progress: Progress) -> None:
    if progress.metrics["step"] % 500 == 0:
        print(f"{progress.done:.0%}", progress.detail, flush=True)


def recipe_of(run: Run) -> Recipe:
    return load_recipe(HERE / run.recipe, run.changes)


def data_of(run: Run, sets: Path, start: Path) -> TrainingData:
    datasets = [load_dataset(sets / name) for name in SETS]
    for dataset in (one for one in datasets if one.name in LEARNT):
        dataset.splits = {"train": dataset.samples}
    data = combine(datasets, run.shares, CLASSES, learnt=CLASSES.parents)
    if run.on_mistakes:
        bare = [sample for sample in data.train if sample.path.is_relative_to(sets / "ground")]
        looks, names = Model(start).looks, CLASSES.matching(CLASSES)
        mined = {sample.path: sample for sample in self_labelled(bare, looks, names, CLASSES)}
        data.train = [mined.get(sample.path, sample) for sample in data.train]
    # The last weights are kept, and publish.py sets the thresholds, so a few photos validate.
    return replace(data, val=[(name, own[::12]) for name, own in data.val])


def net_of(recipe: Recipe, folder: Path) -> DetectorNet:
    load_weights(net := build_net(recipe, len(CLASSES.names)), CLASSES.names, folder)
    return net


def learn(run: Run, sets: Path, start: Path, folder: Path) -> None:
    recipe, data, hardware = recipe_of(run), data_of(run, sets, start), choose_hardware()
    torch.manual_seed(run.seed)
    net = net_of(recipe, start)
    if run.is_taught:
        teacher = hardware.place(net_of(recipe, start.with_name(RELEASE))).eval()
        trainer = TaughtTrainer(net, recipe, hardware, teacher=teacher)
    else:
        trainer = Trainer(net, recipe, hardware)
    weights = np.array(data.weights)
    sampler = ViewSampler(data.train, weights, CLASSES, recipe, run.seed, taught=run.is_taught)
    with training_in(folder) as checkpoint:
        check = partial(validate, data, CLASSES, recipe)
        best, record = fit(trainer, sampler, Budget(run.minutes), {}, checkpoint, check, report)
        net.load_state_dict(best)
        spent = {"steps": record.step, "minutes": round(record.seconds / 60, 1)}
        stage = Stage(data=data.sources, seed=run.seed, hardware=str(hardware), **spent)
        write_model(net, folder, recipe, CLASSES, data, stage, read_card(start), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("runs", type=Path)
    options = parser.parse_args()
    start = options.runs / RELEASE
    for run in RUNS:
        if not ((folder := options.runs / run.name) / CARD_FILE).exists():
            learn(run, options.sets, start, folder)
        start = folder


if __name__ == "__main__":
    main()
