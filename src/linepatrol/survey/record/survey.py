"""A whole survey: its findings and towers, and what became of each photo."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

from linepatrol.photos.files import Problem
from linepatrol.survey.record.audit import Audit
from linepatrol.survey.record.coverage import BLIND, UNVERIFIED, WIDE
from linepatrol.survey.record.details import Details
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.profile import UNRATED, Profile
from linepatrol.survey.record.searches import Search
from linepatrol.survey.record.statements import UNREVIEWED
from linepatrol.survey.record.states import STATES, Tower


@dataclass(frozen=True)
class ThermalFrame:
    """`twin` is the id of its capture's visible photo. Its tower is that one's, or its folder's."""

    id: int
    path: Path
    twin: int | None
    tower_id: int | None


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
    is_unfinished: bool
    """Whether a stage of some run of `inspect` has yet to end."""
    removed: list[Path]
    """The photos that a person has taken out."""
    searches: list[Search]
    """Each label that has been searched for by example, also by a saved search in `inspect`."""
    least_severity: str = ""
    left_out: list[Finding] = field(default_factory=list)
    """The defects that `urgent` has set aside."""

    def urgent(self, severity: str) -> "Survey":
        """With only the open defects that are rated, or suggested to be, this grave or graver.

        One with neither may be as grave as any, so it stays.
        """
        rank = self.profile.rank

        def is_kept(defect: Finding) -> bool:
            is_grave = defect.rating == UNRATED or rank(defect.rating) <= rank(severity)
            return is_grave and not defect.repaired_on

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
        """Until every run has ended, every photo is inspected and every finding reviewed."""
        is_inspected = self.outcomes and not self.not_inspected and not self.is_unfinished
        return bool(self.unreviewed or not is_inspected)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def with_strings(self) -> list[Path]:
        """With a model that has no class for strings, every inspected photo."""
        return [photo.path for photo in self.outcomes if photo.strings != 0]

    @property
    def no_string(self) -> list[Path]:
        """Without those that can be judged all the same, as of a pole that has none."""
        return [photo.path for photo in self.outcomes if photo.strings == 0 and photo.flaw]

    @property
    def too_poor(self) -> list[Unread]:
        """Photos with strings, none of which shows well enough to judge."""
        return [
            Unread(photo.path, photo.flaw or "")
            for photo in self.outcomes
            if photo.flaw not in (None, WIDE, BLIND) and photo.strings != 0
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
    def waiting(self) -> list[Tower]:
        """Those that can't be cleared until a person has looked along some of their strings."""
        return [tower for tower in self.towers if tower.id and tower.covered.waiting]

    @property
    def chosen_towers(self) -> list[Tower]:
        """All, or with only the urgent defects, only theirs."""
        urgent = {defect.tower.id for defect in self.defects}
        return [tower for tower in self.towers if tower.id in urgent or not self.least_severity]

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
            "removed": len(self.removed),
            "findings": len(self.findings),
            "unreviewed": self.unreviewed,
            "rejected": self.rejected,
            "superseded": self.superseded,
            "towers": self.states,
            "refly": [tower.title for tower in self.refly],
            "report": str(self.report),
        }


def defect_labels(models: list[dict[str, Any]]) -> list[str]:
    specs = (item for model in models for item in model["classes"].items())
    return list(dict.fromkeys(name for name, spec in specs if spec["role"] == "defect"))


def scope(models: list[dict[str, Any]]) -> list[str]:
    """For the operator: which defects the models cover, and the limits on their cards."""
    if not (covered := defect_labels(models)):
        return ["No photo has been inspected."]
    names = " and ".join(model["name"] for model in models)
    return [
        f"The model ({names}) looks only for: {', '.join(covered)}. Any other defect is in this"
        " report only if a person drew it. Insulators of a material or design that it was not"
        " trained on are not covered. 'No defect seen' is not proof of health.",
        *dict.fromkeys(limit for model in models for limit in model["limits"]),
    ]
