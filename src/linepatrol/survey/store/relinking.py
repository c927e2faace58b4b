"""Telling a survey where its photos have gone."""

from collections.abc import Callable, Sequence
from pathlib import Path

from linepatrol.core.errors import PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.photos.files import FRAMES, find_photos
from linepatrol.photos.photo import Photo
from linepatrol.survey.store.database import open_database, sole_inspector, writing
from linepatrol.survey.store.ledger import absolute, stamp
from linepatrol.survey.store.schema import files, photos


def relink(
    survey: Path, places: Sequence[Path], update: Callable[[float, str], None]
) -> tuple[int, int]:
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
        sizes = {_size(row.stamp) for row in lost.values()}
        paths = [absolute(one.path) for one in find_photos(places) if not one.problem]
        # A file that was only touched is still there, and the survey may itself have moved.
        paths += [
            *(row.path for row in lost.values()),
            *survey.resolve().glob(f"{FRAMES}/*/*.jpg"),
        ]
        paths = [path for path in paths if path not in present and _size(stamp(path)) in sizes]
        count = len(lost)
        for done, (path, digest) in enumerate(
            zip(paths, in_parallel(_digest, paths), strict=True), 1
        ):
            if row := lost.pop(digest, None):
                with writing(engine) as db:
                    db.execute(files.update().where(files.c.path == path), {"replaced": True})
                    moved = {"path": path, "stamp": stamp(path), "replaced": False}
                    db.execute(files.update().where(files.c.id == row.id), moved)
            update(done / len(paths), f"{done} of {len(paths)} files")
    return count - len(lost), len(lost)


def _size(stamped: str | None) -> str:
    return (stamped or "").partition(" ")[0]


def _digest(path: Path) -> str:
    try:
        return Photo(path).digest
    except PhotoError:
        return ""
