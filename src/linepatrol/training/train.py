"""`train`: from labelled photos and a budget to a model folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from linepatrol.errors import InputError
from linepatrol.nets.base import DetectorNet
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.nets.weights import load_weights
from linepatrol.photos.photo import Photo
from linepatrol.recipes.load import built_in_backbones
from linepatrol.recipes.schema import AcrRecipe, Recipe
from linepatrol.runtime.card import Card, read_card
from linepatrol.training.acr import train_refiner
from linepatrol.training.curves import write_curves
from linepatrol.training.data import TrainingData, combine
from linepatrol.training.finish import export_checked, write_model
from linepatrol.training.job import Job, Show, training_in
from linepatrol.training.loop import Budget, fit
from linepatrol.training.sampler import ViewSampler
from linepatrol.training.trainer import Trainer
from linepatrol.training.validation import cost, validate

VIEWS_A_CHECK = 8
"""Views to train on for each photo validated, so that validation can't swamp a short run."""


def train(job: Job, folder: Path, say: Callable[[str], None], show: Show) -> Card:
    """Train into `folder`, or go on with the unfinished run of the same job there."""
    recipe, classes = job.recipe, job.classes
    if isinstance(recipe, AcrRecipe):
        return train_refiner(job, recipe, folder, say, show)
    hardware = choose_hardware()
    parent = read_card(job.start) if job.start else None
    data = combine(job.datasets, job.shares, classes, say, recipe.augment, parent)
    new = [name for name in classes.names if not (parent and parent.roles.resolve(name))]
    if unseen := [name for name in new if not any(name in s.boxes for s in data.sources)]:
        raise InputError(
            f"No training photo has a box of {', '.join(unseen)}, so the model would never find"
            " it. Add such photos, or leave the class out with a classes file."
        )
    with training_in(folder) as checkpoint:
        net = _starting_net(job, recipe, data, checkpoint.exists(), say)
        validating = sum(len(some) for _, some in data.val)
        say(f"Training on {len(data.train)} photos, validating on {validating}; {hardware}.")
        views = recipe.optimiser.views_a_step
        steps = np.ceil(min(job.epochs * data.epoch, job.views) / views)
        weights, record = fit(
            Trainer(net, recipe, hardware, say),
            ViewSampler(data.train, np.array(data.weights), classes, recipe, job.seed),
            Budget(job.minutes, steps, gap=VIEWS_A_CHECK * validating * cost(recipe) // views),
            job.plan(data),
            checkpoint,
            partial(validate, data, classes, recipe),
            show,
        )
        say("Exporting to ONNX and fitting thresholds.")
        net.load_state_dict(weights)
        write_curves(record, net.terms, folder)
        stage = job.stage(data, record, hardware)
        return write_model(net, folder, recipe, classes, data, stage, parent, say)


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
