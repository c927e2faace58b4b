"""Copying files that were dropped on the page into the survey, each exactly once.

Every file of a drop counts as not inspected from before it is copied. A file is known again by its
name, size and time, so dropping the same photos twice copies only those that are missing.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import sqlalchemy as sa

from linepatrol.core.errors import InputError
from linepatrol.photos.files import PhotoFile, Problem, find_photos, is_photo
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.layout import DROPPED, file_name
from linepatrol.survey.store.ledger import enter_others, file_key, new_entry, problem_columns
from linepatrol.survey.store.schema import drops, files, is_kept

NOT_COPIED = "its copy into the survey was not finished; drop it on the page again"
DEEPEST = 8


@dataclass(frozen=True)
class DroppedFile:
    """`name` may have folders in it. `modified` is in milliseconds since 1970."""

    name: str
    size: int
    modified: int


@dataclass(frozen=True)
class Drop:
    """For each file, the number to deliver it under, or None if the survey has it already.

    `folders` are where the copies are, for `inspect`.
    """

    numbers: list[int | None]
    folders: list[Path]


def announce(db: Db, survey: Path, dropped: Sequence[DroppedFile]) -> Drop:
    home, known = survey.resolve() / DROPPED, db.execute(drops.select()).all()
    rows = _known_again(known, dropped)
    same = (row for row, file in zip(rows, dropped, strict=True) if row and row.name == file.name)
    batch = next((_batch_of(row.path) for row in same), None) or _new_batch(home)
    taken = {row.path.casefold() for row in known}
    numbers, batches = [], set()
    for row, file in zip(rows, dropped, strict=True):
        path = row.path if row else _free_path(batch, file.name, taken)
        (home / _batch_of(path)).mkdir(parents=True, exist_ok=True)
        batches.add(_batch_of(path))
        if row:
            numbers.append(None if row.arrived and (home / path).is_file() else row.id)
            continue
        new = drops.insert().values(**vars(file), path=path, arrived=False)
        numbers.append(db.execute(new.returning(drops.c.id)).scalar_one())
        promised = problem_columns(PhotoFile(home / path, Problem.WAITING, NOT_COPIED))
        db.execute(files.insert(), promised | {"path": home / path, "key": file_key(home / path)})
    return Drop(numbers, [home / name for name in sorted(batches)])


def awaited(db: Db, survey: Path, number: int) -> tuple[Path, int]:
    """Where the file goes, and its size."""
    if not (row := db.execute(drops.select().where(drops.c.id == number)).first()):
        raise InputError("That file is not part of a drop. Drop the photos again.")
    return survey.resolve() / DROPPED / row.path, row.size


def arrive(db: Db, number: int, path: Path) -> bool:
    """Gives whether it was the last that was awaited. Until then, all count against every tower."""
    db.execute(drops.update().where(drops.c.id == number), {"arrived": True})
    db.execute(files.delete().where(files.c.path == path, files.c.photo_id.is_(None)))
    # If it is still entered, it was inspected, and its copy has been put back.
    if not db.scalar(sa.select(sa.exists().where(files.c.path == path))):
        if is_photo(path) or find_photos([path])[0].problem:
            waiting = problem_columns(PhotoFile(path, Problem.WAITING))
            db.execute(files.insert(), new_entry(path) | waiting)
        else:
            enter_others(db, [path])
    return not db.scalar(sa.select(sa.exists().where(~drops.c.arrived)))


def waiting_folders(db: Db, survey: Path) -> list[Path]:
    """Those of drops with files that are copied and not yet inspected."""
    home = survey.resolve() / DROPPED
    waits = (
        files.c.problem == Problem.WAITING,
        files.c.stamp.is_not(None),
        ~files.c.replaced,
        is_kept,
    )
    inside = sa.func.instr(files.c.path, sa.literal(home, files.c.path.type)) == 1
    paths = db.scalars(sa.select(files.c.path).where(*waits, inside))
    return sorted({home / p.relative_to(home).parts[0] for p in paths if p.is_relative_to(home)})


def _known_again(
    known: Sequence[sa.Row[Any]], dropped: Sequence[DroppedFile]
) -> list[sa.Row[Any] | None]:
    """The folders in a name depend on what was dragged, so they only settle a tie."""
    alike = defaultdict(list)
    for row in known:
        alike[PureWindowsPath(row.name).name, row.size, row.modified].append(row)
    rows: list[sa.Row[Any] | None] = [None] * len(dropped)
    for is_exact in (True, False):
        for i, file in enumerate(dropped):
            free = alike[PureWindowsPath(file.name).name, file.size, file.modified]
            fitting = (row for row in free if row.name == file.name or not is_exact)
            if not rows[i] and (match := next(fitting, None)):
                rows[i] = match
                free.remove(match)
    return rows


def _batch_of(path: str) -> str:
    return PurePosixPath(path).parts[0]


def _new_batch(home: Path) -> str:
    names = (f"{date.today()}-{number}" for number in itertools.count(1))
    return next(name for name in names if not (home / name).exists())


def _free_path(batch: str, name: str, taken: set[str]) -> str:
    given = PureWindowsPath(name)
    folder = PurePosixPath(batch, *map(file_name, given.parent.parts[-DEEPEST:]))
    stem, suffix = file_name(given.stem), given.suffix and f".{file_name(given.suffix)}"
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (str(folder / f"{stem}{ending}{suffix}") for ending in endings)
    taken.add((path := next(path for path in paths if path.casefold() not in taken)).casefold())
    return path
