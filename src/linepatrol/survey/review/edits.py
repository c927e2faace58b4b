"""What a person can decide about findings, photos and towers."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass

import numpy as np
import sqlalchemy as sa

from linepatrol.core.boxes import Box, areas, clip
from linepatrol.core.errors import InputError
from linepatrol.photos.earth import middle
from linepatrol.survey.matching.merging import notes_of
from linepatrol.survey.results.assessing import inherited_severities, suggestions
from linepatrol.survey.results.contents import defect_labels, standing_models
from linepatrol.survey.review import parting
from linepatrol.survey.review.log import Row, Step, effect_of, shows
from linepatrol.survey.store.database import among, chunks
from linepatrol.survey.store.profile import MOST_STRINGS, UNRATED, stored_profile
from linepatrol.survey.store.schema import (
    CONFIRMED,
    EDGES,
    PLACE,
    REJECTED,
    UNFIT,
    UNREVIEWED,
    is_standing,
    photos,
    sightings,
    spots,
    towers,
)
from linepatrol.survey.store.spots import new_spot, next_number, strings_in
from linepatrol.survey.towers.coverage import SignOff
from linepatrol.survey.towers.register import LIST, PERSON, new_tower, title
from linepatrol.survey.towers.states import read_towers

LONGEST = {"note": 5000} | dict.fromkeys(PLACE, 200)


@dataclass(frozen=True)
class Spared:
    """How many findings a bulk decision left alone, and how many keep a graver severity."""

    left_alone: int = 0
    graver: int = 0


def known_labels(db: sa.Connection) -> list[str]:
    return list(dict.fromkeys([*defect_labels(standing_models(db)), *stored_profile(db).labels]))


def decide(
    step: Step, findings: Collection[int], values: Mapping[str, str], only: Mapping[str, str]
) -> Spared:
    """Set `values` on those of the findings that have the values `only`.

    A circuit, phase or position goes to every finding on the string. A severity for several
    findings lowers none of them.
    """
    _check(step.db, values)
    rows = _spots_of(step.db, findings)
    others = _differing(rows, only)
    rows = [row for row in rows if row.finding not in others]
    graver: set[int] = set()
    if len(findings) > 1 and values.get("severity"):
        rank = stored_profile(step.db).rank
        limit = rank(values["severity"])
        inherited = inherited_severities(step.db)
        graver = {
            row.finding for row in rows if rank(inherited.get(row.finding, row.severity)) < limit
        }
    unrated = {name: value for name, value in values.items() if name != "severity"}
    for given, is_graver in ((values, False), (unrated, True)):
        group = [row for row in rows if (row.finding in graver) == is_graver]
        changing = _differing(group, given)
        step.change_spots([row for row in group if row.finding in changing], given)
    if place := {name: value for name, value in values.items() if name in PLACE}:
        beside = among(step.db, spots.c.string, {row.string for row in rows})
        step.carry_over([row for row in beside if _differs(row, place)], place)
    return Spared(len(others), len(graver))


def accept(step: Step, findings: Collection[int], shown: Mapping[int, str]) -> dict[int, str]:
    """Confirm those that have a suggested severity, with it. Gives each one's."""
    now = suggestions(step.db, findings)
    for number in (number for number in findings if number in shown):
        if now.get(number, "") != shown[number]:
            raise InputError(
                f"The suggestion for finding {number} is now '{now.get(number, UNRATED)}', since"
                " its string has changed. Look again before you accept it."
            )
    if not now:
        raise InputError("No severity is suggested: they are rated or rejected, or no rule fits.")
    for code in sorted(set(now.values())):
        alike = [number for number in now if now[number] == code]
        decide(step, alike, {"status": CONFIRMED, "severity": code}, {})
    return now


def draw(step: Step, photo: int, box: Box, label: str) -> int:
    """A defect that the model missed. Gives its finding's number."""
    _check(step.db, {"label": label})
    inside = _inside(step.db, photo, box)
    number = new_spot(step.db, photo, inside, label, strings_in(step.db, photo), drawn=True)
    step.carry_over([row_of(step.db, spots, number)], {"status": CONFIRMED, **step.signature})
    return number


def adjust(step: Step, spot: int, box: Box) -> None:
    row = row_of(step.db, spots, spot)
    edges = dict(zip(EDGES, _inside(step.db, row.photo_id, box), strict=True))
    if _differs(row, edges):
        step.change_spots([row], edges)


def are_on_several_strings(step: Step, findings: Collection[int]) -> bool:
    return len({row.string for row in _spots_of(step.db, findings)}) > 1


