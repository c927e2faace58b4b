"""Timing a few training steps, to tell what a budget will take on this machine."""

import time
from collections.abc import Sequence

import numpy as np

from linepatrol.core.classes import Classes
from linepatrol.datasets.sample import Sample
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.recipes.schema import Recipe
from linepatrol.training.trainer import Trainer
from linepatrol.training.views.batches import batches
from linepatrol.training.views.sampler import ViewSampler

WARM_UP, STEPS, SECONDS = 2, 20, 8


def seconds_a_view(recipe: Recipe, classes: Classes, samples: Sequence[Sample]) -> float:
    """From untrained weights, so that nothing is downloaded."""
    hardware, labelled = choose_hardware(), [sample.in_terms_of(classes) for sample in samples]
    trainer = Trainer(build_net(recipe, len(classes.names)), recipe, hardware)
    source = batches(ViewSampler(labelled, np.ones(len(labelled)), classes, recipe, 0), 0, hardware)
    times: list[float] = []
    while len(times) <= WARM_UP or (len(times) < STEPS and sum(times[WARM_UP:]) < SECONDS):
        started = time.perf_counter()
        trainer.step(*next(source), step=len(times), progress=0)
        times.append(time.perf_counter() - started)
    return float(np.mean(times[WARM_UP:])) / recipe.optimiser.views_a_step
