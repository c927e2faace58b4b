"""The entries of files that a survey takes from a copy of itself."""

import shutil
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.survey.record.observations import key_of
from linepatrol.survey.store.database import Db, add_new, one_of
from linepatrol.survey.store.inheriting import FolderTowers
from linepatrol.survey.store.layout import DROPPED, FRAMES
from linepatrol.survey.store.ledger import stamp
from linepatrol.survey.store.observations import own_photos
from linepatrol.survey.store.schema import files, is_unread, photos


def take_files(db: Db, other: Db, source: Path, folder: Path | None) -> None:
    """Those of photos that have none here, and those that the copy could not inspect.

    `source` is the copy's folder. What is only inside that is copied to this one's, if given.
    """
    _drop_mended(db, other)
    ours, ids = db.execute(files.select()).all(), own_photos(db)
    homed, taken = {row.photo_id for row in ours}, {row.path for row in ours if not row.replaced}
    keys = {row.key for row in ours}
    heads = {(row.head, row.path.name) for row in ours if row.head}
    folder_tower, batches, rows = FolderTowers(db, other), dict[str, str](), []
    theirs = files.select().add_columns(photos.c.digest).outerjoin(photos).order_by(files.c.id)
    for row in other.execute(theirs):
        is_known = row.path in taken or row.key in keys or (row.head, row.path.name) in heads
        if row.digest:
            is_known = row.digest not in ids or ids[row.digest] in homed
        if not is_known:
            values = row._asdict() | {"id": None, "twin_id": None}
            del values["digest"]
            values["photo_id"] = ids.get(row.digest)
            values |= _brought_in(row.path, source, folder, batches) if folder else {}
            values |= {"replaced": row.replaced or values["path"] in taken}
            rows.append(values | {"folder_tower": folder_tower(row.folder_tower)})
    add_new(db, files, rows)


def _drop_mended(db: Db, other: Db) -> None:
    """The copy has inspected a photo at the path of an unread file, and no longer lists that."""
    theirs, known = other.execute(files.select()).all(), set(db.scalars(sa.select(files.c.key)))
    mended = {row.path for row in theirs if row.photo_id and row.key not in known}
    listed = {row.key for row in theirs}
    unread = db.execute(files.select().where(files.c.photo_id.is_(None), is_unread))
    gone = [row.id for row in unread if row.path in mended and row.key not in listed]
    db.execute(files.delete().where(one_of(files.c.id, gone)))


def _brought_in(path: Path, source: Path, folder: Path, batches: dict[str, str]) -> dict[str, Any]:
    """A dropped photo or a video's frame is only inside the other survey, so it is copied."""
    if not path.is_relative_to(source.resolve()) or not path.is_file():
        return {}
    kind, batch, *rest = (*path.relative_to(source.resolve()).parts, "")
    if kind not in (DROPPED, FRAMES):
        return {}
    if kind == DROPPED:  # both may have a drop of that day
        batch = batches.setdefault(batch, f"{batch}-{key_of(rest, stamp(path))[:6]}")
    copy = folder.resolve().joinpath(kind, batch, *rest)
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(path, copy)
    return {"path": copy, "stamp": stamp(copy)}
