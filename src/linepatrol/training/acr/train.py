"""`train --recipe acr`: a copy of a frozen model, with a refiner added."""

import logging
from pathlib import Path

import numpy as np
import torch

from linepatrol.calibration.fitting import calibrated
from linepatrol.core.errors import InputError
from linepatrol.core.progress import OnProgress
from linepatrol.model.card import Card, digests, read_card, write_graph
from linepatrol.model.loading import Model
from linepatrol.nets.detectors.refiner import Refiner
from linepatrol.nets.hardware import choose_hardware
from linepatrol.recipes.schema import AcrRecipe
from linepatrol.training.acr.loop import TERMS, fit_refiner
from linepatrol.training.acr.pairs import Pair, make_pairs
from linepatrol.training.job import Job, training_in
from linepatrol.training.output.curves import write_curves
from linepatrol.training.output.export import Comparison, to_onnx
from linepatrol.training.preparing.data import TrainingData, combine

log = logging.getLogger(__name__)

AGREEMENT_CROPS = 32
UNMOVED = "Its refiner did not beat the unmoved boxes in validation, so moves none."


def frozen_model(job: Job) -> Model:
    if not job.start:
        raise InputError("ACR refines a finished model. Name one, such as `start_from=default`.")
    if read_card(job.start).refining:
        raise InputError(f"{job.start} has a refiner already. Start from the model without it.")
    return Model(job.start)


def train_refiner(job: Job, recipe: AcrRecipe, folder: Path, on_progress: OnProgress) -> Card:
    frozen, hardware = frozen_model(job), choose_hardware(bfloat16=False)
    data = combine(job.datasets, (), frozen.classes, earlier=[frozen.card])
    with training_in(folder) as checkpoint:
        log.info(
            f"Running {frozen.card.name} on {len(data.train)} photos, to learn from its boxes."
        )
        pairs = _pairs(frozen, data, recipe, job.seed)
        log.info(f"Training on {len(pairs[0])} boxes, validating on {len(pairs[1])}; {hardware}.")
        torch.manual_seed(job.seed)
        net = hardware.place(Refiner(recipe.refiner.channel_gate))
        plan = job.plan(data)
        weights, record = fit_refiner(
            net, pairs, recipe.refiner, job, plan, checkpoint, on_progress
        )
        net.cpu().eval().load_state_dict(weights)
        write_curves(record, TERMS, folder)

        export = net.export(recipe.refining.crop)
        both = Comparison({"refiner": export}, {"refiner": (graph := to_onnx(export))})
        for crop, corners, _ in pairs[1][:AGREEMENT_CROPS]:
            both.runners["refiner"](crop[None], corners[None].astype(np.float32))
        old, limits = frozen.card, []
        if not record.best.step:
            limits.append(UNMOVED)
            log.warning(UNMOVED)
        frozen.copy_files(folder)
        changes = {
            "name": folder.resolve().name,
            "graphs": old.graphs | {"refiner": write_graph(folder, "refiner", graph, [])},
            "refining": recipe.refining,
            "recipe": old.recipe | {"acr": recipe.model_dump(mode="json")},
            "agreement": both.agreement(),
            "parameters": old.parameters
            and old.parameters + sum(map(torch.numel, net.parameters())),
            "training": [*old.training, job.stage(data, record, hardware)],
            "trained_on": digests(old.trained_on, data.digests),
            "limits": old.limits + limits,
        }
        written = calibrated(
            Model(folder, old.model_copy(update=changes)), data.val, "val", on_progress
        )
        written.write(folder)
        return written


def _pairs(
    frozen: Model, data: TrainingData, recipe: AcrRecipe, seed: int
) -> tuple[list[Pair], list[Pair]]:
    """Validation uses the model's own boxes, since those are what the refiner must improve."""
    val = [sample for _, own in data.val for sample in own]
    learn = make_pairs(frozen.detector, data.train, recipe, recipe.refiner.jitters, seed)
    check = make_pairs(frozen.detector, val, recipe, 0, seed)
    if not learn or not check:
        raise InputError(
            f"{frozen.card.name} finds none of the {'validation' if learn else 'training'} photos'"
            f" boxes with a score over {recipe.refining.above}, so there is nothing to refine. Its"
            f" classes are {', '.join(frozen.classes.names)}."
        )
    return learn, check
