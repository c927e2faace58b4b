"""What a person can decide about findings, photos and towers."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import sqlalchemy as sa

from linepatrol.core.boxes import Box, areas, clip
from linepatrol.core.errors import InputError
from linepatrol.photos.earth import middle
from linepatrol.survey.results.contents import defect_labels, standing_models
from linepatrol.survey.review.log import Conflict, Row, Step
from linepatrol.survey.store.profile import MOST_STRINGS, stored_profile
from linepatrol.survey.store.schema import (
    CONFIRMED,
    EDGES,
    PLACE,
    REJECTED,
    UNREVIEWED,
    photos,
    spots,
    towers,
)
from linepatrol.survey.store.spots import new_spot, next_number, strings_in
from linepatrol.survey.towers.coverage import SignOff
from linepatrol.survey.towers.register import LIST, PERSON, new_tower, title
from linepatrol.survey.towers.states import read_towers

CHUNK = 10_000
"""SQLite takes only so many values in one statement."""


def known_labels(db: sa.Connection) -> list[str]:
    return list(dict.fromkeys([*defect_labels(standing_models(db)), *stored_profile(db).labels]))


def decide(
    step: Step, findings: Collection[int], values: Mapping[str, str], seen: Mapping[str, str]
) -> int:
    """Set `values` on those findings that still have the values `seen`. Gives how many those are.

    A circuit, phase or position goes to every finding on the string.
    """
    _check(step.db, values)
    rows = list(_among(step.db, spots.c.finding, findings))
    stale = {
        row.finding: (row, name)
        for row in rows
        for name, was in seen.items()
        if getattr(row, name) not in (was, values.get(name))
    }
    if not (fresh := [row for row in rows if row.finding not in stale]):
        if not stale:
            raise Conflict("That finding has been joined to another.")
        row, name = next(iter(stale.values()))
        raise Conflict(
            f"Not saved: the {name} is now '{getattr(row, name)}', after a change by"
            f" {row.decided_by or 'the model'}. Do it again to override that."
        )
    if own := {name: value for name, value in values.items() if name not in PLACE}:
        step.change_spots(fresh, own)
    if place := {name: value for name, value in values.items() if name in PLACE}:
        step.change_spots(_among(step.db, spots.c.string, {row.string for row in fresh}), place)
    return len({row.finding for row in fresh})


def draw(step: Step, photo: int, box: Box, label: str) -> int:
    """A defect that the model missed. Gives its finding's number."""
    _check(step.db, {"label": label})
    inside = _inside(step.db, photo, box)
    number = new_spot(step.db, photo, inside, label, strings_in(step.db, photo), drawn=True)
    step.change_spots([_one(step.db, spots, number)], {"status": CONFIRMED})
    return number


def adjust(step: Step, spot: int, box: Box) -> None:
    row = _one(step.db, spots, spot)
    step.change_spots([row], dict(zip(EDGES, _inside(step.db, row.photo_id, box), strict=True)))


def join(step: Step, findings: Collection[int]) -> int:
    """The result has the lowest number, the gravest severity, and every note."""
    rows = sorted(_among(step.db, spots.c.finding, findings), key=lambda row: row.finding)
    if len({row.finding for row in rows}) < 2:
        raise InputError("Choose at least two findings to join.")
    if any(row.status == REJECTED for row in rows):
        raise InputError("A rejected finding can't be joined.")
    if len({row.label for row in rows}) > 1:
        raise InputError("Give the findings one label before joining them.")
    if len({_one(step.db, photos, row.photo_id).tower_id for row in rows}) > 1:
        raise InputError("These findings are on different towers. Reassign one first.")
    for name in PLACE:
        if len(named := {getattr(row, name).casefold() for row in rows} - {""}) > 1:
            raise InputError(
                f"They differ in {name}: {' and '.join(sorted(named))}. Mend that first."
            )
    place = {name: next((x for row in rows if (x := getattr(row, name))), "") for name in PLACE}
    on_strings = _among(step.db, spots.c.string, {row.string for row in rows})
    step.change_spots(on_strings, place | {"string": rows[0].string})
    values = {
        "finding": rows[0].finding,
        "status": CONFIRMED if any(row.status == CONFIRMED for row in rows) else UNREVIEWED,
        "severity": min(
            filter(None, (r.severity for r in rows)), key=stored_profile(step.db).rank, default=""
        ),
        "note": "\n".join(dict.fromkeys(row.note for row in rows if row.note)),
        "disc": next((row.disc for row in rows if row.disc), ""),
        "apart": False,
    }
    step.change_spots(_among(step.db, spots.c.finding, findings), values)
    return int(rows[0].finding)


