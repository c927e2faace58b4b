"""The cache of conclusions. What changes their inputs brings it up to date before it commits."""

from collections.abc import Collection, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from linepatrol.survey.record.conclude import conclude, work_of
from linepatrol.survey.record.facts import Setting
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.observations import key_of
from linepatrol.survey.record.signing import TowerEvidence
from linepatrol.survey.record.statements import CONFIRMED
from linepatrol.survey.record.states import Tower
from linepatrol.survey.store.database import Db, one_of, put
from linepatrol.survey.store.facts import Unit, known_as, read_facts, units_of
from linepatrol.survey.store.places import photo_homes, resolve_places
from linepatrol.survey.store.schema import (
    CACHE,
    concluded,
    finding_states,
    photo_states,
    photos,
    spot_states,
    tower_states,
    towers,
    with_states,
)
from linepatrol.survey.store.settings import read_setting
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.store.unknowns import read_unknowns
from linepatrol.survey.towers.register import FOLDER, LIST, TowerRef, TowerRow
from linepatrol.survey.towers.unknowns import Unknown

FINDING, TOWER, EVIDENCE = TypeAdapter(Finding), TypeAdapter(Tower), TypeAdapter(TowerEvidence)
_UNKNOWNS = TypeAdapter(list[Unknown])
_FILLED_IN_WHEN_READ: dict[str, Any] = {
    "tower": True,
    "sightings": {"__all__": {"photo"}},
    "earlier": {"__all__": {"photo"}},
}
_RELEASE = version("linepatrol")
AT_ONCE = 2000
"""Photos whose facts are read together."""
MANY_VIEWS, LONE = 4, 0.5
"""A defect that only one of so many views shows ranks as if it had this share of its score."""


def is_current(db: Db) -> bool:
    """It is not once it has been deleted, or if the release or the setting is another."""
    return bool(db.scalar(sa.select(concluded.c.setting)) == _mark(read_setting(db)))


def forget(db: Db) -> None:
    for table in CACHE:
        db.execute(table.delete())


def settle(db: Db, named: Collection[int] = ()) -> list[Finding]:
    """After a change that may reach any tower, conclude those that it has reached.

    `named` are photos of which more has been seen or said. Gives the findings that it concluded.
    """
    if not is_current(db):
        forget(db)
        put(db, concluded, [{"setting": _mark(read_setting(db))}])
    resolve_places(db)
    rows = tower_rows(db)
    moved, firsts = _rehome(db, None)
    refs = known_as(db, rows)
    given = {row.id: row.given for row in db.execute(sa.select(*tower_states.c["id", "given"]))}
    firsts |= {row.first for row in rows if given.get(row.id) != _given(row, refs[row.first])}
    db.execute(tower_states.delete().where(tower_states.c.id.not_in(sa.select(towers.c.id))))
    findings = _conclude(db, {*named, *moved}, firsts)
    _follow_unknowns(db)
    return findings


def refresh(db: Db, named: Collection[int] = (), at: Collection[int] = ()) -> list[Finding]:
    """Conclude only the towers of the `named` photos, and those `at` these ids."""
    is_unsure = photos.c.rival.is_not(None) | (
        photo_states.c.structure.is_(None) & (photos.c.visit > 0)
    )
    unsure = sa.select(*photo_states.c["id", "has_finding", "judgeable"]).select_from(with_states)
    unsure = unsure.where(one_of(photos.c.id, named), is_unsure).order_by(photos.c.id)
    before = db.execute(unsure).all()
    _, firsts = _rehome(db, named)
    findings = _conclude(db, named, {*at, *firsts})
    # What a photo with no sure tower shows counts against others.
    if db.execute(unsure).all() != before:
        _follow_unknowns(db)
    return findings


def stored_unknowns(db: Db, firsts: Collection[int]) -> dict[int, list[Unknown]]:
    return _unknowns(db, one_of(tower_states.c.id, firsts))


def _mark(setting: Setting) -> str:
    rules = {
        key: (
            flight.name,
            flight.profile.severities,
            flight.profile.rules,
            flight.profile.catalogue,
        )
        for key, flight in sorted(setting.flights.items())
    }
    return key_of(
        _RELEASE, setting.own, rules, setting.parts, setting.strings, setting.strings_before
    )


def _checksum(*state: object) -> int:
    return int(key_of(*state)[:15], 16)


def _given(row: TowerRow, refs: Collection[TowerRef]) -> int:
    return _checksum(row, refs)