def join(step: Step, findings: Collection[int]) -> int:
    """The result has the lowest number, the gravest severity, and every note."""
    rows = sorted(filter(shows, _spots_of(step.db, findings)), key=lambda row: row.finding)
    if len({row.finding for row in rows}) < 2:
        raise InputError("Choose at least two findings to join.")
    if any(row.status == REJECTED for row in rows):
        raise InputError("A rejected finding can't be joined.")
    if len({row.label for row in rows}) > 1:
        raise InputError("Give the findings one label before joining them.")
    if len({row_of(step.db, photos, row.photo_id).tower_id for row in rows}) > 1:
        raise InputError("These findings are on different towers. Move one's photo first.")
    for name in PLACE:
        if len(named := {getattr(row, name).casefold() for row in rows} - {""}) > 1:
            raise InputError(
                f"They differ in {name}: {' and '.join(sorted(named))}. Mend that first."
            )
    place = {name: _first(rows, name) for name in PLACE}
    on_strings = among(step.db, spots.c.string, {row.string for row in rows})
    step.carry_over(on_strings, place | {"string": rows[0].string})
    rated = filter(None, (row.severity for row in rows))
    values = {
        "finding": rows[0].finding,
        "status": CONFIRMED if any(row.status == CONFIRMED for row in rows) else UNREVIEWED,
        "severity": min(rated, key=stored_profile(step.db).rank, default=""),
        "note": notes_of(row.note for row in rows),
        "disc": _first(rows, "disc"),
        "apart": False,
    }
    step.change_spots(_spots_of(step.db, findings), values)
    return int(rows[0].finding)


def split(step: Step, spot: int) -> list[int]:
    """Make a sighting a finding of its own. Gives its number, and then that of the rest.

    If a person joined it, the finding that it came from goes with it, back to its own string.
    Both are unreviewed again, since what was decided may have been meant for either.
    """
    row = row_of(step.db, spots, spot)
    members = _spots_of(step.db, [row.finding])
    leaving = [row]
    if joined := parting.last_join(step.db, row, list(filter(shows, members))):
        origin = joined.before[spot]["finding"]
        leaving = [m for m in members if joined.before.get(m.id, {}).get("finding") == origin]
    rest = [member for member in members if member not in leaving]
    afresh: dict[str, object] = {"status": UNREVIEWED, "severity": ""}
    own: dict[str, object] = {"apart": True, "parted": None}
    if not joined:
        own |= dict.fromkeys((*PLACE, "disc"), "")
        own |= dict.fromkeys(("located_on", "located_disc", "along", "views"))
        own["string"] = next_number(step.db, spots.c.string)
    if not any(map(shows, rest)):
        step.change_spots(members, own)
        return [row.finding]
    numbers = [parting.number_for(part, row.finding) for part in (leaving, rest)]
    for part, number, values in zip((leaving, rest), numbers, (own, {}), strict=True):
        words = parting.own_words(joined, part) if joined else {}
        step.change_spots(part, {"finding": number, **afresh, **values, **words})
    if joined:
        parts = (among(step.db, spots.c.finding, [number]) for number in numbers)
        parting.part_strings(step, joined, *parts)
    return numbers


def mark(step: Step, ids: Collection[int], values: Mapping[str, bool | None]) -> None:
    rows = among(step.db, photos.c.id, ids)
    step.change_photos([row for row in rows if _differs(row, values)], values)


def assign(step: Step, ids: Collection[int], tower: int | str) -> str:
    """Put photos at the tower of that id or title, and give its title.

    Without a list, a new name makes a new tower.
    """
    moved = among(step.db, photos.c.id, ids)
    key = tower if isinstance(tower, int) else _tower_named(step.db, tower, moved)
    home = row_of(step.db, towers, key)
    values = {"tower_id": key, "placed_by": PERSON, "doubt": None, "rival": None}
    step.change_photos([row for row in moved if _differs(row, values)], values)
    parting.part_by_tower(step, {spot.finding for spot in among(step.db, spots.c.photo_id, ids)})
    parting.reunite(step, ids)
    return title(home.line, home.name)


def count_strings(step: Step, ids: Collection[int], count: int | None) -> None:
    """How many strings each tower has. It overrules the list; None goes back to that."""
    if count is not None and not 1 <= count <= MOST_STRINGS:
        raise InputError(f"A tower's strings must number from 1 to {MOST_STRINGS}.")
    rows = [row for structure in structures(step.db, ids) for row in structure]
    step.change_towers([row for row in rows if row.counted != count], {"counted": count})


def sign_off(step: Step, ids: Collection[int], is_signed: bool) -> int:
    """The person's word that its photos show all of it. More unknowns or fewer photos end that.

    Gives how many were left alone. Among several, a tower needs a photo that can be judged: only
    one by one can a person overrule that.
    """
    groups, left_alone = structures(step.db, ids), 0
    now = {tower.id: tower for tower in read_towers(step.db, only=ids)} if is_signed else {}
    for rows in groups:
        tower, signed = now.get(rows[0].id), None
        if is_signed and not (tower and (tower.covered.judged if groups[1:] else tower.photos)):
            left_alone += 1
            continue
        if tower:
            unfit = tower.covered.reasons.get(UNFIT, 0)
            signed = asdict(SignOff(step.who, tower.photos, tower.unknowns, unfit))
        step.change_towers([row for row in rows if row.signed != signed], {"signed": signed})
    if left_alone == len(groups) > 1:
        raise InputError("These towers have no photo that can be judged. Look at each by itself.")
    if left_alone == len(groups):
        raise InputError("A tower with no photo can't be signed off.")
    return left_alone


