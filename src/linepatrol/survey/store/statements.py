"""Adding statements, and finding those that were made."""

import json
from collections.abc import Iterable, Sequence

import sqlalchemy as sa
from pydantic import TypeAdapter

from linepatrol.survey.record.naming import LENGTH
from linepatrol.survey.record.statements import Kind, Statement
from linepatrol.survey.store.database import Condition, Db, add_new, next_number, one_of
from linepatrol.survey.store.schema import statements, subjects
from linepatrol.survey.towers.register import TowerRef

_JSON = TypeAdapter(Statement)


def place_key(ref: TowerRef) -> str:
    return json.dumps(ref)


def add_statements(db: Db, made: Sequence[Statement], step: int | None = None) -> int:
    """Those that the survey has already are passed over. Gives the step's number."""
    step = step or next_number(db, statements.c.step)
    rows = [
        {"id": one.id, "step": step, "kind": one.kind, "at": one.at, "flight": one.flight}
        | {"place": one.tower and place_key(one.tower)}
        | {"name": one.values["name"][:LENGTH] if one.kind == Kind.NAME else None}
        | {"body": _JSON.dump_json(one, exclude_defaults=True).decode()}
        for one in made
    ]
    add_new(db, statements, rows)
    add_new(db, subjects, [{"photo": d, "statement": one.id} for one in made for d in one.digests])
    return step


def read_statements(db: Db, *only: Condition) -> list[Statement]:
    return list(map(_JSON.validate_json, db.scalars(sa.select(statements.c.body).where(*only))))


def on_photos(digests: Iterable[str]) -> Condition:
    """Of a statement: it is about one of these photos, or a spot in one."""
    return statements.c.id.in_(
        sa.select(subjects.c.statement).where(one_of(subjects.c.photo, digests))
    )


def of_step(db: Db, step: int) -> list[Statement]:
    return read_statements(db, statements.c.step == step)
