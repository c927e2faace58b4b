"""Towers as a reviewer sees them: all in a list, or one with its strings and visits."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from linepatrol.survey.record.compare import may_be_one
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.statements import CONFIRMED, REJECTED
from linepatrol.survey.store.conclusions import NO_TOWER, findings_by_id, read_findings, read_towers
from linepatrol.survey.store.database import Db, Row, one_of
from linepatrol.survey.store.observations import homes
from linepatrol.survey.store.schema import (
    finding_states,
    is_flown,
    photo_states,
    photos,
    with_states,
)
from linepatrol.survey.store.sheets import DiscView, StringView, other_views, sheets
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.store.versions import versions_of
from linepatrol.survey.store.views import FindingView, RepairView, finding_views, short_name

_IS_LEFT = finding_states.c.is_carried, finding_states.c.is_listed


@dataclass(frozen=True)
class TowerView:
    """With the id 0, the photos that have no tower. `strings` were judged, of `expected`."""

    id: int
    version: int
    line: str
    name: str
    title: str
    latitude: float | None
    longitude: float | None
    position_of: str
    state: str
    coverage: str
    needs_flying: bool
    remarks: str
    lapse: str
    missing: str
    waiting: str
    signed_by: str | None
    signed_for: dict[str, str]
    expected: int | None
    strings: int | None
    photos: int
    judged: int
    checked: int
    doubtful: int
    confirmed: int
    unreviewed: int
    extra: dict[str, str]


@dataclass(frozen=True)
class Visit:
    """Photos taken together, by id with their versions. A camera is latitude, longitude and yaw."""

    photos: dict[int, int]
    first: str
    taken: datetime | None
    doubt: str | None
    cameras: list[tuple[float, float, float | None]]


@dataclass(frozen=True)
class CarriedView:
    """A defect that an earlier survey left open, and that no finding of this one stands for."""

    id: int
    label: str
    severity: str
    where: str
    carried_from: str
    remarks: str
    repair: RepairView
    version: int

    @classmethod
    def of(cls, defect: Finding) -> "CarriedView":
        where = ", ".join(filter(None, [defect.place, defect.whereabouts]))
        told = defect.carried_from, defect.remarks, RepairView.of(defect)
        return cls(defect.id, defect.label, defect.rating, where, *told, defect.version)


@dataclass(frozen=True)
class FindingContext:
    """A finding's disc in the photos that have no box of it, and the defects that it `may_be`."""

    other_views: list[DiscView]
    may_be: list[CarriedView]


@dataclass(frozen=True)
class TowerContents:
    """`strings` are its string sheet, and `version` is the tower's when they were read."""

    id: int
    strings: list[StringView]
    findings: list[FindingView]
    carried: list[CarriedView]
    visits: list[Visit]
    version: int


def tower_views(db: Db, only: Collection[int] | None = None) -> list[TowerView]:
    copied = [name for name in TowerView.__annotations__ if name not in ("id", "signed_by")]
    return [
        TowerView(
            id=tower.id or NO_TOWER,
            signed_by=tower.covered.signed_by,
            **{name: getattr(tower, name) for name in copied},
        )
        for tower in read_towers(db, only)
    ]


def tower_contents(db: Db, tower: int) -> TowerContents:
    """Of its whole structure."""
    ids, first = [row.id for row in tower_rows(db, [tower])], photo_states.c.structure
    query = sa.select(*photos.c["id", "visit", "taken", "latitude", "longitude", "yaw"])
    query = query.add_columns(photo_states.c.version)
    doubt = photos.c.doubt if tower == NO_TOWER else photo_states.c.doubt
    query = query.add_columns(doubt).select_from(with_states).order_by(photos.c.taken, photos.c.id)
    there = first.is_(None) if tower == NO_TOWER else one_of(first, ids)
    rows = db.execute(query.where(there, is_flown)).all()
    at = one_of(finding_states.c.tower_id, ids)
    if tower == NO_TOWER:  # its own findings may be thousands, and of many towers
        at = finding_states.c.tower_id.is_(None) & finding_states.c.is_carried
    defects = read_findings(db, at, finding_states.c.is_listed)
    defects.sort(key=lambda defect: defect.id)
    carried = [CarriedView.of(defect) for defect in defects if defect.is_carried]
    findings = finding_views(db, [defect.id for defect in defects if not defect.is_carried])
    strings = [string for _, sheet in sheets(db, [tower]) for string in sheet]
    version = versions_of(db, "tower", [tower])[tower]
    return TowerContents(tower, strings, findings, carried, _visits(db, rows), version)


def finding_context(db: Db, number: int) -> FindingContext:
    for finding in (one for one in findings_by_id(db, [number]) if one.tower_id):
        first = tower_rows(db, [finding.tower_id])[0].id
        earlier = [] if finding.status == REJECTED else _may_be(db, [finding])[number]
        return FindingContext(other_views(db, first, number), list(map(CarriedView.of, earlier)))
    return FindingContext([], [])


def in_question(db: Db, ids: Collection[int]) -> dict[int, list[CarriedView]]:
    """Those that are not yet confirmed, each with the earlier defects that it may be, if any."""
    if not db.scalar(sa.select(sa.exists().where(*_IS_LEFT))):
        return {}
    open_ones = [finding for finding in findings_by_id(db, ids) if finding.status != CONFIRMED]
    alike = _may_be(db, open_ones)
    return {key: list(map(CarriedView.of, earlier)) for key, earlier in alike.items() if earlier}


def _may_be(db: Db, findings: Sequence[Finding]) -> dict[int, list[Finding]]:
    """For each one's id, the defects of earlier surveys that it may be."""
    new = [one for one in findings if one.tower_id and not one.earlier and not one.is_carried]
    firsts = {row.id: row.first for row in tower_rows(db, [one.tower_id for one in new])}
    left = defaultdict(list)
    for other in read_findings(db, one_of(finding_states.c.tower_id, firsts), *_IS_LEFT):
        left[firsts[other.tower_id or NO_TOWER], other.label].append(other)
    alike: dict[int, list[Finding]] = {one.id: [] for one in findings}
    for one in new:
        there = left[firsts[one.tower_id or NO_TOWER], one.label]
        alike[one.id] = [other for other in there if may_be_one(one, other)]
    return alike


def _visits(db: Db, rows: Sequence[Row]) -> list[Visit]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.visit].append(row)
    paths = homes(db, [group[0].id for group in groups.values()])
    return [
        Visit(
            {row.id: row.version for row in group},
            short_name(paths[group[0].id][0]),
            group[0].taken,
            next((row.doubt for row in group if row.doubt), None),
            [(row.latitude, row.longitude, row.yaw) for row in group if row.latitude is not None],
        )
        for group in groups.values()
    ]
