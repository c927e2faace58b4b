"""Entering towers in a survey, from a list or from the names of folders."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from linepatrol.survey.database import store_setting
from linepatrol.survey.schema import files, photos, towers
from linepatrol.survey.spots import next_number
from linepatrol.survey.towers.listing import TowerList

LIST, FOLDER, CLUSTER, FORMER = "list", "folder", "cluster", "former"
PERSON = "person"
_CARD_FOLDER = re.compile(r"(?i)DCIM|\d{3}(MEDIA|FPLAN|_\d{4})|DJI_\d+(_\d+)?")


def title(line: str, name: str) -> str:
    return f"{line} / {name}" if line else name


def enter_list(db: sa.Connection, listed: TowerList, reach: float) -> None:
    """It takes the place of any earlier list, and of the towers that it has under their names."""
    db.execute(towers.update().where(towers.c.source == LIST), {"source": FORMER})
    places = np.where(np.isnan(listed.places), None, listed.places).tolist()  # type: ignore[call-overload]
    rows = [
        {"line": one.line, "name": one.name, "source": LIST, "rank": rank}
        | {"latitude": place[0], "longitude": place[1]}
        | {"expected": one.expected, "extra": one.extra}
        for rank, (one, place) in enumerate(zip(listed.towers, places, strict=True))
    ]
    new = insert(towers)
    db.execute(
        new.on_conflict_do_update(["line", "name"], set_={k: new.excluded[k] for k in rows[0]}),
        rows,
    )
    store_setting(db, "reach", reach)
    known = db.execute(towers.select()).all()
    namesakes = _by_name(known)
    for old in (row for row in known if row.source not in (LIST, CLUSTER)):
        if heir := _listed_as(namesakes, old.line, old.name):
            db.execute(photos.update().where(photos.c.tower_id == old.id), {"tower_id": heir})
            db.execute(towers.delete().where(towers.c.id == old.id))


def _by_name(known: Sequence[sa.Row[Any]]) -> dict[str, list[sa.Row[Any]]]:
    namesakes = defaultdict(list)
    for row in (row for row in known if row.source == LIST):
        namesakes[row.name.casefold()].append(row)
    return namesakes


def _listed_as(namesakes: dict[str, list[sa.Row[Any]]], line: str, name: str) -> int | None:
    """The one listed tower of that name whose line, if both have one, is part of `line`."""
    lines = {"", line.casefold(), *line.casefold().split("/")}
    alike = [r.id for r in namesakes[name.casefold()] if not line or r.line.casefold() in lines]
    return alike[0] if len(alike) == 1 else None


def new_tower(db: sa.Connection, line: str, name: str, source: str, **more: object) -> int:
    values = {"line": line, "name": name, "source": source, "extra": {}, **more}
    row = towers.insert().values(rank=next_number(db, towers.c.rank), **values)
    return int(db.execute(row.returning(towers.c.id)).scalar_one())


def enter_folders(db: sa.Connection, inputs: Sequence[Path], folders: Mapping[Path, Path]) -> None:
    """A photo's folder is its tower, and the folders between that and the input are its line.

    A folder that is named as one listed tower is that tower. `folders` gives, for each that
    holds photos, the one whose name counts: for frames, their video's.
    """
    roots = [path.resolve() for path in inputs if path.is_dir()]
    named = {folder: _named(source, roots) for folder, source in folders.items()}
    known = db.execute(towers.select()).all()
    ids, namesakes = {(row.line, row.name): row.id for row in known}, _by_name(known)
    for line, name in sorted(set(filter(None, named.values())) - ids.keys(), key=_natural):
        ids[line, name] = _listed_as(namesakes, line, name) or new_tower(db, line, name, FOLDER)
    current = sa.select(files.c.path, files.c.photo_id).where(
        ~files.c.replaced, files.c.photo_id > 0
    )
    placed = [
        {"photo": row.photo_id, "tower_id": ids[key]}
        for row in db.execute(current)
        if (key := named.get(row.path.parent))
    ]
    if placed:
        free = photos.c.placed_by.is_distinct_from(PERSON)
        change = photos.update().where(photos.c.id == sa.bindparam("photo"), free)
        db.execute(change.values(placed_by=FOLDER, doubt=None), placed)


def _named(folder: Path, roots: Sequence[Path]) -> tuple[str, str] | None:
    """None for photos that lie beside the towers' folders."""
    while _CARD_FOLDER.fullmatch(folder.name):
        folder = folder.parent
    if folder in roots and any(
        one.is_dir() and not _CARD_FOLDER.fullmatch(one.name) for one in folder.iterdir()
    ):
        return None
    root = next((root for root in roots if root in folder.parents), folder.parent)
    *line, name = (
        os.fsencode(p).decode(errors="replace") for p in folder.relative_to(root).parts or ("/",)
    )
    return "/".join(line), name


def _natural(key: tuple[str, str]) -> list[str]:
    """T2 comes before T10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(12), part) for part in key]
