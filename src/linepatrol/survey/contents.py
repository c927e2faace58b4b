"""Reading a survey: its findings, and what became of each photo."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.boxes import Box
from linepatrol.survey.database import open_database
from linepatrol.survey.schema import files, findings, outcomes, photos, runs, sightings

_REPLACED = "another file took its place before it could be inspected"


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
    reused: set[Path]
    """Paths that have held more than one photo."""
    superseded: int
    """Findings that only a model used earlier made. They return with that model."""
    models: list[dict[str, Any]]
    """The name, classes and limits of each model whose results stand."""

    @property
    def inspected(self) -> int:
        return len(self.with_strings) + len(self.no_string)

    @property
    def photos(self) -> int:
        return self.inspected + len(self.not_inspected)

    @property
    def labels(self) -> list[tuple[str, int]]:
        """Each label and its number of findings, commonest first."""
        return Counter(finding.label for finding in self.findings).most_common()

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
            "superseded": self.superseded,
            "report": str(self.report),
        }


def read_survey(folder: Path) -> Survey:
    with open_database(folder) as engine, engine.begin() as db:
        entries = db.execute(files.select().order_by(files.c.replaced, files.c.id)).all()
        standing = (outcomes.c.photo_id == photos.c.id) & (outcomes.c.run_id == photos.c.run_id)
        query = sa.select(photos, outcomes.c.strings).join(outcomes, standing)
        by_id = {photo.id: photo for photo in db.execute(query)}
        seen = db.execute(
            sightings.select()
            .join(photos)
            .where(sightings.c.run_id == photos.c.run_id, sightings.c.finding_id.is_not(None))
            .order_by(sightings.c.score.desc(), sightings.c.finding_id)
        ).all()
        ever = db.execute(sa.select(sa.func.count()).select_from(findings)).scalar_one()
        models = sa.select(runs.c.card).where(runs.c.id.in_(sa.select(photos.c.run_id)))
        cards = list(db.scalars(models))

    homes = {file.photo_id: file for file in reversed(entries)}
    read = [file for file in entries if not file.problem]
    inspected = [(homes[i].path, by_id[i].strings) for i in {file.photo_id for file in read}]

    def finding(row: sa.Row[Any]) -> Finding:
        photo, home = by_id[row.photo_id], homes[row.photo_id]
        return Finding(
            row.finding_id,
            row.label,
            row.score,
            (row.x1, row.y1, row.x2, row.y2),
            home.path,
            photo.digest,
            photo.latitude,
            photo.longitude,
            "Another photo has since replaced this file." if home.replaced else "",
        )

    def unread(skipped: bool) -> list[Unread]:
        return [
            Unread(file.path, _REPLACED if file.replaced else file.problem)
            for file in sorted(entries, key=lambda file: file.path)
            if file.problem and file.skipped == skipped
        ]

    return Survey(
        folder,
        findings=[finding(row) for row in seen],
        with_strings=sorted(path for path, strings in inspected if strings != 0),
        no_string=sorted(path for path, strings in inspected if strings == 0),
        not_inspected=unread(skipped=False),
        skipped=unread(skipped=True),
        copies=len(read) - len(inspected),
        reused={file.path for file in entries if file.replaced},
        superseded=ever - len(seen),
        models=cards,
    )
