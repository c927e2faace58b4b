"""Pictures for the page."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from linepatrol.api.review import pictures
from linepatrol.core.errors import InputError
from linepatrol.web.answers import answer, jpeg
from linepatrol.web.routes.shapes import SURVEY, Id
from linepatrol.web.workspace import AtDesk, Work

routes = APIRouter(prefix=SURVEY)
Edge = Annotated[int, Query(ge=0, le=10**6)]
Width = Annotated[int, Query(ge=1, le=10**6)]
Line = Annotated[list[Annotated[float, Field(ge=-(10**6), le=10**6)]], Query(min_length=2)]
Reach = Annotated[float, Query(ge=1, le=10**5)]


@routes.get("/photos/{photo}/view")
def view(desk: AtDesk, photo: Id, x1: Edge, y1: Edge, x2: Edge, y2: Edge, width: Width) -> Response:
    return jpeg(pictures.photo_part(desk.survey, photo, (x1, y1, x2, y2), width))


@routes.get("/photos/{photo}/strip")
def strip(desk: AtDesk, photo: Id, x: Line, y: Line, reach: Reach, height: Width) -> Response:
    if len(x) != len(y):
        raise InputError("A line needs as many of `x=` as of `y=`.")
    line = list(zip(x, y, strict=True))
    return jpeg(pictures.strip_picture(desk.survey, photo, line, reach, height))


@routes.get("/thermal/{frame}.jpg")
def thermal(desk: AtDesk, frame: Id) -> Response:
    return jpeg(pictures.thermal_picture(desk.survey, frame))


@routes.get("/carried/{defect}.jpg")
def carried(desk: AtDesk, defect: Id) -> Response:
    return jpeg(pictures.carried_preview(desk.survey, defect))


@routes.get("/spots/{spot}/{kind}.jpg")
def preview(desk: AtDesk, spot: Id, kind: Literal["close", "whole"]) -> Response:
    return jpeg(pictures.spot_previews(desk.survey, spot)[kind == "whole"])


@routes.get("/spots/{spot}/explanation")
def explanation(work: Work, desk: AtDesk, spot: Id) -> Response:
    return answer(pictures.explain_spot(desk.survey, spot, work.model))
