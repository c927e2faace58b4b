"""Photos coming into a survey from the page."""

import threading
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, FiniteFloat
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from linepatrol.api.review import DroppedFile, Intake
from linepatrol.api.review.places import typed_path
from linepatrol.core.errors import InputError
from linepatrol.web.answers import answer
from linepatrol.web.job import Arguments, Job
from linepatrol.web.routes.shapes import SURVEY, Id, Typed
from linepatrol.web.workspace import AtDesk, Desk, Work, Workspace

routes = APIRouter(prefix=SURVEY)
_starting = threading.Lock()


class Announcement(BaseModel, extra="forbid"):
    """Each file's name, size and time."""

    files: list[tuple[Typed, Id, Annotated[int, Field(gt=-(2**63), lt=2**63)]]]


class Start(BaseModel, extra="forbid"):
    """The photos are those of the folder `photos`, and of the folders that were `dropped`."""

    photos: Typed = ""
    dropped: list[Typed] = []
    towers: Typed = ""
    tower_columns: Typed = ""
    crs: Typed = ""
    encoding: Typed = ""
    tower_reach: FiniteFloat | None = None
    towers_from_folders: bool = False
    replace_towers: bool = False
    strings: int | None = None


@routes.post("/drops")
def announce(desk: AtDesk, body: Announcement) -> Response:
    drop = Intake(desk.survey).announce([DroppedFile(*file) for file in body.files])
    desk.after_change()
    return answer(drop)


@routes.put("/drops/{number}")
async def deliver(desk: AtDesk, number: Id, request: Request) -> Response:
    # The survey may be busy, and other requests must not wait for that.
    arrival = await run_in_threadpool(Intake(desk.survey).expect, number)
    with arrival:
        try:
            async for chunk in request.stream():
                arrival.write(chunk)
        except ClientDisconnect:
            raise InputError("The copy was interrupted.") from None
        await run_in_threadpool(arrival.keep)
    desk.after_change()
    return answer(None)


@routes.post("/inspection")
def start(work: Work, desk: AtDesk, body: Start) -> Response:
    photos = [typed_path(path) for path in (body.photos, *body.dropped) if path]
    if not photos:
        raise InputError("Choose a `photos=`, or drop photos on this page.")
    given = {name: value for name, value in body if value != "" and name != "dropped"}
    given |= {"photos": photos, "towers": typed_path(body.towers) if body.towers else None}
    return _run(work, desk, [given])


@routes.post("/inspection/resume")
def resume(work: Work, desk: AtDesk) -> Response:
    return _run(work, desk, [vars(call) for call in Intake(desk.survey).unfinished()])


@routes.post("/inspection/cancel")
def cancel(desk: AtDesk) -> Response:
    if desk.job:
        desk.job.cancel()
    return answer(None)


@routes.post("/inspection/forget")
def forget_missing(desk: AtDesk) -> Response:
    Intake(desk.survey).forget_missing()
    desk.after_change()
    return answer(None)


def _run(work: Workspace, desk: Desk, calls: Sequence[Arguments]) -> Response:
    shared = {"survey": desk.survey.folder, "model": work.model}
    with _starting:
        if desk.job and desk.job.is_running:
            raise InputError("An inspection is running. Wait for it, or cancel it.")
        desk.job = Job([call | shared for call in calls], desk.after_inspection)
    return answer(desk.job.state)
