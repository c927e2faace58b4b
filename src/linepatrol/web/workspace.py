"""What one running review holds: its survey, and any inspection that the page has started."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import sqlalchemy as sa
from fastapi import Depends, Request

from linepatrol.core.errors import InputError
from linepatrol.photos.files import SURVEY_FILE
from linepatrol.survey.store.database import claim_survey, open_database, store_setting, writing
from linepatrol.survey.store.profile import Profile
from linepatrol.web.job import Job


@dataclass
class Workspace:
    """`who` is the name that the page suggests. `model` replaces the survey's own, if given."""

    who: str
    model: list[str] = field(default_factory=list)
    profile: Profile | None = None
    tiles: str = ""
    job: Job | None = None
    has_changed: bool = False
    opened: tuple[Path, sa.Engine] | None = None
    _stack: ExitStack = field(default_factory=ExitStack)

    def open(self, folder: Path, create: bool = False) -> None:
        if self.opened:
            raise InputError("A survey is already open. Reload the page.")
        if create := create and not (folder / SURVEY_FILE).exists():
            claim_survey(folder)
        engine = self._stack.enter_context(open_database(folder, create))
        if self.profile:
            with writing(engine) as db:
                store_setting(db, "profile", self.profile.model_dump())
            self.has_changed = True
        self.opened = folder.absolute(), engine

    @property
    def folder(self) -> Path:
        return self._opened()[0]

    @property
    def engine(self) -> sa.Engine:
        return self._opened()[1]

    def close(self) -> None:
        if self.job:
            self.job.cancel()
            self.job.wait()
        self._stack.close()

    def _opened(self) -> tuple[Path, sa.Engine]:
        if not self.opened:
            raise InputError("No survey is open.")
        return self.opened


def _of(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Work = Annotated[Workspace, Depends(_of)]
