"""What matching reads of a survey's photos, and where it notes how far it has come."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from linepatrol.core.boxes import Box
from linepatrol.photos.tags import Position, on_earth
from linepatrol.survey.geometry.optics import Optics
from linepatrol.survey.record.observations import key_of
from linepatrol.survey.record.statements import REJECTED
from linepatrol.survey.store import concluding, schema
from linepatrol.survey.store.database import Condition, Db, now, one_of, update_each
from linepatrol.survey.store.observations import homes
from linepatrol.survey.store.schema import looks, photo_states, photos, spot_states, spots
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.towers.neighbours import Site, sites


class ToMatch(NamedTuple):
    """A photo. `strings` and `spots` count those that it shows."""

    path: Path
    id: int
    digest: str
    width: int
    height: int
    taken: datetime | None
    latitude: float | None
    longitude: float | None
    yaw: float | None
    pitch: float | None
    target_latitude: float | None
    target_longitude: float | None
    optics: Sequence[float | None] | None
    run: str
    matched_with: str | None
    strings: int | None
    spots: int

    @property
    def position(self) -> Position | None:
        return on_earth(self.latitude, self.longitude)

    @property
    def target(self) -> Position | None:
        return on_earth(self.target_latitude, self.target_longitude)

    @property
    def lens(self) -> Optics:
        return Optics(*self.optics or ())


@dataclass(frozen=True)
class Group:
    """A structure's photos in the order taken; with no `title`, a folder's towerless ones."""

    title: str | None
    site: Site
    rows: list[ToMatch]

    @property
    def ids(self) -> list[int]:
        return [row.id for row in self.rows]

    @cached_property
    def matched_with(self) -> str:
        photos = ((r.digest, r.position, r.yaw, r.pitch, r.run, r.spots) for r in self.rows)
        return key_of(bool(self.title), self.site, *photos)

    @property
    def is_matched(self) -> bool:
        return {row.matched_with for row in self.rows} == {self.matched_with}


# An alarm that other views overrule is weighed again whenever its tower is matched.
_IS_SHOWN = spot_states.c.finding.is_not(None) | spot_states.c.is_reported


def photos_to_match(db: Db) -> list[Group]:
    rows = tower_rows(db)
    titles, listed = {row.id: row.title for row in rows}, sites(rows)
    groups: dict[int | Path, list[ToMatch]] = defaultdict(list)
    for structure, row in _photos(db, schema.is_flown, homes(db)):
        groups[structure or row.path.parent].append(row)
    return [
        Group(titles[key], listed.get(key, Site()), own)
        if isinstance(key, int)
        else Group(None, Site(), own)
        for key, own in groups.items()
    ]


def unpaired_photos(
    db: Db, near: Collection[int] | None
) -> list[tuple[list[ToMatch], list[ToMatch]]]:
    """By structure: the photos of findings that only earlier flights show, and this flight's.

    With photos that are `near`, only at their structures.
    """
    states, first = schema.finding_states, photo_states.c.structure
    left = sa.select(spot_states.c.photo_id).where(states.c.is_carried, states.c.status != REJECTED)
    left = left.join(states, states.c.id == spot_states.c.finding)
    if near is not None:
        firsts = set(db.scalars(sa.select(first).where(one_of(photo_states.c.id, near))))
        left = left.where(states.c.photo_id.in_(sa.select(photo_states.c.id).where(_at(firsts))))
    if not (earlier := set(db.scalars(left))):
        return []
    towers: dict[int | None, tuple[list[ToMatch], list[ToMatch]]] = defaultdict(lambda: ([], []))
    for structure, row in _photos(db, one_of(photos.c.id, earlier), homes(db, earlier)):
        towers[structure][0].append(row)
    is_flagged = _at(towers), schema.is_flown, photo_states.c.has_finding
    ids = db.scalars(sa.select(photo_states.c.id).where(*is_flagged)).all()
    for structure, row in _photos(db, one_of(photos.c.id, ids), homes(db, ids)):
        towers[structure][1].append(row)
    return [both for both in towers.values() if both[1]]


def _at(structures: Collection[int | None]) -> Condition:
    there = one_of(photo_states.c.structure, structures)
    return there | photo_states.c.structure.is_(None) if None in structures else there


def _photos(
    db: Db, only: Condition, paths: Mapping[int, tuple[Path, bool]]
) -> list[tuple[int | None, ToMatch]]:
    """With their structures, in the order taken."""
    is_shown = spot_states.c.photo_id == photos.c.id, _IS_SHOWN
    shown = sa.select(sa.func.count()).where(*is_shown).scalar_subquery()
    query = sa.select(
        photo_states.c.structure, *photos.c[ToMatch._fields[1:-2]], looks.c.strings, shown
    )
    query = query.select_from(schema.with_states.join(looks, schema.is_standing)).where(only)
    rows = [(first, ToMatch(paths[key][0], key, *rest)) for first, key, *rest in db.execute(query)]
    return sorted(rows, key=lambda pair: (pair[1].taken or datetime.min, pair[1].path))


def shown_boxes(db: Db, ids: Iterable[int]) -> dict[str, Box]:
    """By key, the spots of these photos that a reviewer sees, and where."""
    query = sa.select(spots.c.key, spot_states.c.box).join(spots, spots.c.id == spot_states.c.id)
    there = one_of(spot_states.c.photo_id, ids), _IS_SHOWN
    return {key: tuple(box) for key, box in db.execute(query.where(*there))}


def mark_matched(db: Db, group: Group, batch: str | None) -> None:
    """Its photos' optics are kept, since their card may be out when the tower is matched again."""
    done = {"matched_with": group.matched_with, "batch": batch, "matched_at": now()}
    update_each(db, photos, {row.id: done | {"optics": row.optics} for row in group.rows})
    concluding.refresh(db, group.ids)
