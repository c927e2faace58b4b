"""A joint Gaussian over vectors of three: errors that photos share, and the places of strings."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linepatrol.core.boxes import Floats


@dataclass
class Belief:
    """`mean` is (3 N,) and `covariance` (3 N, 3 N). Vectors go by their number, up to N."""

    mean: Floats
    covariance: Floats

    @property
    def vectors(self) -> Floats:
        return self.mean.reshape(-1, 3)

    def only(self, numbers: ArrayLike) -> "Belief":
        rows = (3 * np.asarray(numbers, np.intp)[:, None] + np.arange(3)).ravel()
        return Belief(self.mean[rows], self.covariance[np.ix_(rows, rows)])

    def add(self, places: Floats, slopes: Floats, noise: Floats) -> None:
        """Places (K, 3) that move by `slopes` (K, 3, M) with the first M values.

        Each has its own `noise` (K, 3, 3) too.
        """
        slopes, count = slopes.reshape(places.size, -1), slopes.shape[-1]
        shared = slopes @ self.covariance[:count]
        own = np.einsum("ij,iab->iajb", np.eye(len(places)), noise).reshape(places.size, -1)
        own = own + shared[:, :count] @ slopes.T
        self.mean = np.concatenate([self.mean, places.ravel()])
        self.covariance = np.block([[self.covariance, shared.T], [shared, own]])

    def gaps(self, ours: ArrayLike, theirs: ArrayLike) -> tuple[Floats, Floats]:
        """Between each of `ours` and each of `theirs`: the means (A, B, 3), and covariances."""
        a, b = np.asarray(ours, np.intp)[:, None], np.asarray(theirs, np.intp)[None]
        blocks = self.covariance.reshape(len(self.vectors), 3, -1, 3).swapaxes(1, 2)
        spread = blocks[a, a] + blocks[b, b] - blocks[a, b] - blocks[b, a]
        return self.vectors[a] - self.vectors[b], spread

    def observe(self, slopes: Floats, values: Floats, noise: Floats) -> float:
        """Learn that `slopes @ mean` is about `values`. Gives the log density of that."""
        shared, miss = slopes @ self.covariance, values - slopes @ self.mean
        spread = shared @ slopes.T + noise
        gain = np.linalg.solve(spread, shared)
        self.mean, self.covariance = self.mean + miss @ gain, self.covariance - shared.T @ gain
        return float(log_density(miss, spread))

    def tie(self, a: int, b: int, noise: Floats) -> float:
        """Learn that two places are one, give or take the covariance `noise`."""
        slopes = np.zeros((3, len(self.mean)))
        slopes[:, 3 * a : 3 * a + 3], slopes[:, 3 * b : 3 * b + 3] = np.eye(3), -np.eye(3)
        return self.observe(slopes, np.zeros(3), noise)


def sigmas(gaps: Floats, spread: Floats) -> Floats:
    """How many standard errors long each gap (..., K) is."""
    squares = (gaps * np.linalg.solve(spread, gaps[..., None])[..., 0]).sum(-1)
    return np.asarray(np.sqrt(squares.clip(0)))


def log_density(gaps: Floats, spread: Floats) -> Floats:
    """Up to a constant."""
    return np.asarray(-0.5 * (np.square(sigmas(gaps, spread)) + np.linalg.slogdet(spread)[1]))
