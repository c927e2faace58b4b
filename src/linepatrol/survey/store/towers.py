"""The survey's table of towers, and entering a list in it."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from linepatrol.survey.store.database import Db, next_number, one_of, update_each
from linepatrol.survey.store.schema import files, photos, towers
from linepatrol.survey.store.settings import store_setting
from linepatrol.survey.towers.lists.listing import TowerList
from linepatrol.survey.towers.register import (
    CLUSTER,
    ELSEWHERE,
    FORMER,
    LIST,
    Counterparts,
    TowerRef,
    TowerRow,
    apart,
    by_name,
    listed_as,
    structures,
)

INHERITED = "inherited towers"
"""The setting with the ids of those that only an earlier survey's list has given."""
STRUCTURE = sa.func.coalesce(towers.c.structure, towers.c.id)


def tower_rows(db: Db, only: Iterable[int | None] | None = None) -> list[TowerRow]:
    """In the list's order. With `only`, those towers and the rest of their structures."""
    query = sa.select(*towers.c[TowerRow._fields]).order_by(towers.c.rank, towers.c.id)
    if only is not None:
        firsts = db.scalars(sa.select(STRUCTURE).where(one_of(towers.c.id, only))).all()
        query = query.where(one_of(STRUCTURE, firsts))
    return [TowerRow(*row) for row in db.execute(query)]


def new_tower(db: Db, ref: TowerRef) -> int:
    row = towers.insert().values(rank=next_number(db, towers.c.rank), extra={}, **ref._asdict())
    return int(db.execute(row.returning(towers.c.id)).scalar_one())


def enter_list(db: Db, listed: TowerList, replace: bool) -> dict[int, int]:
    """Its towers are added or brought up to date. With `replace`, no others stay listed.

    They take over the towers that the survey has under their names. Gives each of those its heir.
    """
    if replace:
        db.execute(towers.update().where(towers.c.source == LIST), {"source": FORMER})
    keys, before = {(tower.line, tower.name) for tower in listed.towers}, tower_rows(db)
    again = (row.id for row in before if row.source == LIST and row.ref[:2] in keys)
    first = db.scalar(sa.select(sa.func.min(towers.c.rank)).where(one_of(towers.c.id, again)))
    places = np.where(np.isnan(listed.places), None, listed.places).tolist()  # type: ignore[call-overload]
    ranked = enumerate(listed.towers, first or next_number(db, towers.c.rank))
    rows = [
        {"line": tower.line, "name": tower.name, "source": LIST, "rank": rank}
        | {"latitude": place[0], "longitude": place[1]}
        | {"expected": tower.expected, "extra": tower.extra}
        for (rank, tower), place in zip(ranked, places, strict=True)
    ]
    new = insert(towers)
    changed = {name: new.excluded[name] for name in rows[0]}
    db.execute(new.on_conflict_do_update(["line", "name"], set_=changed), rows)
    find_structures(db)
    entered = {row.id: row for row in tower_rows(db) if row.ref[:2] in keys}
    namesakes, heirs = by_name(list(entered.values())), {}
    for old in (row for row in before if row.id not in entered and row.source != CLUSTER):
        heir = listed_as(namesakes, old.line, old.name)
        if heir and not apart(old, heir) > ELSEWHERE:
            heirs[old.id] = heir.id
            for column in (photos.c.tower_id, photos.c.folder_tower, files.c.folder_tower):
                db.execute(column.table.update().where(column == old.id), {column.name: heir.id})
            db.execute(towers.delete().where(towers.c.id == old.id))
    find_structures(db)
    return heirs


def take_over(
    db: Db,
    inherited: Sequence[TowerRow],
    listed: Collection[tuple[str, str]],
    in_use: Collection[int],
) -> None:
    """The towers that are now `listed` replace the `inherited` ones that they are, by any name."""
    this_years = Counterparts([row for row in tower_rows(db) if row.ref[:2] in listed])
    heirs = [(row, heir) for row in inherited if (heir := this_years.of(row.ref))]
    update_each(
        db, towers, {heir.id: {"expected_before": row.expected_before} for row, heir in heirs}
    )
    gone = {row.id for row, _ in heirs if row.ref[:2] not in listed and row.id not in in_use}
    db.execute(towers.delete().where(one_of(towers.c.id, gone)))
    store_setting(
        db,
        INHERITED,
        [row.id for row in inherited if row.id not in gone and row.ref[:2] not in listed],
    )
    find_structures(db)


def find_structures(db: Db) -> None:
    firsts = structures(rows := tower_rows(db))
    changed = (row.id for row in rows if row.structure != firsts.get(row.id))
    update_each(db, towers, {key: {"structure": firsts.get(key)} for key in changed})
