"""A survey's towers: entering a list of them, and finding one by its name."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from linepatrol.photos.earth import metres, nearest
from linepatrol.survey.store.schema import files, photos, towers
from linepatrol.survey.store.spots import next_number
from linepatrol.survey.towers.lists.listing import TowerList

LIST, FOLDER, CLUSTER, FORMER = "list", "folder", "cluster", "former"
PERSON = "person"
ONE_STRUCTURE, ELSEWHERE = 2, 1000
"""Metres: listed towers this close are one structure, and namesakes this far apart are two."""
Row = sa.Row[Any]


def title(line: str, name: str) -> str:
    return f"{line} / {name}" if line else name


def enter_list(db: sa.Connection, listed: TowerList, replace: bool) -> dict[int, int]:
    """Its towers are added or brought up to date. With `replace`, no others stay listed.

    They take over the towers that the survey has under their names. Gives each of those its heir.
    """
    if replace:
        db.execute(towers.update().where(towers.c.source == LIST), {"source": FORMER})
    keys = {(tower.line, tower.name) for tower in listed.towers}
    before = db.execute(towers.select()).all()
    ranks = (row.rank for row in before if row.source == LIST and (row.line, row.name) in keys)
    first = min(ranks, default=next_number(db, towers.c.rank))
    places = np.where(np.isnan(listed.places), None, listed.places).tolist()  # type: ignore[call-overload]
    rows = [
        {"line": tower.line, "name": tower.name, "source": LIST, "rank": rank}
        | {"latitude": place[0], "longitude": place[1]}
        | {"expected": tower.expected, "extra": tower.extra}
        for rank, (tower, place) in enumerate(zip(listed.towers, places, strict=True), first)
    ]
    new = insert(towers)
    db.execute(
        new.on_conflict_do_update(["line", "name"], set_={k: new.excluded[k] for k in rows[0]}),
        rows,
    )
    entered = {r.id: r for r in db.execute(towers.select()) if (r.line, r.name) in keys}
    namesakes, heirs = by_name(list(entered.values())), {}
    for old in (row for row in before if row.id not in entered and row.source != CLUSTER):
        heir = listed_as(namesakes, old.line, old.name)
        if heir and not apart(old, entered[heir]) > ELSEWHERE:
            heirs[old.id] = heir
            kept = {name: getattr(old, name) for name in ("counted", "signed")}
            db.execute(towers.update().where(towers.c.id == heir), kept)
            db.execute(photos.update().where(photos.c.tower_id == old.id), {"tower_id": heir})
            db.execute(files.update().where(files.c.folder_tower == old.id), {"folder_tower": heir})
            db.execute(towers.delete().where(towers.c.id == old.id))
    return heirs


def find_structures(db: sa.Connection) -> None:
    """A list may have a row for each circuit of one tower."""
    rows = db.execute(towers.select().order_by(towers.c.id)).all()
    listed = [row for row in rows if row.source == LIST and row.latitude is not None]
    firsts: dict[int, int] = {}
    if listed:
        places = np.array([(row.latitude, row.longitude) for row in listed])
        for row, away, near in zip(listed, *nearest(places, places, 8), strict=True):
            if (first := listed[near[away <= ONE_STRUCTURE].min()].id) < row.id:
                firsts[row.id] = firsts.get(first, first)
    for row in (row for row in rows if row.structure != firsts.get(row.id)):
        db.execute(towers.update().where(towers.c.id == row.id), {"structure": firsts.get(row.id)})


def apart(a: Row, b: Row) -> float:
    """In metres, or NaN if either has no position."""
    return float(metres((a.latitude, a.longitude), (b.latitude, b.longitude)))


def by_name(known: Sequence[Row]) -> dict[str, list[Row]]:
    namesakes = defaultdict(list)
    for row in (row for row in known if row.source == LIST):
        namesakes[row.name.casefold()].append(row)
    return namesakes


def listed_as(namesakes: dict[str, list[Row]], line: str, name: str) -> int | None:
    """The one listed tower of that name whose line, if both have one, is part of `line`.

    Several that are one structure are one.
    """
    lines = {"", line.casefold(), *line.casefold().split("/")}
    alike = [r for r in namesakes[name.casefold()] if not line or r.line.casefold() in lines]
    return int(alike[0].id) if len({row.structure or row.id for row in alike}) == 1 else None


def new_tower(db: sa.Connection, line: str, name: str, source: str, **more: object) -> int:
    values = {"line": line, "name": name, "source": source, "extra": {}, **more}
    row = towers.insert().values(rank=next_number(db, towers.c.rank), **values)
    return int(db.execute(row.returning(towers.c.id)).scalar_one())
