"""Towers as a reviewer sees them: all in a list, or one with its strings and visits."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from linepatrol.core.boxes import Box
from linepatrol.survey.record.conclude import is_judged
from linepatrol.survey.record.coverage import UNFIT
from linepatrol.survey.record.findings import Finding, OnString
from linepatrol.survey.record.observations import PhotoFacts
from linepatrol.survey.store.conclusions import NO_TOWER, read_findings, read_towers
from linepatrol.survey.store.database import Db, Row, one_of
from linepatrol.survey.store.observations import homes, located_strings, read_photos
from linepatrol.survey.store.schema import (
    finding_states,
    is_flown,
    photo_states,
    photos,
    with_states,
)
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.store.views import FindingView, RepairView, finding_views, short_name

_Where = tuple[int, int]
"""A string in a photo: the photo's id, and the index of its box."""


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
    signed_by: str | None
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
class StringPicture:
    """A string's box in a photo of `width` by `height`. `flaw` is why it can't be judged there."""

    photo: int
    width: int
    height: int
    box: Box
    flaw: str | None


@dataclass(frozen=True)
class StringView:
    """A string with its `views`, best first, and the ids of its findings.

    Unless it `is_located` in space, it is known only by its findings, and may be another's twin.
    """

    is_located: bool
    whereabouts: str
    discs: int | None
    views: list[StringPicture]
    findings: list[int]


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


@dataclass(frozen=True)
class TowerContents:
    """`unmatched` are sightings of strings that could not be tied to one of the `strings`."""

    id: int
    strings: list[StringView]
    unmatched: list[StringPicture]
    findings: list[FindingView]
    carried: list[CarriedView]
    visits: list[Visit]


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
    query = query.add_columns(*photos.c["width", "height"], *photo_states.c["version", "judgeable"])
    doubt = photos.c.doubt if tower == NO_TOWER else photo_states.c.doubt
    query = query.add_columns(doubt).select_from(with_states).order_by(photos.c.taken, photos.c.id)
    there = first.is_(None) if tower == NO_TOWER else one_of(first, ids)
    rows = db.execute(query.where(there, is_flown)).all()
    at = one_of(finding_states.c.tower_id, ids)
    if tower == NO_TOWER:  # its own findings may be thousands, and of many towers
        at = finding_states.c.tower_id.is_(None) & finding_states.c.is_carried
    defects = read_findings(db, at, finding_states.c.is_listed)
    carried = [
        CarriedView(
            *(defect.id, defect.label, defect.rating),
            ", ".join(filter(None, [defect.place, defect.whereabouts])),
            *(defect.carried_from, defect.remarks, RepairView.of(defect)),
        )
        for defect in sorted(defects, key=lambda defect: defect.id)
        if defect.is_carried
    ]
    own = [defect for defect in defects if not defect.is_carried]
    views, unmatched = _strings(db, rows if tower != NO_TOWER else [], own)
    findings = finding_views(db, [finding.id for finding in own])
    return TowerContents(tower, views, unmatched, findings, carried, _visits(db, rows))


def _strings(
    db: Db, rows: Sequence[Row], findings: Sequence[Finding]
) -> tuple[list[StringView], list[StringPicture]]:
    """In an order that no decision changes, so that nothing moves under the pointer."""
    of_photo = {row.id: row for row in rows}
    seen = {photo.id: photo for photo in read_photos(db, of_photo)}

    def best_first(places: Collection[_Where]) -> list[StringPicture]:
        pictures = (
            _picture(seen[photo], index, of_photo[photo]) for photo, index in sorted(places)
        )
        return [picture for _, picture in sorted(pictures, key=lambda p: p[0], reverse=True)]

    in_space = defaultdict(list)
    for photo in seen.values():
        for index, box in enumerate(photo.look.boxes):
            if box.is_reported_string and index not in photo.placing.strays:
                in_space[photo.placing.strings.get(index, "")].append((photo.id, index))
    loose = set(in_space.pop("", ()))
    orders = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: finding.id):
        orders[finding.work_order].append(finding)
    on: dict[str, list[int]] = defaultdict(list)
    unlocated = []
    for order in orders.values():
        numbers, strings = [f.id for f in order], [f.located.string for f in order if f.located]
        if strings := [string for string in strings if string in in_space]:
            on[max(strings, key=strings.count)] += numbers
            continue
        sightings = (one for finding in order for one in finding.sightings)
        found = ((one.photo_id, seen[one.photo_id].look.hosts([one.box])[0]) for one in sightings)
        hosts = {(photo, index) for photo, index in found if index is not None}
        loose -= hosts
        discs = max((seen[p].look.boxes[i].discs or 0 for p, i in hosts), default=0) or None
        unlocated.append(StringView(False, "", discs, best_first(hosts), numbers))
    known = {s.key: s for batch in located_strings(db, list(seen.values())).values() for s in batch}
    located = [
        StringView(
            True,
            str(OnString(key, string.batch, None, string.height, string.bearing)),
            string.discs,
            best_first(in_space[key]),
            sorted(on[key]),
        )
        for key, string in known.items()
        if key in in_space
    ]
    return sorted([*located, *unlocated], key=lambda view: not view.findings), best_first(loose)


def _picture(photo: PhotoFacts, index: int, row: Row) -> tuple[tuple[bool, float], StringPicture]:
    """With how clear it is."""
    box = photo.look.boxes[index]
    (x1, y1, x2, y2), is_good = box.box, is_judged(box, row.judgeable)
    flaw = None if is_good else box.flaw or UNFIT
    clarity = is_good, box.score * math.hypot(x2 - x1, y2 - y1)
    return clarity, StringPicture(photo.id, row.width, row.height, box.box, flaw)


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
