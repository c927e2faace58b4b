"""Matching detections to true boxes by COCO's rules, and average precision from the matches."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Detections, Floats, Mask, areas, inside, iou
from linepatrol.datasets.sample import Truth

IOUS = np.linspace(0.5, 0.95, 10)
RECALLS = np.linspace(0, 1, 101)
ANY_SIZE = (0.0, np.inf)
SIZES = {"small": (0.0, 32.0**2), "medium": (32.0**2, 96.0**2), "large": (96.0**2, np.inf)}
MAX_A_PHOTO = 100


@dataclass(frozen=True)
class Matches:
    """One class's N detections over P photos, best first, judged at each of the T `IOUS`.

    A detection that is neither a hit nor an error fell on something to ignore. `weights` (P,)
    count each photo that many times, which is how a bootstrap resamples them.
    """

    scores: Floats  # (N,)
    photos: NDArray[np.intp]  # (N,)
    hits: Mask  # (T, N)
    errors: Mask  # (T, N)
    truths: NDArray[np.intp]  # (P,)

    def precision_by_recall(self, weights: Floats) -> Floats:
        """(T, 101): the best precision at or beyond each of `RECALLS`. NaN with no true box."""
        if not (truths := self.truths @ weights):
            return np.full((len(self.hits), len(RECALLS)), np.nan)
        hits, errors = ((x * weights[self.photos]).cumsum(1) for x in (self.hits, self.errors))
        precision = np.pad(hits / np.maximum(hits + errors, 1), ((0, 0), (0, 1)))
        best = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
        return np.array(
            [p[np.searchsorted(h / truths, RECALLS)] for p, h in zip(best, hits, strict=True)]
        )

    def at(self, thresholds: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Precision and recall at IoU 0.5 for each threshold; NaN with nothing to judge."""
        kept = np.searchsorted(-self.scores, -thresholds, side="right")
        hits, errors = (
            np.append(0, (x[0] * weights[self.photos]).cumsum())[kept]
            for x in (self.hits, self.errors)
        )
        with np.errstate(invalid="ignore"):
            return hits / (hits + errors), hits / (self.truths @ weights)


def f_score(precision: Floats, recall: Floats, beta: float = 1.0) -> Floats:
    """Recall counts `beta` times as much as precision."""
    precision = np.nan_to_num(precision)
    return (1 + beta**2) * precision * recall / np.maximum(beta**2 * precision + recall, 1e-12)


def match_class(
    truths: Sequence[Truth],
    predictions: Sequence[Detections],
    name: str,
    size: tuple[float, float] = ANY_SIZE,
) -> Matches:
    """Match the class `name`, on the photos that label it, for boxes with an area in `size`."""
    scores, hits, errors, counts = [], [], [], []
    for truth, detections in zip(truths, predictions, strict=True):
        judged = {name} & truth.labelled
        mine = detections.only(judged).ranked()[:MAX_A_PHOTO]
        true = truth.objects.only(judged).boxes
        wanted = _sized(true, size)
        taken, excused = match_boxes(mine.boxes, true, wanted, truth.ignored.only([name]).boxes)
        scores.append(mine.scores)
        hits.append(taken >= 0)
        errors.append((taken < 0) & ~excused & _sized(mine.boxes, size))
        counts.append(wanted.sum())
    order = np.argsort(-np.concatenate(scores), kind="stable")
    return Matches(
        np.concatenate(scores)[order],
        np.repeat(np.arange(len(scores)), [len(ranked) for ranked in scores])[order],
        np.hstack(hits)[:, order],
        np.hstack(errors)[:, order],
        np.array(counts),
    )


def match_boxes(
    boxes: Floats, true: Floats, wanted: Mask, regions: Floats
) -> tuple[NDArray[np.intp], Mask]:
    """For N `boxes`, best first: the wanted true box that each takes or -1, and if it is excused.

    Both are (T, N). A box is excused by an unwanted true box, or by lying in an ignore region.
    """
    overlap = np.hstack([iou(boxes, true), inside(boxes, regions)])
    counts = np.append(wanted, np.zeros(len(regions), dtype=bool))
    free = np.ones((len(IOUS), overlap.shape[1]), dtype=bool)
    taken = np.full((len(IOUS), len(boxes)), -1)
    excused = np.zeros_like(taken, dtype=bool)
    for i in np.flatnonzero((overlap >= IOUS[0]).any(axis=1)):
        able = free & (overlap[i] >= IOUS[:, None])
        merit = np.where(able, overlap[i] + 2 * counts, -1)
        best = merit.shape[1] - 1 - merit[:, ::-1].argmax(axis=1)  # of equals, the last
        matched = able.any(axis=1)
        taken[:, i] = np.where(matched & counts[best], best, -1)
        excused[:, i] = matched & ~counts[best]
        used = matched & (best < len(true))
        free[used, best[used]] = False
    return taken, excused


def _sized(boxes: Floats, size: tuple[float, float]) -> Mask:
    return (areas(boxes) >= size[0]) & (areas(boxes) <= size[1])
