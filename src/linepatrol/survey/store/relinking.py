"""Telling a survey where its photos have gone."""

from collections.abc import Sequence
from pathlib import Path

from linepatrol.core.errors import PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, tracked
from linepatrol.photos.files import find_photos
from linepatrol.photos.photo import Photo
from linepatrol.survey.store.database import writing
from linepatrol.survey.store.layout import FRAMES, survey_pictures
from linepatrol.survey.store.ledger import absolute, size_of, stamp
from linepatrol.survey.store.opening import open_database, sole_inspector
from linepatrol.survey.store.schema import files, photos


def relink(survey: Path, places: Sequence[Path], on_progress: OnProgress) -> tuple[int, int]:
    """Photos are known by their content. Gives how many were found, and how many are still lost."""
    with open_database(survey) as engine, sole_inspector(survey):
        with engine.begin() as db:
            rows = db.execute(files.select().add_columns(photos.c.digest).join(photos)).all()
        present = {
            row.path: row.digest
            for row in rows
            if not row.replaced and stamp(row.path) == row.stamp
        }
        safe = set(present.values())
        lost = {row.digest: row for row in rows if row.digest not in safe}
        sizes = {size_of(row.stamp) for row in lost.values()}
        paths = [
            absolute(file.path) for file in find_photos(places, survey_pictures) if not file.problem
        ]
        # A file that was only touched is still there, and the survey may itself have moved.
        paths += [
            *(row.path for row in lost.values()),
            *survey.resolve().glob(f"{FRAMES}/*/*.jpg"),
        ]
        paths = [path for path in paths if path not in present and size_of(stamp(path)) in sizes]
        count = len(lost)
        digests = tracked(in_parallel(_digest, paths), "searching", len(paths), on_progress)
        for path, digest in zip(paths, digests, strict=True):
            if row := lost.pop(digest, None):
                with writing(engine) as db:
                    db.execute(files.update().where(files.c.path == path), {"replaced": True})
                    moved = {"path": path, "stamp": stamp(path), "replaced": False}
                    db.execute(files.update().where(files.c.id == row.id), moved)
    return count - len(lost), len(lost)


def _digest(path: Path) -> str:
    try:
        return Photo(path).digest
    except PhotoError:
        return ""
