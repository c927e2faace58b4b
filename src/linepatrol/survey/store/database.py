"""Transactions, and the few queries that every table needs."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

Db = sa.Connection
Engine = sa.Engine
Row = sa.Row[Any]
Condition = sa.ColumnElement[bool]


def writing(engine: Engine) -> AbstractContextManager[Db]:
    """A transaction that waits its turn. One that began by reading would fail, if another wrote."""
    return engine.execution_options(writing=True).begin()


def one_of(column: sa.ColumnElement[Any], keys: Iterable[object]) -> Condition:
    """As `in_`, however many keys there are."""
    listed = sa.bindparam("keys", json.dumps(list(keys)), sa.Text, unique=True)
    each = sa.text("(SELECT value FROM json_each(:keys))").bindparams(listed)
    return column.bool_op("IN")(each)


def among(db: Db, column: sa.Column[Any], keys: Iterable[object]) -> Sequence[Row]:
    return db.execute(column.table.select().where(one_of(column, keys))).all()


def add_new(db: Db, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Rows that are named by their content may be there already."""
    if rows:
        db.execute(table.insert().prefix_with("OR IGNORE"), rows)


def put(db: Db, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        db.execute(table.insert().prefix_with("OR REPLACE"), rows)


def update_each(db: Db, table: sa.Table, rows: Mapping[int, Mapping[str, Any]]) -> None:
    """By id. All must have the same columns."""
    if rows:
        change = table.update().where(table.c.id == sa.bindparam("row"))
        db.execute(change, [{"row": key, **values} for key, values in rows.items()])


def next_number(db: Db, column: sa.Column[int], *only: Condition) -> int:
    return (db.scalar(sa.select(sa.func.max(column)).where(*only)) or 0) + 1


def writes_so_far(db: Db) -> int:
    return int(db.execute(sa.select(sa.func.total_changes())).scalar_one())


def commits_by_others(watcher: Db) -> int:
    """A number that differs once any other connection has committed."""
    with watcher.begin():
        return int(watcher.exec_driver_sql("PRAGMA data_version").scalar_one())


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
