"""`train`: from labelled photos and a budget to a model folder."""

import logging
from functools import partial
from pathlib import Path

import numpy as np
import torch

from linepatrol.core.errors import InputError
from linepatrol.core.progress import OnProgress, quiet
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
from linepatrol.training.distributed import ALONE, Team
from linepatrol.training.job import CHECKPOINT_FILE, Job, training_in
from linepatrol.training.loop import Budget, fit
from linepatrol.training.output.combining import NEW_MEMBER, write_combined
from linepatrol.training.output.curves import write_curves
from linepatrol.training.output.finish import export_checked, write_model
from linepatrol.training.preparing.data import TrainingData, combine
from linepatrol.training.preparing.self_labelling import self_labelled, with_strings
from linepatrol.training.review_trainer import ReviewTrainer
from linepatrol.training.trainer import Trainer
from linepatrol.training.validation import cost, validate
from linepatrol.training.views.photo_cache import PHOTO_CACHE
from linepatrol.training.views.sampler import ViewSampler

log = logging.getLogger(__name__)

VIEWS_A_CHECK = 8
"""Views to train on for each photo validated, so that validation can't swamp a short run."""
GLANCE = 8
"""Photos for a validation that chooses nothing. Calibration then scores all, with ONNX Runtime."""


def train(job: Job, folder: Path, on_progress: OnProgress, team: Team = ALONE) -> Card:
    """Train into `folder`, or go on with the unfinished run of the same job there."""
    if isinstance(recipe := job.recipe, AcrRecipe):
        return train_refiner(job, recipe, folder, on_progress)
    hardware, parent = choose_hardware(), job.ancestor
    start = read_card(job.start) if job.start else None
    data = _data(job, recipe, on_progress)
    with training_in(folder) as checkpoint:
        net, terms, record = _learn(job, recipe, data, checkpoint, on_progress, team)
        if job.teacher:  # what it has seen reaches its student
            data.digests += read_card(job.teacher).trained_on.split()
        log.info("Exporting to ONNX and fitting thresholds.")
        write_curves(record, terms, folder)
        stage = job.stage(data, record, hardware)
        (home := folder / NEW_MEMBER if job.kept else folder).mkdir(exist_ok=True)
        new = write_model(net, home, recipe, job.classes, data, stage, parent, start, on_progress)
        return write_combined(folder, job.kept, new) if job.kept else new


def assist(job: Job, folder: Path, team: Team) -> None:
    """What the processes do that don't lead their team. They write nothing."""
    if not isinstance(recipe := job.recipe, AcrRecipe):  # a refiner is too small to share out
        logging.disable(logging.WARNING)  # the leader says all that they would
        try:
            _learn(job, recipe, _data(job, recipe, quiet), folder / CHECKPOINT_FILE, quiet, team)
        finally:
            logging.disable(logging.NOTSET)


def _data(job: Job, recipe: Recipe, on_progress: OnProgress) -> TrainingData:
    parent, learnt = job.ancestor, job.kept.learnt if job.kept else ()
    earlier = [card for card in (parent, job.teacher and read_card(job.teacher)) if card]
    data = combine(job.datasets, job.shares, job.classes, recipe.augment, earlier, learnt)
    new = [name for name in job.classes.names if not (parent and parent.roles.resolve(name))]
    if unseen := [name for name in new if not any(name in s.boxes for s in data.sources)]:
        raise InputError(
            f"No training photo has a box of {', '.join(unseen)}, so the model would never find"
            " it. Add such photos, or leave the class out with a classes file."
        )
    if job.kept:
        data.train = with_strings(data.train, job.kept.parent, job.classes, on_progress)
    if recipe.net.axes:
        order = np.argsort(np.negative(data.weights), kind="stable")  # the most drawn come first
        labelled = _with_axes(job, [data.train[i] for i in order], on_progress)
        data.train = [labelled[i] for i in np.argsort(order)]
    return data


