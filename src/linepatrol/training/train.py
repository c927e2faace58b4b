"""`train`: from labelled photos and a budget to a model folder."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout

from linepatrol.datasets.sample import Dataset
from linepatrol.errors import InputError
from linepatrol.evaluation.scores import Scores
from linepatrol.folders import claim_folder
from linepatrol.nets.graph import Graph
from linepatrol.nets.one_stage import OneStage
from linepatrol.nets.weights import load_weights
from linepatrol.photos.photo import Photo
from linepatrol.recipes.classes import Classes
from linepatrol.recipes.schema import Recipe, load_recipe
from linepatrol.runtime.card import CARD_FILE, DIGEST_LENGTH, Card, Stage, read_card
from linepatrol.runtime.looks import TwoLooks
from linepatrol.runtime.network import as_network
from linepatrol.training.checkpoint import Record
from linepatrol.training.curves import write_curves
from linepatrol.training.data import TrainingData, combine
from linepatrol.training.export import rehearse
from linepatrol.training.finish import write_model
from linepatrol.training.hardware import choose_hardware
from linepatrol.training.loop import Budget, fit
from linepatrol.training.sampler import ViewSampler
from linepatrol.training.trainer import Trainer

CHECKPOINT_FILE = "checkpoint.safetensors"
LOCK_FILE = "train.lock"
VIEWS_A_CHECK = 8
"""Views to train on for each photo validated, so that validation can't swamp a short run."""


@dataclass(frozen=True)
class Job:
    """What to train. An epoch is as many views as there are training photos."""

    datasets: Sequence[Dataset]
    classes: Classes
    recipe: Recipe
    minutes: float = math.inf
    epochs: float = math.inf
    seed: int = 0
    shares: Sequence[float] = ()
    start: Path | None = None


def train(
    job: Job, folder: Path, say: Callable[[str], None], show: Callable[[float, Record], None]
) -> Card:
    """Train into `folder`, or go on with the unfinished run of the same job there."""
    data = combine(job.datasets, job.shares, job.classes, say)
    _claim(folder)
    try:
        with FileLock(folder / LOCK_FILE, timeout=0):
            card = _run(job, data, folder, say, show)
    except Timeout:
        raise InputError(f"Another linepatrol is training in {folder}.") from None
    (folder / CHECKPOINT_FILE).unlink()
    (folder / LOCK_FILE).unlink(missing_ok=True)
    return card


def _claim(folder: Path) -> None:
    if (folder / CARD_FILE).exists():
        raise InputError(
            f"{folder} already holds a finished model. Choose another folder; to train on from"
            f" that model, add --from {folder}."
        )
    half_saved = Path(CHECKPOINT_FILE).with_suffix(".partial").name
    claim_folder(folder, CHECKPOINT_FILE, harmless=(LOCK_FILE, half_saved))


def _run(
    job: Job,
    data: TrainingData,
    folder: Path,
    say: Callable[[str], None],
    show: Callable[[float, Record], None],
) -> Card:
    recipe, hardware, checkpoint = job.recipe, choose_hardware(), folder / CHECKPOINT_FILE
    parent = read_card(job.start) if job.start else None
    torch.manual_seed(job.seed)
    download = recipe.net.pretrained and not job.start and not checkpoint.exists()
    net = OneStage(recipe, len(job.classes.names), download)
    if job.start:
        load_weights(net, job.classes.names, job.start)
    elif not checkpoint.exists() and recipe.net.backbone != load_recipe("patrol").net.backbone:
        say(f"Checking that {recipe.net.backbone} exports to ONNX before spending time on it.")
        rehearse(Graph(net), Photo(data.train[0].path))
    validating = sum(len(some) for _, some in data.val)
    say(f"Training on {len(data.train)} photos, validating on {validating}; {hardware}.")

    plan = {
        "photos or labels": [
            data.digests,
            data.weights,
            [list(s.truth.objects) for s in data.train],
        ],
        "classes": job.classes,
        "recipe": recipe,
        "budget": (float(job.minutes), float(job.epochs)),
        "seed": job.seed,
        "starting model": parent and parent.graphs,
    }
    steps = np.ceil(job.epochs * len(data.train) / recipe.optimiser.batch)
    weights, record = fit(
        Trainer(net, recipe.optimiser, hardware, say),
        ViewSampler(data.train, np.array(data.weights), job.classes, recipe, job.seed),
        Budget(job.minutes, steps, gap=VIEWS_A_CHECK * validating // recipe.optimiser.batch),
        {part: hashlib.sha256(repr(value).encode()).hexdigest() for part, value in plan.items()},
        checkpoint,
        partial(_validate, data, job),
        show,
    )
    say("Exporting to ONNX and fitting thresholds.")
    net.load_state_dict(weights)
    write_curves(record, folder)
    stage = Stage(
        data=data.sources,
        steps=record.step,
        minutes=round(record.seconds / 60, 1),
        seed=job.seed,
        hardware=str(hardware),
    )
    stages, seen = [stage], {digest[:DIGEST_LENGTH] for digest in data.digests}
    if parent:
        stages, seen = [*parent.training, stage], seen | set(parent.trained_on.split())
    return write_model(net, folder, recipe, job.classes, data, stages, seen, say)


def _validate(data: TrainingData, job: Job, net: OneStage) -> tuple[float, float]:
    """mAP50 and mAP50-95 of the detector that `inspect` would run.

    Each set counts by its share of training, so that a large minor set doesn't choose the model.
    """
    network = as_network(Graph(net).run, job.classes.names)
    detector = TwoLooks(network, job.classes, job.recipe.looks)
    unused = dict.fromkeys(job.classes.names, 1.0)
    results, weights = [], []
    for name, samples in data.val:
        found = [detector(Photo(sample.path)) for sample in samples]
        scores = Scores([sample.truth for sample in samples], found, job.classes, unused).overall()
        if scores["map50"] is not None:
            results.append([scores["map50"], scores["map50_95"]])
            weights.append(sum(source.share for source in data.sources if source.name == name) or 1)
    map50, map50_95 = np.average(np.array(results), 0, weights).tolist() if results else (0, 0)
    return map50, map50_95
