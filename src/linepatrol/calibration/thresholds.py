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


def fit_threshold(
    truths: Sequence[Truth], detections: Sequence[Detections], name: str
) -> float | None:
    """The threshold with the best F2, or None if no true box of the class was found.

    The curve is smoothed first: on a few dozen boxes its highest spike is luck.
    """
    precision, recall = match_class(truths, detections, name).at(CANDIDATES, np.ones(len(truths)))
    if not recall[0] > 0:
        return None
    kernel = np.exp(-0.5 * np.square((CANDIDATES[:, None] - CANDIDATES) / SMOOTHING))
    smooth = kernel @ f_score(precision, recall, RECALL_WEIGHT) / kernel.sum(axis=1)
    # Where the photos can't tell thresholds apart, the lowest is the safe one.
    return float(CANDIDATES[np.argmax(smooth >= smooth.max() - 0.002)])
