"""What became of each box at the thresholds: the confusion matrix and the worst mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linepatrol.core.boxes import Box, Detections, iou
from linepatrol.datasets.sample import Truth
from linepatrol.evaluation.matching import IOUS, match_boxes
from linepatrol.evaluation.scores import Scores


@dataclass(frozen=True)
class Pair:
    """A true box and the detection on it. With no `true` it is a false alarm; no `said`, a miss.

    For a miss, `score` is the best that any box of the class near it got.
    """

    photo: int
    box: Box
    true: str | None
    said: str | None
    score: float


def pairs(scores: Scores) -> list[Pair]:
    """At IoU 0.5. Boxes of the right class match first, so the diagonal agrees with recall."""
    return [
        pair
        for i, (truth, detections) in enumerate(zip(scores.truths, scores.detections, strict=True))
        for pair in _in_photo(i, truth, detections.only(truth.labelled), scores)
    ]


def worst(every: list[Pair], count: int) -> tuple[list[Pair], list[Pair]]:
    """The misses that the model came least close to, and the wrong boxes that it was surest of."""
    missed = sorted((pair for pair in every if not pair.said), key=lambda pair: pair.score)
    wrong = sorted((p for p in every if p.said not in (None, p.true)), key=lambda p: -p.score)
    return missed[:count], wrong[:count]


def _in_photo(i: int, truth: Truth, detections: Detections, scores: Scores) -> Iterator[Pair]:
    spare, missed = [], []
    for name in scores.classes.names:
        mine, true = (
            detections.only([name]).above(scores.thresholds).ranked(),
            truth.objects.only([name]),
        )
        regions = truth.ignored.only([name]).boxes
        taken, excused = (
            x[0] for x in match_boxes(mine.boxes, true.boxes, true.scores > 0, regions)
        )
        yield from (Pair(i, box, name, name, score) for box, score, _ in mine[taken >= 0])
        spare.append(mine[(taken < 0) & ~excused])
        missed.append(true[~np.isin(np.arange(len(true)), taken)])
    left = Detections.join(missed)
    for box, score, said in Detections.join(spare).ranked():
        overlap = iou(np.array([box]), left.boxes)[0]
        if (overlap >= IOUS[0]).any():
            yield Pair(i, box, str(left.labels[overlap.argmax()]), said, score)
            left = left[np.arange(len(left)) != overlap.argmax()]
        else:
            yield Pair(i, box, None, said, score)
    for box, _, name in left:
        alike = detections.only([name])
        near = iou(np.array([box]), alike.boxes)[0] > 0.1
        yield Pair(i, box, name, None, float(alike.scores[near].max(initial=0)))
