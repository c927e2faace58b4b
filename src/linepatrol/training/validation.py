"""Scoring a network during training, under each condition that it is being trained for."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from linepatrol.calibration.thresholds import UNFITTED
from linepatrol.core.boxes import Detections, iou
from linepatrol.core.classes import Classes
from linepatrol.core.progress import OnProgress, quiet, tracked
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.tallies import NEAR_DEFECT
from linepatrol.model.assembly import build_detector
from linepatrol.nets.base import DetectorNet
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Adversarial, Augment, Recipe
from linepatrol.robustness.attacks.goals import plain_loss
from linepatrol.robustness.attacks.signs import Ball, pgd
from linepatrol.robustness.attacks.victim import Victim, rounded
from linepatrol.robustness.weather import weathered
from linepatrol.training.preparing.data import TrainingData

WEATHER_LEVEL = 3
Condition = Callable[[int, Sample], Photo]
"""Gives the photo to score, from a sample and its place in its set."""


def validate(
    data: TrainingData,
    classes: Classes,
    recipe: Recipe,
    net: DetectorNet,
    on_progress: OnProgress = quiet,
) -> dict[str, tuple[float, float]]:
    """mAP50 and mAP50-95 of the detector that `inspect` would run, by condition; "" is clean."""
    detector = build_detector(net.architecture, net.runners(), classes, recipe.looks)
    conditions: dict[str, Condition] = {"": lambda _, sample: Photo(sample.path)}
    if recipe.augment.weather:
        conditions["weather"] = _weather(recipe.augment)
    if recipe.adversarial.share:
        victim = Victim(net, detector, classes, dict.fromkeys(classes.names, UNFITTED))
        conditions["attacked"] = _attacked(victim, recipe.adversarial)
    photos = [(i, sample) for _, own in data.val for i, sample in enumerate(own)]
    views = (condition(*photo) for condition in conditions.values() for photo in photos)
    total = len(conditions) * len(photos)
    found = iter([detector(view) for view in tracked(views, "validating", total, on_progress)])
    return {name: _scores(data, classes, found) for name in conditions}


def cost(recipe: Recipe) -> int:
    """About how many times as long as on clean photos alone validation takes."""
    attack = recipe.adversarial
    return 1 + bool(recipe.augment.weather) + bool(attack.share) * (1 + attack.check_steps)


def _weather(augment: Augment) -> Condition:
    """The kinds that it trains on, in turn, so that the others stay unseen."""

    def photo(i: int, sample: Sample) -> Photo:
        kind = augment.weather_kinds[i % len(augment.weather_kinds)]
        level = min(WEATHER_LEVEL, augment.weather_level)
        return Photo(weathered(Photo(sample.path).view(), kind, level, np.random.default_rng(i)))

    return photo


def _attacked(victim: Victim, settings: Adversarial) -> Condition:
    """The steps are long enough to cross the budget, however few they are."""
    eps, steps = settings.check_eps, settings.check_steps

    def photo(i: int, sample: Sample) -> Photo:
        torch.manual_seed(i)
        ball = Ball(torch.from_numpy(Photo(sample.path).view()).float(), eps, white=255)
        slope = partial(victim.slope, plain_loss, sample.truth)
        size = 2.5 * eps / steps
        return Photo(rounded(pgd(slope, ball, ball.anywhere(), steps, size, best=False)))

    return photo


def _scores(
    data: TrainingData, classes: Classes, found: Iterator[Detections]
) -> tuple[float, float]:
    """Each set counts by its share of training, so a large minor set can't choose the model."""
    unused = dict.fromkeys(classes.names, 1.0)
    results, weights = [], []
    for name, samples in data.val:
        truths, detections = zip(*(_judged(s.truth, next(found)) for s in samples), strict=True)
        scores = Scores(truths, detections, classes, unused).overall()
        if scores["map50"] is not None:
            results.append([scores["map50"], scores["map50_95"]])
            weights.append(sum(source.share for source in data.sources if source.name == name) or 1)
    map50, map50_95 = np.average(np.array(results), 0, weights).tolist() if results else (0, 0)
    return map50, map50_95


def _judged(truth: Truth, detections: Detections) -> tuple[Truth, Detections]:
    """A class that is partly labelled is scored on the boxes that a person decided on."""
    partly, decided = truth.partly_labelled, Detections.join([truth.objects, truth.absent])
    is_near = iou(detections.boxes, decided.boxes) >= NEAR_DEFECT
    is_decided = (is_near & (detections.labels[:, None] == decided.labels)).any(axis=1)
    judged = detections[is_decided | ~detections.among(partly)]
    return replace(truth, labelled=truth.labelled | partly), judged
