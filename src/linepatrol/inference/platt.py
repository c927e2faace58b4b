"""Scores as chances: of the boxes scored 0.8, four in five are right (Platt, 1999)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveFloat

from linepatrol.core.boxes import Detections, Floats
from linepatrol.core.settings import Settings
from linepatrol.inference.network import Detector
from linepatrol.photos.photo import Photo


def logit(scores: ArrayLike) -> Floats:
    inner = np.clip(scores, 1e-12, 1 - 1e-12)
    return np.asarray(np.log(inner / (1 - inner)))


class PlattScaler(Settings):
    """A straight line between logits. It rises, so it changes no class's ranking.

    >>> curve = PlattScaler(slope=2, shift=0)
    >>> curve([0.5, 0.75]).round(3).tolist(), curve.inverse(0.9).round(3).item()
    ([0.5, 0.9], 0.75)
    """

    slope: PositiveFloat = 1.0
    shift: float = 0.0

    def __call__(self, scores: ArrayLike) -> Floats:
        return np.asarray(np.exp(-np.logaddexp(0, -self.slope * logit(scores) - self.shift)))

    @property
    def inverse(self) -> "PlattScaler":
        return PlattScaler(slope=1 / self.slope, shift=-self.shift / self.slope)

    def after(self, first: "PlattScaler") -> "PlattScaler":
        return PlattScaler(
            slope=self.slope * first.slope, shift=self.slope * first.shift + self.shift
        )


def scale_scores(detections: Detections, curves: Mapping[str, PlattScaler]) -> Detections:
    """A class with no curve keeps its scores."""
    scores = detections.scores.copy()
    for name, curve in curves.items():
        scores[detections.labels == name] = curve(scores[detections.labels == name])
    return replace(detections, scores=scores).ranked()


@dataclass(frozen=True)
class Calibrated:
    """A detector."""

    detector: Detector
    curves: Mapping[str, PlattScaler]

    def __call__(self, photo: Photo) -> Detections:
        return scale_scores(self.detector(photo), self.curves)
