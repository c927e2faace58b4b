"""Findings and photos as a reviewer sees them, each with the version that a decision names."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa

from linepatrol.core.boxes import Box
from linepatrol.survey.pipeline.quality import FAINT
from linepatrol.survey.results.findings import homes, read_findings
from linepatrol.survey.review import history
from linepatrol.survey.review.handover import RepairView
from linepatrol.survey.review.history import Event
from linepatrol.survey.review.log import Row, shows
from linepatrol.survey.review.versions import photo_version, versions_of
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import among
from linepatrol.survey.store.profile import UNRATED
from linepatrol.survey.store.schema import box_of, files, photos, sightings, spots, towers
from linepatrol.survey.store.thermal import read_thermal
from linepatrol.survey.towers.register import title
from linepatrol.survey.towers.states import NO_TOWER, bare_towers

is_reported_string = sightings.c.certain.is_not(None) & sightings.c.flaw.is_distinct_from(FAINT)
_PHOTOS = sa.select(
    *(column for column in photos.c if column is not photos.c.pose),
    *towers.c["line", "name"],
    schema.flaw.label("why"),
    photo_version.label("version"),
).select_from(schema.with_outcomes.outerjoin(towers))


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

    Until then one may be `suggested`, for the `damage` to its string of so many `discs`.
    `disc` is as a person gave it, and `at_disc` that or else the program's count, both from the
    tower end. `string` numbers its work order, and `beside` are the other findings on that.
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
    carried_from: str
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
    string: int
    beside: list[Mark]
    sightings: list[SightingView]
    history: list[Event]


def finding_views(db: sa.Connection, ids: Collection[int]) -> list[FindingView]:
    """Most likely first. Ids that are no finding are left out."""
    own = list(filter(shows, among(db, spots.c.finding, ids)))
    first, seen_in = {spot.finding: spot for spot in own}, {spot.photo_id for spot in own}
    shown = {photo.id: photo for photo in photo_views(db, seen_in)}
    at = towers.c.id.in_({photo.tower_id for photo in shown.values()})
    versions, events = versions_of(db, "finding", first), history.of_findings(db, own)
    on_string: dict[int, dict[int, Mark]] = defaultdict(dict)
    for spot in filter(shows, among(db, spots.c.string, {spot.string for spot in own})):
        on_string[spot.string].setdefault(spot.finding, _mark(spot))
    return [
        FindingView(
            id=finding.id,
            version=versions[finding.id],
            label=finding.label,
            score=finding.score,
            status=finding.status,
            severity="" if finding.severity == UNRATED else finding.severity,
            suggested=finding.suggested,
            damage=finding.damage,
            discs=finding.discs,
            repair=RepairView.of(finding),
            carried_from=finding.carried_from,
            note=first[finding.id].note,
            circuit=finding.circuit,
            phase=finding.phase,
            position=finding.position,
            disc=first[finding.id].disc,
            at_disc=finding.disc,
            seen=finding.seen,
            whereabouts=finding.whereabouts,
            tower_id=finding.tower.id,
            tower=finding.tower.title,
            string=finding.string,
            beside=[mark for key, mark in on_string[finding.string].items() if key != finding.id],
            sightings=[
                SightingView(seen.spot, seen.box, seen.score, shown[seen.photo_id])
                for seen in finding.sightings
            ],
            history=events[finding.id],
        )
        for finding in read_findings(db, bare_towers(db, at), homes(db, seen_in), list(first))
    ]


def photo_views(db: sa.Connection, ids: Collection[int]) -> list[PhotoView]:
    marks, strings = defaultdict(list), defaultdict(list)
    for spot in filter(shows, among(db, spots.c.photo_id, ids)):
        marks[spot.photo_id].append(_mark(spot))
    reported = sa.select(*sightings.c[("photo_id", *schema.EDGES)]).join(photos, schema.is_standing)
    for row in db.execute(reported.where(photos.c.id.in_(ids), is_reported_string)):
        strings[row.photo_id].append(box_of(row))
    # A wide frame's capture is its zoom twin's.
    captures = sa.select(photos.c.zoom_id).where(photos.c.id.in_(ids)).correlate(None)
    frames = read_thermal(db, files.c.twin_id.in_(ids) | files.c.twin_id.in_(captures))
    thermal = {frame.twin: frame.id for frame in frames}
    paths, events = homes(db, ids), history.of_photos(db, ids, spots=False)
    return [
        PhotoView(
            id=row.id,
            version=row.version,
            path=paths[row.id].path,
            name=short_name(paths[row.id].path),
            width=row.width,
            height=row.height,
            taken=row.taken,
            tower_id=row.tower_id,
            tower=title(row.line, row.name) if row.name else NO_TOWER,
            doubt=row.doubt,
            checked=row.checked,
            flaw=row.why,
            judgeable=row.judgeable,
            thermal=thermal.get(row.id) or thermal.get(row.zoom_id),
            marks=marks[row.id],
            strings=strings[row.id],
            history=events[row.id],
        )
        for row in db.execute(_PHOTOS.where(photos.c.id.in_(ids)))
    ]


def short_name(path: Path) -> str:
    """Cameras reuse names, so the folder is part of it."""
    return f"{path.parent.name}/{path.name}"


def _mark(spot: Row) -> Mark:
    return Mark(spot.id, spot.finding, spot.label, spot.status, box_of(spot))
