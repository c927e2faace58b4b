"""The inspection run: photos in, a survey with its report out."""

import os
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from linepatrol.errors import InputError, PhotoError
from linepatrol.photos.files import Found, find_photos
from linepatrol.photos.photo import Photo
from linepatrol.runtime.model import DEFAULT, THERMAL, Model, Place, load_model
from linepatrol.runtime.parallel import in_parallel
from linepatrol.survey.contents import Survey, read_survey
from linepatrol.survey.database import (
    LOCK_FILE,
    claim_survey,
    open_database,
    store_setting,
    writing,
)
from linepatrol.survey.exports.html_file import write_report
from linepatrol.survey.joining import join_sightings
from linepatrol.survey.ledger import Ledger
from linepatrol.survey.previews import write_previews, write_sketch
from linepatrol.survey.profile import read_profile
from linepatrol.survey.quality import flaw_of
from linepatrol.survey.recording import Recorder, Seen
from linepatrol.survey.towers.fit import check_fit
from linepatrol.survey.towers.listing import read_tower_list
from linepatrol.survey.towers.placing import place_photos
from linepatrol.survey.towers.register import enter_folders, enter_list

KEPT = 0.5
"""Sightings are stored down to this share of their class's threshold."""
REACH = 100
Progress = Callable[[int, int], None]


def inspect(
    photos: Place | Iterable[Place],
    survey: Place,
    model: Model | Place | Sequence[Place] = DEFAULT,
    on_progress: Progress = lambda done, total: None,
    notice: str = "",
    forget_missing: bool = False,
    *,
    towers: Place | None = None,
    tower_columns: str = "",
    crs: str | None = None,
    tower_reach: float | None = None,
    towers_from_folders: bool = False,
    profile: Place | None = None,
    say: Callable[[str], None] = lambda text: None,
    on_matching: Progress = lambda done, total: None,
) -> Survey:
    """Inspect files and folders into the survey folder, write its report, and give all it holds.

    Call it again to resume or to add photos. A file that can't be read ends in `not_inspected`.
    `notice` is shown at the top of reports. `forget_missing` drops the entries of files that were
    never inspected and are gone. The survey keeps the `towers` list and the `profile`. `say` is
    told how well that list fits the photos, before any is inspected.
    """
    if not towers and (tower_columns or crs or tower_reach):
        raise InputError("--tower-columns, --crs and --tower-reach go with --towers.")
    if tower_reach is not None and not 0 < tower_reach <= 5000:
        raise InputError("--tower-reach must be above 0 and at most 5000 metres.")
    inputs = [Path(p) for p in ([photos] if isinstance(photos, str | os.PathLike) else photos)]
    listed = {
        (path := _absolute(item.path)): replace(item, path=path) for item in find_photos(inputs)
    }
    model, folder = model if isinstance(model, Model) else load_model(model), Path(survey)
    if not model.classes.defects:
        raise InputError(f"{model.card.name} has no defect class, so it can't inspect. Use detect.")
    kept = {"notice": notice, "profile": profile and read_profile(Path(profile)).model_dump()}
    tower_list, reach = (
        towers and read_tower_list(Path(towers), tower_columns, crs),
        tower_reach or REACH,
    )
    if tower_list:
        say(check_fit(tower_list, [path for path, one in listed.items() if not one.problem], reach))
    claim_survey(folder)
    try:
        with FileLock(folder / LOCK_FILE, timeout=0):
            with open_database(folder, create=True) as engine:
                # If this run is cut short, an older report must not pass for the whole survey.
                (folder / "report.html").unlink(missing_ok=True)
                with writing(engine) as db:
                    for name, value in kept.items():
                        if value:
                            store_setting(db, name, value)
                    if tower_list:
                        enter_list(db, tower_list, reach)
                try:
                    _look_at_all(
                        engine, folder, model, listed.values(), on_progress, forget_missing
                    )
                finally:  # what was inspected before a Ctrl-C can be reviewed by tower
                    if towers_from_folders:
                        with writing(engine) as db:
                            enter_folders(db, inputs, list(listed))
                    place_photos(engine)
                join_sightings(engine, folder, on_matching)
            contents = read_survey(folder)
            write_report(contents)
    except Timeout:
        raise InputError(f"Another linepatrol is inspecting into {folder}.") from None
    return contents


def _look_at_all(
    engine: sa.Engine,
    folder: Path,
    model: Model,
    listed: Iterable[Found],
    on_progress: Progress,
    forget_missing: bool,
) -> None:
    recorder = Recorder(engine, model)
    ledger = Ledger(engine, list(listed), recorder.run)
    on_progress(0, len(ledger.todo))
    with closing(
        in_parallel(partial(_look, model, folder, recorder.digests), ledger.todo)
    ) as results:
        for done, result in enumerate(results, 1):
            recorder.record(result)
            on_progress(done, len(ledger.todo))
    ledger.tidy(forget_missing)


def _absolute(path: Path) -> Path:
    """A linked file keeps its own name, which is the one that the user knows."""
    return path.parent.resolve() / path.name


def _look(model: Model, folder: Path, inspected: Set[str], path: Path) -> Seen | Found:
    photo, found, flaw = Photo(path), None, None
    thresholds = model.card.thresholds
    try:
        if photo.thermal:
            return Found(path, THERMAL, skipped=True)
        if photo.digest not in inspected:
            found = model.detector(photo).above({n: KEPT * t for n, t in thresholds.items()})
            reported = found.above(thresholds)
            flaw = flaw_of(photo, reported.only(model.classes.parents))
            for box, _, _ in (defects := reported.only(model.classes.defects)):
                write_previews(folder, photo, box)
            if len(defects):
                write_sketch(folder, photo)
        return Seen(path, photo.digest, photo.size, photo.tags, found, flaw)
    except PhotoError as error:
        return Found(path, error.reason)
