"""Choosing each class's threshold on validation photos."""

from collections.abc import Sequence

import numpy as np

from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Truth
from linepatrol.evaluation.matching import f_score, match_class

UNFITTED = 0.25
LIKELY = 0.5
CANDIDATES = np.arange(5, 91) / 100
RECALL_WEIGHT = 2.0
SMOOTHING = 0.04
FEWEST = 10
"""With fewer true boxes, a threshold moves no further than they force it to."""


def fit_threshold(
    truths: Sequence[Truth], detections: Sequence[Detections], name: str, near: float = 0
) -> float | None:
    """The threshold with the best F2, or None if no true box of the class was found.

    The curve is smoothed first: on a few dozen boxes its highest spike is luck. Of thresholds
    that the photos can't tell apart, it is the one nearest to `near`: by default the lowest.
    """
    precision, recall = match_class(truths, detections, name).at(CANDIDATES, np.ones(len(truths)))
    if not recall[0] > 0:
        return None
    kernel = np.exp(-0.5 * np.square((CANDIDATES[:, None] - CANDIDATES) / SMOOTHING))
    smooth = kernel @ f_score(precision, recall, RECALL_WEIGHT) / kernel.sum(axis=1)
    best = CANDIDATES[smooth >= smooth.max() - 0.002]
    return float(best[np.abs(best - near).argmin()])
