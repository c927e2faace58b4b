"""Matching a survey's photos, tower by tower. Each is saved as it is done, so that it resumes."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from linepatrol.core.progress import OnProgress, Progress
from linepatrol.photos.earth import east_and_north
from linepatrol.photos.tags import Position
from linepatrol.survey.geometry.poses.cameras import Scene, as_poses, from_poses
from linepatrol.survey.geometry.poses.posing import Shot, pose
from linepatrol.survey.pipeline.joining import overlapping
from linepatrol.survey.pipeline.locating import Proposals, locate
from linepatrol.survey.store import matching
from linepatrol.survey.store.database import Engine, writing
from linepatrol.survey.store.matching import ToMatch
from linepatrol.survey.store.observations import add_batch, add_links, read_photos

log = logging.getLogger(__name__)

FEWEST = 3
"""With fewer photos that show something, nothing can be confirmed by a third view."""
Posed = list[Scene] | str
Poses = Callable[[Sequence[Sequence[Shot]]], Generator[Posed]]
"""Maps each tower's shots to its scenes, or to what went wrong, in their order."""


@dataclass(frozen=True)
class _Group:
    """A structure's photos in the order taken; with no `title`, a folder's towerless ones."""

    title: str | None
    rows: list[ToMatch]

    @property
    def ids(self) -> list[int]:
        return [row.id for row in self.rows]

    @property
    def origin(self) -> Position | None:
        return next(filter(None, (row.position for row in self.rows)), None)

    @property
    def posed_with(self) -> str:
        return _hash((r.digest, r.latitude, r.longitude, r.yaw, r.pitch) for r in self.rows)

    @property
    def matched_with(self) -> str:
        return _hash([self.posed_with, bool(self.title), *((r.run, r.spots) for r in self.rows)])

    @property
    def can_be_posed(self) -> bool:
        return bool(self.title) and sum(bool(r.strings or r.spots) for r in self.rows) >= FEWEST

    @property
    def needs_posing(self) -> bool:
        return self.can_be_posed and {row.posed_with for row in self.rows} != {self.posed_with}

    def shots(self) -> list[Shot]:
        shots, origin = [], self.origin
        for row in self.rows:
            place = east_and_north(row.position, origin) if origin and row.position else None
            shots.append(Shot(row.id, row.path, row.digest, place, row.yaw, row.pitch))
        return shots


def match_photos(
    engine: Engine, folder: Path, poses: Poses | None, on_progress: OnProgress
) -> None:
    """Without `poses` it poses here."""
    with engine.begin() as db:
        every = [_Group(*group) for group in matching.photos_to_match(db)]
    groups = [
        group
        for group in every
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
            if isinstance(scenes := _scenes(engine, group, results), str):
                failed[scenes].append(group.title or "")
                scenes = []
            nearly_done = partial(within, len(group.rows), Progress("matching", 9, 10))
            _match(engine, folder, group, scenes, nearly_done)
            done += len(group.rows)
            on_progress(Progress("matching", done, total))
    for reason, titles in failed.items():
        more = f" and {len(titles) - 1} more towers" if titles[1:] else ""
        log.warning(f"The photos of {titles[0]}{more} could not be posed: {reason}")


def _scenes(engine: Engine, group: _Group, results: Generator[Posed]) -> Posed:
    """A failure is not stored, so the next run tries again."""
    if not group.can_be_posed:
        return []
    if group.needs_posing:
        if isinstance(scenes := next(results), str):
            return scenes
        poses = as_poses(scenes)
        with writing(engine) as db:
            matching.store_poses(db, {key: poses.get(key) for key in group.ids}, group.posed_with)
    with engine.begin() as db:
        return from_poses(matching.read_poses(db, group.ids))


def _match(
    engine: Engine, folder: Path, group: _Group, scenes: list[Scene], update: Callable[[], None]
) -> None:
    with engine.begin() as db:
        by_id = {photo.id: photo for photo in read_photos(db, group.ids)}
        shown = matching.shown_boxes(db, group.ids)
    photos, proposed = [by_id[key] for key in group.ids], Proposals()
    try:
        proposed = locate(scenes, photos, shown, group.origin) if scenes else proposed
    except (ArithmeticError, LookupError, ValueError) as error:  # degenerate geometry
        log.warning(f"The strings of {group.title} could not be located: {error!r}")
    for links in overlapping(folder, list(zip(group.rows, photos, strict=True)), shown, proposed):
        proposed.links |= links
        update()
    with writing(engine) as db:
        if proposed.batch:
            add_batch(db, proposed.batch, proposed.strings, proposed.placings)
        add_links(db, proposed.links)
        matching.mark_matched(db, group.ids, group.matched_with, proposed.batch)


def _hash(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]