def _with_axes(job: Job, samples: list[Sample], on_progress: OnProgress) -> list[Sample]:
    if not job.classes.parents:
        raise InputError(
            "This recipe follows strings, so some class must be part_of one. Label the strings"
            " too, or give `recipe=patrol`."
        )
    for folder in filter(None, (job.teacher, job.start)):
        if isinstance(looks := Model(folder).looks, StripLooks):
            names = job.classes.matching(looks.classes)
            return self_labelled(samples, looks, names, job.classes, on_progress)
    if not any(any(sample.truth.objects.axes) for sample in samples):
        raise InputError(
            "This recipe follows strings, and no label has an axis. Add a set from `data render`,"
            " or give `start_from=default`."
        )
    return samples


def _learn(
    job: Job,
    recipe: Recipe,
    data: TrainingData,
    checkpoint: Path,
    on_progress: OnProgress,
    team: Team,
) -> tuple[DetectorNet, tuple[str, ...], Record]:
    """The network with its best weights, the names of its loss terms, and the run's record."""
    hardware, views = choose_hardware(), recipe.optimiser.views_a_step
    if views < team.size:
        raise InputError(
            f"The recipe's {views} views a step are too few for {team.size} processes."
        )
    if team.run_on_main(checkpoint.exists) != checkpoint.exists():
        raise InputError(f"To resume, every machine must see {checkpoint.parent}.")
    teacher = _teacher(job, recipe)
    net = _starting_net(job, recipe, data, checkpoint.exists())
    reviewed = any(s.truth.partly_labelled.intersection(job.classes.defects) for s in data.train)
    if reviewed:
        trainer: Trainer = _review_trainer(job, recipe, net, team)
    else:
        trainer = Trainer(net, recipe, hardware, team, teacher)
    validating = sum(len(own) for _, own in data.val)
    together = f", in {team.size} processes" * (team.size > 1)
    log.info(
        f"Training on {len(data.train)} photos, validating on {validating}; {hardware}{together}."
    )
    steps = np.ceil(min(job.epochs * data.epoch, job.views) / views)
    few = data.with_few_to_validate(GLANCE)
    weights, record = fit(
        trainer,
        ViewSampler(
            *(data.train, np.array(data.weights), job.classes, recipe, job.seed),
            taught=bool(trainer.teacher),
            reviewed=reviewed,
        ),
        Budget(job.minutes, steps, gap=VIEWS_A_CHECK * validating * cost(recipe) // views),
        job.plan(data),
        checkpoint,
        partial(validate, data, job.classes, recipe, on_progress=on_progress),
        on_progress,
        partial(validate, few, job.classes, recipe, on_progress=on_progress),
    )
    PHOTO_CACHE.clear()
    net.load_state_dict(weights)
    return net, trainer.terms, record


def _review_trainer(job: Job, recipe: Recipe, net: DetectorNet, team: Team) -> ReviewTrainer:
    if not job.start or job.teacher or not isinstance(net, OneStage):
        raise InputError(
            "Photos that are not fully checked can only fine-tune a one-stage model, with no"
            " teacher. Give `start_from=default`, or train on the set that export --labels writes."
        )
    known = read_card(job.start).roles
    is_known = [bool(known.resolve(name)) for name in job.classes.names]
    return ReviewTrainer(net, recipe, choose_hardware(), team, is_known)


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


def _starting_net(job: Job, recipe: Recipe, data: TrainingData, resuming: bool) -> DetectorNet:
    torch.manual_seed(job.seed)
    is_fresh = not job.start and not resuming
    if is_fresh and recipe.net.pretrained and (recipe.net.conv_stem or recipe.net.hardswish):
        raise InputError(
            "No pretrained weights suit net.conv_stem or net.hardswish. Give `start_from=default`,"
            " or set net.pretrained = false."
        )
    net = build_net(recipe, len(job.classes.names), recipe.net.pretrained and is_fresh)
    if job.start:
        load_weights(net, job.classes.names, job.start)
    if is_fresh and recipe.net.backbone not in built_in_backbones():
        log.info(f"Checking that {recipe.net.backbone} exports to ONNX before spending time on it.")
        export_checked(net.eval(), job.classes, recipe.looks, [Photo(data.train[0].path)])
    return net
