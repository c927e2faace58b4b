"""The survey's list of files: which still need a look, and which entries no longer stand.

Paths are reused, since every card mounts at the same place and starts at DJI_0001. So a file that
could not be inspected stays listed until there is evidence that it needs no more attention.
"""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from linepatrol.core.errors import PhotoError
from linepatrol.photos.files import REASONS, PhotoFile, Problem
from linepatrol.photos.photo import Photo
from linepatrol.survey.record.observations import key_of
from linepatrol.survey.store.database import Db, Engine, writing
from linepatrol.survey.store.schema import drops, files, is_kept, other_files, photos

HEAD_BYTES = 4096


class Ledger:
    """Enters the `listed` files, as not inspected unless `run` has seen them as they are now.

    A video's frames are an `addition` to a run, for which the other entries need not be read.
    """

    def __init__(
        self, engine: Engine, listed: Sequence[PhotoFile], run: str, addition: bool = False
    ) -> None:
        self.engine = engine
        self.todo: list[Path] = []
        self._same: set[Path] = set()  # folders that still hold a file entered earlier
        with writing(engine) as db:
            query = sa.select(files, photos.c.run, is_kept.label("is_kept")).outerjoin(photos)
            query = query.where(~files.c.replaced)
            parts = (
                [query.where(files.c.path == item.path) for item in listed] if addition else [query]
            )
            known = {row.path: row for part in parts for row in db.execute(part)}
            for item in listed:
                row, now = known.get(item.path), stamp(item.path)
                state = problem_columns(
                    item if item.problem else PhotoFile(item.path, Problem.WAITING)
                )
                if row and row.stamp == now:
                    self._same.update(item.path.parents)
                    if (row.run == run and not row.problem) or not row.is_kept:
                        continue
                    change = files.update().where(files.c.id == row.id)
                    db.execute(change, state if row.taken else state | _whereabouts(item.path))
                else:
                    if row:
                        db.execute(files.update().where(files.c.id == row.id), {"replaced": True})
                    db.execute(files.insert(), new_entry(item.path) | state)
                if not item.problem:
                    self.todo.append(item.path)
            # Decided now: by the next run, the new card's files would count as entered earlier.
            swapped = {folder for item in listed for folder in item.path.parents} - self._same
            for row in known.values():
                gone = row.path.parent in swapped and stamp(row.path) != row.stamp
                if gone and row.problem not in (None, Problem.WAITING):
                    lost = {"problem": Problem.LOST, "reason": REASONS[Problem.LOST]}
                    db.execute(files.update().where(files.c.id == row.id), lost)

    def tidy(self, forget_missing: bool) -> None:
        """After a run, drop the entries of files that have gone and whose photo is accounted for.

        That is so if the photo is now at another path, or if a bad file was deleted or mended in
        a folder that still holds other files entered earlier.
        """
        with writing(self.engine) as db:
            rows = db.execute(files.select()).all()
            gone = {row.id for row in rows if row.replaced or stamp(row.path) is None}
            present = [row for row in rows if row.id not in gone]
            homes = {row.photo_id for row in present}
            # Photos with no camera tags can start alike, so the name must match too.
            heads = {(row.head, row.path.name) for row in present if row.head}
            for row in (row for row in rows if row.id in gone):
                if row.photo_id:
                    settled = row.photo_id in homes
                else:
                    moved = (row.head, row.path.name) in heads
                    is_bad = row.problem not in (Problem.WAITING, Problem.LOST)
                    dealt_with = is_bad and row.path.parent in self._same
                    settled = moved or dealt_with or row.skipped
                if settled:
                    db.execute(files.delete().where(files.c.id == row.id))
            if forget_missing:
                forget_gone(db)


def forget_gone(db: Db) -> None:
    """Stop listing as not inspected the files that are no longer there, or never arrived."""
    db.execute(drops.delete().where(~drops.c.arrived))
    for row in db.execute(files.select().where(files.c.problem.is_not(None))).all():
        if row.replaced or stamp(row.path) is None:
            entry = files.c.id == row.id
            inspected = files.update().where(entry).values(problem=None, reason=None)
            db.execute(inspected if row.photo_id else files.delete().where(entry))


def new_entry(path: Path) -> dict[str, object]:
    stamped, head = stamp(path), _head(path)
    known = {"path": path, "stamp": stamped, "head": head, "key": file_key(path, stamped, head)}
    return known | _whereabouts(path)


def file_key(path: Path, stamped: str | None = None, head: str | None = None) -> str:
    """It stays the same when the file's folder is moved, but not when the file is mended."""
    return key_of(path.parent.name, path.name, size_of(stamped), head)


def size_of(stamped: str | None) -> str:
    return (stamped or "").partition(" ")[0]


def enter_outcome(db: Db, file: PhotoFile, photo: int | None = None) -> None:
    values = problem_columns(file) | ({"photo_id": photo} if photo else {})
    db.execute(files.update().where(files.c.path == file.path, ~files.c.replaced), values)


def inspected_paths(db: Db) -> set[Path]:
    """With those of the files that a person has taken out."""
    is_done = files.c.photo_id.is_not(None) | ~is_kept | (files.c.problem == Problem.STOOD_FOR)
    rows = db.execute(sa.select(files.c.path, files.c.stamp).where(is_done, ~files.c.replaced))
    return {path for path, stamped in rows if size_of(stamped) == size_of(stamp(path))}


def enter_others(db: Db, paths: Iterable[Path]) -> None:
    """Files that are no pictures need no look, but a person may wonder what became of them."""
    if rows := [{"path": path} for path in paths]:
        db.execute(insert(other_files).on_conflict_do_nothing(), rows)


def problem_columns(file: PhotoFile) -> dict[str, object]:
    return {"problem": file.problem, "reason": file.reason, "skipped": file.skipped}


def absolute(path: Path) -> Path:
    """A linked file keeps its own name, which is the one that the user knows."""
    return path.parent.resolve() / path.name


def stamp(path: Path) -> str | None:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _whereabouts(path: Path) -> dict[str, object]:
    """Even a half-copied photo says where and when it was taken."""
    try:
        tags = Photo(path).tags
    except PhotoError:
        return {}
    latitude, longitude = tags.position or (None, None)
    return {"latitude": latitude, "longitude": longitude, "taken": tags.taken}


def _head(path: Path) -> str | None:
    """A hash of the camera's tags, in effect: a half-copied photo shares it with the whole one."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                if len(head := file.read(HEAD_BYTES)) == HEAD_BYTES:
                    return hashlib.sha256(head).hexdigest()[:16]
    except OSError:
        pass
    return None