def undo(step: Step, earlier: int) -> None:
    """Whatever has been done since, each finding is left on one tower with a number of its own."""
    moved = effect_of(step.db, earlier, photos).before
    rows = among(step.db, spots.c.id, effect_of(step.db, earlier, spots).before)
    step.undo(earlier)
    rows += among(step.db, spots.c.id, {row.id for row in rows})
    rows += among(step.db, spots.c.photo_id, moved)
    parting.part_by_tower(step, {row.finding for row in rows})
    parting.reunite(step, [photo for photo, values in moved.items() if "tower_id" in values])
    _follow_model(step, {row.id for row in rows})


def structures(db: sa.Connection, ids: Collection[int]) -> list[list[Row]]:
    """The rows of each structure that one of the towers is part of."""
    firsts = {row.structure or row.id for row in among(db, towers.c.id, ids)}
    groups = {row.id: [row] for row in among(db, towers.c.id, firsts)}
    for row in among(db, towers.c.structure, firsts):
        groups[row.structure].append(row)
    return list(groups.values())


def row_of(db: sa.Connection, table: sa.Table, key: int) -> Row:
    if not (row := db.execute(table.select().where(table.c.id == key)).first()):
        noun = "sighting" if table is spots else table.name[:-1]
        raise InputError(f"The survey has no {noun} {key}.")
    return row


def _follow_model(step: Step, ids: Collection[int]) -> None:
    """A spot that no one has decided on any more is as the present model reports it."""
    form = ("label", *EDGES)
    query = sa.select(spots.c.id, *sightings.c[form]).where(
        sightings.c.spot_id == spots.c.id,
        spots.c.photo_id == photos.c.id,
        is_standing,
        spots.c.decided_by.is_(None),
    )
    reported = {
        row.id: dict(zip(form, row[1:], strict=True))
        for chunk in chunks(ids)
        for row in step.db.execute(query.where(spots.c.id.in_(chunk)).order_by(sightings.c.score))
    }
    for row in among(step.db, spots.c.id, reported):
        if _differs(row, reported[row.id]):
            step.carry_over([row], reported[row.id])


def _tower_named(db: sa.Connection, name: str, moved: Iterable[Row]) -> int:
    rows = db.execute(towers.select()).all()
    named = [row.id for row in rows if title(row.line, row.name) == name]
    named = named or [row.id for row in rows if row.name.casefold() == name.casefold()]
    if len(named) > 1:
        raise InputError(f"Several lines have a tower '{name}'. Choose it with its line.")
    if named:
        return int(named[0])
    if not name.strip() or any(row.source == LIST for row in rows):
        raise InputError(f"The list has no tower '{name}'.")
    cameras = [(row.latitude, row.longitude) for row in moved if row.latitude is not None]
    place = dict(zip(("latitude", "longitude"), middle(cameras), strict=True)) if cameras else {}
    return new_tower(db, "", name, PERSON, **place)


def _spots_of(db: sa.Connection, findings: Collection[int]) -> list[Row]:
    rows = among(db, spots.c.finding, findings)
    if missing := set(findings) - {row.finding for row in rows if shows(row)}:
        raise InputError(f"The survey has no finding {min(missing)}.")
    return rows


def _differs(row: Row, values: Mapping[str, object]) -> bool:
    return any(getattr(row, name) != value for name, value in values.items())


def _differing(rows: Iterable[Row], values: Mapping[str, str]) -> set[int]:
    return {row.finding for row in rows if shows(row) and _differs(row, values)}


def _first(rows: Iterable[Row], name: str) -> str:
    return next(filter(None, (getattr(row, name) for row in rows)), "")


def _check(db: sa.Connection, values: Mapping[str, str]) -> None:
    if values.get("status", CONFIRMED) not in (UNREVIEWED, CONFIRMED, REJECTED):
        raise InputError(f"`status=` must be {UNREVIEWED}, {CONFIRMED} or {REJECTED}.")
    if "label" in values and values["label"] not in known_labels(db):
        raise InputError(f"There is no label '{values['label']}'. A profile can add it.")
    if not re.fullmatch(r"([1-9][0-9]{0,2})?", values.get("disc", "")):
        raise InputError("A disc is a number, from 1 at the string's tower end.")
    if values.get("severity") and values["severity"] not in stored_profile(db).codes:
        raise InputError(f"The profile has no severity '{values['severity']}'.")
    for name, most in LONGEST.items():
        if len(values.get(name, "")) > most:
            raise InputError(f"`{name}=` can have at most {most:,} characters.")


def _inside(db: sa.Connection, photo: int, box: Box) -> Box:
    row = row_of(db, photos, photo)
    if not areas(kept := clip(np.array(box, float), (row.width, row.height))) >= 4:
        raise InputError("The box is too small, or outside the photo.")
    x1, y1, x2, y2 = kept.tolist()
    return x1, y1, x2, y2
