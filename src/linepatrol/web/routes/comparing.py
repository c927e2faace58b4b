"""Comparing the survey with an earlier one."""

import secrets
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel

from linepatrol.api.review.places import typed_path
from linepatrol.core.errors import InputError
from linepatrol.web.answers import answer, gathered_warnings, jpeg
from linepatrol.web.routes.shapes import SURVEY, Id, Typed
from linepatrol.web.workspace import AtDesk

routes = APIRouter(prefix=f"{SURVEY}/comparisons")
KEPT = 4
"""So many comparisons' pictures can still be asked for, as by other tabs."""


class Comparing(BaseModel, extra="forbid"):
    earlier: Typed


@routes.post("")
def compare(desk: AtDesk, body: Comparing) -> Response:
    from linepatrol.api.review.comparing import Compared  # its libraries would slow the start

    with gathered_warnings() as warnings:
        made = Compared(desk.survey, typed_path(body.earlier))
    name = secrets.token_hex(8)
    desk.comparisons = dict([*desk.comparisons.items(), (name, made)][-KEPT:])
    counts = list(made.counts.items())
    return answer({"name": name, "counts": counts, "changes": made.changes, "warnings": warnings})


@routes.get("/{name}/{change}/{side}.jpg")
def picture(desk: AtDesk, name: str, change: Id, side: Literal["before", "after"]) -> Response:
    if not (made := desk.comparisons.get(name)):
        raise InputError("That comparison is no longer kept. Compare again.")
    return jpeg(made.picture(change, side == "after"))
