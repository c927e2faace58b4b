"""Reading a survey: its findings, and what became of each photo."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.boxes import Box
from linepatrol.survey.database import open_database
from linepatrol.survey.schema import files, outcomes, photos, runs, sightings


@dataclass(frozen=True)
class Finding:
    """A likely defect. The position is the camera's."""

    id: int
    label: str
    score: float
    box: Box
    photo: Path
    digest: str
    latitude: float | None
    longitude: float | None
    note: str


@dataclass(frozen=True)
class Unread:
    photo: Path
    reason: str


@dataclass(frozen=True)
class Survey:
    """A whole survey. Copies of a photo count once."""

    folder: Path
    findings: list[Finding]
    """Most likely first."""
    with_strings: list[Path]
    """With a model that has no class for strings, every inspected photo."""
    no_string: list[Path]
    not_inspected: list[Unread]
    skipped: list[Unread]
    copies: int
    models: list[dict[str, Any]]
    """The name, classes and limits of each model whose results stand."""

    @property
    def inspected(self) -> int:
        return len(self.with_strings) + len(self.no_string)

    @property
    def photos(self) -> int:
        return self.inspected + len(self.not_inspected)

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    def summary(self) -> dict[str, Any]:
        """The object that `inspect --json` prints."""

        def listed(some: list[Unread]) -> list[dict[str, str]]:
            return [{"photo": str(one.photo), "reason": one.reason} for one in some]

        return {
            "photos": self.photos,
            "inspected": self.inspected,
            "with_strings": len(self.with_strings),
            "no_string_seen": [str(path) for path in self.no_string],
            "not_inspected": listed(self.not_inspected),
            "skipped": listed(self.skipped),
            "copies": self.copies,
            "findings": len(self.findings),
            "report": str(self.report),
        }


def read_survey(folder: Path) -> Survey:
    with open_database(folder) as engine, engine.begin() as db:
        unread = db.execute(files.select().where(files.c.photo_id.is_(None))).all()
        read = db.execute(sa.select(files.c.path, files.c.photo_id).join(photos)).all()
        standing = (outcomes.c.photo_id == photos.c.id) & (outcomes.c.run_id == photos.c.run_id)
        inspected = db.execute(sa.select(photos, outcomes.c.strings).join(outcomes, standing)).all()
        seen = db.execute(
            sightings.select()
            .join(photos)
            .where(sightings.c.run_id == photos.c.run_id, sightings.c.finding_id.is_not(None))
            .order_by(sightings.c.score.desc(), sightings.c.finding_id)
        ).all()
        cards = db.scalars(
            sa.select(runs.c.card).where(runs.c.id.in_(sa.select(photos.c.run_id)))
        ).all()

    by_id = {photo.id: photo for photo in inspected}
    homes = {file.photo_id: file.path for file in read}
    homes |= {f.photo_id: f.path for f in read if f.path == by_id[f.photo_id].path}
    # A photo whose file awaits another look is counted once, as not inspected.
    waiting = {file.path for file in unread}
    counted = [photo for photo in inspected if photo.id in homes or photo.path not in waiting]

    def finding(row: sa.Row[Any]) -> Finding:
        photo = by_id[row.photo_id]
        replaced = photo.id not in homes and photo.path not in waiting
        return Finding(
            row.finding_id,
            row.label,
            row.score,
            (row.x1, row.y1, row.x2, row.y2),
            homes.get(photo.id, photo.path),
            photo.digest,
            photo.latitude,
            photo.longitude,
            "Another photo has since replaced this file." if replaced else "",
        )

    unread = sorted(unread, key=lambda file: file.path)
    return Survey(
        folder,
        findings=[finding(row) for row in seen],
        with_strings=sorted(homes.get(p.id, p.path) for p in counted if p.strings != 0),
        no_string=sorted(homes.get(p.id, p.path) for p in counted if p.strings == 0),
        not_inspected=[Unread(file.path, file.problem) for file in unread if not file.skipped],
        skipped=[Unread(file.path, file.problem) for file in unread if file.skipped],
        copies=len(read) - len(homes),
        models=list(cards),
    )
