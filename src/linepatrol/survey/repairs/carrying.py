"""Handing an earlier survey's towers, counts, string names and open defects to a later one.

The later survey gets its own copy, so the earlier may then be archived.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from linepatrol.survey.matching.flights import carried_batches, own_batches
from linepatrol.survey.results.contents import Survey, defect_labels
from linepatrol.survey.results.findings import Finding, facts_of
from linepatrol.survey.results.recognising import Counterparts, batches_at
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import open_database, setting, store_setting
from linepatrol.survey.store.history import (
    CARRIED,
    carried_defects,
    carried_strings,
    carried_towers,
    is_seen_again,
    repairs,
)
from linepatrol.survey.store.previews import preview_names, previews, store
from linepatrol.survey.store.profile import UNRATED
from linepatrol.survey.store.schema import PLACE, photos, spots, towers
from linepatrol.survey.store.spots import next_number
from linepatrol.survey.towers.register import CLUSTER, FOLDER, LIST, new_tower
from linepatrol.survey.towers.states import Tower, bare_towers

Values = dict[str, Any]
_OF_A_TOWER = ("line", "name", "source", "latitude", "longitude")
_OF_A_STRING = ("batch", "id", "latitude", "longitude", "height", "reach")
_OF_ONE_JOB = ("reference", "pilot", "aircraft", "flown")


@dataclass(frozen=True)
class Handover:
    """Rows for the later survey's tables.

    `listed` are for `towers`. The repaired are among the `defects`, since the later flight may show
    them. `repaired_before` has, by key, the facts of those that a still earlier survey has closed.
    `withdrawn` are the keys of all others: rejected, or seen again and so under another key.
    """

    settings: Values
    listed: list[Values]
    towers: list[Values]
    strings: list[Values]
    defects: list[Values]
    repaired_before: dict[str, Values]
    withdrawn: set[str]


def read_handover(old: Survey) -> Handover:
    handed = [defect for defect in old.defects if defect.is_vouched_for]
    with open_database(old.folder, to_read=True) as engine, engine.begin() as db:
        own = db.execute(towers.select().order_by(towers.c.rank)).all()
        rows = {_tower_key(row): _only(row, *_OF_A_TOWER, "counted") for row in own}
        rows[""] = dict.fromkeys(_OF_A_TOWER[:3], "") | dict.fromkeys((*_OF_A_TOWER[3:], "counted"))
        keys = {row.id: _tower_key(row) for row in own} | {None: ""}
        # What `old` was itself handed goes with the tower that it was recognised as, if any.
        named, heirs = {(row.line, row.name): _tower_key(row) for row in own}, {}
        for row in db.execute(carried_towers.select()):
            heirs[row.key] = named.get((row.at_line, row.at_name), row.key)
            rows.setdefault(heirs[row.key], _only(row, *_OF_A_TOWER, "counted"))
        inherited = db.execute(carried_defects.select()).all()
        listed = {defect.id for defect in old.carried}
        unseen = db.execute(carried_defects.select().where(~is_seen_again()))
        repaired_before = {row.key: row.facts for row in unseen if row.id not in listed}
        digests = db.execute(sa.select(spots.c.id, photos.c.digest).join(photos))
        identities = {spot: f"{digest} {spot}" for spot, digest in digests}
        identities |= {row.id: row.key for row in inherited}
        homes = {row.id: heirs[row.tower] for row in inherited}
        on_discs = {row.label for row in inherited if row.facts["is_on_disc"]}
        on_discs.update(defect_labels(old.models))
        defects = [
            _defect(defect, old.name, defect.label in on_discs)
            | {"key": identities[defect.id], "tower": homes.get(defect.id, keys[defect.tower.id])}
            for defect in handed
        ]
        needed = {defect.located.batch for defect in handed if defect.located}
        strings = list(_strings(db, keys, heirs, needed))
        settings = _settings(db)
    used = {row["tower"] for row in (*defects, *strings)}
    return Handover(
        settings,
        listed=[
            _only(row, *_OF_A_TOWER, "expected", "extra")
            for row in own
            if row.source in (LIST, FOLDER)
        ],
        towers=[row | {"key": key} for key, row in rows.items() if key in used or row["counted"]],
        strings=strings,
        defects=defects,
        repaired_before=repaired_before,
        withdrawn={*identities.values()} - {row["key"] for row in defects} - {*repaired_before},
    )


def store_handover(db: sa.Connection, handover: Handover) -> int:
    """What the survey has of its own stays. Gives the number of towers that it gained."""
    for name, value in handover.settings.items():
        if value and not setting(db, name):
            store_setting(db, name, value)
    gained = _add_towers(db, handover)
    _upsert(db, carried_towers, ["key"], handover.towers)
    _upsert(db, carried_strings, ["batch", "id"], handover.strings)
    numbers = {row.key: row.id for row in db.execute(sa.select(*carried_defects.c["key", "id"]))}
    # The number of a defect that has gone may still stand in the log of repairs.
    free = max(CARRIED + 1, *(next_number(db, c) for c in (carried_defects.c.id, repairs.c.defect)))
    if gone := [{"gone": key} for key in numbers.keys() & handover.withdrawn]:
        is_gone = carried_defects.c.key == sa.bindparam("gone")
        db.execute(carried_defects.delete().where(is_gone), gone)
    for key in numbers.keys() & handover.repaired_before.keys():
        change = carried_defects.update().where(carried_defects.c.key == key)
        db.execute(change, {"facts": handover.repaired_before[key]})
    fresh = (row["key"] for row in handover.defects if row["key"] not in numbers)
    numbers |= {key: number for number, key in enumerate(fresh, free)}
    orders: dict[int, int] = {}
    defects = [
        row
        | {
            "id": (number := numbers[row["key"]]),
            "string": orders.setdefault(row["string"], number),
        }
        for row in handover.defects
    ]
    _upsert(db, carried_defects, ["key"], defects)
    return gained


def copy_pictures(old: Survey, folder: Path) -> None:
    for defect in (d for d in old.defects if d.is_vouched_for and not d.repaired_on):
        digest = defect.sightings[0].digest
        if pictures := previews(old.folder, defect.photo, digest, defect.box):
            store(folder, dict(zip(preview_names(digest, defect.box), pictures, strict=True)))


def _only(row: sa.Row[Any], *names: str) -> Values:
    return {name: getattr(row, name) for name in names}


def _tower_key(row: sa.Row[Any]) -> str:
    """Another survey's "site 1" is another place."""
    place = [row.latitude, row.longitude] if row.source == CLUSTER else []
    return json.dumps([row.line, row.name, *place])


