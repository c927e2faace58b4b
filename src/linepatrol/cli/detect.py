"""`linepatrol detect`"""

from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli.console import SOME_NOT_INSPECTED, ModelOption, result_json
from linepatrol.cli.options import MinScore, check_min_score
from linepatrol.errors import PhotoError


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

    from linepatrol.parallel import in_parallel
    from linepatrol.photos.files import THERMAL, Found, find_photos
    from linepatrol.photos.photo import Photo
    from linepatrol.runtime.model import load_model

    listed, loaded = (
        [item for item in find_photos(photos) if not item.skipped],
        load_model(model or ()),
    )

    def line(item: Found) -> dict[str, object]:
        photo = Photo(item.path)
        if item.problem:
            return {"photo": photo.name, "error": item.problem}
        try:
            found = loaded.detect(photo, min_score)
        except PhotoError as error:
            return {"photo": photo.name, "error": error.reason}
        detections = [
            {"label": label, "score": round(score, 5), "box": [round(edge, 2) for edge in box]}
            for box, score, label in found
        ]
        width, height = photo.size
        return {"photo": photo.name, "width": width, "height": height, "detections": detections}

    failed = False
    for value in in_parallel(line, listed):
        result_json(value)
        failed |= value.get("error") not in (None, THERMAL)
    if failed:
        raise typer.Exit(SOME_NOT_INSPECTED)
