"""Intervals and paired tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from linepatrol.core.boxes import Floats
from linepatrol.evaluation.scores import RESAMPLES, Scores
from linepatrol.studies.schema import Metric


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, and the two-sided p of its being 0. NaN where unknown."""

    mean: float
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan


def student(values: Floats) -> Estimate:
    """By Student's t. On differences, this is the paired t-test."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return Estimate(values[0] if len(values) else np.nan)
    mean, error = values.mean(), values.std(ddof=1) / np.sqrt(len(values))
    if not error:
        return Estimate(mean, mean, mean, 1.0 if mean == 0 else np.nan)
    reach = stats.t.ppf(0.975, len(values) - 1) * error
    p = 2 * stats.t.sf(abs(mean) / error, len(values) - 1)
    return Estimate(mean, mean - reach, mean + reach, p)


def percentile(mean: float, draws: Floats) -> Estimate:
    """From a bootstrap's `draws`."""
    if not len(draws := draws[~np.isnan(draws)]):
        return Estimate(mean)
    rarer = min((draws <= 0).sum(), (draws >= 0).sum())
    low, high = np.percentile(draws, [2.5, 97.5])
    return Estimate(mean, low, high, min(1.0, 2 * (rarer + 1) / (len(draws) + 1)))


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values. NaN is no test, and stays NaN.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    values = np.array(ps, dtype=float)
    order = np.argsort(values)[: (~np.isnan(values)).sum()]
    values[order] = np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return list(map(float, values))


def resamples(groups: Sequence[int]) -> Floats:
    """(RESAMPLES, photos): how often each draw holds each photo. A group is drawn as a whole."""
    numbers, group = np.unique(groups, return_inverse=True)
    chances = np.full(len(numbers), 1 / len(numbers))
    counts = np.random.default_rng(0).multinomial(len(numbers), chances, RESAMPLES)
    return counts[:, group].astype(float)


def resampled(scores: Scores, metric: Metric, weights: Floats) -> Floats:
    """The metric in each draw; NaN in one that lacks a class, whose mean would be another."""
    names = scores.classes.defects if metric == "defect_map50" else scores.classes.names
    levels = slice(None if metric == "map50_95" else 1)
    judged = [
        replace(matched, hits=matched.hits[levels], errors=matched.errors[levels])
        for name in names
        if (matched := scores.matches[name]).truths.any()
    ]
    if not judged:
        return np.full(len(weights), np.nan)
    return np.array(
        [np.mean([matched.precision_by_recall(w) for matched in judged]) for w in weights]
    )
