"""Fitting the curve that turns scores into chances, and measuring how far they are from those."""

from collections.abc import Sequence

import numpy as np

from linepatrol.core.boxes import Detections, Floats, Mask
from linepatrol.datasets.sample import Truth
from linepatrol.evaluation.matching import Matches, match_class
from linepatrol.inference.platt import PlattScaler, logit

FEWEST = 10
"""Right boxes, and wrong ones, that a curve needs."""
FAINTEST = 0.02
"""Fainter boxes are many and nearly all wrong, and would hide a poor fit to the rest."""
BINS = 10


def fit_curve(
    truths: Sequence[Truth], detections: Sequence[Detections], name: str
) -> PlattScaler | None:
    """By logistic regression. None if there are too few boxes, or their scores tell nothing."""
    from scipy.optimize import minimize

    scores, right = _judged(match_class(truths, detections, name))
    if min(hits := right.sum(), errors := (~right).sum()) < FEWEST:
        return None
    # Platt's targets keep the slope finite where a threshold parts right from wrong.
    x, wanted = logit(scores), np.where(right, (hits + 1) / (hits + 2), 1 / (errors + 2))

    def loss(line: Floats) -> float:
        z = line[0] * x + line[1]
        return float((np.logaddexp(0, z) - wanted * z).mean())

    slope, shift = minimize(loss, [1.0, 0.0]).x.round(4).tolist()
    return PlattScaler(slope=slope, shift=shift) if slope > 0.2 else None


def calibration_error(matches: Matches, weights: Floats) -> float:
    """The mean gap between score and share of right boxes, over tenths of the scale."""
    counted = _counted(matches)
    (scores, right), each = _judged(matches), weights[matches.photos[counted]]
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    gaps = np.bincount(bins, each * (scores - right))
    return float(np.abs(gaps).sum() / each.sum()) if each.sum() else np.nan


def _counted(matches: Matches) -> Mask:
    return np.asarray((matches.hits[0] | matches.errors[0]) & (matches.scores >= FAINTEST))


def _judged(matches: Matches) -> tuple[Floats, Mask]:
    """The scores, and whether each box is right at IoU 0.5."""
    counted = _counted(matches)
    return matches.scores[counted], matches.hits[0][counted]
