"""What one running review holds: its open surveys, each with any inspection that is running."""

import hashlib
import os
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from linepatrol.api.review import OpenSurvey, open_survey
from linepatrol.api.review.places import remember
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.web.job import Job

PAUSE, PAUSE_PER_PHOTO = 1.5, 0.001
"""Seconds without a decision before the report is written, which takes longer in a large survey."""


class Desk:
    """An open survey. It writes the report again whenever the reviewers pause."""

    def __init__(self, survey: OpenSurvey) -> None:
        self.survey = survey
        self.job: Job | None = None
        self.report_error = ""
        self._pause = PAUSE
        self._timer: threading.Timer | None = None
        self._scheduling, self._writing = threading.Lock(), threading.Lock()
        self.after_inspection()

    def after_inspection(self) -> None:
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
        """Gives the survey's key."""
        key = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:10]
        with self._opening:
            if key not in self.desks:
                profile = self.profile if is_new or not self.desks else None
                self.desks[key] = Desk(open_survey(folder, who=self.who, profile=profile))
        remember(self.desks[key].survey.folder)
        return key

    def close(self) -> None:
        with ExitStack() as stack:
            for desk in self.desks.values():
                stack.callback(desk.close)


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Work = Annotated[Workspace, Depends(_workspace)]


async def _desk(work: Work, key: str) -> Desk:
    if key not in work.desks:
        raise InputError("That survey is not open. Open it from the start screen.")
    return work.desks[key]


AtDesk = Annotated[Desk, Depends(_desk)]
