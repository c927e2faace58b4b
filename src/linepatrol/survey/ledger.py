"""The survey's list of files: which still need a look, and which entries no longer stand.

Paths are reused, since every card mounts at the same place and starts at DJI_0001. So a file that
could not be inspected stays listed until there is evidence that it needs no more attention.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import sqlalchemy as sa

from linepatrol.photos.files import Found
from linepatrol.survey.schema import files, photos

NOT_REACHED = "the inspection has not reached it; run inspect again"
HEAD_BYTES = 4096


class Ledger:
    """Enters the `listed` files, as not inspected unless `run` has seen them as they are now."""

    def __init__(self, engine: sa.Engine, listed: Sequence[Found], run: int) -> None:
        self.engine = engine
        self.todo: list[Path] = []
        self._unchanged: set[Path] = set()
        with engine.begin() as db:
            query = sa.select(files, photos.c.run_id).outerjoin(photos).where(~files.c.replaced)
            known = {row.path: row for row in db.execute(query)}
            for item in listed:
                row, now = known.get(item.path), _stamp(item.path)
                state = {"problem": item.problem or NOT_REACHED, "skipped": item.skipped}
                if row and row.stamp == now:
                    self._unchanged.add(item.path)
                    if row.run_id == run and not row.problem:
                        continue
                    db.execute(files.update().where(files.c.id == row.id), state)
                else:
                    if row:
                        db.execute(files.update().where(files.c.id == row.id), {"replaced": True})
                    new = {"path": item.path, "stamp": now, "head": _head(item.path)}
                    db.execute(files.insert(), new | state | {"replaced": False})
                if not item.problem:
                    self.todo.append(item.path)

    def tidy(self, folders: Sequence[Path], forget_missing: bool) -> None:
        """After a run, drop the entries of files that have gone and whose photo is accounted for.

        That is so if the photo is now at another path, or if a bad file was deleted or mended in
        one of `folders` that otherwise holds what it did.
        """
        same = [f for f in folders if any(path.is_relative_to(f) for path in self._unchanged)]
        with self.engine.begin() as db:
            rows = db.execute(files.select()).all()
            gone = {row.id for row in rows if row.replaced or _stamp(row.path) is None}
            present = [row for row in rows if row.id not in gone]
            homes, heads = {row.photo_id for row in present}, {row.head for row in present}
            for row in (row for row in rows if row.id in gone):
                entry = files.c.id == row.id
                if row.photo_id:
                    settled = row.photo_id in homes
                    if forget_missing:
                        db.execute(files.update().where(entry), {"problem": None})
                else:
                    moved = row.head in heads if row.head else row.replaced
                    is_bad = row.problem != NOT_REACHED
                    dealt_with = is_bad and any(map(row.path.is_relative_to, same))
                    settled = moved or dealt_with or row.skipped or forget_missing
                if settled:
                    db.execute(files.delete().where(entry))


def _stamp(path: Path) -> str | None:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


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
