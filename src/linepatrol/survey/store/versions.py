"""Telling whether a finding, photo or tower is still as its reviewer saw it.

A version is a checksum of all that a decision can depend on. So it follows every writer, an
inspection too, and an undo gives the earlier version back.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from linepatrol.core.errors import LinepatrolError
from linepatrol.core.wording import counted
from linepatrol.survey.record import history, statements
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.profile import UNRATED
from linepatrol.survey.record.statements import PLACE, Statement
from linepatrol.survey.store import schema
from linepatrol.survey.store.conclusions import findings_by_id, structures, tower_titles
from linepatrol.survey.store.database import Db, among, one_of
from linepatrol.survey.store.saying import photo_ids
from linepatrol.survey.store.schema import finding_states, photo_states, spot_states, tower_states
from linepatrol.survey.store.statements import on_photos, place_key, read_statements
from linepatrol.survey.store.towers import tower_rows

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


def versions_of(db: Db, kind: Kind, ids: Collection[int]) -> dict[int, int]:
    """A repair's id is that of one of its order's findings."""
    if kind == "repair":
        known = {finding.id: finding.repair_version for finding in findings_by_id(db, ids)}
    else:
        table = {"finding": finding_states, "photo": photo_states, "tower": tower_states}[kind]
        query = sa.select(table.c.id, table.c.version).where(one_of(table.c.id, ids))
        known = dict(db.execute(query).all())
    return dict.fromkeys(ids, GONE) | known


def touched_by(db: Db, step: Sequence[Statement]) -> Versions:
    """The present versions of all that a step's statements are about."""
    said = [one for one in step if one.kind != statements.Kind.NAME]
    keys = {key for one in said for key in one.values.get("from", ())}
    keys |= {seen.spot for one in said for seen in one.spots}
    own = sa.select(schema.spots.c.id).where(one_of(schema.spots.c.key, keys))
    findings = set(db.scalars(sa.select(spot_states.c.finding).where(spot_states.c.id.in_(own))))
    of_towers = [one for one in said if one.is_about_tower]
    refs = (place_key(one.tower) for one in of_towers if one.tower)
    at = [row.tower_id for row in among(db, schema.places.c.key, refs)]
    looked = photo_ids(db, [one for one in said if one.subject_kind == statements.Kind.LOOK])
    at += [row.tower_id for row in among(db, photo_states.c.id, looked) if row.tower_id]
    is_repair = any(one.subject_kind == statements.Kind.REPAIR for one in said)
    ids: dict[Kind, Collection[int]] = {
        "repair" if is_repair else "finding": findings - {None},
        "photo": photo_ids(db, [one for one in said if not one.spots and not one.is_about_tower]),
        "tower": [row.id for row in tower_rows(db, at)] if at else [],
    }
    return {kind: versions_of(db, kind, keys) for kind, keys in ids.items() if keys}


def require(db: Db, seen: Mapping[Kind, Mapping[int, int]], now: Versions) -> None:
    """Raises `Conflict` unless each version in `now` is the one that was `seen`."""
    stale: Versions = {}
    for kind, versions in now.items():
        for key, version in versions.items():
            if seen.get(kind, {}).get(key) != version:
                stale.setdefault(kind, {})[key] = version
    if listed := [(kind, *entry) for kind, versions in stale.items() for entry in versions.items()]:
        raise Conflict([_change(db, *entry) for entry in listed[:EXPLAINED]], stale)


def _change(db: Db, kind: Kind, key: int, version: int) -> Change:
    name, now, events = f"{kind} {key}", "gone", []
    if kind == "photo":
        for row in among(db, photo_states.c.id, [key]):
            now = history.describe(
                {"removed": True} if row.is_removed else {"checked": row.checked}
            )
            now += (
                f", at {tower_titles(db).get(row.tower_id)}" if row.tower_id else ", with no tower"
            )
        digests = (row.digest for row in among(db, schema.photos.c.id, [key]))
        events = history.events(read_statements(db, on_photos(digests)))
    elif kind == "tower":
        for tower, evidence in structures(db, [key]):
            name = f"tower {tower.title}"
            now = history.describe({"signed": tower.covered.signed_by, "count": tower.expected})
            now += f", with {counted(tower.photos, 'photo')}"
            now += f" ({tower.remarks})" if tower.remarks else ""
            events = history.events(
                read_statements(db, one_of(schema.statements.c.id, evidence.said))
            )
    else:
        numbers = (row.finding for row in among(db, spot_states.c.id, [key]))
        for finding in findings_by_id(db, [key]) or findings_by_id(db, numbers):
            name, now = _finding_now(finding, key, is_repair=kind == "repair")
            there = on_photos(seen.digest for seen in finding.every_sighting)
            keys = {seen.key for seen in finding.every_sighting}
            events = history.events(read_statements(db, there), keys)
    return Change(kind, key, version, name, now, events)


def _finding_now(finding: Finding, asked: int, is_repair: bool) -> tuple[str, str]:
    if is_repair:
        day = finding.repaired_on
        return f"work order {finding.work_order}", f"repaired on {in_words(day)}" if day else "open"
    if finding.id != asked:
        return f"finding {asked}", f"part of finding {finding.id}"
    given = {
        "status": finding.status,
        "severity": "" if finding.severity == UNRATED else finding.severity,
    }
    given |= {"note": finding.note, "label": finding.label, "disc": finding.typed["disc"]}
    given |= {part: getattr(finding, part) for part in PLACE}
    return f"finding {asked}", history.describe({k: value for k, value in given.items() if value})
