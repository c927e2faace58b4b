"""Thresholds that reach a wanted recall on a model's calibration photos, with confidence."""

import math
from collections.abc import Sequence

import numpy as np

from linepatrol.core.boxes import Detections, Floats, iou
from linepatrol.core.errors import InputError
from linepatrol.datasets.sample import Truth
from linepatrol.evaluation.tallies import ON_DEFECT
from linepatrol.model.card import Card, with_thresholds

CONFIDENCE = 0.9


def catches(
    truths: Sequence[Truth], predictions: Sequence[Detections], defects: Sequence[str]
) -> list[list[float]]:
    """For each true defect of each defective photo, the best score of a defect box on it, or 0.

    Either class will do, since any box there leads an inspector to it.
    """
    photos = []
    for truth, detections in zip(truths, predictions, strict=True):
        # Where nobody searched the photo, the only boxes are those that a model could find.
        true = truth.objects.only(truth.labelled.intersection(defects)).boxes
        said = detections.only(defects)
        if len(true):
            best = ((iou(true, said.boxes) >= ON_DEFECT) * said.scores).max(axis=1, initial=0)
            photos.append([math.floor(score * 10_000) / 10_000 for score in best.tolist()])
    return photos


def least_recall(caught: Floats, present: Floats, confidence: float) -> float:
    """The lower confidence bound, from each photo's counts (Korn and Graubard, 1998).

    A photo's defects tend to be missed together, so they count for fewer than they are.
    """
    from scipy.special import betaincinv

    total, photos = present.sum(), len(present)
    if not (recall := caught.sum() / total):
        return 0.0
    variance = np.square(caught - recall * present).sum() / total**2 * photos / max(photos - 1, 1)
    worth = min(total, recall * (1 - recall) / variance) if variance > 1e-15 else photos
    return float(betaincinv(worth * recall, worth * (1 - recall) + 1, 1 - confidence))


def for_recall(card: Card, recall: float, confidence: float = CONFIDENCE) -> Card:
    """The card with defect thresholds lowered no more than needed. Its last limit says so."""
    if not 0 < recall < 1:
        raise InputError("The recall must be above 0 and under 1, such as 0.8.")
    if not 0.5 <= confidence < 1:
        raise InputError("The confidence must be at least 0.5 and under 1, such as 0.9.")
    if not card.catches:
        raise InputError(
            f"{card.name} has no calibration data, so it can promise no recall."
            " `linepatrol model calibrate` adds it from labelled photos."
        )
    present = np.array([len(photo) for photo in card.catches], dtype=float)
    scores = np.concatenate(card.catches)
    photos, best = np.repeat(np.arange(len(present)), present.astype(int)), 0.0
    data = f"{len(scores)} defects in {len(present)} defective photos"
    for threshold in np.unique(scores[scores > 0])[::-1].tolist():
        caught = np.bincount(photos, scores >= threshold).astype(float)
        if (best := max(best, least_recall(caught, present, confidence))) >= recall:
            own = card.thresholds
            thresholds = own | {name: min(own[name], threshold) for name in card.roles.defects}
            promise = (
                f"Defect thresholds are at most {threshold:g}, for a recall of at least"
                f" {recall:.1%} with {confidence:.1%} confidence. In calibration, that boxed"
                f" {caught.sum():.0f} of {data}. It holds only for photos like those."
            ).replace(".0%", "%")
            classes = with_thresholds(card.roles, thresholds)
            return card.model_copy(update={"classes": classes, "limits": [*card.limits, promise]})
    most = math.floor(best * 1000) / 1000
    raise InputError(
        f"There is too little data to promise a recall of {recall:g} with a confidence of"
        f" {confidence:g}. In its calibration data of {data}, {card.name} boxed"
        f" {(scores > 0).sum()} at any score, which promises at most {most:g}. Ask for less, or run"
        " `linepatrol model calibrate` on more photos."
    )
