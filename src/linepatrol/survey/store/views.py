"""Findings and photos as a reviewer sees them, each with the version that a decision names."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.core.boxes import Box, Size
from linepatrol.core.errors import InputError
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.history import Event, events
from linepatrol.survey.record.profile import UNRATED
from linepatrol.survey.record.statements import Statement
from linepatrol.survey.record.states import NO_TOWER
from linepatrol.survey.store.conclusions import findings_by_id
from linepatrol.survey.store.database import Db, Row, among, one_of
from linepatrol.survey.store.observations import homes, read_photos
from linepatrol.survey.store.schema import (
    files,
    finding_states,
    photo_states,
    photos,
    runs,
    spot_states,
    spots,
    towers,
    with_states,
)
from linepatrol.survey.store.statements import on_photos, read_statements
from linepatrol.survey.store.thermal import read_thermal
from linepatrol.survey.towers.register import title

_PHOTOS = sa.select(
    *photos.c["id", "digest", "width", "height", "taken", "zoom_id"],
    *photo_states.c["version", "tower_id", "checked", "flaw", "judgeable", "is_removed"],
    sa.case((photo_states.c.tower_id.is_(None), photos.c.doubt), else_=photo_states.c.doubt).label(
        "doubt"
    ),
    *towers.c["line", "name"],
).select_from(with_states.outerjoin(towers, towers.c.id == photo_states.c.tower_id))


@dataclass(frozen=True)
class RepairView:
    """Whether a defect's work order is done. `day` is None while it is open."""

    version: int
    work_order: str
    due: date | None
    day: date | None
    note: str

    @classmethod
    def of(cls, one: Finding) -> "RepairView":
        return cls(one.repair_version, one.work_order, one.due, one.repaired_on, one.repair_note)


@dataclass(frozen=True)
class Mark:
    """A finding's box in one photo."""

    spot: int
    finding: int
    label: str
    status: str
    box: Box


@dataclass(frozen=True)
class PhotoView:
    """`flaw` is why it can't be judged, and `judgeable` a person's word on that, if given.

    `doubt` is why its tower may be wrong. `thermal` is the id of the frame taken with it.
    """

    id: int
    version: int
    path: Path
    name: str
    width: int
    height: int
    taken: datetime | None
    tower_id: int | None
    tower: str
    doubt: str | None
    checked: bool
    is_removed: bool
    flaw: str | None
    judgeable: bool | None
    thermal: int | None
    marks: list[Mark]
    strings: list[Box]
    history: list[Event]


@dataclass(frozen=True)
class SightingView:
    """`score` is None if a person drew the box."""

    spot: int
    box: Box
    score: float | None
    photo: PhotoView


@dataclass(frozen=True)
class FindingView:
    """One defect, with its `sightings` best first. `severity` is empty until it is rated.

    Until then one may be `suggested`. Its string of so many `discs` has the `damage`.
    `disc` is as a person gave it, and `at_disc` that or else the program's count, both from the
    tower end. `string` names its work order, and `beside` are the other findings on that.
    `remarks` tell of a clash, a repair or an earlier rejection. One that `is_carried` has been seen
    only by an earlier survey.
    """

    id: int
    version: int
    label: str
    score: float | None
    status: str
    severity: str
    suggested: str
    damage: str
    discs: int | None
    repair: RepairView
    is_carried: bool
    carried_from: str
    remarks: str
    note: str
    circuit: str
    phase: str
    position: str
    disc: str
    at_disc: int | None
    seen: str
    whereabouts: str
    tower_id: int | None
    tower: str
    string: str
    beside: list[Mark]
    sightings: list[SightingView]
    history: list[Event]


def finding_views(db: Db, ids: Collection[int]) -> list[FindingView]:
    """Most likely first. Ids that are no finding are left out."""
    findings = findings_by_id(db, ids)
    said = _said_of(db, {seen.digest for f in findings for seen in f.every_sighting})
    seen_in = {seen.photo_id for finding in findings for seen in finding.sightings}
    shown = {photo.id: photo for photo in photo_views(db, seen_in)}
    own = sa.select(finding_states.c.id).where(~finding_states.c.is_carried)
    own = own.where(one_of(finding_states.c.work_order, {f.work_order for f in findings}))
    on_string: dict[str, dict[int, Mark]] = defaultdict(dict)
    for spot in db.execute(
        spot_states.select().where(spot_states.c.finding.in_(own)).order_by("id")
    ):
        on_string[spot.work_order].setdefault(spot.finding, _mark(spot))
    copied = ["id", "version", "label", "score", "status", "suggested", "discs", "carried_from"]
    copied += ["remarks", "circuit", "phase", "position", "seen", "whereabouts", "tower_id"]
    return [
        FindingView(
            is_carried=one.is_carried,
            severity="" if one.severity == UNRATED else one.severity,
            damage=one.damage,
            repair=RepairView.of(one),
            note=one.typed["note"],
            disc=one.typed["disc"],
            at_disc=one.disc,
            tower=one.tower.title,
            string=one.work_order,
            beside=[mark for key, mark in on_string[one.work_order].items() if key != one.id],
            sightings=[
                SightingView(s.spot, s.box, s.score, shown[s.photo_id]) for s in one.sightings
            ],
            history=events(
                (statement for seen in one.every_sighting for statement in said[seen.digest]),
                {seen.key for seen in one.every_sighting},
            ),
            **{name: getattr(one, name) for name in copied},
        )
        for one in findings
    ]


