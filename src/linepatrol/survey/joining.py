"""Joining the spots, and the strings, that overlapping photos both show."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from linepatrol.boxes import Detections, Floats
from linepatrol.errors import PhotoError
from linepatrol.parallel import in_parallel
from linepatrol.survey.database import writing
from linepatrol.survey.findings import homes
from linepatrol.survey.previews import read_sketch
from linepatrol.survey.schema import box_of, photos, spots, towers
from linepatrol.survey.spots import on_strings, strings_in

NEIGHBOURS = 4
"""A photo is compared with this many before it, among those of its tower that need matching."""
Row = sa.Row[Any]


@dataclass(frozen=True, eq=False)
class _Shot:
    photo: Row
    path: Path
    strings: Detections
    spots: Sequence[Row]

    def boxes(self, label: str) -> tuple[list[Row], Floats]:
        some = [spot for spot in self.spots if spot.label == label]
        return some, np.array(list(map(box_of, some))).reshape(-1, 4)


@dataclass(frozen=True)
class _Match:
    """What a photo shares with those before it, as pairs of spots' ids."""

    photo: int
    repeats: int
    same_defect: list[tuple[int, int]]
    same_string: list[tuple[int, int]]


def join_sightings(engine: sa.Engine, folder: Path, update: Callable[[int, int], None]) -> None:
    """Only photos with findings are matched, and those of towers whose strings must be counted."""
    with engine.begin() as db:
        paths, groups = {photo: home.path for photo, home in homes(db).items()}, defaultdict(list)
        counted = sa.select(towers.c.id).where(towers.c.expected > 0)
        flagged = sa.select(spots.c.photo_id).where(spots.c.standing)
        for row in db.execute(
            photos.select().where(photos.c.id.in_(flagged) | photos.c.tower_id.in_(counted))
        ):
            groups[row.tower_id or paths[row.id].parent].append(row)
    for some in groups.values():
        some.sort(key=lambda row: (row.taken or datetime.min, paths[row.id]))
    runs = [
        some[max(0, i - NEIGHBOURS) : i + 1]
        for some in groups.values()
        for i in range(1, len(some))
        if any(row.repeats is None for row in some[max(0, i - NEIGHBOURS) : i + 1])
    ]
    counts = {row.id: 0 for some in groups.values() for row in some if row.repeats is None}
    for done, match in enumerate(_matches(engine, folder, runs, paths) if runs else (), 1):
        counts[match.photo] = match.repeats
        if match.same_defect or match.same_string:
            with writing(engine) as db:
                _join(db, match)
        update(done, len(runs))
    if counts:
        with writing(engine) as db:
            rows = [{"photo": photo, "repeats": count} for photo, count in counts.items()]
            db.execute(photos.update().where(photos.c.id == sa.bindparam("photo")), rows)


def _matches(
    engine: sa.Engine, folder: Path, runs: Sequence[Sequence[Row]], paths: Mapping[int, Path]
) -> Iterator[_Match]:
    from linepatrol.survey.overlap import Sketch, overlap  # OpenCV is slow to import

    @lru_cache(32)
    def shot_of(photo: Row) -> _Shot:
        with engine.begin() as db:
            own = db.execute(spots.select().where(spots.c.photo_id == photo.id, spots.c.standing))
            return _Shot(photo, paths[photo.id], strings_in(db, photo.id), own.all())

    @lru_cache(32)
    def sketch_of(shot: _Shot) -> Sketch | None:
        with suppress(PhotoError):
            return Sketch.of(read_sketch(folder, shot.photo.digest, shot.path), shot.photo.width)
        return None

    def match(shots: Sequence[_Shot]) -> _Match:
        *others, last = shots
        seen, defects, strings = set(), [], []
        for other in others:
            a, b = sketch_of(other), sketch_of(last)
            if not (shared := a and b and overlap(a, b, other.strings.boxes, last.strings.boxes)):
                continue
            for label in {spot.label for spot in last.spots}:
                (theirs, in_a), (ours, in_b) = other.boxes(label), last.boxes(label)
                defects += [(theirs[i].id, ours[j].id) for i, j in shared.pairs(in_a, in_b)]
            for i, j in shared.pairs(other.strings.boxes, last.strings.boxes):
                seen.add(j)
                strings += [(x, y) for x in _on(other, i) for y in _on(last, j)]
        return _Match(last.photo.id, len(seen), sorted(defects), strings)

    return in_parallel(match, ([shot_of(photo) for photo in run] for run in runs))


def _on(shot: _Shot, string: int) -> list[int]:
    places = on_strings(list(map(box_of, shot.spots)), shot.strings)
    return [spot.id for spot, place in zip(shot.spots, places, strict=True) if place == string]


def _join(db: sa.Connection, match: _Match) -> None:
    for pair in match.same_defect:
        if _merge(db, spots.c.finding, pair):
            _merge(db, spots.c.string, pair)
    for pair in match.same_string:
        _merge(db, spots.c.string, pair)


def _merge(db: sa.Connection, column: sa.Column[int], pair: tuple[int, int]) -> bool:
    """Whatever a person has decided on is left alone, and no photo shows one defect twice."""
    members = column.in_(set(db.scalars(sa.select(column).where(spots.c.id.in_(pair)))))
    rows = db.execute(spots.select().where(members)).all()
    is_twice = column is spots.c.finding and len({row.photo_id for row in rows}) < len(rows)
    if is_twice or any(row.decided_by for row in rows):
        return False
    lowest = min(row._mapping[column] for row in rows)
    db.execute(spots.update().where(members).values({column: lowest}))
    return True
