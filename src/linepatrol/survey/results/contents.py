"""Reading a whole survey: its findings and towers, and what became of each photo."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.photos.files import Problem
from linepatrol.survey.results.audit import Audit, read_audit
from linepatrol.survey.results.findings import Finding, homes, read_findings
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import open_database, setting
from linepatrol.survey.store.profile import Profile, stored_profile
from linepatrol.survey.store.schema import (
    REJECTED,
    UNREVIEWED,
    files,
    outcomes,
    photos,
    runs,
    spots,
)
from linepatrol.survey.store.thermal import ThermalFrame, read_thermal
from linepatrol.survey.towers.coverage import UNVERIFIED
from linepatrol.survey.towers.states import STATES, Tower, read_towers

_REPLACED = "another file took its place before it could be inspected"


@dataclass(frozen=True)
class Unread:
    """A file that is not inspected or judged. `problem` is the code of the first kind."""

    photo: Path
    reason: str
    problem: Problem | None = None


@dataclass(frozen=True)
class Inspected:
    """`flaw` is why it can't be judged. `strings` is None if the model has no class for them."""

    id: int
    path: Path
    digest: str
    tower_id: int | None
    visit: int | None
    strings: int | None
    flaw: str | None
    fully_checked: bool


@dataclass(frozen=True)
class Survey:
    """A whole survey. Copies of a photo count once."""

    folder: Path
    findings: list[Finding]
    """Most likely first, without those that a person rejected."""
    rejected: int
    towers: list[Tower]
    outcomes: list[Inspected]
    """By path."""
    not_inspected: list[Unread]
    skipped: list[Unread]
    thermal: list[ThermalFrame]
    """They are among the skipped too."""
    copies: int
    reused: set[Path]
    """Paths that have held more than one photo."""
    superseded: int
    """Findings that only a model used earlier made. They return with that model."""
    models: list[dict[str, Any]]
    """The name, classes and limits of each model whose results stand."""
    profile: Profile
    notice: str
    audit: Audit | None

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def with_strings(self) -> list[Path]:
        """With a model that has no class for strings, every inspected photo."""
        return [one.path for one in self.outcomes if one.strings != 0]

    @property
    def no_string(self) -> list[Path]:
        return [one.path for one in self.outcomes if one.strings == 0]

    @property
    def too_poor(self) -> list[Unread]:
        """Photos with strings, none of which shows well enough to judge."""
        return [
            Unread(one.path, one.flaw or "")
            for one in self.outcomes
            if one.flaw not in (None, schema.WIDE, schema.BLIND) and one.strings != 0
        ]

    @property
    def judged(self) -> int:
        return sum(not one.flaw for one in self.outcomes)

    @property
    def inspected(self) -> int:
        return len(self.outcomes)

    @property
    def photos(self) -> int:
        return self.inspected + len(self.not_inspected)

    @property
    def unreviewed(self) -> int:
        return sum(finding.status == UNREVIEWED for finding in self.findings)

    @property
    def labels(self) -> list[tuple[str, int]]:
        """Each label and its number of findings, commonest first."""
        return Counter(finding.label for finding in self.findings).most_common()

    @property
    def states(self) -> dict[str, int]:
        """The number of towers in each state that has any."""
        counts = Counter(tower.state for tower in self.towers if tower.id)
        return {state: counts[state] for state in STATES if counts[state]}

    @property
    def refly(self) -> list[Tower]:
        return [tower for tower in self.towers if tower.needs_flying]

    @property
    def unverified(self) -> list[Tower]:
        """Those that are not cleared, although nothing says that they must be flown again."""
        return [tower for tower in self.towers if tower.id and tower.coverage == UNVERIFIED]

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
            "too_poor": listed(self.too_poor),
            "not_inspected": listed(self.not_inspected),
            "skipped": listed(self.skipped),
            "thermal": len(self.thermal),
            "copies": self.copies,
            "findings": len(self.findings),
            "unreviewed": self.unreviewed,
            "rejected": self.rejected,
            "superseded": self.superseded,
            "towers": self.states,
            "refly": [tower.title for tower in self.refly],
            "report": str(self.report),
        }


def standing_models(db: sa.Connection) -> list[dict[str, Any]]:
    in_use = sa.exists().where(photos.c.run_id == runs.c.id)
    return list(db.scalars(sa.select(runs.c.card).where(in_use)))


def defect_labels(models: list[dict[str, Any]]) -> list[str]:
    specs = (item for model in models for item in model["classes"].items())
    return list(dict.fromkeys(name for name, spec in specs if spec["role"] == "defect"))


def read_survey(folder: Path, profile: Profile | None = None) -> Survey:
    """A `profile` stands in for the survey's own."""
    with open_database(folder, to_read=True) as engine, engine.begin() as db:
        troubled = sa.or_(files.c.problem.is_not(None), files.c.replaced)
        entries = sorted(db.execute(files.select().where(troubled)), key=lambda file: file.path)
        read = sa.select(files.c.photo_id).where(files.c.problem.is_(None))
        copies = Counter(db.scalars(read))
        columns = (*photos.c["id", "digest", "tower_id", "visit"], outcomes.c.strings)
        query = sa.select(*columns, schema.flaw, schema.is_fully_checked)
        rows, files_of = db.execute(query.select_from(schema.with_outcomes)).all(), homes(db)
        towers = read_towers(db, profile := profile or stored_profile(db))
        findings = read_findings(db, {tower.id: tower for tower in towers}, files_of)
        ever = sa.select(sa.func.count(spots.c.finding.distinct()))
        made = db.execute(ever.where(~spots.c.drawn | schema.is_shown)).scalar_one()
        models, notice = standing_models(db), setting(db, "notice", "")
        audit, thermal = read_audit(db, defect_labels(models)), read_thermal(db)

    def unread(skipped: bool) -> list[Unread]:
        return [
            Unread(file.path, _REPLACED if file.replaced else file.reason, Problem(file.problem))
            for file in entries
            if file.problem and file.skipped == skipped
        ]

    inspected = [Inspected(i, files_of[i].path, *rest) for i, *rest in rows if i in copies]
    kept = [finding for finding in findings if finding.status != REJECTED]
    return Survey(
        folder,
        findings=kept,
        rejected=len(findings) - len(kept),
        towers=towers,
        outcomes=sorted(inspected, key=lambda one: one.path.parts),
        not_inspected=unread(skipped=False),
        skipped=unread(skipped=True),
        thermal=thermal,
        copies=copies.total() - len(copies),
        reused={file.path for file in entries if file.replaced},
        superseded=made - len(findings),
        models=models,
        profile=profile,
        notice=notice,
        audit=audit,
    )
