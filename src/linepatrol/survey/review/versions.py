"""Telling whether a finding, photo or tower is still as its reviewer saw it.

A version is a checksum of all that a decision can depend on. So it follows every writer, an
inspection too, and an undo gives the earlier version back.
"""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from linepatrol.core.errors import LinepatrolError
from linepatrol.survey.review import history
from linepatrol.survey.review.edits import structures
from linepatrol.survey.review.log import OF_A_FINDING, SIGNATURE, effect_of, shows
from linepatrol.survey.store.database import among, chunks, setting
from linepatrol.survey.store.schema import EDGES, PLACE, is_shown, photos, spots, towers
from linepatrol.survey.towers.register import title
from linepatrol.survey.towers.unknowns import count_unknowns

Kind = Literal["finding", "photo", "tower", "repair", "detail"]
Versions = dict[Kind, dict[int, int]]
"""By kind and id."""
GONE = 0
"""The version of what is no longer there."""
EXPLAINED = 20


@dataclass(frozen=True)
class Change:
    """Something that is not as it was seen: its `version` and state `now`, and who did what."""

    kind: Kind
    id: int
    version: int
    title: str
    now: str
    history: list[history.Event]


class Conflict(LinepatrolError):
    """Nothing was saved, because someone else changed it first.

    `changes` explains the first few. `versions` has the present version of all that is stale: to
    override the change, decide again with those.
    """

    def __init__(self, changes: list[Change], versions: Versions) -> None:
        first = changes[0]
        who = f" It was last changed by {first.history[0].who}." if first.history else ""
        more = sum(map(len, versions.values())) - 1
        others = f" {more} more have changed too." if more else ""
        super().__init__(
            f"Not saved: {first.title} has changed since you saw it. It is now {first.now}."
            f"{who}{others}"
        )
        self.changes, self.versions = changes, versions


def _checksum(*columns: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    return sa.func.crc32(sa.cast(sa.func.json_array(*columns), sa.LargeBinary))


# In hundredths of a pixel, since writing out fractions would take most of a long list's time.
_BOX = [sa.cast(spots.c[edge] * 100, sa.Integer) for edge in EDGES]
_DECIDED = spots.c[("id", "string", *OF_A_FINDING, *PLACE, *SIGNATURE)]
finding_version = sa.func.sum(_checksum(*_DECIDED, *_BOX)) + 1
"""For shown spots that are grouped by finding."""
_boxes = sa.select(sa.func.sum(_checksum(spots.c.id, spots.c.finding, *_BOX)))
_boxes = _boxes.where(spots.c.photo_id == photos.c.id, is_shown).correlate(photos)
_MARKED = photos.c["checked", "judgeable", "tower_id", "placed_by"]
photo_version = _checksum(*_MARKED, _boxes.scalar_subquery()) + 1


def versions_of(db: sa.Connection, kind: Kind, ids: Collection[int]) -> dict[int, int]:
    if kind == "tower":
        return dict.fromkeys(ids, GONE) | _of_towers(db, ids)
    key, query = photos.c.id, sa.select(photos.c.id, photo_version)
    if kind == "finding":
        key = spots.c.finding
        query = sa.select(key, finding_version).where(is_shown).group_by(key)
    rows = (row for chunk in chunks(ids) for row in db.execute(query.where(key.in_(chunk))))
    return dict.fromkeys(ids, GONE) | {row[0]: row[1] for row in rows}


def touched_by(db: sa.Connection, step: int) -> Versions:
    """The present versions of all that a step changed."""
    own = among(db, spots.c.id, effect_of(db, step, spots).before)
    ids: dict[Kind, Collection[int]] = {
        "finding": {spot.finding for spot in own},
        "photo": effect_of(db, step, photos).before,
        "tower": effect_of(db, step, towers).before,
    }
    return {kind: versions_of(db, kind, keys) for kind, keys in ids.items() if keys}


def require(db: sa.Connection, seen: Mapping[Kind, Mapping[int, int]], now: Versions) -> None:
    """Raises `Conflict` unless each version in `now` is the one that was `seen`."""
    stale: Versions = {}
    for kind, versions in now.items():
        for key, version in versions.items():
            if seen.get(kind, {}).get(key) != version:
                stale.setdefault(kind, {})[key] = version
    if listed := [(kind, *entry) for kind, versions in stale.items() for entry in versions.items()]:
        raise Conflict([_change(db, *entry) for entry in listed[:EXPLAINED]], stale)


def _of_towers(db: sa.Connection, ids: Collection[int]) -> dict[int, int]:
    """A sign-off vouches for certain photos in spite of certain unknowns, so those are in it."""
    groups, unknowns, usual = structures(db, ids), count_unknowns(db), setting(db, "strings")
    query = sa.select(photos.c.tower_id, sa.func.count(), sa.func.sum(photos.c.id))
    query = query.group_by(photos.c.tower_id)
    shown = {
        tower: (count, total)
        for chunk in chunks(row.id for rows in groups for row in rows)
        for tower, count, total in db.execute(query.where(photos.c.tower_id.in_(chunk)))
    }
    versions: dict[int, int] = {}
    for rows in groups:
        state = [
            (row.counted, row.signed, row.expected, shown.get(row.id), unknowns[row.id].total())
            for row in rows
        ]
        checksum = zlib.crc32(repr([usual, state]).encode()) + 1
        versions |= {row.id: checksum for row in rows if row.id in ids}
    return versions


def _change(db: sa.Connection, kind: Kind, key: int, version: int) -> Change:
    name, now, events = f"{kind} {key}", "gone", {}
    if kind == "finding":
        own = among(db, spots.c.finding, [key])
        if shown := list(filter(shows, own)):
            given = {name: getattr(shown[0], name) for name in (*OF_A_FINDING, *PLACE)}
            now = history.describe({name: value for name, value in given.items() if value})
        elif own := among(db, spots.c.id, [key]):
            now = f"part of finding {own[0].finding}" if shows(own[0]) else "gone"
        events = {key: next(iter(history.of_findings(db, own).values()), [])}
    elif kind == "photo":
        for row in among(db, photos.c.id, [key]):
            homes = among(db, towers.c.id, [row.tower_id or 0])
            now = history.describe({"checked": row.checked})
            now += f", at {title(homes[0].line, homes[0].name)}" if homes else ", with no tower"
        events = history.of_photos(db, [key], spots=True)
    else:
        for row in among(db, towers.c.id, [key]):
            name = f"tower {title(row.line, row.name)}"
            count = len(among(db, photos.c.tower_id, [key]))
            now = history.describe({"signed": row.signed, "counted": row.counted})
            now += f", with {count} photo{'s' * (count != 1)}"
        events = history.of_towers(db, [key])
    return Change(kind, key, version, name, now, events.get(key, []))
