"""Recognising one flight's defect in another flight."""

from collections import defaultdict
from functools import cache
from typing import Any, Self

import numpy as np
import sqlalchemy as sa

from linepatrol.core.boxes import iou
from linepatrol.survey.matching.poses.cameras import unit
from linepatrol.survey.matching.space.assembling import pair_up
from linepatrol.survey.matching.space.rods import Rod
from linepatrol.survey.matching.storing import east_and_north
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.results.findings import Finding
from linepatrol.survey.store.database import open_database
from linepatrol.survey.store.history import carried_strings
from linepatrol.survey.store.schema import PLACE, strings
from linepatrol.survey.store.spots import SAME_SPOT

GPS = 8
"""Metres that two flights' positions can differ by."""
SAME, OTHER = 0.1, 0.35
"""Metres along a string, where discs are about 0.15 apart. In between, it can't be told."""
Row = sa.Row[Any]
Batches = dict[str, list[Row]]
"""Strings in space, by the batch that they were located in."""


class Recogniser:
    """Says whether an `old` survey's finding is a `new` one's, or None if that can't be told."""

    def __init__(self, old: Batches, new: Batches) -> None:
        self.old, self.new = old, new
        self._paired = cache(self._pair_up)

    @classmethod
    def between(cls, old: Survey, new: Survey) -> Self:
        with open_database(old.folder, to_read=True) as engine, engine.begin() as db:
            earlier = carried_batches(db) | own_batches(db)
        with open_database(new.folder, to_read=True) as engine, engine.begin() as db:
            return cls(earlier, own_batches(db))

    def pairs(self, old: str, new: str) -> dict[int, int]:
        """The ids of the strings that are the same in two batches."""
        return {key: now.id for key, (_, now) in self._paired(old, new).items()}

    def __call__(self, old: Finding, new: Finding) -> bool | None:
        if old.label != new.label:
            return False
        shared = [(a, b) for a in old.sightings for b in new.sightings if a.digest == b.digest]
        if shared:
            return any(
                iou(np.array([a.box]), np.array([b.box]))[0, 0] >= SAME_SPOT for a, b in shared
            )
        names = [(getattr(old, part).casefold(), getattr(new, part).casefold()) for part in PLACE]
        if any(a and b and a != b for a, b in names):
            return False
        is_named = all(a and b for a, b in names)
        same_string, gap = self._in_space(old, new)
        if not (same_string or is_named):
            return same_string
        by_place = None if gap is None or SAME < gap < OTHER else gap <= SAME
        if not (old.disc and new.disc):
            return by_place
        # A count can be one off, so the next disc is neither surely the same nor surely another.
        if (apart := abs(old.disc - new.disc)) == 1:
            return None
        return apart == 0 if is_named or by_place in (None, apart == 0) else None

    def _in_space(self, old: Finding, new: Finding) -> tuple[bool | None, float | None]:
        """Whether they are on one string, and if so how many metres apart."""
        if not old.located or not new.located:
            return None, None
        pairs = self._paired(old.located.batch, new.located.batch)
        if old.located.string not in pairs:
            is_taken = any(b.id == new.located.string for _, b in pairs.values())
            return (False if is_taken else None), None
        was, now = pairs[old.located.string]
        if now.id != new.located.string:
            return False, None
        if old.located.along is None or new.located.along is None:
            return True, None
        # From each string's middle, which is surer than its ends.
        a, b = (
            (along - 0.5) * 2 * float(np.linalg.norm(row.reach))
            for along, row in ((old.located.along, was), (new.located.along, now))
        )
        return True, abs(a - b * float(np.sign(np.dot(was.reach, now.reach))))

    def _pair_up(self, old: str, new: str) -> dict[int, tuple[Row, Row]]:
        ours, theirs = self.old[old], self.new[new]
        if not ours or not theirs or None in {row.height for row in (*ours, *theirs)}:
            return {}
        origin = ours[0].latitude, ours[0].longitude
        a, b = ([_rod(row, origin) for row in rows] for rows in (ours, theirs))
        # Heights count from the take-off point, which may be another, so no height is too far.
        pairs = pair_up(a, b, GPS, any_height=True)
        return {ours[i].id: (ours[i], theirs[j]) for i, j in pairs.items()}


def own_batches(db: sa.Connection) -> Batches:
    return _batches(db, strings.select().where(strings.c.counted, strings.c.reach.is_not(None)))


def carried_batches(db: sa.Connection) -> Batches:
    return _batches(db, carried_strings.select())


def _batches(db: sa.Connection, query: sa.Select[Any]) -> Batches:
    batches = defaultdict(list)
    for row in db.execute(query):
        batches[row.batch].append(row)
    return batches


def _rod(row: Row, origin: tuple[float, float]) -> Rod:
    centre = np.array([*east_and_north((row.latitude, row.longitude), origin), row.height])
    length = 2 * float(np.linalg.norm(row.reach))
    return Rod(centre, unit(np.array(row.reach)), length, width=0)
