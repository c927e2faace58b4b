"""What the page asks about a survey."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from linepatrol.api.review import FindingFilter, Outcome, PhotoKind
from linepatrol.web.answers import answer
from linepatrol.web.routes.shapes import SURVEY, Id
from linepatrol.web.workspace import AtDesk

routes = APIRouter(prefix=SURVEY)
Ids = Annotated[list[Id], Query(alias="id", max_length=200)]


@routes.get("/overview")
def overview(desk: AtDesk) -> Response:
    # The job first, so that the counts of one that has ended are its last.
    about = {"job": desk.job and desk.job.state, "report_error": desk.report_error}
    return answer(about | vars(desk.survey.overview()))


@routes.get("/queue/findings")
def finding_queue(desk: AtDesk, only: Annotated[FindingFilter, Depends()]) -> Response:
    return answer(desk.survey.finding_queue(only))


@routes.get("/queue/photos")
def photo_queue(desk: AtDesk, kind: PhotoKind, tower: Id | None = None) -> Response:
    return answer(desk.survey.photo_queue(kind, tower))


@routes.get("/findings")
def findings(desk: AtDesk, ids: Ids) -> Response:
    return answer(desk.survey.findings_by_id(ids))


@routes.get("/findings/{finding}/context")
def finding_context(desk: AtDesk, finding: Id) -> Response:
    return answer(desk.survey.finding_context(finding))


@routes.get("/photos")
def photos(desk: AtDesk, ids: Ids) -> Response:
    return answer(desk.survey.photos_by_id(ids))


@routes.get("/towers")
def towers(desk: AtDesk, only: Id | None = None) -> Response:
    return answer(desk.survey.towers(None if only is None else [only]))


@routes.get("/towers/titles")
def tower_titles(desk: AtDesk) -> Response:
    return answer(list(desk.survey.tower_titles().items()))


@routes.get("/towers/{tower}")
def tower_contents(desk: AtDesk, tower: Id) -> Response:
    return answer(desk.survey.tower_contents(tower))


@routes.get("/audit")
def audit(desk: AtDesk) -> Response:
    return answer(desk.survey.audit())


@routes.get("/files")
def files(
    desk: AtDesk,
    outcome: Outcome | None = None,
    start: Id = 0,
    count: Annotated[int, Query(ge=0, le=1000)] = 100,
) -> Response:
    counts = list(desk.survey.outcomes().items())
    return answer({"counts": counts, "files": desk.survey.files(outcome, start, count)})
