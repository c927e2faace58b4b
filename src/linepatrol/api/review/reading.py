"""What can be read of an open survey."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Self

from linepatrol.core.errors import InputError
from linepatrol.survey.exports import own_report
from linepatrol.survey.record.profile import UNRATED
from linepatrol.survey.record.statements import CONFIRMED, REJECTED, UNREVIEWED
from linepatrol.survey.record.survey import Survey
from linepatrol.survey.store import overview, queues, tower_views, views
from linepatrol.survey.store.conclusions import tower_titles
from linepatrol.survey.store.contents import read_survey
from linepatrol.survey.store.database import Db, Engine, writes_so_far
from linepatrol.survey.store.layout import SURVEY_FILE
from linepatrol.survey.store.opening import in_plain_words, is_being_inspected
from linepatrol.survey.store.overview import AuditProgress, FileOutcome, Outcome, Overview
from linepatrol.survey.store.queues import FindingFilter, PhotoKind, Queue
from linepatrol.survey.store.settings import identity, stored_profile
from linepatrol.survey.store.tower_views import (
    CarriedView,
    FindingContext,
    TowerContents,
    TowerView,
)
from linepatrol.survey.store.views import FindingView, PhotoView

AT_ONCE = 500


@dataclass
class _State:
    """Copies of a reader share it."""

    is_closed: bool = False
    has_changed: bool = False


class SurveyReader:
    """Each call reads the survey as it is now. Several threads may share one reader."""

    def __init__(self, folder: Path, engine: Engine, resources: ExitStack) -> None:
        self.folder, self.engine, self._resources = folder, engine, resources
        self._state, self._file = _State(), _file_number(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()

    def close(self) -> None:
        """Bring `report.html` up to date if anything was decided, and let go of the survey."""
        with self._resources:
            if self._state.has_changed and not self._state.is_closed:
                self.refresh_report()
            self._state.is_closed = True

    def contents(self) -> Survey:
        """All of it at once, as `inspect` returns it.

        Example:
            print(survey.contents().states)
        """
        return read_survey(self.folder)

    def overview(self) -> Overview:
        """Counts of its findings and photos, and its labels and severities."""
        with self.reading() as db:
            return overview.read_overview(db, self.folder)

    def findings(
        self,
        *,
        status: str = "",
        label: str = "",
        severity: str = "",
        tower: int | None = None,
        least: float = 0,
        most: float = 1,
        new: bool = False,
    ) -> list[FindingView]:
        """Those that pass every filter given, most likely first, and rejected ones too.

        Args:
            status: "unreviewed", "confirmed" or "rejected".
            severity: One of the profile's codes, or "unrated".
            tower: A tower's id, or 0 for findings that have none.
            least: The lowest score. A drawn finding counts as 1.
            most: The highest score.
            new: Leave out those that are an earlier survey's defect, seen again.

        Example:
            for finding in survey.findings(severity="critical"):
                print(finding.tower, finding.label, finding.sightings[0].photo.path)
        """
        only = FindingFilter(status, label, severity, tower, least, most, new)
        return self.findings_by_id(self.finding_queue(only).ids)

    def finding(self, number: int) -> FindingView:
        """The finding of that number, as reports give it."""
        if not (matches := self.findings_by_id([number])):
            raise InputError(f"The survey has no finding {number}.")
        return matches[0]

    def finding_context(self, number: int) -> FindingContext:
        """A finding's disc in its string's other views, and earlier defects that it may be.

        Example:
            for earlier in survey.finding_context(7).may_be:
                survey.join([survey.finding(7), survey.finding(earlier.id)])
        """
        with self.reading() as db:
            return tower_views.finding_context(db, number)

    def in_question(self, ids: Collection[int]) -> dict[int, list[CarriedView]]:
        """The unconfirmed ones that may be an earlier survey's defect, each with those defects.

        Confirming one could give the crew a second order for it. First `join` it with the earlier
        defect, or `tell_apart` the two.
        """
        with self.reading() as db:
            parts = [tower_views.in_question(db, part) for part in _parts(ids)]
        return {key: earlier for part in parts for key, earlier in part.items()}

    def findings_by_id(self, ids: Collection[int]) -> list[FindingView]:
        """In the order given, without those that the survey does not have."""
        with self.reading() as db:
            by_id = {
                view.id: view for part in _parts(ids) for view in views.finding_views(db, part)
            }
        return [by_id[key] for key in ids if key in by_id]

    def finding_queue(self, only: FindingFilter) -> Queue:
        """Just the ids and versions that `findings` would give, which is far quicker."""
        if only.status not in ("", UNREVIEWED, CONFIRMED, REJECTED):
            raise InputError(f"`status=` must be {UNREVIEWED}, {CONFIRMED} or {REJECTED}.")
        with self.reading() as db:
            if only.severity not in ("", UNRATED, *stored_profile(db).codes):
                raise InputError(f"The profile has no severity '{only.severity}'.")
            return queues.finding_queue(db, only)

    def photos(self, kind: PhotoKind = "all", *, tower: int | None = None) -> list[PhotoView]:
        """In the order taken. Other kinds: "no finding", "unchecked", "poor", "audit" or "removed".

        Example:
            print([photo.flaw for photo in survey.photos("poor")])
        """
        return self.photos_by_id(self.photo_queue(kind, tower).ids)

    def photos_by_id(self, ids: Collection[int]) -> list[PhotoView]:
        """In the order given, without those that the survey does not have."""
        with self.reading() as db:
            by_id = {view.id: view for part in _parts(ids) for view in views.photo_views(db, part)}
        return [by_id[key] for key in ids if key in by_id]

    def photo_queue(self, kind: PhotoKind, tower: int | None = None) -> Queue:
        """Just the ids and versions that `photos` would give."""
        if kind not in queues.PHOTO_KINDS:
            raise InputError(f"`kind=` must be one of: {', '.join(queues.PHOTO_KINDS)}.")
        with self.reading() as db:
            return queues.photo_queue(db, kind, tower)

    def towers(self, ids: Collection[int] | None = None) -> list[TowerView]:
        """All, or those of these `ids`, in the list's order.

        Example:
            print([tower.title for tower in survey.towers() if tower.needs_flying])
        """
        with self.reading() as db:
            return tower_views.tower_views(db, ids)

    def tower_titles(self) -> dict[int, str]:
        """By id, which is 0 for "no tower"."""
        with self.reading() as db:
            return tower_titles(db)

    def tower_contents(self, tower: int) -> TowerContents:
        """The strings, findings and visits of the tower with this id."""
        with self.reading() as db:
            return tower_views.tower_contents(db, tower)

    def audit(self) -> AuditProgress:
        """The estimate of what the model missed, and the photo to search next."""
        with self.reading() as db:
            return overview.audit_progress(db)

    def outcomes(self) -> dict[Outcome, int]:
        """How many of the files that it was given came to each end."""
        with self.reading() as db:
            return overview.count_outcomes(db)

    def files(
        self, outcome: Outcome | None = None, start: int = 0, count: int | None = None
    ) -> list[FileOutcome]:
        """What became of each file, those that need attention first."""
        with self.reading() as db:
            return overview.file_outcomes(db, outcome, start, count)

    @property
    def identity(self) -> str:
        """It tells this survey, and its copies, from any other that is made in its folder."""
        with self.reading() as db:
            return identity(db)

    @property
    def is_in_place(self) -> bool:
        """Whether its folder still has the file that was opened, and not none, or another."""
        return _file_number(self.folder) == self._file

    @property
    def is_report_current(self) -> bool:
        """If not, `report.html` is missing or only says that it is out of date."""
        return own_report.is_current(self.folder)

    def refresh_report(self) -> None:
        """Write `report.html` if it is out of date. A running inspection does that at its end."""
        if not self.is_in_place or self.is_report_current or is_being_inspected(self.folder):
            return
        counts = self.overview()
        if counts.inspected or counts.not_inspected or counts.last_step:
            with self._guarded():
                own_report.refresh_report(self.engine, self.folder)

    @contextmanager
    def reading(self) -> Iterator[Db]:
        """For the other modules of `api`."""
        with self._guarded(), self.engine.begin() as db:
            yield db

    @contextmanager
    def changing(self) -> Iterator[Db]:
        """For the other modules of `api`: a transaction that withdraws the report if it writes."""
        with self._guarded(), own_report.changing(self.engine, self.folder) as db:
            before = writes_so_far(db)
            yield db
            self._state.has_changed |= writes_so_far(db) != before

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        if self._state.is_closed:
            raise InputError("The survey is closed. Open it again.")
        if not self.is_in_place:
            raise InputError(
                f"{self.folder} has been moved, deleted or replaced since it was opened."
                " Open the survey again."
            )
        with in_plain_words():
            yield


def _file_number(folder: Path) -> int | None:
    """No other file gets it while this one is open."""
    try:
        return (folder / SURVEY_FILE).stat().st_ino
    except OSError:
        return None


def _parts(ids: Collection[int]) -> Iterator[list[int]]:
    listed = list(ids)
    return (listed[start : start + AT_ONCE] for start in range(0, len(listed), AT_ONCE))
