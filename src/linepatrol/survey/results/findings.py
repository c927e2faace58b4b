"""Reading findings: each is one defect, with a sighting in every photo that shows it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.core.boxes import Box
from linepatrol.survey.store.profile import UNRATED
from linepatrol.survey.store.schema import (
    CONFIRMED,
    box_of,
    files,
    is_shown,
    photos,
    spots,
    strings,
)
from linepatrol.survey.towers.states import Tower

REPLACED = "Another photo has since replaced this file."
MANY_VIEWS, LONE = 4, 0.5
"""A defect that only one of so many views shows ranks as if it had this share of its score."""
_SIDES = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


@dataclass(frozen=True)
class Sighting:
    """`score` is None if a person drew the box. The position is the camera's."""

    spot: int
    photo_id: int
    photo: Path
    digest: str
    box: Box
    score: float | None
    latitude: float | None
    longitude: float | None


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


@dataclass(frozen=True)
class Finding:
    """`sightings` are the best first. `photo` and `box` are the first's, and `score` the highest.

    `position_of` says whether the latitude and longitude are the tower's or the camera's. `views`
    counts the photos that show its place clearly, if that is known. `disc` is from the tower end.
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
    tower: Tower = field(compare=False)
    string: int
    circuit: str
    phase: str
    position: str
    decided_by: str | None
    decided_at: str | None
    sightings: list[Sighting]
    views: int | None = None
    disc: int | None = None
    located: OnString | None = None

    @property
    def seen(self) -> str:
        """How many views show it, in words."""
        count = len(self.sightings)
        of = f" of {self.views}" if self.views else ""
        return f"seen in {count}{of} view{'s' * ((self.views or count) > 1)}"

    @property
    def whereabouts(self) -> str:
        """Where on the tower it is, in words."""
        parts = []
        if self.located and self.located.side:
            parts.append(f"{self.located.side} side")
        if self.located and self.located.height is not None:
            parts.append(f"{self.located.height:.0f} m above take-off")
        if self.disc:
            parts.append(f"disc {self.disc} from the tower end")
        return ", ".join(parts)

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
) -> list[Finding]:
    """Most likely first, rejected ones too."""
    query = sa.select(spots, *photos.c["digest", "latitude", "longitude", "tower_id"]).join(photos)
    query = query.add_columns(*strings.c["batch", "height", "bearing"])
    query = query.outerjoin(strings, strings.c.id == spots.c.located_on)
    query = query.where(is_shown, sa.true() if only is None else spots.c.finding.in_(only))
    groups: dict[int, list[sa.Row[Any]]] = {}
    for row in db.execute(query.order_by(spots.c.id)):
        groups.setdefault(row.finding, []).append(row)
    order = sa.select(spots.c.finding).where(query.whereclause).group_by(spots.c.finding)  # type: ignore[arg-type]
    ranked = (groups[number] for number in db.scalars(order.order_by(*most_likely_first)))
    return [_finding(rows, towers[rows[0].tower_id], files_of) for rows in ranked]


likelihood = sa.func.max(sa.func.coalesce(spots.c.score, 1))
_is_lone = (sa.func.count() == 1) & (sa.func.max(spots.c.views) >= MANY_VIEWS)
_is_lone &= ~sa.func.max(spots.c.status == CONFIRMED, type_=sa.Boolean)
most_likely_first = ((likelihood * sa.case((_is_lone, LONE), else_=1)).desc(), spots.c.finding)
"""For spots that are grouped by finding."""


def _clarity(row: sa.Row[Any]) -> float:
    """A sure box that is also large is the best to judge by."""
    return float(row.score or 1) * math.sqrt(math.hypot(row.x2 - row.x1, row.y2 - row.y1))


def _finding(rows: list[sa.Row[Any]], tower: Tower, files_of: Mapping[int, sa.Row[Any]]) -> Finding:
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
        )
        for r in rows
    ]
    row, best = rows[0], sightings[0]
    source: Tower | Sighting = tower if tower.position_of == "tower" else best
    on = max((r for r in rows if r.batch), key=lambda r: r.views or 0, default=None)
    return Finding(
        id=row.finding,
        label=row.label,
        score=max((r.score for r in rows if r.score is not None), default=None),
        box=best.box,
        photo=best.photo,
        latitude=source.latitude,
        longitude=source.longitude,
        position_of="tower" if source is tower else "camera" * (best.latitude is not None),
        note=f"{row.note} {REPLACED}".strip() if files_of[row.photo_id].replaced else row.note,
        status=row.status,
        severity=row.severity or UNRATED,
        tower=tower,
        string=row.string,
        circuit=row.circuit,
        phase=row.phase,
        position=row.position,
        decided_by=row.decided_by,
        decided_at=row.decided_at,
        sightings=sightings,
        views=on and max(on.views or 0, len(rows)),
        disc=int(row.disc) if row.disc else on and on.located_disc,
        located=on and OnString(on.located_on, on.batch, on.along, on.height, on.bearing),
    )
