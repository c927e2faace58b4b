"""Matching a survey's photos, tower by tower. Each is saved as it is done, so that it resumes."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.core.progress import OnProgress, Progress
from linepatrol.photos.tags import Position
from linepatrol.survey.matching.joining import join_overlapping
from linepatrol.survey.matching.poses.cameras import Scene, as_poses, from_poses
from linepatrol.survey.matching.poses.posing import Shot, pose
from linepatrol.survey.matching.space.locating import Located, locate
from linepatrol.survey.matching.storing import (
    drop_unused_strings,
    east_and_north,
    read_boxes,
    store_located,
)
from linepatrol.survey.results.findings import homes
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import writing
from linepatrol.survey.store.schema import outcomes, photos, spots, towers
from linepatrol.survey.towers.register import title

log = logging.getLogger(__name__)

FEWEST = 3
"""With fewer photos that show something, nothing can be confirmed by a third view."""
Row = sa.Row[Any]
Posed = list[Scene] | str
Poses = Callable[[Sequence[Sequence[Shot]]], Generator[Posed]]
"""Maps each tower's shots to its scenes, or to what went wrong, in their order."""


@dataclass(frozen=True)
class _Group:
    """A structure's photos in the order taken; with no `title`, a folder's towerless ones."""

    title: str | None
    rows: list[Row]
    paths: list[Path]

    @property
    def ids(self) -> list[int]:
        return [row.id for row in self.rows]

    @property
    def origin(self) -> Position | None:
        return next(((r.latitude, r.longitude) for r in self.rows if r.latitude is not None), None)

    @property
    def posed_with(self) -> str:
        return _hash((r.digest, r.latitude, r.longitude, r.yaw, r.pitch) for r in self.rows)

    @property
    def matched_with(self) -> str:
        return _hash([self.posed_with, bool(self.title), *((r.run_id, r.spots) for r in self.rows)])

    @property
    def can_be_posed(self) -> bool:
        return bool(self.title) and sum(bool(r.strings or r.spots) for r in self.rows) >= FEWEST

    @property
    def needs_posing(self) -> bool:
        return self.can_be_posed and {row.posed_with for row in self.rows} != {self.posed_with}

    def shots(self) -> list[Shot]:
        shots, origin = [], self.origin
        for row, path in zip(self.rows, self.paths, strict=True):
            place = None
            if origin and row.latitude is not None:
                place = east_and_north((row.latitude, row.longitude), origin)
            shots.append(Shot(row.id, path, row.digest, place, row.yaw, row.pitch))
        return shots


def match_photos(
    engine: sa.Engine, folder: Path, poses: Poses | None, on_progress: OnProgress
) -> None:
    """Without `poses` it poses here."""
    groups = [
        group
        for group in _groups(engine)
        if group.needs_posing or {row.matched_with for row in group.rows} != {group.matched_with}
    ]
    done, total = 0, sum(len(group.rows) for group in groups)

    failed: dict[str, list[str]] = defaultdict(list)

    def within(count: int, posing: Progress) -> None:
        on_progress(Progress("matching", done + int(posing.share * count), total))

    def here(jobs: Sequence[Sequence[Shot]]) -> Generator[Posed]:
        return (pose(shots, partial(within, len(shots))) for shots in jobs)

    with closing((poses or here)([g.shots() for g in groups if g.needs_posing])) as results:
        for group in groups:
            located = Located()
            if isinstance(scenes := _scenes(engine, group, results), str):
                failed[scenes].append(group.title or "")
            elif scenes:
                with engine.begin() as db:
                    boxes = read_boxes(db, group.ids)
                try:
                    located = locate(scenes, *boxes)
                except (ArithmeticError, LookupError, ValueError) as error:  # degenerate geometry
                    log.warning(f"The strings of {group.title} could not be located: {error!r}")
            if group.title:
                with writing(engine) as db:
                    store_located(db, group.ids, group.matched_with, group.origin, located)
            size = len(group.rows)
            join_overlapping(
                engine,
                folder,
                group.rows,
                group.paths,
                partial(within, size, Progress("matching", 9, 10)),
            )
            with writing(engine) as db:
                change = photos.update().where(photos.c.id == sa.bindparam("photo"))
                change = change.values(matched_with=group.matched_with)
                db.execute(change, [{"photo": photo} for photo in group.ids])
            done += size
            on_progress(Progress("matching", done, total))
    with writing(engine) as db:
        drop_unused_strings(db)
    for reason, titles in failed.items():
        more = f" and {len(titles) - 1} more towers" if titles[1:] else ""
        log.warning(f"The photos of {titles[0]}{more} could not be posed: {reason}")


def _scenes(engine: sa.Engine, group: _Group, results: Generator[Posed]) -> Posed:
    """A failure is not stored, so the next run tries again."""
    if not group.can_be_posed:
        return []
    if group.needs_posing:
        if isinstance(scenes := next(results), str):
            return scenes
        poses, change = as_poses(scenes), photos.update().values(posed_with=group.posed_with)
        with writing(engine) as db:
            rows = [{"photo": photo, "pose": poses.get(photo)} for photo in group.ids]
            db.execute(change.where(photos.c.id == sa.bindparam("photo")), rows)
    with engine.begin() as db:
        posed = sa.select(photos.c.id, photos.c.pose).where(photos.c.pose.is_not(None))
        posed = posed.where(photos.c.id.in_(group.ids)).order_by(photos.c.id)
        return from_poses({row.id: row.pose for row in db.execute(posed)})


def _groups(engine: sa.Engine) -> list[_Group]:
    shown = sa.select(sa.func.count()).where(spots.c.photo_id == photos.c.id, schema.is_shown)
    columns = (column for column in photos.c if column is not photos.c.pose)
    query = sa.select(*columns, outcomes.c.strings, shown.scalar_subquery().label("spots"))
    with engine.begin() as db:
        paths = {photo: home.path for photo, home in homes(db).items()}
        known = {row.id: row for row in db.execute(towers.select())}
        members: dict[int | Path, list[Any]] = defaultdict(list)
        # Photos that an earlier format read are matched once they have been inspected again.
        for row in db.execute(query.select_from(schema.with_outcomes).where(photos.c.tagged)):
            tower = known.get(row.tower_id)
            members[(tower.structure or tower.id) if tower else paths[row.id].parent].append(row)
    groups = []
    for key, rows in members.items():
        rows.sort(key=lambda row: (row.taken or datetime.min, paths[row.id]))
        name = title(known[key].line, known[key].name) if isinstance(key, int) else None
        groups.append(_Group(name, rows, [paths[row.id] for row in rows]))
    return groups


def _hash(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]
