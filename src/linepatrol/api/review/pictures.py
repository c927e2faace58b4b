"""Pictures of an open survey. They are asked for by id, never by path."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from linepatrol.api.review.reading import SurveyReader
from linepatrol.core.boxes import Box, clip, sides
from linepatrol.core.errors import InputError
from linepatrol.model.loading import Place, load_model
from linepatrol.pages.render import Picture
from linepatrol.photos.photo import unchanged
from linepatrol.photos.strips import straightened
from linepatrol.survey.store.conclusions import findings_by_id
from linepatrol.survey.store.previews import previews
from linepatrol.survey.store.thermal import thermal_path, thumbnail
from linepatrol.survey.store.views import mark_of, stored_photos

LARGEST = 4096
_opened = lru_cache(6)(unchanged)


@dataclass(frozen=True)
class SpotExplanation:
    """`heat` is a data URL. `cloud` and `palette` are for the script that draws point clouds.

    `counts` are the points that each filter keeps.
    """

    heat: str | None
    is_sound: bool
    remark: str
    cloud: Mapping[str, object]
    counts: dict[str, int]
    palette: list[list[int]]


def photo_part(survey: SurveyReader, photo: int, box: Box, width: int) -> bytes:
    """A JPEG of `box`, `width` pixels wide unless the photo has fewer."""
    with survey.reading() as db:
        (stored,) = stored_photos(db, [photo])
    inside = clip(np.array(box, float), stored.size)
    if not (extent := sides(inside)).min() > 0:
        raise InputError("That part is outside the photo.")
    scale = min(1, width / extent[0], LARGEST / extent.max())
    across, down = (extent * scale).round().clip(1).astype(int).tolist()
    pixels = _opened(stored.path, stored.digest).view(tuple(inside.tolist()), (across, down))
    Image.fromarray(pixels).save(encoded := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return encoded.getvalue()


def strip_picture(
    survey: SurveyReader, photo: int, line: Sequence[Sequence[float]], reach: float, height: int
) -> bytes:
    """A JPEG of a `Strip` of the string sheet, from its `line` and `reach`."""
    with survey.reading() as db:
        (stored,) = stored_photos(db, [photo])
    pixels = straightened(_opened(stored.path, stored.digest), line, reach, min(height, 400))
    Image.fromarray(pixels).save(encoded := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return encoded.getvalue()


def spot_previews(survey: SurveyReader, spot: int) -> tuple[bytes, bytes]:
    """JPEGs of a sighting: close up, and in its whole photo. They outlast the photo's file."""
    with survey.reading() as db:
        mark, stored = mark_of(db, spot)
    if not (pictures := previews(survey.folder, stored.path, stored.digest, mark.box)):
        raise InputError("The photo is no longer where it was inspected.")
    return pictures


def carried_preview(survey: SurveyReader, defect: int) -> bytes:
    """The close-up that came with an earlier survey's open defect."""
    with survey.reading() as db:
        listed = findings_by_id(db, [defect])
    for carried in listed:
        digest = carried.sightings[0].digest
        if pictures := previews(survey.folder, carried.photo, digest, carried.box):
            return pictures[0]
    raise InputError("That defect has no picture.")


def thermal_picture(survey: SurveyReader, frame: int) -> bytes:
    with survey.reading() as db:
        path = thermal_path(db, frame)
    if not path or not (picture := thumbnail(path)):
        raise InputError("The thermal frame can't be shown.")
    return picture


def explain_spot(survey: SurveyReader, spot: int, model: Sequence[Place] = ()) -> SpotExplanation:
    """By `model`, or else by the one that inspected the photo."""
    # Their libraries would slow the page's start.
    from linepatrol.api.explain import explain_box
    from linepatrol.explanation.clouds import VIRIDIS
    from linepatrol.explanation.drawing import packed

    with survey.reading() as db:
        mark, stored = mark_of(db, spot)
    loaded, remark = None, ""
    try:
        loaded = load_model(model or stored.card.get("places", ()))
    except InputError as error:
        remark = f"There is no heat map, because the model can't be loaded: {error}"
    made = explain_box(_opened(stored.path, stored.digest), mark.box, mark.label, loaded)
    if loaded and not made.heat:
        remark = f"There is no heat map, because the program does not look for {mark.label}."
    elif loaded and loaded.digest != stored.model:
        remark = f"It is from {loaded.card.name}, which is not the model that inspected the photo."
    return SpotExplanation(
        heat=Picture(made.heat, "image/jpeg", "").url if made.heat else None,
        is_sound=made.is_sound,
        remark=remark,
        cloud=packed(made.cloud),
        counts={kind: int(kept.sum()) for kind, kept in made.cloud.kept.items()},
        palette=VIRIDIS.tolist(),
    )