def split(step: Step, spot: int) -> list[int]:
    """Make a sighting a finding of its own, on a string of its own. Gives the findings' numbers.

    Both are unreviewed again, since what was decided may have been meant for either.
    """
    row = _one(step.db, spots, spot)
    rest = [one for one in _among(step.db, spots.c.finding, [row.finding]) if one.id != spot]
    alone: dict[str, object] = {"finding": spot, "string": next_number(step.db, spots.c.string)}
    alone |= dict.fromkeys((*PLACE, "disc"), "") | {"apart": True}
    alone |= dict.fromkeys(("located_on", "located_disc", "along", "views"))
    if not rest:
        step.change_spots([row], alone)
        return [spot]
    number = min(one.id for one in rest) if row.finding == spot else row.finding
    afresh = {"status": UNREVIEWED, "severity": ""}
    step.change_spots(rest, {"finding": number, **afresh})
    step.change_spots([row], alone | afresh)
    return [spot, number]


def mark(step: Step, ids: Collection[int], values: Mapping[str, bool | None]) -> None:
    step.change_photos(_among(step.db, photos.c.id, ids), values)


def assign(step: Step, ids: Collection[int], name: str) -> None:
    """Put photos at the tower of that title. Without a list, a new name makes a new tower."""
    rows = step.db.execute(towers.select()).all()
    named = [row.id for row in rows if title(row.line, row.name) == name]
    named = named or [row.id for row in rows if row.name.casefold() == name.casefold()]
    if len(named) > 1:
        raise InputError(f"Several lines have a tower '{name}'. Choose it with its line.")
    if not named and any(row.source == LIST for row in rows):
        raise InputError(f"The list has no tower '{name}'.")
    moved = list(_among(step.db, photos.c.id, ids))
    cameras = [(row.latitude, row.longitude) for row in moved if row.latitude is not None]
    place = dict(zip(("latitude", "longitude"), middle(cameras), strict=True)) if cameras else {}
    tower = named[0] if named else new_tower(step.db, "", name, PERSON, **place)
    step.change_photos(
        moved, {"tower_id": tower, "placed_by": PERSON, "doubt": None, "rival": None}
    )
    _part_findings(step, {spot.finding for spot in _among(step.db, spots.c.photo_id, ids)})


def count_strings(step: Step, tower: int, count: int | None) -> None:
    """How many strings the tower has. It overrules the list; None goes back to that."""
    if count is not None and not 1 <= count <= MOST_STRINGS:
        raise InputError(f"A tower's strings must number from 1 to {MOST_STRINGS}.")
    step.change_towers(_structure(step.db, tower), {"counted": count})


def sign_off(step: Step, tower: int, is_signed: bool) -> None:
    """The person's word that its photos show all of it. More unknowns or fewer photos end that."""
    rows, signed = _structure(step.db, tower), None
    if is_signed:
        now = next((one for one in read_towers(step.db) if one.id == tower), None)
        if not now or not now.photos:
            raise InputError("A tower with no photo can't be signed off.")
        signed = asdict(SignOff(step.who, now.photos, now.unknowns))
    step.change_towers(rows, {"signed": signed})


def _structure(db: sa.Connection, tower: int) -> list[Row]:
    first = _one(db, towers, tower).structure or tower
    return list(
        db.execute(towers.select().where((towers.c.id == first) | (towers.c.structure == first)))
    )


def _part_findings(step: Step, findings: Collection[int]) -> None:
    """A finding can't be on two towers, so each gets its own, with what was decided."""
    parts: dict[tuple[int, int | None], list[Row]] = {}
    for spot in _among(step.db, spots.c.finding, findings):
        tower = _one(step.db, photos, spot.photo_id).tower_id
        parts.setdefault((spot.finding, tower), []).append(spot)
    for (finding, _), some in parts.items():
        if finding not in (ids := [spot.id for spot in some]):
            step.change_spots(some, {"finding": min(ids)})


def _check(db: sa.Connection, values: Mapping[str, str]) -> None:
    if "label" in values and values["label"] not in known_labels(db):
        raise InputError(f"There is no label '{values['label']}'. A profile can add it.")
    if not re.fullmatch(r"([1-9][0-9]{0,2})?", values.get("disc", "")):
        raise InputError("A disc is a number, from 1 at the string's tower end.")
    if values.get("severity") and values["severity"] not in stored_profile(db).codes:
        raise InputError(f"The profile has no severity '{values['severity']}'.")


def _inside(db: sa.Connection, photo: int, box: Box) -> Box:
    row = _one(db, photos, photo)
    if areas(kept := clip(np.array(box, float), (row.width, row.height))) < 4:
        raise InputError("The box is too small, or outside the photo.")
    x1, y1, x2, y2 = kept.tolist()
    return x1, y1, x2, y2


def _one(db: sa.Connection, table: sa.Table, key: int) -> Row:
    if not (row := db.execute(table.select().where(table.c.id == key)).first()):
        raise InputError(f"The survey has no {table.name[:-1]} {key}.")
    return row


def _among(db: sa.Connection, column: sa.Column[Any], keys: Collection[int]) -> Iterator[Row]:
    listed = sorted(set(keys))
    for start in range(0, len(listed), CHUNK):
        some = column.in_(listed[start : start + CHUNK])
        yield from db.execute(column.table.select().where(some)).all()
