"""Reading findings: each is one defect, with a sighting in every photo that shows it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.core.boxes import Box
from linepatrol.survey.results.assessing import Assessment, assess
from linepatrol.survey.store.history import carried_defects, carried_here
from linepatrol.survey.store.schema import (
    CONFIRMED,
    box_of,
    files,
    is_shown,
    photos,
    spots,
    strings,
)
from linepatrol.survey.store.schema import towers as tower_rows
from linepatrol.survey.towers.states import Tower

REPLACED = "Another photo has since replaced this file."
MANY_VIEWS, LONE = 4, 0.5
"""A defect that only one of so many views shows ranks as if it had this share of its score."""
_KEPT = ("score", "latitude", "longitude", "position_of", "decided_by", "decided_at")
_SIDES = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


@dataclass(frozen=True)
class Sighting:
    """`score` is None if a person drew the box. The position and time are the camera's.

    A carried defect's is in an earlier survey, so its `spot` and `photo_id` are 0.
    """

    spot: int
    photo_id: int
    photo: Path
    digest: str
    box: Box
    score: float | None
    latitude: float | None
    longitude: float | None
    taken: datetime | None


@dataclass(frozen=True)
class OnString:
    """Where a defect is in space: `along` its string, from 0 at the tower end to 1.

    `height` is in metres above the take-off point, and `bearing` is from the tower's middle.
    """

    string: int = field(compare=False)
    batch: str = field(compare=False)
    along: float | None
    height: float | None
    bearing: float | None

    @property
    def side(self) -> str:
        return "" if self.bearing is None else _SIDES[round(self.bearing / 45) % 8]

    def __str__(self) -> str:
        height = "" if self.height is None else f"{self.height:.0f} m above take-off"
        return ", ".join(filter(None, [self.side and f"{self.side} side", height]))


@dataclass(frozen=True)
class Finding:
    """`sightings` are the best first. `photo` and `box` are the first's, and `score` the highest.

    `position_of` says whether the latitude and longitude are the tower's or the camera's. `views`
    counts the photos that show its place clearly, if that is known. `disc` is from the tower end.

    `discs` and `damaged_discs` count those of its string. `severity` is a person's, in this survey
    or an earlier one, who saw `rated_damage`: so many discs with its label, and with any. Until
    there is one, or if the damage has grown since, the profile's rules may have `suggested` one.
    `carried_from` names the earlier survey that left it open.
    """

    id: int
    label: str
    score: float | None
    box: Box
    photo: Path
    latitude: float | None
    longitude: float | None
    position_of: str
    note: str
    status: str
    severity: str
    rated_damage: tuple[int, int]
    tower: Tower = field(compare=False)
    string: int
    circuit: str
    phase: str
    position: str
    decided_by: str | None
    decided_at: str | None
    sightings: list[Sighting]
    views: int | None
    located: OnString | None
    work_order: int
    disc: int | None
    discs: int | None
    damaged_discs: int
    suggested: str
    first_seen: date
    due: date | None
    repaired_on: date | None
    repair_note: str
    carried_from: str

    @property
    def taken_at(self) -> datetime | None:
        """Of its best sighting, by the camera's clock."""
        return self.sightings[0].taken

    @property
    def rating(self) -> str:
        """The severity that is suggested, or else a person's."""
        return self.suggested or self.severity

    @property
    def rating_in_words(self) -> str:
        return f"{self.suggested} (suggested)" if self.suggested else self.severity

    @property
    def is_vouched_for(self) -> bool:
        """Whether a person has confirmed it, in this survey or an earlier one."""
        return self.status == CONFIRMED or bool(self.carried_from)

    @property
    def is_carried(self) -> bool:
        """Whether only an earlier survey has seen it."""
        return not self.sightings[0].spot

    @property
    def damage(self) -> str:
        """How much of its string is damaged, in words."""
        if not (count := self.damaged_discs):
            return ""
        if self.discs:
            return f"{count} of {self.discs} discs damaged"
        return f"{count} disc{'s' * (count > 1)} damaged, total not counted"

    @property
    def seen(self) -> str:
        """How many views show it, in words."""
        count = len(self.sightings)
        of = f" of {self.views}" if self.views else ""
        return f"seen in {count}{of} view{'s' * ((self.views or count) > 1)}"

    @property
    def whereabouts(self) -> str:
        """Where on the tower it is, in words."""
        disc = f"disc {self.disc} from the tower end" if self.disc else ""
        return ", ".join(filter(None, [str(self.located or ""), disc]))

    @property
    def place(self) -> str:
        """Its string, in words."""
        parts = {"circuit": self.circuit, "phase": self.phase, "": self.position}
        return ", ".join(f"{key} {text}".strip() for key, text in parts.items() if text)


def homes(db: sa.Connection, only: Collection[int] | None = None) -> dict[int, sa.Row[Any]]:
    """The file that stands for each photo: its `path`, and whether that has been `replaced`."""
    query = sa.select(*files.c["photo_id", "path", "replaced"]).where(
        files.c.photo_id > 0 if only is None else files.c.photo_id.in_(only)
    )
    rows = db.execute(query.order_by(files.c.replaced.desc(), files.c.id.desc()))
    return {row.photo_id: row for row in rows}


