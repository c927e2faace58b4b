"""Towers as a reviewer sees them: all in a list, or one with its strings and visits."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from linepatrol.core.boxes import Box
from linepatrol.survey.results.findings import OnString, homes
from linepatrol.survey.review.handover import RepairView, carried_at
from linepatrol.survey.review.log import Row, shows
from linepatrol.survey.review.queues import NO_TOWER
from linepatrol.survey.review.versions import GONE, photo_version, versions_of
from linepatrol.survey.review.views import (
    FindingView,
    finding_views,
    is_reported_string,
    short_name,
)
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import among
from linepatrol.survey.store.schema import box_of, photos, sightings, spots, strings, towers
from linepatrol.survey.store.spots import as_detections, on_strings
from linepatrol.survey.towers.states import read_towers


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


def tower_views(db: sa.Connection, only: Collection[int] | None = None) -> list[TowerView]:
    listed = read_towers(db, only=only)
    versions = versions_of(db, "tower", {tower.id for tower in listed if tower.id})
    given = {"id", "version", "signed_by"}
    copied = [name for name in TowerView.__annotations__ if name not in given]
    return [
        TowerView(
            id=tower.id or NO_TOWER,
            version=versions.get(tower.id or NO_TOWER, GONE),
            signed_by=tower.covered.signed_by,
            **{name: getattr(tower, name) for name in copied},
        )
        for tower in listed
    ]


def tower_contents(db: sa.Connection, tower: int) -> TowerContents:
    """Of its whole structure."""
    first = sa.select(sa.func.coalesce(towers.c.structure, towers.c.id)).filter_by(id=tower)
    whole = sa.func.coalesce(towers.c.structure, towers.c.id).in_(first.correlate(None))
    there: sa.ColumnElement[bool] = photos.c.tower_id.in_(sa.select(towers.c.id).where(whole))
    if tower == NO_TOWER:
        there = photos.c.tower_id.is_(None)
    columns = photos.c["id", "visit", "taken", "doubt", "latitude", "longitude", "yaw"]
    query = sa.select(*columns, photo_version.label("version")).where(there)
    rows = db.execute(query.order_by(photos.c.taken, photos.c.id)).all()
    carried = [
        CarriedView(
            defect.id,
            defect.label,
            defect.rating,
            ", ".join(filter(None, [defect.place, defect.whereabouts])),
            defect.carried_from,
            RepairView.of(defect),
        )
        for defect in carried_at(db, towers.c.id.is_(None) if tower == NO_TOWER else whole)
    ]
    if tower == NO_TOWER:  # they may be thousands, and of many towers
        return TowerContents(tower, [], [], [], carried, _visits(db, rows))
    sizes = photos.c.width.label("photo_width"), photos.c.height.label("photo_height")
    seen = sa.select(sightings, *sizes, schema.is_judged.label("is_judged"))
    seen = seen.join(photos, schema.is_standing).where(there, is_reported_string)
    own = list(filter(shows, among(db, spots.c.photo_id, [row.id for row in rows])))
    views, unmatched = _strings(db, db.execute(seen.order_by(sightings.c.id)).all(), own)
    findings = finding_views(db, {spot.finding for spot in own})
    return TowerContents(tower, views, unmatched, findings, carried, _visits(db, rows))


def _strings(
    db: sa.Connection, seen: Sequence[Row], own: Sequence[Row]
) -> tuple[list[StringView], list[StringPicture]]:
    """In an order that no decision changes, so that nothing moves under the pointer."""
    in_photo, in_space = defaultdict(list), defaultdict(list)
    for row in seen:
        in_photo[row.photo_id].append(row)
        if row.string_id and not row.stray:
            in_space[row.string_id].append(row)
    orders = defaultdict(list)
    for spot in sorted(own, key=lambda spot: spot.id):
        orders[spot.string].append(spot)
    findings: dict[int, set[int]] = defaultdict(set)
    placed: set[int] = set()
    unlocated, hosting = [], set[int | None]()
    for members in orders.values():
        numbers = {spot.finding for spot in members} - placed
        placed |= numbers
        hosts = {host.id: host for spot in members if (host := _host(spot, in_photo))}
        places = [spot.located_on for spot in members]
        places += [host.string_id for host in hosts.values() if not members[0].apart]
        if places := [place for place in places if place in in_space]:
            findings[max(places, key=places.count)] |= numbers
        elif numbers:
            hosting |= hosts.keys()
            views = _best_first(list(hosts.values()))
            discs = max((host.discs or 0 for host in hosts.values()), default=0) or None
            unlocated.append(StringView(False, "", discs, views, sorted(numbers)))
    located = [
        StringView(
            True,
            str(OnString(row.id, row.batch, None, row.height, row.bearing)),
            row.discs,
            _best_first(in_space[row.id]),
            sorted(findings[row.id]),
        )
        for row in among(db, strings.c.id, in_space)
    ]
    loose = [row for row in seen if not (row.string_id or row.stray or row.id in hosting)]
    return sorted([*located, *unlocated], key=lambda view: not view.findings), _best_first(loose)


def _host(spot: Row, in_photo: dict[int, list[Row]]) -> Row | None:
    rows = in_photo[spot.photo_id]
    (index,) = on_strings([box_of(spot)], as_detections(rows)) if rows else (-1,)
    return rows[index] if index >= 0 else None


def _best_first(rows: Sequence[Row]) -> list[StringPicture]:
    def clarity(row: Row) -> tuple[bool, float]:
        return row.is_judged, row.score * math.hypot(row.x2 - row.x1, row.y2 - row.y1)

    return [
        StringPicture(
            row.photo_id,
            row.photo_width,
            row.photo_height,
            box_of(row),
            None if row.is_judged else row.flaw or schema.UNFIT,
        )
        for row in sorted(rows, key=clarity, reverse=True)
    ]


def _visits(db: sa.Connection, rows: Sequence[Any]) -> list[Visit]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.visit].append(row)
    paths = homes(db, [group[0].id for group in groups.values()])
    return [
        Visit(
            {row.id: row.version for row in group},
            short_name(paths[group[0].id].path),
            group[0].taken,
            next((row.doubt for row in group if row.doubt), None),
            [(row.latitude, row.longitude, row.yaw) for row in group if row.latitude is not None],
        )
        for group in groups.values()
    ]
