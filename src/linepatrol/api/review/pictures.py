"""Pictures of an open survey. They are asked for by id, never by path."""

import io
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from linepatrol.api.review.reading import SurveyReader
from linepatrol.core.boxes import Box, clip, sides
from linepatrol.core.errors import InputError
from linepatrol.survey.results.findings import homes
from linepatrol.survey.review.edits import row_of
from linepatrol.survey.review.log import Row
from linepatrol.survey.store.previews import previews, unchanged
from linepatrol.survey.store.schema import box_of, files, photos, spots
from linepatrol.survey.store.thermal import read_thermal, thumbnail

LARGEST = 4096
_opened = lru_cache(6)(unchanged)


def photo_part(survey: SurveyReader, photo: int, box: Box, width: int) -> bytes:
    """A JPEG of `box`, `width` pixels wide unless the photo has fewer."""
    row, path = _photo(survey, photo)
    inside = clip(np.array(box, float), (row.width, row.height))
    if not (extent := sides(inside)).min() > 0:
        raise InputError("That part is outside the photo.")
    scale = min(1, width / extent[0], LARGEST / extent.max())
    across, down = (extent * scale).round().clip(1).astype(int).tolist()
    pixels = _opened(path, row.digest).view(tuple(inside.tolist()), (across, down))
    Image.fromarray(pixels).save(encoded := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return encoded.getvalue()


def spot_previews(survey: SurveyReader, spot: int) -> tuple[bytes, bytes]:
    """JPEGs of a sighting: close up, and in its whole photo. They outlast the photo's file."""
    with survey.reading() as db:
        mark = row_of(db, spots, spot)
    row, path = _photo(survey, mark.photo_id)
    if not (pictures := previews(survey.folder, path, row.digest, box_of(mark))):
        raise InputError("The photo is no longer where it was inspected.")
    return pictures


def thermal_picture(survey: SurveyReader, frame: int) -> bytes:
    with survey.reading() as db:
        frames = read_thermal(db, files.c.id == frame)
    if not frames or not (picture := thumbnail(frames[0].path)):
        raise InputError("The thermal frame can't be shown.")
    return picture


def _photo(survey: SurveyReader, photo: int) -> tuple[Row, Path]:
    with survey.reading() as db:
        return row_of(db, photos, photo), homes(db, [photo])[photo].path
