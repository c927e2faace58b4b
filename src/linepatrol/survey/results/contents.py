"""Reading a whole survey: its findings and towers, and what became of each photo."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.calibration.recall import CONFIDENCE
from linepatrol.photos.files import Problem
from linepatrol.survey.results.assessing import assess
from linepatrol.survey.results.audit import Audit, read_audit
from linepatrol.survey.results.details import Details, read_details
from linepatrol.survey.results.findings import Finding, homes, read_carried, read_findings
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import open_database, setting
from linepatrol.survey.store.history import repairs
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
    """`flaw` is why it can't be judged. `strings` is None if the model has no class for them.

    `capture` is the id of its zoom twin, if it is a wide frame that has one, and else its own.
    """

    id: int
    path: Path
    digest: str
    tower_id: int | None
    visit: int | None
    taken: datetime | None
    capture: int
    is_doubtful: bool
    strings: int | None
    flaw: str | None
    fully_checked: bool


@dataclass(frozen=True)
class Survey:
    """A whole survey. Copies of a photo count once."""

    folder: Path
    findings: list[Finding]
    """Most likely first, without those that a person rejected."""
    carried: list[Finding]
    """What earlier surveys left open, and no finding of this one stands for."""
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
    """The name, version, classes and limits of each model whose results stand."""
    profile: Profile
    notice: str
    audit: Audit | None
    details: Details
    promise: tuple[float, float] | None
    """The recall that its thresholds were lowered for, and the confidence in that."""
    changed: date
    """When it was last inspected by a new model, decided on or repaired."""
    least_severity: str = ""
    left_out: list[Finding] = field(default_factory=list)
    """The defects that `urgent` has set aside."""

    def urgent(self, severity: str) -> "Survey":
        """With only the open defects that are rated, or suggested to be, this grave or graver."""
        rank = self.profile.rank

        def is_kept(defect: Finding) -> bool:
            return rank(defect.rating) <= rank(severity) and not defect.repaired_on

        return replace(
            self,
            findings=list(filter(is_kept, self.findings)),
            carried=list(filter(is_kept, self.carried)),
            least_severity=severity,
            left_out=[defect for defect in self.defects if not is_kept(defect)],
        )

    @property
    def defects(self) -> list[Finding]:
        """Its own findings, and then the carried ones."""
        return [*self.findings, *self.carried]

    @property
    def flown(self) -> tuple[datetime, datetime] | None:
        """When its first and last photos were taken."""
        times = [photo.taken for photo in self.outcomes if photo.taken]
        return (min(times), max(times)) if times else None

    def was_flown_before(self, other: "Survey") -> bool:
        ours, theirs = self.flown, other.flown
        return bool(ours and theirs and ours[1] < theirs[0])

    @property
    def is_draft(self) -> bool:
        """Until every photo is inspected and every finding reviewed."""
        return bool(self.unreviewed or self.not_inspected or not self.outcomes)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def with_strings(self) -> list[Path]:
        """With a model that has no class for strings, every inspected photo."""
        return [photo.path for photo in self.outcomes if photo.strings != 0]

    @property
    def no_string(self) -> list[Path]:
        return [photo.path for photo in self.outcomes if photo.strings == 0]

    @property
    def too_poor(self) -> list[Unread]:
        """Photos with strings, none of which shows well enough to judge."""
        return [
            Unread(photo.path, photo.flaw or "")
            for photo in self.outcomes
            if photo.flaw not in (None, schema.WIDE, schema.BLIND) and photo.strings != 0
        ]

    @property
    def judged(self) -> int:
        return sum(not photo.flaw for photo in self.outcomes)

    @property
    def inspected(self) -> int:
        return len(self.outcomes)

    @property
    def photos(self) -> int:
        return self.inspected + len(self.not_inspected)

    @property
    def unreviewed(self) -> int:
        return sum(finding.status == UNREVIEWED for finding in (*self.findings, *self.left_out))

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

        def listed(unread: list[Unread]) -> list[dict[str, str]]:
            return [{"photo": str(file.photo), "reason": file.reason} for file in unread]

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
    rows = db.execute(sa.select(runs.c.card, runs.c.model).where(in_use))
    return [card | {"version": digest[:12]} for card, digest in rows]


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
        query = sa.select(
            *photos.c["id", "digest", "tower_id", "visit", "taken"],
            sa.func.coalesce(photos.c.zoom_id, photos.c.id),
            photos.c.doubt.is_not(None),
            *(outcomes.c.strings, schema.flaw, schema.is_fully_checked),
        )
        rows, files_of = db.execute(query.select_from(schema.with_outcomes)).all(), homes(db)
        towers = read_towers(db, profile := profile or stored_profile(db))
        by_id, assessed = {tower.id: tower for tower in towers}, assess(db, profile)
        findings = read_findings(db, by_id, files_of, assessed=assessed)
        carried = read_carried(db, by_id, assessed)
        ever = sa.select(sa.func.count(spots.c.finding.distinct()))
        made = db.execute(ever.where(~spots.c.drawn | schema.is_shown)).scalar_one()
        models, notice = standing_models(db), setting(db, "notice", "")
        audit, thermal = read_audit(db, defect_labels(models)), read_thermal(db)
        details, choice = read_details(db, profile), setting(db, "model", {})
        changed = _last_change(db)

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
        carried=carried,
        rejected=len(findings) - len(kept),
        towers=towers,
        outcomes=sorted(inspected, key=lambda photo: photo.path.parts),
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
        details=details,
        promise=(choice["recall"], choice.get("confidence") or CONFIDENCE)
        if choice.get("recall")
        else None,
        changed=changed,
    )


def _last_change(db: sa.Connection) -> date:
    """Reports bear this date and not today's, so that the same survey gives the same file."""
    columns = (runs.c.started, schema.decisions.c.at, repairs.c.at)
    times = [time for column in columns if (time := db.scalar(sa.select(sa.func.max(column))))]
    return date.fromisoformat(max(times)[:10]) if times else date.today()
