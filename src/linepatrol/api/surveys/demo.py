"""`demo`: a small drawn flight, inspected."""

import logging
from pathlib import Path

from linepatrol.api.surveys.inspect import inspect
from linepatrol.core.folders import claim_folder
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.datasets.drawn.flight import draw_flight
from linepatrol.model.loading import Place
from linepatrol.survey.record.survey import Survey

log = logging.getLogger(__name__)
NOTICE = "This flight is drawn by a program. It shows how linepatrol works, not how accurate it is."
MARKER = ".linepatrol-demo"


def demo(output: Place = "linepatrol-demo", *, on_progress: OnProgress = quiet) -> Survey:
    """Draw labelled, geotagged `photos` and a `towers.csv` in `output`, and inspect them.

    Example:
        print(len(linepatrol.demo("my-demo").findings))
    """
    claim_folder(folder := Path(output), MARKER)
    (marker := folder / MARKER).touch()
    if not marker.read_bytes():  # an earlier demo's files may have been edited, so they stay
        log.info(f"Drawing a flight in {folder / 'photos'}.")
        draw_flight(folder)
        marker.write_bytes(b"drawn\n")
    return inspect(
        folder / "photos",
        folder / "survey",
        towers=folder / "towers.csv",
        strings=1,
        notice=NOTICE,
        on_progress=on_progress,
    )
