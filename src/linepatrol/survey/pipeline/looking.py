"""Looking at one photo. It writes nothing, so it can be done on any machine."""

from collections.abc import Callable, Container, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

from linepatrol.core.boxes import Detections, Size
from linepatrol.core.errors import PhotoError
from linepatrol.model.loading import Model
from linepatrol.photos.files import PhotoFile, Problem
from linepatrol.photos.photo import Photo
from linepatrol.photos.tags import Tags
from linepatrol.survey.pipeline.quality import flaws_of, photo_flaw
from linepatrol.survey.store.marked import is_marked_copy
from linepatrol.survey.store.previews import draw_previews, draw_sketch

KEPT = 0.5
"""Sightings are stored down to this share of their class's threshold."""


@dataclass(frozen=True)
class Seen:
    """A file that was read. `detections` is None if this run has already inspected its photo.

    `flaws` are those of its reported strings, likeliest first. `pictures` are its previews, by
    their names in the survey folder.
    """

    path: Path
    digest: str
    size: Size
    tags: Tags
    detections: Detections | None
    flaw: str | None
    flaws: list[str | None]
    pictures: dict[str, bytes]


Looks = Callable[[Sequence[Path]], Generator[Seen | PhotoFile]]
"""Maps photos to what is seen in them, in their order."""


def look(model: Model, inspected: Container[str], path: Path) -> Seen | PhotoFile:
    photo, detections, flaw, flaws = Photo(path), None, None, []
    thresholds, pictures = model.card.thresholds, {}
    try:
        if photo.thermal:
            return PhotoFile(path, Problem.THERMAL)
        if is_marked_copy(path):
            return PhotoFile(path, Problem.MARKED_COPY)
        if photo.digest not in inspected:
            detections = model.detector(photo).above({n: KEPT * t for n, t in thresholds.items()})
            detections = detections.ranked()
            reported = detections.above(thresholds)
            flaws = flaws_of(photo, strings := reported.only(model.classes.parents))
            flaw = photo_flaw(photo, strings, flaws)
            if len(defects := reported.only(model.classes.defects)):
                pictures = draw_sketch(photo) | draw_previews(photo, (box for box, _, _ in defects))
        return Seen(path, photo.digest, photo.size, photo.tags, detections, flaw, flaws, pictures)
    except PhotoError as error:
        return PhotoFile.unreadable(path, error.reason)
