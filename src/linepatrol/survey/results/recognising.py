"""Recognising an earlier survey's towers and strings in a later one."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, Self

import numpy as np
import sqlalchemy as sa

from linepatrol.photos.earth import metres
from linepatrol.survey.matching.flights import Recogniser
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.store.database import open_database
from linepatrol.survey.store.history import carried_strings
from linepatrol.survey.store.schema import photos, sightings, strings
from linepatrol.survey.towers.placing import SAME_SITE
from linepatrol.survey.towers.register import CLUSTER
from linepatrol.survey.towers.states import Tower

Batches = dict[str, list[sa.Row[Any]]]
"""Strings in space, by the batch that they were located in."""


class Counterparts:
    """A site's number means nothing in another survey, so sites go by position."""

    def __init__(self, towers: Sequence[Tower]) -> None:
        self.named = {(t.line, t.name): t for t in towers if t.id and t.source != CLUSTER}
        self.placed = [tower for tower in towers if tower.latitude is not None]
        self.places = np.array([(t.latitude, t.longitude) for t in self.placed]).reshape(-1, 2)

    def of(self, tower: Tower) -> Tower | None:
        if tower.source != CLUSTER and (same := self.named.get((tower.line, tower.name))):
            return same
        if tower.latitude is None or tower.longitude is None:
            return None
        away = metres(self.places, (tower.latitude, tower.longitude))
        near = [self.placed[i] for i in np.flatnonzero(away <= SAME_SITE)]
        near = [t for t in near if t.name == tower.name or CLUSTER in (tower.source, t.source)]
        return near[0] if len(near) == 1 else None


class StringRecogniser(Recogniser):
    """For strings from anywhere, such as those that a survey was handed by an earlier one."""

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


def own_batches(db: sa.Connection) -> Batches:
    return _batches(db, strings.select().where(strings.c.counted, strings.c.reach.is_not(None)))


def carried_batches(db: sa.Connection) -> Batches:
    return _batches(db, carried_strings.select())


def batches_at(db: sa.Connection) -> dict[int | None, list[str]]:
    """By tower."""
    query = sa.select(photos.c.tower_id, strings.c.batch).distinct().order_by(strings.c.batch)
    seen = sightings.join(photos).join(strings, strings.c.id == sightings.c.string_id)
    batches = defaultdict(list)
    for tower, batch in db.execute(query.select_from(seen)):
        batches[tower].append(batch)
    return batches


def _batches(db: sa.Connection, query: sa.Select[Any]) -> Batches:
    batches = defaultdict(list)
    for row in db.execute(query):
        batches[row.batch].append(row)
    return batches
