"""The start screen: recent surveys, new ones, and the folder browser."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from linepatrol.api.review import create_survey
from linepatrol.api.review.places import list_folder, new_folder_in, recent_surveys, typed_path
from linepatrol.web.answers import answer
from linepatrol.web.routes.shapes import Typed
from linepatrol.web.workspace import Work

routes = APIRouter(prefix="/api")


class Opening(BaseModel, extra="forbid"):
    folder: Typed


class Creation(BaseModel, extra="forbid"):
    parent: Typed
    name: Typed
    earlier: Typed = ""


@routes.get("/program")
def program(work: Work) -> Response:
    return answer({"who": work.who, "tiles": work.tiles, "first": work.first, "here": Path.cwd()})


@routes.get("/recent")
def recent() -> Response:
    return answer(recent_surveys())


@routes.get("/folder")
def folder(path: Typed = "", suffix: Annotated[list[str] | None, Query()] = None) -> Response:
    return answer(list_folder(typed_path(path), suffix or ()))


@routes.post("/open")
def open_existing(work: Work, body: Opening) -> Response:
    return answer({"key": work.open(typed_path(body.folder))})


@routes.post("/create")
def create(work: Work, body: Creation) -> Response:
    earlier = typed_path(body.earlier) if body.earlier else None
    made = new_folder_in(typed_path(body.parent), body.name)
    carried = create_survey(made, earlier=earlier)
    return answer({"key": work.open(made, is_new=True), "carried": carried})
