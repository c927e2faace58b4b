"""Opening a survey's database: creating it, migrating it, and concluding it if need be."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.util import CommandError
from filelock import FileLock, Timeout

from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.folders import claim_folder
from linepatrol.survey.store import concluding
from linepatrol.survey.store.database import Db, Engine, update_each, writing
from linepatrol.survey.store.layout import DROPPED, FRAMES, PREVIEWS, REPORT, SURVEY_FILE
from linepatrol.survey.store.schema import files

FORMAT = "4"
LOCK_FILE = "inspect.lock"


def claim_survey(folder: Path) -> None:
    claim_folder(
        folder,
        SURVEY_FILE,
        harmless=(LOCK_FILE, ".DS_Store", "desktop.ini"),
        refusal="is not a survey. Choose a new or empty folder for one.",
    )


def is_survey(folder: Path) -> bool:
    """A program that was killed as it began one leaves an empty file."""
    return (path := folder / SURVEY_FILE).is_file() and path.stat().st_size > 0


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
def open_database(
    folder: Path, create: bool = False, to_read: bool = False, scratch: bool = False
) -> Iterator[Engine]:
    """SQLite's default rollback journal is kept: WAL fails on network shares.

    With `scratch`, or `to_read` a survey that is read-only, it opens a copy that is thrown away.
    It will not `create` one in place of a database that has been emptied.
    """
    path = folder / SURVEY_FILE
    create = create and not any((folder / name).exists() for name in (REPORT, PREVIEWS))
    if not create and not path.is_file():
        raise InputError(f"{folder} is not a survey: it has no {SURVEY_FILE}.")
    if not create and not path.stat().st_size:
        raise InputError(f"{path} can't be opened: it is empty.")
    with ExitStack() as stack:
        opened = path.absolute()
        if scratch or (to_read and not (os.access(path, os.W_OK) and os.access(folder, os.W_OK))):
            opened = _copied(opened, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(opened)),
            connect_args={"timeout": 120, "isolation_level": None},
        )
        stack.callback(engine.dispose)
        sa.event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys = ON"))
        # Python's driver would leave reads and schema changes outside the transaction.
        sa.event.listen(engine, "begin", _begin)
        try:
            _migrate(engine, folder)
            for name in (DROPPED, FRAMES):
                _follow(engine, folder.resolve() / name)
            with engine.begin() as db:
                is_current = concluding.is_current(db)
            if not is_current:
                with writing(engine) as db:
                    concluding.settle(db)
            yield engine
        except sa.exc.DatabaseError as error:
            raise LinepatrolError(f"{path}: {error.orig}") from error


@contextmanager
def reading(folder: Path, scratch: bool = False) -> Iterator[Db]:
    with open_database(folder, to_read=True, scratch=scratch) as engine, engine.begin() as db:
        yield db


@contextmanager
def in_plain_words() -> Iterator[None]:
    """For the errors of a database that stays open."""
    try:
        yield
    except OverflowError:
        raise InputError("The survey has nothing with so large a number.") from None
    except sa.exc.DBAPIError as error:
        raise LinepatrolError(f"The survey could not be read or saved: {error.orig}.") from error


def _copied(path: Path, folder: Path) -> Path:
    """By SQLite itself, since another program may be writing."""
    try:
        with (
            closing(sqlite3.connect(path, 120)) as own,
            closing(sqlite3.connect(copy := folder / SURVEY_FILE)) as new,
        ):
            own.backup(new)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} can't be opened: {error}.") from None
    return copy


def _follow(engine: Engine, home: Path) -> None:
    """Photos that are kept inside the survey go with it when it is renamed or copied."""
    if not home.is_dir():
        return
    path = sa.type_coerce(files.c.path, sa.LargeBinary)
    part, own = (os.fsencode(f"{name}{os.sep}") for name in (f"{os.sep}{home.name}", home))
    elsewhere = sa.func.instr(path, part) > 0, sa.func.instr(path, own) != 1
    with engine.begin() as db:
        rows = db.execute(sa.select(files.c.id, files.c.path).where(*elsewhere)).all()
    moves = {
        row.id: {"path": home.joinpath(*row.path.parts[at + 1 :])}
        for row in rows
        for at, name in enumerate(row.path.parts[:-2])
        if name == home.name and (home / row.path.parts[at + 1]).is_dir()
    }
    if moves:
        with writing(engine) as db:
            update_each(db, files, moves)


def _begin(connection: Db) -> None:
    is_writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_writing else "BEGIN")


def _migrate(engine: Engine, folder: Path) -> None:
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
