"""Reading findings: each is one defect, with a sighting in every photo that shows it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.boxes import Box
from linepatrol.survey.coverage import Tower
from linepatrol.survey.profile import UNRATED
from linepatrol.survey.schema import box_of, files, is_shown, photos, spots

REPLACED = "Another photo has since replaced this file."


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
class Finding:
    """`sightings` are the likeliest first, and `photo`, `box` and `score` are the first's.

    `position_of` says whether the latitude and longitude are the tower's or the camera's.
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
    query = query.where(is_shown, sa.true() if only is None else spots.c.finding.in_(only))
    rows = db.execute(query.order_by(likelihood.desc(), spots.c.id)).all()
    groups: dict[int, list[sa.Row[Any]]] = {}
    for row in rows:
        groups.setdefault(row.finding, []).append(row)
    return [_finding(some, towers[some[0].tower_id], files_of) for some in groups.values()]


likelihood = sa.func.coalesce(spots.c.score, 1)


def _finding(rows: list[sa.Row[Any]], tower: Tower, files_of: Mapping[int, sa.Row[Any]]) -> Finding:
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
    return Finding(
        id=row.finding,
        label=row.label,
        score=best.score,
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
    )