def _rehome(db: Db, only: Collection[int] | None) -> tuple[list[int], set[int]]:
    """Gives the photos whose tower or proposals have changed, and their old and new structures."""
    homes = list(photo_homes(db, only))
    wanted = None if only is None else {tower for _, tower in homes}
    first_of = {row.id: row.first for row in tower_rows(db, wanted)}
    changed: list[dict[str, Any]] = []
    firsts: set[int] = set()
    for row, tower in homes:
        first = first_of.get(tower or 0)
        if (given := _checksum(tower, first, row[:-2])) != row.given:
            home = {"tower_id": tower if first else None, "structure": first}
            changed.append({"id": row.id, "given": given} | home)
            firsts.update(filter(None, (first, row.structure)))
    put(db, photo_states, changed)
    return [row["id"] for row in changed], firsts


def _follow_unknowns(db: Db) -> None:
    now, before = read_unknowns(db), _unknowns(db, tower_states.c.unknowns != "[]")
    changed = {first for first in now.keys() | before.keys() if now.get(first) != before.get(first)}
    _conclude(db, (), changed, now)


def _unknowns(db: Db, only: sa.ColumnElement[bool]) -> dict[int, list[Unknown]]:
    rows = db.execute(sa.select(*tower_states.c["id", "unknowns"]).where(only))
    return {key: _UNKNOWNS.validate_json(text) for key, text in rows}


def _conclude(
    db: Db,
    named: Collection[int],
    firsts: Collection[int],
    unknowns: Mapping[int, list[Unknown]] | None = None,
) -> list[Finding]:
    at = db.scalars(sa.select(photo_states.c.structure).where(one_of(photo_states.c.id, named)))
    rows = tower_rows(db, {*firsts, *at})
    if unknowns is None:
        unknowns = stored_unknowns(db, {row.first for row in rows})
    setting, findings, some, size = read_setting(db), [], [], 0
    for unit in (units := units_of(db, rows, named)):
        some.append(unit)
        if (size := size + len(unit.photos) + 1) >= AT_ONCE or unit is units[-1]:
            findings += _store(db, some, setting, unknowns)
            some, size = [], 0
    return findings


def _store(
    db: Db, units: Sequence[Unit], setting: Setting, unknowns: Mapping[int, list[Unknown]]
) -> list[Finding]:
    ids = [photo for unit in units for photo in unit.photos]
    homes = sa.select(*photo_states.c["id", "tower_id", "structure", "given"])
    kept = {
        row.id: row._asdict() for row in db.execute(homes.where(one_of(photo_states.c.id, ids)))
    }
    rows: dict[sa.Table, list[dict[str, Any]]] = {
        table: [] for table in (photo_states, spot_states, finding_states, tower_states)
    }
    findings = []
    for facts in read_facts(db, units, setting, unknowns):
        conclusion = conclude(facts)
        findings += conclusion.findings
        rows[photo_states] += [photo._asdict() | kept[photo.id] for photo in conclusion.photos]
        rows[spot_states] += [spot._asdict() for spot in conclusion.spots]
        rows[finding_states] += [_row(one, work_of(one, facts)) for one in conclusion.findings]
        for row, tower in zip(facts.towers, conclusion.towers, strict=True):
            # A folder whose photos have all been taken out was no tower of this line.
            is_emptied = any(photo.is_removed for photo in conclusion.photos) and not facts.unknowns
            is_awaited = row.source == LIST or (row.source == FOLDER and not is_emptied)
            own = list(facts.unknowns) if row.id == row.first else []
            rows[tower_states].append(
                {"id": row.id, "given": _given(row, facts.known_as), "version": tower.version}
                | {"is_listed": bool(tower.photos or tower.work) or is_awaited}
                | {"unknowns": _UNKNOWNS.dump_json(own).decode()}
                | {"body": TOWER.dump_json(tower).decode()}
                | {"evidence": EVIDENCE.dump_json(conclusion.evidence).decode()}
            )
    db.execute(finding_states.delete().where(one_of(finding_states.c.photo_id, ids)))
    for table, made in rows.items():
        put(db, table, made)
    return findings


def _row(finding: Finding, work: str) -> dict[str, Any]:
    scores = [1 if seen.score is None else seen.score for seen in finding.sightings]
    is_lone = (
        len(scores) == 1 and (finding.views or 0) >= MANY_VIEWS and finding.status != CONFIRMED
    )
    copied = ("id", "tower_id", "work_order", "status", "label", "severity", "version")
    return {name: getattr(finding, name) for name in (*copied, "is_carried", "is_listed")} | {
        "photo_id": finding.sightings[0].photo_id,
        "work": work,
        "likelihood": max(scores),
        "rank": -max(scores) * (LONE if is_lone else 1),
        "body": FINDING.dump_json(finding, exclude=_FILLED_IN_WHEN_READ).decode(),
    }