def _settings(db: sa.Connection) -> Values:
    profile = setting(db, "profile", {})
    typed = setting(db, "details", {})
    return {name: setting(db, name) for name in ("strings", "reach")} | {
        "profile": {name: value for name, value in profile.items() if name not in _OF_ONE_JOB},
        "details": {name: text for name, text in typed.items() if name not in _OF_ONE_JOB},
    }


def _defect(defect: Finding, survey: str, is_on_disc: bool) -> Values:
    kept = ("label", *PLACE, "disc", "discs", "first_seen", "due", "photo")
    return {name: getattr(defect, name) for name in kept} | {
        "string": defect.work_order,
        "survey": defect.carried_from or survey,
        "severity": "" if defect.severity == UNRATED else defect.severity,
        "facts": facts_of(defect) | {"is_on_disc": is_on_disc},
    }


def _strings(
    db: sa.Connection, keys: dict[int | None, str], heirs: dict[str, str], needed: set[str]
) -> Iterator[Values]:
    """Whole batches, since a string is recognised by its neighbours."""
    is_named = sa.or_(*(spots.c[part] != "" for part in PLACE))
    named = sa.select(spots.c.located_on, *spots.c[PLACE]).where(is_named, schema.is_shown)
    names = {row.located_on: _only(row, *PLACE) for row in db.execute(named)}
    own, batches = own_batches(db), defaultdict(list)
    for tower, at_tower in batches_at(db).items():
        for row in (row for batch in at_tower for row in own[batch]):
            name = names.get(row.id) or dict.fromkeys(PLACE, "")
            batches[row.batch].append(_only(row, *_OF_A_STRING) | name | {"tower": keys[tower]})
    for batch, rows in carried_batches(db).items():
        batches[batch] += [
            _only(row, *_OF_A_STRING, *PLACE) | {"tower": heirs[row.tower]} for row in rows
        ]
    for batch, values in batches.items():
        if batch in needed or any(string[part] for string in values for part in PLACE):
            yield from values


def _add_towers(db: sa.Connection, handover: Handover) -> int:
    """An empty survey gets them all. One that has its own gets only those with open defects."""
    own = [tower for tower in bare_towers(db).values() if tower.id]
    if not own and not db.scalar(sa.select(sa.exists(photos.select()))):
        rows = [row | {"rank": rank} for rank, row in enumerate(handover.listed, 1)]
        _upsert(db, towers, ["line", "name"], rows)
        return len(rows)
    counterparts, gained = Counterparts(own), 0
    taken = {(tower.line, tower.name) for tower in own}
    with_defects = {row["tower"] for row in handover.defects if not row["facts"]["repaired_on"]}
    open_at = {(row["line"], row["name"]) for row in handover.towers if row["key"] in with_defects}
    for row in handover.listed:
        tower, name = as_tower(row), (row["line"], row["name"])
        if same := counterparts.of(tower):
            uncounted = towers.update().where(towers.c.id == same.id, towers.c.expected.is_(None))
            db.execute(uncounted, {"expected": row["expected"]})
        elif name in open_at and name not in taken:
            # As a listed tower, it would draw the survey's photos from their own.
            new_tower(db, **row | {"source": FOLDER})
            gained += 1
    return gained


def as_tower(row: Values) -> Tower:
    return Tower(None, **{name: row[name] for name in _OF_A_TOWER})


def _upsert(db: sa.Connection, table: sa.Table, key: list[str], rows: list[Values]) -> None:
    if rows:
        new = insert(table)
        changed = {name: new.excluded[name] for name in rows[0]}
        db.execute(new.on_conflict_do_update(key, set_=changed), rows)