def read_findings(
    db: sa.Connection,
    towers: Mapping[int | None, Tower],
    files_of: Mapping[int, sa.Row[Any]],
    only: Collection[int] | None = None,
    assessed: Mapping[int, Assessment] | None = None,
) -> list[Finding]:
    """Most likely first, rejected ones too."""
    assessed = assess(db, only=only) if assessed is None else assessed
    of_photos = photos.c["digest", "latitude", "longitude", "taken", "tower_id"]
    query = sa.select(spots, *of_photos).join(photos)
    query = query.add_columns(*strings.c["batch", "height", "bearing"])
    query = query.outerjoin(strings, strings.c.id == spots.c.located_on)
    query = query.where(is_shown, sa.true() if only is None else spots.c.finding.in_(only))
    groups: dict[int, list[sa.Row[Any]]] = {}
    for row in db.execute(query.order_by(spots.c.id)):
        groups.setdefault(row.finding, []).append(row)
    order = sa.select(spots.c.finding).where(query.whereclause).group_by(spots.c.finding)  # type: ignore[arg-type]
    ranked = (groups[number] for number in db.scalars(order.order_by(*most_likely_first)))
    return [
        _finding(rows, towers[rows[0].tower_id], files_of, assessed[rows[0].finding])
        for rows in ranked
    ]


def read_carried(
    db: sa.Connection, towers: Mapping[int | None, Tower], assessed: Mapping[int, Assessment]
) -> list[Finding]:
    """Those of the defects that earlier surveys left open that are `assessed`."""
    query = sa.select(carried_defects, tower_rows.c.id.label("tower_id")).select_from(carried_here)
    return [
        _carried(row, towers[row.tower_id], assessed[row.id])
        for row in db.execute(query.order_by(carried_defects.c.id))
        if row.id in assessed
    ]


def facts_of(finding: Finding) -> dict[str, Any]:
    """What `read_carried` needs besides the columns of `carried_defects`."""
    best = finding.sightings[0]
    return {name: getattr(finding, name) for name in _KEPT} | {
        "note": finding.note.removesuffix(REPLACED).strip(),
        "suggested": finding.suggested,
        "rated_damage": finding.rated_damage,
        "repaired_on": finding.repaired_on and finding.repaired_on.isoformat(),
        "repair_note": finding.repair_note,
        "sighting": [best.digest, best.box, best.score, best.latitude, best.longitude],
        "taken": best.taken and best.taken.isoformat(),
        "located": finding.located and vars(finding.located),
    }


def _carried(row: sa.Row[Any], tower: Tower, assessment: Assessment) -> Finding:
    facts = row.facts
    digest, box, score, latitude, longitude = facts["sighting"]
    taken = facts["taken"] and datetime.fromisoformat(facts["taken"])
    sighting = Sighting(0, 0, row.photo, digest, tuple(box), score, latitude, longitude, taken)
    return Finding(
        id=row.id,
        label=row.label,
        box=sighting.box,
        photo=row.photo,
        status=CONFIRMED,
        tower=tower,
        string=-row.string,
        circuit=row.circuit,
        phase=row.phase,
        position=row.position,
        sightings=[sighting],
        views=None,
        located=facts["located"] and OnString(**facts["located"]),
        **{name: facts[name] for name in _KEPT},
        **assessment._asdict(),
    )


likelihood = sa.func.max(sa.func.coalesce(spots.c.score, 1))
_is_lone = (sa.func.count() == 1) & (sa.func.max(spots.c.views) >= MANY_VIEWS)
_is_lone &= ~sa.func.max(spots.c.status == CONFIRMED, type_=sa.Boolean)
most_likely_first = ((likelihood * sa.case((_is_lone, LONE), else_=1)).desc(), spots.c.finding)
"""For spots that are grouped by finding."""


def _clarity(row: sa.Row[Any]) -> float:
    """A sure box that is also large is the best to judge by."""
    return float(row.score or 1) * math.sqrt(math.hypot(row.x2 - row.x1, row.y2 - row.y1))


def _finding(
    rows: list[sa.Row[Any]],
    tower: Tower,
    files_of: Mapping[int, sa.Row[Any]],
    assessment: Assessment,
) -> Finding:
    rows.sort(key=_clarity, reverse=True)
    sightings = [
        Sighting(
            r.id,
            r.photo_id,
            files_of[r.photo_id].path,
            r.digest,
            box_of(r),
            r.score,
            r.latitude,
            r.longitude,
            r.taken,
        )
        for r in rows
    ]
    row, best = rows[0], sightings[0]
    source: Tower | Sighting = tower if tower.position_of == "tower" else best
    on = max((r for r in rows if r.batch), key=lambda r: r.views or 0, default=None)
    position_of = "tower" if source is tower else "camera"
    if files_of[row.photo_id].replaced:
        assessment = assessment._replace(note=f"{assessment.note} {REPLACED}".strip())
    return Finding(
        id=row.finding,
        label=row.label,
        score=max((r.score for r in rows if r.score is not None), default=None),
        box=best.box,
        photo=best.photo,
        latitude=source.latitude,
        longitude=source.longitude,
        position_of="" if source.latitude is None else position_of,
        status=row.status,
        tower=tower,
        string=row.string,
        circuit=row.circuit,
        phase=row.phase,
        position=row.position,
        decided_by=row.decided_by,
        decided_at=row.decided_at,
        sightings=sightings,
        views=on and max(on.views or 0, len(rows)),
        located=on and OnString(on.located_on, on.batch, on.along, on.height, on.bearing),
        **assessment._asdict(),
    )
