"""Photos coming into a survey from the page, and exports going out."""

import itertools
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, StringConstraints

from linepatrol.core.errors import InputError
from linepatrol.photos.photo import MAX_BYTES
from linepatrol.survey.exports.formats import export
from linepatrol.survey.exports.photo_folders import file_name
from linepatrol.survey.exports.table import Which
from linepatrol.survey.results.contents import read_survey
from linepatrol.web.job import Job
from linepatrol.web.workspace import Work

routes = APIRouter(prefix="/api")
DROPPED = "dropped"
Batch = Annotated[str, StringConstraints(pattern=r"^[0-9a-z-]{1,40}$")]
Typed = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=4000, pattern="^[^\0]*$")
]


class Opening(BaseModel):
    folder: Typed


class Start(BaseModel):
    """The photos are those of the folder `photos`, and those dropped as `batch`."""

    photos: Typed = ""
    batch: Batch | None = None
    towers: Typed = ""
    tower_columns: Typed = ""
    crs: Typed = ""
    encoding: Typed = ""
    towers_from_folders: bool = False
    replace_towers: bool = False
    strings: int | None = None


@routes.post("/open")
def open_survey(work: Work, body: Opening) -> None:
    if not body.folder:
        raise InputError("Name a folder for the survey.")
    work.open(_path(body.folder), create=True)


@routes.put("/dropped/{batch}")
async def drop(
    work: Work, batch: Batch, name: Annotated[str, Query(max_length=1000)], request: Request
) -> str:
    """Keeps a copy in the survey's folder, and gives its path. Nothing is overwritten."""
    given = PureWindowsPath(name)
    home = work.folder.joinpath(DROPPED, batch, *map(file_name, given.parent.parts[-8:]))
    home.mkdir(parents=True, exist_ok=True)
    stem, suffix = file_name(given.stem), file_name(given.suffix)
    with tempfile.TemporaryDirectory(dir=work.folder / DROPPED) as scratch:
        with (partial := Path(scratch, "partial")).open("wb") as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > MAX_BYTES:
                    raise InputError(f"{given.name} is over the limit of {MAX_BYTES // 10**9} GB.")
                file.write(chunk)
        names = (home / f"{stem}{f'-{n}' * (n > 1)}.{suffix}" for n in itertools.count(1))
        return str(partial.rename(next(path for path in names if not path.exists())))


@routes.post("/inspection")
def start(work: Work, body: Start) -> None:
    if work.job and work.job.state["running"]:
        raise InputError("An inspection is running. Wait for it, or cancel it.")
    photos = [_path(body.photos)] if body.photos else []
    photos += [work.folder / DROPPED / body.batch] if body.batch else []
    if not photos:
        raise InputError("Name a folder of photos, or drop some in.")
    towers = {"towers": _path(body.towers) if body.towers else None, "crs": body.crs or None}
    rest = body.model_dump(
        include={"tower_columns", "towers_from_folders", "replace_towers", "strings"}
    )
    rest["encoding"] = body.encoding or None
    work.job = Job({"photos": photos, "survey": work.folder, "model": work.model} | towers | rest)


@routes.post("/inspection/cancel")
def cancel(work: Work) -> None:
    if work.job:
        work.job.cancel()


@routes.get("/export/{which}.{suffix}")
def download(
    work: Work, which: Which, suffix: Annotated[str, StringConstraints(pattern=r"^\w+$")]
) -> Response:
    with tempfile.TemporaryDirectory() as scratch:
        export(read_survey(work.folder), path := Path(scratch, f"{which}.{suffix}"), which)
        attached = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=attached, media_type="application/octet-stream")


def _path(typed: str) -> Path:
    """Windows puts quotes around a path that is copied."""
    return Path(typed.strip('"')).expanduser()
