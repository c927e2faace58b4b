"""Opening a survey's database, creating or migrating it on the way."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from linepatrol.errors import InputError, LinepatrolError
from linepatrol.photos.files import SURVEY_FILE


@contextmanager
def open_database(folder: Path, create: bool = False) -> Iterator[sa.Engine]:
    """SQLite's default rollback journal is kept: WAL fails on network shares."""
    path = folder / SURVEY_FILE
    if not create and not path.is_file():
        raise InputError(f"{folder} is not a survey: it has no {SURVEY_FILE}.")
    if not create and not path.stat().st_size:
        raise InputError(f"{path} can't be opened: it is empty.")
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path.absolute())),
        connect_args={"timeout": 60, "isolation_level": None},
    )
    sa.event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys = ON"))
    # Python's driver would leave reads and schema changes outside the transaction.
    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    try:
        _migrate(engine, folder)
        yield engine
    except sa.exc.DatabaseError as error:
        raise LinepatrolError(f"{path}: {error.orig}") from error
    finally:
        engine.dispose()


def _migrate(engine: sa.Engine, folder: Path) -> None:
    config = Config()
    config.set_main_option("script_location", "linepatrol.survey:migrations")
    try:
        with engine.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except CommandError:
        raise InputError(f"{folder} was made by a newer linepatrol. Upgrade to open it.") from None
    except sa.exc.DatabaseError as error:
        raise InputError(f"{folder / SURVEY_FILE} can't be opened: {error.orig}.") from None
