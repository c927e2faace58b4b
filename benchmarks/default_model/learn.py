"""The runs of `plan.toml`, in three steps, so that a GPU's machine needs to do only the second.

`start` writes each run's first weights, `fit` trains them, and `finish` makes model folders. What
is done is skipped, and `fit` resumes. It needs Linux, and 25 GB of memory for the decoded photos.

    python benchmarks/default_model/learn.py STEP SETS RUNS
"""

import argparse
import logging
import time
import tomllib
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn

from linepatrol.core.classes import read_classes
from linepatrol.core.progress import Progress
from linepatrol.core.settings import Settings
from linepatrol.datasets.load import load_dataset
from linepatrol.model.card import CARD_FILE, Stage, read_card
from linepatrol.nets.base import DetectorNet, as_images
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.nets.weights import compact, load_weights
from linepatrol.recipes.load import load_recipe
from linepatrol.recipes.schema import Recipe
from linepatrol.training.job import CHECKPOINT_FILE
from linepatrol.training.loop import Budget, fit
from linepatrol.training.output.finish import write_model
from linepatrol.training.preparing.data import TrainingData, combine
from linepatrol.training.trainer import Trainer
from linepatrol.training.validation import validate
from linepatrol.training.views.photo_cache import PHOTO_CACHE
from linepatrol.training.views.sampler import ViewSampler

HERE = Path(__file__).parent
CLASSES = read_classes(HERE / "classes.toml")
FIRST, LAST, STAGE = "first.safetensors", "last.safetensors", "stage.json"


class Run(Settings):
    """`plan.toml` explains each setting."""

    recipe: str
    minutes: float
    loaders: int
    seed: int
    release: str = ""
    after: str = ""
    teacher: str = ""
    learns_val: tuple[str, ...] = ()


class Plan(Settings):
    shares: dict[str, float]
    rounds: list[list[str]]
    runs: dict[str, Run]


def plan() -> Plan:
    return Plan(**tomllib.loads((HERE / "plan.toml").read_text(encoding="utf-8")))


def recipe_of(run: Run, runs: Path) -> Recipe:
    theirs = read_card(runs / run.release).recipe["net"] if run.release else {}
    layers = {key: theirs[key] for key in ("conv_stem", "hardswish") if key in theirs}
    return load_recipe(str(HERE / run.recipe), {"net": layers})


def net_of(name: str, runs: Path, weights: Path) -> DetectorNet:
    net = build_net(recipe_of(plan().runs[name], runs), len(CLASSES.names))
    net.load_state_dict(load_file(weights))
    return choose_hardware().place(net)


def data_of(run: Run, sets: Path) -> TrainingData:
    datasets = [load_dataset(sets / name) for name in plan().shares]
    for dataset in (one for one in datasets if one.name in run.learns_val):
        dataset.splits = {"train": dataset.samples}
    return combine(datasets, list(plan().shares.values()), CLASSES, learnt=CLASSES.parents)


def start(name: str, run: Run, runs: Path) -> None:
    torch.manual_seed(run.seed)
    net = build_net(recipe_of(run, runs), len(CLASSES.names), download=not run.release)
    if run.release:
        load_weights(net, CLASSES.names, runs / run.release)
    save_file(compact(net.state_dict()), runs / name / FIRST)


@torch.no_grad()
def settle(net: DetectorNet, sampler: ViewSampler) -> None:
    """Give each new batch norm the statistics of all kinds of view. They are frozen after that."""
    for name, layer in net.eval().named_modules():
        if isinstance(layer, nn.BatchNorm2d) and not name.startswith("backbone."):
            layer.train().momentum = None
    for step in range(6):
        pixels = torch.from_numpy(np.stack([view.pixels for view in sampler.batch(step)]))
        net(as_images(pixels.to(choose_hardware().device)))


def report(name: str, progress: Progress) -> None:
    if (step := progress.metrics["step"]) == 100 or step % 2000 == 0:
        print(time.strftime("%X"), name, f"{progress.done:.1%}", progress.detail, flush=True)


def learn(name: str, run: Run, sets: Path, runs: Path) -> None:
    recipe, data = recipe_of(run, runs), data_of(run, sets)
    hardware = replace(choose_hardware(), loaders=run.loaders)
    sampler = ViewSampler(
        data.train, np.array(data.weights), CLASSES, recipe, run.seed, taught=bool(run.teacher)
    )
    net = net_of(name, runs, runs / run.after / LAST if run.after else runs / name / FIRST)
    if not (run.release or run.after):
        settle(net, sampler)
    teacher = net_of(run.teacher, runs, runs / run.teacher / LAST).eval() if run.teacher else None
    # The last weights are kept whatever they score, so a few photos do to show that it has learnt.
    few = replace(data, val=[(source, own[::12]) for source, own in data.val])
    weights, record = fit(
        Trainer(net, recipe, hardware, teacher=teacher),
        sampler,
        Budget(run.minutes),
        {},
        runs / name / CHECKPOINT_FILE,
        partial(validate, few, CLASSES, recipe),
        partial(report, name),
    )
    facts = {"steps": record.step, "minutes": round(record.seconds / 60, 1), "seed": run.seed}
    stage = Stage(data=data.sources, hardware=str(hardware), **facts)
    (runs / name / STAGE).write_text(stage.model_dump_json(), encoding="utf-8")
    save_file(compact(weights), runs / name / LAST)
    (runs / name / CHECKPOINT_FILE).unlink()
    print(name, facts, record.checks[-1].figures, np.mean(record.losses[-300:], axis=0).round(3))


def learn_all(sets: Path, runs: Path) -> None:
    """The runs of a round learn at once, in processes that share one copy of the photos."""
    cv2.setNumThreads(0)  # its pool does not survive a fork
    PHOTO_CACHE.fill([s for name in plan().shares for s in load_dataset(sets / name).samples])
    for names in plan().rounds:
        processes = [
            get_context("fork").Process(target=learn, args=(name, plan().runs[name], sets, runs))
            for name in names
            if not (runs / name / LAST).exists()
        ]
        for process in processes:
            process.start()
        for process in processes:
            process.join()
        if failed := [name for name in names if not (runs / name / LAST).exists()]:
            raise SystemExit(f"{' and '.join(failed)} failed.")


def finish(name: str, run: Run, sets: Path, runs: Path) -> None:
    stage = Stage.model_validate_json((runs / name / STAGE).read_bytes())
    net, data = net_of(name, runs, runs / name / LAST), data_of(run, sets)
    parent = read_card(runs / run.release) if run.release else None
    write_model(net, runs / name, recipe_of(run, runs), CLASSES, data, stage, parent, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("start", "fit", "finish"))
    parser.add_argument("sets", type=Path)
    parser.add_argument("runs", type=Path)
    options = parser.parse_args()
    logging.basicConfig(level=logging.WARNING)
    if options.step == "fit":
        learn_all(options.sets, options.runs)
        return
    for name, run in plan().runs.items():
        (folder := options.runs / name).mkdir(parents=True, exist_ok=True)
        if options.step == "start" and not run.after and not (folder / FIRST).exists():
            start(name, run, options.runs)
        if options.step == "finish" and name != "teacher" and not (folder / CARD_FILE).exists():
            finish(name, run, options.sets, options.runs)


if __name__ == "__main__":
    main()
