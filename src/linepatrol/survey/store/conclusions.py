"""Reading findings and towers from the cache of conclusions."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import sqlalchemy as sa

from linepatrol.survey.record.coverage import PhotoEvidence, cover
from linepatrol.survey.record.deciding import Structure
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.states import NEEDS_CREW, TO_WATCH, Tower, state_of
from linepatrol.survey.store.concluding import EVIDENCE, FINDING, TOWER
from linepatrol.survey.store.database import Condition, Db, among, one_of
from linepatrol.survey.store.observations import homes
from linepatrol.survey.store.schema import (
    finding_states,
    is_flown,
    photo_states,
    spot_states,
    tower_states,
    towers,
)
from linepatrol.survey.store.towers import tower_rows

NO_TOWER = 0
"""The id that stands for the photos that have no tower."""
REPLACED = "Another photo has since replaced this file."
MOST_LIKELY_FIRST = finding_states.c.rank, finding_states.c.id


def read_findings(
    db: Db,
    *only: Condition,
    by_id: Mapping[int | None, Tower] | None = None,
    files: Mapping[int, tuple[Path, bool]] | None = None,
) -> list[Finding]:
    """Most likely first. Whoever has read the towers and the photos' `files` can pass them."""
    query = sa.select(finding_states.c.body).where(*only).order_by(*MOST_LIKELY_FIRST)
    findings = list(map(FINDING.validate_json, db.scalars(query)))
    if not findings:
        return []
    files = files or homes(db, {seen.photo_id for f in findings for seen in f.every_sighting})
    if by_id is None:
        rows = among(db, tower_states.c.id, {finding.tower_id for finding in findings})
        by_id = {row.id: TOWER.validate_json(row.body) for row in rows}
    for finding in findings:
        finding.tower = by_id.get(finding.tower_id, finding.tower)
        for seen in finding.every_sighting:
            seen.photo = files[seen.photo_id][0]
        if files[finding.sightings[0].photo_id][1]:
            finding.note = f"{finding.note} {REPLACED}".strip()
    return findings


def findings_by_id(db: Db, ids: Iterable[int]) -> list[Finding]:
    return read_findings(db, one_of(finding_states.c.id, ids), finding_states.c.is_listed)


def on_orders(db: Db, names: Iterable[str]) -> list[Finding]:
    return read_findings(db, one_of(finding_states.c.work_order, names), finding_states.c.is_listed)


def named_strings(db: Db) -> int:
    return len({finding.work_order for finding in read_findings(db) if finding.place})


def open_defects(db: Db) -> dict[str, str]:
    """By the key of each of their sightings, the confirmed ones' work orders."""
    calling = finding_states.c.work.in_((NEEDS_CREW, TO_WATCH))
    findings = read_findings(db, calling)
    return {seen.key: finding.work_order for finding in findings for seen in finding.every_sighting}


def orders_in(db: Db, photos: Iterable[int]) -> set[str]:
    names = sa.select(spot_states.c.work_order).where(one_of(spot_states.c.photo_id, photos))
    return set(db.scalars(names))


def findings_around(db: Db, photos: Collection[int]) -> list[Finding]:
    """All at the structures of these photos, and for one that has none, on its strings."""
    firsts = sa.select(photo_states.c.structure).where(one_of(photo_states.c.id, photos))
    there = sa.select(photo_states.c.id).where(photo_states.c.structure.in_(firsts))
    names = orders_in(db, {*photos, *db.scalars(there)})
    return read_findings(db, one_of(finding_states.c.work_order, names))


def read_towers(db: Db, only: Collection[int | None] | None = None) -> list[Tower]:
    """In the list's order. With `only`, those towers and the rest of their structures."""
    query = sa.select(tower_states.c.body).join(towers, towers.c.id == tower_states.c.id)
    if only is not None:
        query = query.where(one_of(towers.c.id, (row.id for row in tower_rows(db, only))))
    bodies = db.scalars(query.where(tower_states.c.is_listed).order_by(towers.c.rank, towers.c.id))
    listed = list(map(TOWER.validate_json, bodies))
    return listed + (_no_tower(db) if only is None or not all(only) else [])


def tower_titles(db: Db) -> dict[int, str]:
    listed = set(db.scalars(sa.select(tower_states.c.id).where(tower_states.c.is_listed)))
    titles = {row.id: row.title for row in tower_rows(db) if row.id in listed}
    return titles | {NO_TOWER: Tower(None).title}


def structures(db: Db, ids: Collection[int]) -> list[Structure]:
    """The first tower of each, with what a statement about it rests on."""
    firsts = {row.first for row in tower_rows(db, ids)}
    return [
        (TOWER.validate_json(row.body), EVIDENCE.validate_json(row.evidence))
        for row in among(db, tower_states.c.id, firsts)
    ]


def _no_tower(db: Db) -> list[Tower]:
    """Its photos are concluded in bunches, so it is summed up here."""
    own = sa.select(*photo_states.c["flaw", "fully_checked"])
    rows = db.execute(own.where(photo_states.c.structure.is_(None), is_flown)).all()
    tower = Tower(None, photos=len(rows), checked=sum(row.fully_checked for row in rows))
    tower.covered = cover([PhotoEvidence(row.flaw) for row in rows])
    findings = sa.select(*finding_states.c["status", "is_carried", "work"])
    findings = findings.where(finding_states.c.tower_id.is_(None), finding_states.c.is_listed)
    for (status, is_carried, work), count in Counter(db.execute(findings)).items():
        tower.add(status, is_carried, work, count)
    tower.state = state_of([tower])
    return [tower] if tower.photos or tower.work else []
