"""`linepatrol detect`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from linepatrol.cli.console import SOME_NOT_INSPECTED, ModelOption, result_json
from linepatrol.cli.options import MinScore, check_min_score
from linepatrol.core.errors import PhotoError

if TYPE_CHECKING:
    from linepatrol.core.boxes import Detections
    from linepatrol.core.classes import Classes


def detect(
    photos: Annotated[
        list[Path],
        typer.Argument(help="Photos, or folders to search for them."),
    ],
    model: ModelOption = None,
    min_score: MinScore = None,
) -> None:
    """Print each photo's strings and defects as a line of JSON.

    Exits with 3 if some photos could not be read.

    Example: linepatrol detect DJI_0001.JPG --min-score 0.1
    """
    check_min_score(min_score)

    from linepatrol.core.parallel import in_parallel
    from linepatrol.model.loading import load_model
    from linepatrol.photos.files import REASONS, PhotoFile, Problem, find_photos
    from linepatrol.photos.photo import Photo

    listed, loaded = (
        [item for item in find_photos(photos) if not item.skipped],
        load_model(model or ()),
    )

    def line(item: PhotoFile) -> dict[str, object]:
        photo = Photo(item.path)
        if item.problem:
            return {"photo": photo.name, "error": item.reason}
        try:
            found = loaded.detect(photo, min_score)
        except PhotoError as error:
            return {"photo": photo.name, "error": error.reason}
        detections = [_described(found[[i]], loaded.classes) for i in range(len(found))]
        width, height = photo.size
        return {"photo": photo.name, "width": width, "height": height, "detections": detections}

    failed = False
    for value in in_parallel(line, listed):
        result_json(value)
        failed |= value.get("error") not in (None, REASONS[Problem.THERMAL])
    if failed:
        raise typer.Exit(SOME_NOT_INSPECTED)


def _described(detection: "Detections", classes: "Classes") -> dict[str, object]:
    ((box, score, label),), axis = detection, detection.axes[0]
    facts = {"label": label, "score": round(score, 5), "box": [round(edge, 2) for edge in box]}
    if label in classes.parents:
        ends = axis.ends.ravel().round(2).tolist() if axis else None
        return facts | {"axis": ends, "discs": int(detection.discs[0]) or None}
    return facts | {"disc": int(detection.disc[0]) or None} if label in classes.parts else facts
