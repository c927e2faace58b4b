"""Reports and tables going out."""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import StringConstraints

from linepatrol.web.routes.shapes import SURVEY
from linepatrol.web.workspace import AtDesk

routes = APIRouter(prefix=SURVEY)
Suffix = Annotated[str, StringConstraints(pattern=r"^[a-z]{1,10}$")]


@routes.get("/export/{table}.{suffix}")
def download(
    desk: AtDesk, table: Literal["findings", "towers", "refly"], suffix: Suffix
) -> Response:
    from linepatrol.api.export import export  # its libraries would slow the start

    with tempfile.TemporaryDirectory() as scratch:
        export(desk.survey.folder, path := Path(scratch, f"{table}.{suffix}"), table=table)
        attached = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=attached, media_type="application/octet-stream")
