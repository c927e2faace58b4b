"""Estimating what the model missed, from a random sample of the photos that it did not flag.

The order of their hashes is the random order. Only an unbroken run of checked photos from its
start counts, so choosing which photos to check can't bias the estimate.
"""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile

import sqlalchemy as sa

from linepatrol.survey.schema import CONFIRMED, is_shown, photos, spots

_OWN = spots.c.photo_id == photos.c.id
is_flagged = sa.exists().where(_OWN, is_shown, ~spots.c.drawn).correlate(photos)
TAIL = 0.025


@dataclass(frozen=True)
class Audit:
    """Counts of photos. `missed_in_all` and `miss_rate` are an estimate and its 95% interval.

    The miss rate is the share of the photos with a defect that the model did not flag. It is
    None while no photo is known to have one.
    """

    unflagged: int
    sample: int
    missed: int
    caught: int
    missed_in_all: tuple[float, int, int]
    miss_rate: tuple[float, float, float] | None

    def __str__(self) -> str:
        estimate, low, high = self.missed_in_all
        text = (
            f"In a random {self.sample} of the {self.unflagged} photos with no finding, a person"
            f" found a missed defect in {self.missed}. That suggests {estimate:.0f} such photos"
            f" in all (95% interval {low} to {high})."
        )
        if not self.miss_rate:
            return text
        rate = "{:.0%} ({:.0%} to {:.0%})".format(*self.miss_rate)
        return f"{text} Beside the {self.caught} with a confirmed finding, the miss rate is {rate}."


def read_audit(db: sa.Connection, covered: Collection[str]) -> Audit | None:
    """Only the `covered` labels count as missed. None until the first photo is checked."""
    confirmed = sa.exists().where(_OWN, spots.c.status == CONFIRMED, spots.c.label.in_(covered))
    query = sa.select(photos.c.checked, confirmed).where(~is_flagged).order_by(photos.c.digest)
    if not db.scalar(query.limit(1)):
        return None
    rows = db.execute(query).all()
    sample = list(takewhile(lambda row: row.checked, rows))
    missed = sum(has_defect for _, has_defect in sample)
    caught = db.execute(
        sa.select(sa.func.count()).select_from(photos).where(is_flagged, confirmed)
    ).scalar_one()
    low, high = interval(len(rows), len(sample), missed)
    estimate = len(rows) * missed / len(sample)
    point, least, most = (count / (count + caught or 1) for count in (estimate, low, high))
    rate = (point, least, most) if missed + caught else None
    return Audit(len(rows), len(sample), missed, caught, (estimate, low, high), rate)


def interval(total: int, sample: int, hits: int) -> tuple[int, int]:
    """The exact (hypergeometric) 95% interval for the hits among all.

    >>> interval(50, 50, 3), interval(100_000, 10, 0)
    ((3, 3), (0, 30848))
    """
    from scipy.stats import hypergeom

    counts = range(total + 1)
    low = bisect_left(counts, True, key=lambda n: hypergeom.sf(hits - 1, total, n, sample) > TAIL)
    high = bisect_left(counts, True, key=lambda n: hypergeom.cdf(hits, total, n, sample) <= TAIL)
    return low, high - 1