def photo_views(db: Db, ids: Collection[int]) -> list[PhotoView]:
    rows = db.execute(_PHOTOS.where(one_of(photos.c.id, ids))).all()
    marks: dict[int, list[Mark]] = defaultdict(list)
    for spot in sorted(among(db, spot_states.c.photo_id, ids), key=lambda spot: spot.id):
        marks[spot.photo_id] += [_mark(spot)] if spot.finding else []
    boxes = {photo.id: photo.look.boxes for photo in read_photos(db, ids)}
    # A wide frame's capture is its zoom twin's.
    frames = read_thermal(db, one_of(files.c.twin_id, [*ids, *(row.zoom_id for row in rows)]))
    thermal = {frame.twin: frame.id for frame in frames}
    paths, said = homes(db, ids), _said_of(db, [row.digest for row in rows])
    copied = ("id", "version", "width", "height", "taken", "tower_id", "doubt", "checked")
    return [
        PhotoView(
            path=paths[row.id][0],
            name=short_name(paths[row.id][0]),
            tower=title(row.line, row.name) if row.name else NO_TOWER,
            thermal=thermal.get(row.id) or thermal.get(row.zoom_id),
            marks=marks[row.id],
            strings=[box.box for box in boxes[row.id] if box.is_reported_string],
            history=events(said[row.digest], {row.digest}),
            **{name: getattr(row, name) for name in (*copied, "is_removed", "flaw", "judgeable")},
        )
        for row in rows
    ]


@dataclass(frozen=True)
class StoredPhoto:
    """`model` is the digest of the one whose look stands, and `card` what is kept of it."""

    id: int
    digest: str
    path: Path
    size: Size
    place: tuple[float, float] | None
    model: str
    card: dict[str, Any]
    values: dict[str, Any]


def stored_photos(db: Db, ids: Collection[int]) -> list[StoredPhoto]:
    """`values` are what has been concluded of each, by the names that statements give them."""
    columns = photo_states.c["checked", "judgeable", "is_removed", "is_moved", "tower_id", "doubt"]
    query = sa.select(*photos.c["id", "digest", "width", "height", "latitude", "longitude", "run"])
    query = query.add_columns(*columns).select_from(with_states).where(one_of(photos.c.id, ids))
    cards = dict(db.execute(sa.select(runs.c.model, runs.c.card)).all())
    rows, paths = db.execute(query).all(), homes(db, ids)
    if missing := set(ids) - {row.id for row in rows}:
        raise InputError(f"The survey has no photo {min(missing)}.")
    return [
        StoredPhoto(
            *(row.id, row.digest, paths[row.id][0], (row.width, row.height)),
            place=None if row.latitude is None else (row.latitude, row.longitude),
            model=row.run,
            card=cards[row.run],
            values={"checked": row.checked, "judgeable": row.judgeable, "removed": row.is_removed}
            | {"moved": row.tower_id if row.is_moved and not row.doubt else None},
        )
        for row in rows
    ]


def mark_of(db: Db, spot: int) -> tuple[Mark, StoredPhoto]:
    if not (rows := among(db, spot_states.c.id, [spot])):
        raise InputError(f"The survey has no sighting {spot}.")
    return _mark(rows[0]), stored_photos(db, [rows[0].photo_id])[0]


def findings_of(db: Db, keys: Sequence[str]) -> list[int]:
    """The number of the finding that each of these spots is in."""
    query = sa.select(spots.c.key, spot_states.c.finding).join(
        spots, spots.c.id == spot_states.c.id
    )
    numbers = dict(db.execute(query.where(one_of(spots.c.key, keys))).all())
    return [numbers[key] for key in keys]


def short_name(path: Path) -> str:
    """Cameras reuse names, so the folder is part of it."""
    return f"{path.parent.name}/{path.name}"


def _said_of(db: Db, digests: Collection[str]) -> dict[str, list[Statement]]:
    said = defaultdict(list)
    for statement in read_statements(db, on_photos(digests)):
        for digest in statement.digests:
            said[digest].append(statement)
    return said


def _mark(spot: Row) -> Mark:
    return Mark(spot.id, spot.finding, spot.label, spot.status, tuple(spot.box))
