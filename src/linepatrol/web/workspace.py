"""What one running review holds: its open surveys, each with any inspection that is running."""

import hashlib
import os
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, Request

from linepatrol.api.review import OpenSurvey, open_survey
from linepatrol.api.review.places import remember
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.web.job import Job
from linepatrol.web.searcher import Searcher

if TYPE_CHECKING:
    from linepatrol.api.review.comparing import Compared

PAUSE, PAUSE_PER_PHOTO = 1.5, 0.001
"""Seconds without a decision before the report is written, which takes longer in a large survey."""


class Desk:
    """An open survey. It writes the report again whenever the reviewers pause."""

    def __init__(self, survey: OpenSurvey) -> None:
        self.survey, self.identity = survey, survey.identity
        self.job: Job | None = None
        self.searcher = Searcher(survey, self.after_change)
        self.report_error = ""
        self.comparisons: dict[str, Compared] = {}
        self._pause = PAUSE
        self._timer: threading.Timer | None = None
        self._scheduling, self._writing = threading.Lock(), threading.Lock()
        self.after_inspection()

    @property
    def is_current(self) -> bool:
        """Whether its folder still holds the survey that was opened."""
        return self.survey.is_in_place and self.survey.identity == self.identity

    def after_inspection(self) -> None:
        with suppress(InputError):  # it was deleted meanwhile
            self._pause = PAUSE + PAUSE_PER_PHOTO * self.survey.overview().inspected
        self.after_change()

    def after_change(self) -> None:
        with self._scheduling:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(self._pause, self._write_report)
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        self.searcher.cancel()
        if self.job:
            self.job.cancel()
            self.job.wait()
        if self._timer:
            self._timer.cancel()
        self._write_report()
        self.survey.close()

    def _write_report(self) -> None:
        with self._writing:
            try:
                self.survey.refresh_report()
                self.report_error = ""
            except (LinepatrolError, OSError) as error:
                self.report_error = f"report.html could not be written: {error}"


@dataclass
class Workspace:
    """`who` is the name that the page suggests. `model` replaces a survey's own, if given.

    The `profile` goes to the first survey that is opened, and to each new one. A tab names its
    survey in every request, so opening another never redirects its decisions.
    """

    who: str
    model: list[str] = field(default_factory=list)
    profile: Path | None = None
    tiles: str = ""
    first: str | None = None
    """The key of the survey that the command named."""
    desks: dict[str, Desk] = field(default_factory=dict)
    _opening: threading.Lock = field(default_factory=threading.Lock)

    def open(self, folder: Path, is_new: bool = False) -> str:
        """Gives the survey's key, under which a browser keeps its pictures and unsaved notes.

        So whatever takes a survey's place in its folder, even its own copy, gets another key.
        """
        home = folder.resolve()
        with self._opening:
            key = next((k for k, desk in self.desks.items() if desk.survey.folder == home), None)
            if not key or not self.desks[key].is_current:
                profile = self.profile if is_new or not self.desks else None
                desk = Desk(open_survey(folder, who=self.who, profile=profile))
                old, name = key, os.fsencode(f"{home}\0{desk.identity}\0{key or ''}")
                self.desks[key := hashlib.sha256(name).hexdigest()[:10]] = desk
                if old:
                    self.first = key if self.first == old else self.first
                    self.desks.pop(old).close()
        remember(home)
        return key

    def close(self) -> None:
        with ExitStack() as stack:
            for desk in self.desks.values():
                stack.callback(desk.close)


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Work = Annotated[Workspace, Depends(_workspace)]


def _desk(work: Work, key: str) -> Desk:
    if not (desk := work.desks.get(key)):
        raise InputError(
            "That survey is not open, or another has taken its place."
            " Open it from the start screen."
        )
    if not desk.is_current:
        raise InputError(
            f"The survey in {desk.survey.folder} has been moved, deleted or replaced since this tab"
            " opened it. Open it from the start screen."
        )
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]
