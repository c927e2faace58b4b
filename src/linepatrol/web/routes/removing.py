"""What taking photos out would cost, and taking out the files that can't be read."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from linepatrol.api.review import Outcome
from linepatrol.core.errors import InputError
from linepatrol.web.answers import answer
from linepatrol.web.routes.shapes import SURVEY, Id, Signed
from linepatrol.web.workspace import AtDesk

routes = APIRouter(prefix=SURVEY)
NAMED = 8


class Leaving(BaseModel, extra="forbid"):
    photos: list[Id]


class RemovingFiles(Signed):
    paths: list[str] = Field(min_length=1)
    removed: bool


@routes.post("/photos/loss")
def loss(desk: AtDesk, body: Leaving) -> Response:
    """The findings that only these photos show. It changes nothing."""
    leaving = set(body.photos)
    marks = (mark for photo in desk.survey.photos_by_id(leaving) for mark in photo.marks)
    shown = desk.survey.findings_by_id(sorted({m.finding for m in marks if m.status != "rejected"}))
    lost = [one for one in shown if all(seen.photo.id in leaving for seen in one.sightings)]
    confirmed = [one for one in lost if one.status == "confirmed"]
    counts = {"confirmed": len(confirmed), "unreviewed": len(lost) - len(confirmed)}
    return answer(counts | {"first": confirmed[:NAMED]})


@routes.post("/files/removal")
def remove_files(desk: AtDesk, body: RemovingFiles) -> Response:
    """Each path must be as the list of files gives it: a folder would take all that is in it."""
    outcome = Outcome.UNREADABLE if body.removed else Outcome.REMOVED
    listed = {str(file.path): file for file in desk.survey.files(outcome)}
    if others := [path for path in body.paths if path not in listed]:
        kind = "can't be read" if body.removed else "are taken out"
        raise InputError(f"{others[0]} is not among the survey's files that {kind}.")
    chosen = [listed[path] for path in body.paths]
    only_unread = body.removed or not any(file.photo for file in chosen)
    decision, _ = desk.survey.signed_by(body.who).remove_files(
        [file.path for file in chosen], body.removed, only_unread=only_unread
    )
    desk.after_change()
    return answer(decision)
