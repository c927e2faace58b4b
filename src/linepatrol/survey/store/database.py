"""Opening a survey's database, creating or migrating it on the way."""

import os
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.util import CommandError
from filelock import FileLock, Timeout
from sqlalchemy.dialects.sqlite import insert

from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.folders import claim_folder
from linepatrol.survey.store.layout import SURVEY_FILE
from linepatrol.survey.store.schema import files, settings

FORMAT = "3"
LOCK_FILE = "inspect.lock"
DROPPED = "dropped"
CHUNK = 10_000


def claim_survey(folder: Path) -> None:
    claim_folder(
        folder,
        SURVEY_FILE,
        harmless=(LOCK_FILE, ".DS_Store", "desktop.ini"),
        refusal="is not a survey. Choose a new or empty folder for one.",
    )


def sole_inspector(folder: Path) -> AbstractContextManager[object]:
    """Takes the lock that keeps out a second program that enters files."""
    try:
        return FileLock(folder / LOCK_FILE).acquire(timeout=0.3)
    except Timeout:
        raise InputError(f"Another linepatrol is inspecting into {folder}.") from None


def is_being_inspected(folder: Path) -> bool:
    """It holds the lock for an instant, which `sole_inspector` waits out."""
    try:
        with FileLock(folder / LOCK_FILE).acquire(timeout=0):
            return False
    except Timeout:
        return True


@contextmanager
def open_database(folder: Path, create: bool = False, to_read: bool = False) -> Iterator[sa.Engine]:
    """SQLite's default rollback journal is kept: WAL fails on network shares.

    `to_read` a survey that is read-only, it opens a copy, which can be migrated.
    """
    path = folder / SURVEY_FILE
    if not create and not path.is_file():
        raise InputError(f"{folder} is not a survey: it has no {SURVEY_FILE}.")
    if not create and not path.stat().st_size:
        raise InputError(f"{path} can't be opened: it is empty.")
    with ExitStack() as stack:
        opened = path.absolute()
        if to_read and not (os.access(path, os.W_OK) and os.access(folder, os.W_OK)):
            scratch = stack.enter_context(tempfile.TemporaryDirectory())
            opened = shutil.copyfile(path, Path(scratch, SURVEY_FILE))
        engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(opened)),
            connect_args={"timeout": 60, "isolation_level": None},
        )
        stack.callback(engine.dispose)
        sa.event.listen(engine, "connect", _connect)
        # Python's driver would leave reads and schema changes outside the transaction.
        sa.event.listen(engine, "begin", _begin)
        try:
            _migrate(engine, folder)
            _follow_dropped(engine, folder)
            yield engine
        except sa.exc.DatabaseError as error:
            raise LinepatrolError(f"{path}: {error.orig}") from error


def writing(engine: sa.Engine) -> AbstractContextManager[sa.Connection]:
    """A transaction that waits its turn. One that began by reading would fail, if another wrote."""
    return engine.execution_options(writing=True).begin()


def setting(db: sa.Connection, name: str, default: Any = None) -> Any:
    value = db.scalar(sa.select(settings.c.value).where(settings.c.name == name))
    return default if value is None else value


def store_setting(db: sa.Connection, name: str, value: object) -> None:
    row = insert(settings).values(name=name, value=value)
    db.execute(row.on_conflict_do_update(["name"], set_={"value": value}))


def among(db: sa.Connection, column: sa.Column[Any], keys: Iterable[Any]) -> list[sa.Row[Any]]:
    """The rows whose `column` is one of `keys`, however many those are."""
    query = column.table.select()
    return [row for chunk in chunks(keys) for row in db.execute(query.where(column.in_(chunk)))]


def chunks(keys: Iterable[Any]) -> Iterator[list[Any]]:
    """SQLite takes only so many values in one statement."""
    listed = sorted(set(keys))
    return (listed[start : start + CHUNK] for start in range(0, len(listed), CHUNK))


def _connect(raw: sqlite3.Connection, _: object) -> None:
    raw.execute("PRAGMA foreign_keys = ON")
    raw.create_function("crc32", 1, zlib.crc32, deterministic=True)


def _follow_dropped(engine: sa.Engine, folder: Path) -> None:
    """Dropped photos are inside the survey, so they go with it when it is renamed or copied."""
    if not (home := folder.resolve() / DROPPED).is_dir():
        return
    path = sa.type_coerce(files.c.path, sa.LargeBinary)
    part, own = (os.fsencode(f"{name}{os.sep}") for name in (f"{os.sep}{DROPPED}", home))
    elsewhere = sa.func.instr(path, part) > 0, sa.func.instr(path, own) != 1
    with engine.begin() as db:
        rows = db.execute(sa.select(files.c.id, files.c.path).where(*elsewhere)).all()
    moves = [
        {"file": row.id, "path": home.joinpath(*row.path.parts[at + 1 :])}
        for row in rows
        for at, name in enumerate(row.path.parts[:-2])
        if name == DROPPED and (home / row.path.parts[at + 1]).is_dir()
    ]
    if moves:
        with writing(engine) as db:
            db.execute(files.update().where(files.c.id == sa.bindparam("file")), moves)


def _begin(connection: sa.Connection) -> None:
    is_writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_writing else "BEGIN")


def _migrate(engine: sa.Engine, folder: Path) -> None:
    config = Config()
    config.set_main_option("script_location", "linepatrol.survey.store:migrations")
    try:
        with engine.begin() as connection:
            if MigrationContext.configure(connection).get_current_revision() == FORMAT:
                return
        with writing(engine) as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except CommandError:
        raise InputError(f"{folder} was made by a newer linepatrol. Upgrade to open it.") from None
    except sa.exc.DatabaseError as error:
        if getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise  # the disk is at fault, not the survey
        raise InputError(f"{folder / SURVEY_FILE} can't be opened: {error.orig}.") from None
