"""Reports and tables going out.

Their libraries are imported on first use, since they would slow the start.
"""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, StringConstraints

from linepatrol.api.review import Handover
from linepatrol.api.review.places import require_parent, typed_path
from linepatrol.core.errors import InputError
from linepatrol.web.answers import answer, gathered_warnings
from linepatrol.web.routes.shapes import SURVEY, Signed, Typed
from linepatrol.web.workspace import AtDesk

routes = APIRouter(prefix=SURVEY)
Suffix = Annotated[str, StringConstraints(pattern=r"^[a-z]{1,10}$")]


class Delivering(BaseModel, extra="forbid"):
    output: Typed
    severity: Typed = ""
    paper: Literal["", "a4", "letter"] = ""


class Returning(Signed):
    returned: Typed


@routes.get("/details")
def details(desk: AtDesk) -> Response:
    return answer(Handover(desk.survey).details())


@routes.post("/delivery")
def delivery(desk: AtDesk, body: Delivering) -> Response:
    from linepatrol.api.surveys.deliver import deliver

    if not body.output:
        raise InputError("Name a folder under `output=`.")
    output = require_parent(typed_path(body.output).absolute())
    severity, paper = body.severity or None, body.paper or None
    return answer(deliver(desk.survey.folder, output, severity=severity, paper=paper))


@routes.post("/returned")
def returned(desk: AtDesk, body: Returning) -> Response:
    handover = Handover(desk.survey.signed_by(body.who))
    with gathered_warnings() as warnings:
        decision, orders = handover.read_returned(typed_path(body.returned))
    desk.after_change()
    return answer(vars(decision) | {"orders": orders, "warnings": warnings})


@routes.get("/export/{table}.{suffix}")
def download(
    desk: AtDesk, table: Literal["findings", "towers", "strings", "refly"], suffix: Suffix
) -> Response:
    from linepatrol.api.surveys.export import export

    with tempfile.TemporaryDirectory() as scratch:
        export(desk.survey.folder, path := Path(scratch, f"{table}.{suffix}"), table=table)
        attached = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=attached, media_type="application/octet-stream")
