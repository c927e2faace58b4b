"""Estimating what the model missed, from a random sample of the photos where it caught nothing.

The order of their hashes is the random order. Only an unbroken run of checked photos from its
start counts, so choosing which photos to check can't bias the estimate. Photos with no finding
and photos whose findings were all rejected are sampled apart, since rejecting adds to the latter.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

TAIL = 0.025
QUEUE_OPEN, REJECTED_UNCHECKED, NO_DEFECT = "queue open", "rejected unchecked", "no defect"
_NO_RATE = {
    QUEUE_OPEN: "until every finding is reviewed",
    REJECTED_UNCHECKED: "until the audit has reached a photo whose findings were all rejected",
    NO_DEFECT: "while no photo is known to have such a defect",
}


class Sampled(NamedTuple):
    """A photo in which the model caught nothing. It is `flagged` if that was all rejected."""

    checked: bool
    missed: bool
    flagged: bool


@dataclass(frozen=True)
class Audit:
    """Counts of photos that can be judged; those that can't are `left_out`.

    `unflagged` have no finding of the model's that stands, and `sample` of them were searched.
    `missed_in_all` and `miss_rate` are an estimate and its 95% interval. The rate is the share, of
    the photos with a defect of one of the `labels`, in which the model caught none. Where it would
    not be sound it is None, and `withheld` says why.
    """

    labels: list[str]
    unflagged: int
    sample: int
    missed: int
    caught: int
    left_out: int
    missed_in_all: tuple[float, int, int]
    miss_rate: tuple[float, float, float] | None
    withheld: str | None

    def __str__(self) -> str:
        (estimate, low, high), kinds = self.missed_in_all, " or ".join(self.labels)
        said = [
            f"In a random {self.sample} of the {self.unflagged} photos where the model caught"
            f" nothing, a person found a missed defect in {self.missed} ({kinds} only). That"
            f" suggests {estimate:.0f} such photos in all (95% interval {low} to {high})."
        ]
        if self.miss_rate:
            rate = "{:.0%} ({:.0%} to {:.0%})".format(*self.miss_rate)
            said.append(
                f"The model caught one in {self.caught}, so of the photos with such a defect it"
                f" missed {rate}."
            )
        else:
            said.append(f"There is no miss rate {_NO_RATE[self.withheld or NO_DEFECT]}.")
        if self.left_out:
            said.append(f"Photos that can't be judged are left out: {self.left_out}.")
        return " ".join(said)


def estimate_misses(
    rows: Sequence[Sampled], covered: Sequence[str], caught: int, unreviewed: int, spoilt: int
) -> Audit | None:
    """`rows` are in their random order. The counts are of the survey's other photos."""
    strata = [s for kind in (False, True) if (s := [row for row in rows if row.flagged == kind])]
    samples = [list(takewhile(lambda row: row.checked, stratum)) for stratum in strata]
    if not any(samples):
        return None
    estimate, low, high = 0.0, 0, 0
    tail = TAIL / max(1, sum(len(a) < len(b) for a, b in zip(samples, strata, strict=True)))
    for stratum, sample in zip(strata, samples, strict=True):
        hits, known = sum(row.missed for row in sample), sum(row.missed for row in stratum)
        least, most = interval(len(stratum), len(sample), hits, tail)
        # What a person drew outside the run is missed for certain, so no figure goes below it.
        estimate += max(known, len(stratum) * hits / len(sample) if sample else 0)
        low, high = low + max(known, least), high + max(known, most)

    withheld = None
    if unreviewed:
        withheld = QUEUE_OPEN
    elif not estimate + caught:
        withheld = NO_DEFECT
    elif caught and not all(samples):
        withheld = REJECTED_UNCHECKED
    point, lowest, highest = (n / (n + caught or 1) for n in (estimate, low, high))
    return Audit(
        list(covered),
        unflagged=len(rows),
        sample=sum(map(len, samples)),
        missed=sum(row.missed for sample in samples for row in sample),
        caught=caught,
        left_out=spoilt,
        missed_in_all=(estimate, low, high),
        miss_rate=None if withheld else (point, lowest, highest),
        withheld=withheld,
    )


def interval(total: int, sample: int, hits: int, tail: float = TAIL) -> tuple[int, int]:
    """The exact (hypergeometric) interval for the hits among all.

    >>> interval(50, 50, 3), interval(100_000, 10, 0), interval(7, 0, 0)
    ((3, 3), (0, 30848), (0, 7))
    """
    from scipy.stats import hypergeom

    counts = range(total + 1)
    low = bisect_left(counts, True, key=lambda n: hypergeom.sf(hits - 1, total, n, sample) > tail)
    high = bisect_left(counts, True, key=lambda n: hypergeom.cdf(hits, total, n, sample) <= tail)
    return low, high - 1
