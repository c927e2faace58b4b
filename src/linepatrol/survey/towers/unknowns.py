"""Which towers an uninspected file or an unplaced photo may be of.

It is worked out at each reading, so it follows when a person moves a visit.
"""

import os
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from linepatrol.core.boxes import Floats
from linepatrol.photos.earth import in_space, metres
from linepatrol.photos.files import Problem
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import setting
from linepatrol.survey.store.schema import REJECTED, files, outcomes, photos, spots, towers
from linepatrol.survey.towers.coverage import UNPLACED, UNREACHED, UNREAD
from linepatrol.survey.towers.visits import PAUSE, REACH

FASTEST = 40
"""Metres a second. A position that a drone could not have got to is a false one."""
# As bytes, since making a path of each of many thousands would take longer than all the rest.
_PATH = sa.type_coerce(files.c.path, sa.LargeBinary)
_SEPARATOR = os.fsencode(os.sep)


class _File(NamedTuple):
    path: bytes
    latitude: float | None
    longitude: float | None
    taken: datetime | None
    folder_tower: int | None
    tower: int | None = None

    @property
    def parts(self) -> list[bytes]:
        return self.path.split(_SEPARATOR)

    @property
    def place(self) -> Floats:
        return np.array([self.latitude, self.longitude], float)

    def folders_shared(self, other: "_File") -> int:
        return sum(takewhile(bool, map(eq, self.parts[:-1], other.parts[:-1])))


def count_unknowns(db: sa.Connection) -> dict[int, Counter[str]]:
    """For each tower's id, how many of each kind count against it."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    has_finding = sa.exists().where(
        spots.c.photo_id == photos.c.id, schema.is_shown, spots.c.status != REJECTED
    )
    for rival in db.scalars(sa.select(photos.c.rival).where(photos.c.rival > 0, has_finding)):
        counts[rival][UNPLACED] += 1
    unknown = list(_unknown(db, has_finding.correlate(photos)))
    placed = _Placed(db)
    for file, kind in unknown:
        for tower in placed.near(file, kind):
            counts[tower][kind] += 1
    # With no position or folder to go by, what a run has not reached may be of any tower.
    adrift = sum(
        kind == UNREACHED and file.latitude is None and not file.folder_tower
        for file, kind in unknown
    )
    for tower in db.scalars(sa.select(towers.c.id)) if adrift else ():
        counts[tower][UNREACHED] = max(counts[tower][UNREACHED], adrift)
    return counts


def _unknown(db: sa.Connection, has_finding: sa.Exists) -> Iterator[tuple[_File, str]]:
    is_waiting = (files.c.problem == Problem.WAITING) & ~files.c.replaced
    unread = sa.select(
        is_waiting, _PATH, *files.c["latitude", "longitude", "taken", "folder_tower"]
    )
    for waits, *file in db.execute(unread.where(files.c.problem.is_not(None), ~files.c.skipped)):
        yield _File(*file), UNREACHED if waits else UNREAD
    # A photo of a span, far from any tower and with no string in it, tells against none.
    matters = photos.c.latitude.is_(None) | outcomes.c.strings.is_distinct_from(0) | has_finding
    is_new = photos.c.visit.is_(None)
    unplaced = (
        sa.select(is_new, _PATH, *photos.c["latitude", "longitude", "taken"])
        .add_columns(files.c.folder_tower)
        .select_from(schema.with_outcomes.join(files, files.c.photo_id == photos.c.id))
        .where(photos.c.tower_id.is_(None), is_new | matters)
        .where(photos.c.judgeable.is_not(False) | has_finding | is_new)
        .group_by(photos.c.id)
    )
    for waits, *file in db.execute(unplaced):
        yield _File(*file), UNREACHED if waits else UNPLACED


class _Placed:
    """The photos that have a tower, and the towers that have a position."""

    def __init__(self, db: sa.Connection) -> None:
        self.db, self.reach = db, setting(db, "reach", REACH)

    def near(self, file: _File, kind: str) -> set[int]:
        if kind == UNREACHED and file.latitude is not None and not file.folder_tower:
            return set(self._around(file))
        beside = self._beside(file)
        if file.folder_tower:
            own = {other.tower for other in beside if other.folder_tower == file.folder_tower}
            return set(filter(None, own)) or {file.folder_tower}
        if file.latitude is None:
            return {other.tower for other in [*beside, *self._at_the_time(file)] if other.tower}
        near = {other.tower for other in beside if other.tower and self._is_close(file, other)}
        return near | set(self._around(file)[:1])

    @cached_property
    def _files(self) -> list[_File]:
        query = sa.select(_PATH, *photos.c["latitude", "longitude", "taken"])
        query = query.add_columns(files.c.folder_tower, photos.c.tower_id).join_from(files, photos)
        rows = self.db.execute(query.where(photos.c.tower_id > 0))
        return sorted((_File(*row) for row in rows), key=lambda file: (file.parts, file.tower))

    @cached_property
    def _by_time(self) -> list[_File]:
        return sorted((f for f in self._files if f.taken), key=lambda f: f.taken or datetime.min)

    @cached_property
    def _towers(self) -> tuple[np.ndarray, Any]:
        from scipy.spatial import KDTree  # slow to import

        query = sa.select(*towers.c["id", "latitude", "longitude"])
        rows = self.db.execute(query.where(towers.c.latitude.is_not(None))).all()
        table = np.array(rows, float).reshape(-1, 3)
        return table[:, 0].astype(int), KDTree(in_space(table[:, 1:]))

    def _beside(self, file: _File) -> list[_File]:
        """Of the photos before and after it by name, those that share most of its path."""
        at = bisect_left(self._files, file.parts, key=lambda other: other.parts)
        both = self._files[max(0, at - 1) : at + 1]
        depths = [file.folders_shared(other) for other in both]
        return [other for other, depth in zip(both, depths, strict=True) if depth == max(depths)]

    def _at_the_time(self, file: _File) -> list[_File]:
        if not file.taken:
            return []
        at = bisect_left(self._by_time, file.taken, key=lambda other: other.taken or datetime.min)
        return [o for o in self._by_time[max(0, at - 1) : at + 1] if _seconds(file, o) <= PAUSE]

    def _is_close(self, file: _File, other: _File) -> bool:
        if other.latitude is None:
            return True
        away = metres(file.place, other.place)
        return bool(away <= 2 * self.reach or away > FASTEST * (_seconds(file, other) + 5))

    def _around(self, file: _File) -> list[int]:
        """The towers within reach, nearest first."""
        ids, tree = self._towers
        away, near = tree.query(in_space(file.place), 8, distance_upper_bound=self.reach)
        return list(ids[near[np.isfinite(away)]].tolist())


def _seconds(a: _File, b: _File) -> float:
    return abs((a.taken - b.taken).total_seconds()) if a.taken and b.taken else np.inf
