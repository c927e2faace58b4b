"""Pictures for the page."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from linepatrol.api.review import pictures
from linepatrol.web.answers import answer
from linepatrol.web.routes.shapes import SURVEY, Id
from linepatrol.web.workspace import AtDesk, Work

routes = APIRouter(prefix=SURVEY)
Edge = Annotated[int, Query(ge=0, le=10**6)]
Width = Annotated[int, Query(ge=1, le=10**6)]


@routes.get("/photos/{photo}/view")
def view(desk: AtDesk, photo: Id, x1: Edge, y1: Edge, x2: Edge, y2: Edge, width: Width) -> Response:
    return _jpeg(pictures.photo_part(desk.survey, photo, (x1, y1, x2, y2), width))


@routes.get("/thermal/{frame}.jpg")
def thermal(desk: AtDesk, frame: Id) -> Response:
    return _jpeg(pictures.thermal_picture(desk.survey, frame))


@routes.get("/carried/{defect}.jpg")
def carried(desk: AtDesk, defect: Id) -> Response:
    return _jpeg(pictures.carried_preview(desk.survey, defect))


@routes.get("/spots/{spot}/{kind}.jpg")
def preview(desk: AtDesk, spot: Id, kind: Literal["close", "whole"]) -> Response:
    return _jpeg(pictures.spot_previews(desk.survey, spot)[kind == "whole"])


@routes.get("/spots/{spot}/explanation")
def explanation(work: Work, desk: AtDesk, spot: Id) -> Response:
    return answer(pictures.explain_spot(desk.survey, spot, work.model))


def _jpeg(content: bytes) -> Response:
    """Addresses hold the token and the survey's key, so a kept picture is never another's."""
    keep = {"Cache-Control": "private, max-age=3600"}
    return Response(content, headers=keep, media_type="image/jpeg")
