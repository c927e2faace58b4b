"""Finding more like the confirmed findings of a label."""

from fastapi import APIRouter, Response
from pydantic import BaseModel

from linepatrol.web.answers import answer
from linepatrol.web.routes.shapes import SURVEY, Id, Name
from linepatrol.web.searcher import Wish
from linepatrol.web.workspace import AtDesk

routes = APIRouter(prefix=SURVEY)


class Start(BaseModel, extra="forbid"):
    label: Name
    keep: list[Id] = []
    download: bool = False


@routes.post("/search")
def start(desk: AtDesk, body: Start) -> Response:
    desk.searcher.start(Wish(body.label, body.keep, body.download))
    return answer(desk.searcher.state)


@routes.get("/search")
def state(desk: AtDesk) -> Response:
    return answer(desk.searcher.state)


@routes.post("/search/cancel")
def cancel(desk: AtDesk) -> Response:
    desk.searcher.cancel()
    return answer(desk.searcher.state)
