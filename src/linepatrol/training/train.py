"""`train`: from labelled photos and a budget to a model folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from linepatrol.core.errors import InputError
from linepatrol.datasets.sample import Sample
from linepatrol.inference.strips import StripLooks
from linepatrol.model.card import Card, read_card
from linepatrol.model.loading import Model
from linepatrol.nets.base import DetectorNet
from linepatrol.nets.build import build_net
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.nets.hardware import choose_hardware
from linepatrol.nets.trained import load_net
from linepatrol.nets.weights import load_weights
from linepatrol.photos.photo import Photo
from linepatrol.recipes.load import built_in_backbones
from linepatrol.recipes.schema import AcrRecipe, Recipe
from linepatrol.training.acr.train import train_refiner
from linepatrol.training.checkpoint import Record
from linepatrol.training.data import TrainingData, combine
from linepatrol.training.distributed import ALONE, Team
from linepatrol.training.job import CHECKPOINT_FILE, Job, Show, training_in
from linepatrol.training.loop import Budget, fit
from linepatrol.training.output.curves import write_curves
from linepatrol.training.output.finish import export_checked, write_model
from linepatrol.training.self_labelling import self_labelled
from linepatrol.training.trainer import Trainer
from linepatrol.training.validation import cost, validate
from linepatrol.training.views.photo_cache import PHOTO_CACHE
from linepatrol.training.views.sampler import ViewSampler

VIEWS_A_CHECK = 8
"""Views to train on for each photo validated, so that validation can't swamp a short run."""


def train(
    job: Job, folder: Path, say: Callable[[str], None], show: Show, team: Team = ALONE
) -> Card:
    """Train into `folder`, or go on with the unfinished run of the same job there."""
    if isinstance(recipe := job.recipe, AcrRecipe):
        return train_refiner(job, recipe, folder, say, show)
    hardware, parent = choose_hardware(), read_card(job.start) if job.start else None
    data = _data(job, recipe, parent, say)
    with training_in(folder) as checkpoint:
        net, record = _learn(job, recipe, data, checkpoint, say, show, team)
        if job.teacher:  # what it has seen reaches its student
            data.digests += read_card(job.teacher).trained_on.split()
        say("Exporting to ONNX and fitting thresholds.")
        write_curves(record, (*net.terms, *["teacher"] * bool(job.teacher)), folder)
        stage = job.stage(data, record, hardware)
        return write_model(net, folder, recipe, job.classes, data, stage, parent, say)


def assist(job: Job, folder: Path, team: Team) -> None:
    """What the processes do that don't lead their team. They write nothing."""
    if not isinstance(recipe := job.recipe, AcrRecipe):  # a refiner is too small to share out
        data = _data(job, recipe, read_card(job.start) if job.start else None, lambda _: None)
        _learn(job, recipe, data, folder / CHECKPOINT_FILE, lambda _: None, lambda *_: None, team)


def _data(
    job: Job, recipe: Recipe, parent: Card | None, say: Callable[[str], None]
) -> TrainingData:
    learnt = [card.trained_on for card in (parent, job.teacher and read_card(job.teacher)) if card]
    data = combine(job.datasets, job.shares, job.classes, say, recipe.augment, " ".join(learnt))
    new = [name for name in job.classes.names if not (parent and parent.roles.resolve(name))]
    if unseen := [name for name in new if not any(name in s.boxes for s in data.sources)]:
        raise InputError(
            f"No training photo has a box of {', '.join(unseen)}, so the model would never find"
            " it. Add such photos, or leave the class out with a classes file."
        )
    if recipe.net.axes:
        order = np.argsort(np.negative(data.weights), kind="stable")  # the most drawn come first
        labelled = _with_axes(job, [data.train[i] for i in order], say)
        data.train = [labelled[i] for i in np.argsort(order)]
    return data


def _with_axes(job: Job, samples: list[Sample], say: Callable[[str], None]) -> list[Sample]:
    if not job.classes.parents:
        raise InputError(
            "This recipe follows strings, so some class must be part_of one. Label the strings"
            " too, or give --recipe patrol."
        )
    looks = Model(job.start).looks if job.start else None
    if isinstance(looks, StripLooks):
        ours = job.classes.matching(looks.classes)
        return self_labelled(samples, looks, ours, job.classes, say)
    if not any(any(sample.truth.objects.axes) for sample in samples):
        raise InputError(
            "This recipe follows strings, and no label has an axis. Add a set from `data render`,"
            " or start --from default."
        )
    return samples


def _learn(
    job: Job,
    recipe: Recipe,
    data: TrainingData,
    checkpoint: Path,
    say: Callable[[str], None],
    show: Show,
    team: Team,
) -> tuple[DetectorNet, Record]:
    hardware, views = choose_hardware(), recipe.optimiser.views_a_step
    if views < team.size:
        raise InputError(
            f"The recipe's {views} views a step are too few for {team.size} processes."
        )
    if team.run_on_main(checkpoint.exists) != checkpoint.exists():
        raise InputError(f"To resume, every machine must see {checkpoint.parent}.")
    teacher = _teacher(job, recipe)
    net = _starting_net(job, recipe, data, checkpoint.exists(), say)
    validating = sum(len(some) for _, some in data.val)
    together = f", in {team.size} processes" * (team.size > 1)
    say(f"Training on {len(data.train)} photos, validating on {validating}; {hardware}{together}.")
    steps = np.ceil(min(job.epochs * data.epoch, job.views) / views)
    weights, record = fit(
        Trainer(net, recipe, hardware, say, team, teacher),
        ViewSampler(data.train, np.array(data.weights), job.classes, recipe, job.seed),
        Budget(job.minutes, steps, gap=VIEWS_A_CHECK * validating * cost(recipe) // views),
        job.plan(data),
        checkpoint,
        partial(validate, data, job.classes, recipe),
        show,
    )
    PHOTO_CACHE.clear()
    net.load_state_dict(weights)
    return net, record


def _teacher(job: Job, recipe: Recipe) -> OneStage | None:
    if not job.teacher:
        return None
    model = Model(job.teacher)
    net = load_net(model, job.classes.names) if model.has_weights else None
    if not isinstance(net, OneStage) or recipe.net.detector != "one-stage":
        raise InputError(
            "A teacher and its student must be one-stage models that linepatrol trains."
        )
    if unknown := [name for name in job.classes.names if not model.classes.resolve(name)]:
        raise InputError(f"The teacher does not know {', '.join(unknown)}, so it can't teach that.")
    student = OneStage(recipe, len(job.classes.names))
    if recipe.distilling.features and net.neck.widths != student.neck.widths:
        raise InputError("The teacher's neck has other widths. Set distilling.features = 0.")
    return net


def _starting_net(
    job: Job, recipe: Recipe, data: TrainingData, resuming: bool, say: Callable[[str], None]
) -> DetectorNet:
    torch.manual_seed(job.seed)
    is_fresh = not job.start and not resuming
    net = build_net(recipe, len(job.classes.names), recipe.net.pretrained and is_fresh)
    if job.start:
        load_weights(net, job.classes.names, job.start)
    if is_fresh and recipe.net.backbone not in built_in_backbones():
        say(f"Checking that {recipe.net.backbone} exports to ONNX before spending time on it.")
        export_checked(net.eval(), job.classes, recipe.looks, [Photo(data.train[0].path)])
    return net
