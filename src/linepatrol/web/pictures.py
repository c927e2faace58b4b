"""Pictures for the page. They are asked for by id, never by path."""

import io
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, Response
from PIL import Image

from linepatrol.core.boxes import Detections, clip, sides
from linepatrol.core.errors import InputError
from linepatrol.pages.render import Picture
from linepatrol.survey.results.findings import homes
from linepatrol.survey.store.previews import previews, unchanged
from linepatrol.survey.store.schema import box_of, files, photos, runs, spots
from linepatrol.survey.store.thermal import read_thermal, thumbnail
from linepatrol.web.deciding import Id
from linepatrol.web.workspace import Work, Workspace

routes = APIRouter(prefix="/api")
Edge = Annotated[int, Query(ge=0, le=10**6)]
LARGEST = 4096
# Addresses hold the token, so they are never another survey's.
KEEP = {"Cache-Control": "private, max-age=3600"}
_opened = lru_cache(4)(unchanged)


@routes.get("/photos/{photo}/view")
def view(
    work: Work,
    photo: Id,
    x1: Edge,
    y1: Edge,
    x2: Edge,
    y2: Edge,
    width: Annotated[int, Query(ge=1)],
) -> Response:
    """A part of the photo, `width` pixels wide unless it has fewer."""
    row, path = _photo(work, photo)
    box = clip(np.array([x1, y1, x2, y2], float), (row.width, row.height))
    if not (extent := sides(box)).all():
        raise InputError("That part is outside the photo.")
    scale = min(1, width / extent[0], LARGEST / extent.max())
    across, down = (extent * scale).round().clip(1).astype(int).tolist()
    pixels = _opened(path, row.digest).view(tuple(box.tolist()), (across, down))
    Image.fromarray(pixels).save(encoded := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return Response(encoded.getvalue(), headers=KEEP, media_type="image/jpeg")


@routes.get("/thermal/{frame}.jpg")
def thermal(work: Work, frame: Id) -> Response:
    with work.engine.begin() as db:
        found = read_thermal(db, files.c.id == frame)
    if not found or not (picture := thumbnail(found[0].path)):
        raise HTTPException(404, "The thermal frame can't be shown.")
    return Response(picture, headers=KEEP, media_type="image/jpeg")


@routes.get("/spots/{spot}/{kind}.jpg")
def preview(work: Work, spot: Id, kind: Literal["close", "whole"]) -> Response:
    mark = _spot(work, spot)
    row, path = _photo(work, mark.photo_id)
    if not (pictures := previews(work.folder, path, row.digest, box_of(mark))):
        raise HTTPException(404, "The photo is no longer where it was inspected.")
    return Response(pictures[kind == "whole"], headers=KEEP, media_type="image/jpeg")


@routes.get("/spots/{spot}/explanation")
def explanation(work: Work, spot: Id) -> dict[str, Any]:
    from linepatrol.explanation import clouds, drawing
    from linepatrol.explanation.maps import BLIND, Mapper
    from linepatrol.model.loading import load_model

    mark = _spot(work, spot)
    row, path = _photo(work, mark.photo_id)
    with work.engine.begin() as db:
        run = db.execute(runs.select().where(runs.c.id == row.run_id)).one()
    photo, target = _opened(path, row.digest), Detections.of([box_of(mark)], [mark.label])
    cloud = clouds.Cloud.of(photo, box_of(mark), clouds.Filters())
    answer = {
        "cloud": drawing.packed(cloud),
        "counts": {kind: int(kept.sum()) for kind, kept in cloud.kept.items()},
        "palette": clouds.VIRIDIS.tolist(),
    }
    try:
        model = load_model(work.model or run.card.get("places", ()))
        (mapper := Mapper(model, photo)).check(BLIND, target)
    except InputError as error:
        return answer | {"heat": None, "remark": f"There is no heat map: {error}"}
    made = mapper.map(BLIND, target, photo)
    areas, remark = made.measures.areas, "Hot parts are those that the detection fades without."
    if not areas or areas[0] >= areas[1]:
        remark = "This map is no better than chance: don't rely on it."
    if model.digest != run.model:
        remark += f" It is from {model.card.name}, which is not the model that inspected the photo."
    return answer | {"heat": Picture(drawing.overlay(made), "image/jpeg", "").url, "remark": remark}


def _spot(work: Workspace, spot: int) -> sa.Row[Any]:
    with work.engine.begin() as db:
        if not (row := db.execute(spots.select().where(spots.c.id == spot)).first()):
            raise HTTPException(404, "The survey has no such sighting.")
        return row


def _photo(work: Workspace, photo: int) -> tuple[sa.Row[Any], Path]:
    with work.engine.begin() as db:
        if not (row := db.execute(photos.select().where(photos.c.id == photo)).first()):
            raise HTTPException(404, "The survey has no such photo.")
        return row, homes(db, [photo])[photo].path
