"""The inspection run: photos in, a survey with its report out."""

import os
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from linepatrol.errors import InputError, PhotoError
from linepatrol.folders import claim_folder
from linepatrol.photos.files import SURVEY_FILE, Found, find_photos
from linepatrol.photos.photo import Photo
from linepatrol.runtime.model import DEFAULT, THERMAL, Model, Place, load_model
from linepatrol.runtime.parallel import in_parallel
from linepatrol.survey.contents import Survey, read_survey
from linepatrol.survey.database import open_database
from linepatrol.survey.ledger import Ledger
from linepatrol.survey.previews import write_previews
from linepatrol.survey.recording import Recorder, Seen
from linepatrol.survey.report import write_report

LOCK_FILE = "inspect.lock"
KEPT = 0.5
"""Sightings are stored down to this share of their class's threshold."""


def inspect(
    photos: Place | Iterable[Place],
    survey: Place,
    model: Model | Place | Sequence[Place] = DEFAULT,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    notice: str = "",
    forget_missing: bool = False,
) -> Survey:
    """Inspect files and folders into the survey folder, write its report, and give all it holds.

    Call it again to resume or to add photos. A file that can't be read ends in `not_inspected`.
    `notice` is shown at the top of the report. `forget_missing` drops the entries of files that
    were never inspected and are gone.
    """
    inputs = [Path(p) for p in ([photos] if isinstance(photos, str | os.PathLike) else photos)]
    listed = {
        (path := _absolute(item.path)): replace(item, path=path) for item in find_photos(inputs)
    }
    model, folder = model if isinstance(model, Model) else load_model(model), Path(survey)
    if not model.classes.defects:
        raise InputError(f"{model.card.name} has no defect class, so it can't inspect. Use detect.")
    claim_folder(
        folder,
        SURVEY_FILE,
        harmless=(LOCK_FILE, ".DS_Store", "desktop.ini"),
        refusal="is not a survey. Choose a new or empty folder for one.",
    )
    try:
        with FileLock(folder / LOCK_FILE, timeout=0):
            with open_database(folder, create=True) as engine:
                recorder = Recorder(engine, model)
                ledger = Ledger(engine, list(listed.values()), recorder.run)
                todo = ledger.todo
                if todo:
                    # If this run is cut short, an older report must not pass for the whole survey.
                    (folder / "report.html").unlink(missing_ok=True)
                on_progress(0, len(todo))
                look = partial(_look, model, folder, recorder.digests)
                with closing(in_parallel(look, todo)) as results:
                    for done, result in enumerate(results, 1):
                        recorder.record(result)
                        on_progress(done, len(todo))
                ledger.tidy(forget_missing)
            contents = read_survey(folder)
            write_report(contents, notice)
    except Timeout:
        raise InputError(f"Another linepatrol is inspecting into {folder}.") from None
    return contents


def _absolute(path: Path) -> Path:
    """A linked file keeps its own name, which is the one that the user knows."""
    return path.parent.resolve() / path.name


def _look(model: Model, folder: Path, inspected: Set[str], path: Path) -> Seen | Found:
    photo, found = Photo(path), None
    thresholds = model.card.thresholds
    try:
        if photo.thermal:
            return Found(path, THERMAL, skipped=True)
        if photo.digest not in inspected:
            found = model.detector(photo).above({n: KEPT * t for n, t in thresholds.items()})
            for box, _, _ in found.only(model.classes.defects).above(thresholds):
                write_previews(folder, photo, box)
        return Seen(path, photo.digest, photo.size, photo.position, found)
    except PhotoError as error:
        return Found(path, error.reason)
