"""Gathering what a conclusion rests on."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from linepatrol.survey.record.facts import Facts, Setting
from linepatrol.survey.record.naming import LENGTH, names_for
from linepatrol.survey.record.observations import Link
from linepatrol.survey.record.statements import Kind, Statement
from linepatrol.survey.store.database import Db, among, one_of
from linepatrol.survey.store.observations import located_strings, read_photos
from linepatrol.survey.store.schema import (
    links,
    photo_states,
    photos,
    places,
    statements,
    subjects,
    with_states,
)
from linepatrol.survey.store.statements import on_photos, place_key, read_statements
from linepatrol.survey.towers.register import TowerRef, TowerRow
from linepatrol.survey.towers.unknowns import Unknown


class Unit(NamedTuple):
    """A structure and the ids of its photos, or some photos that have no tower."""

    towers: Sequence[TowerRow]
    photos: Sequence[int]


def units_of(db: Db, rows: Sequence[TowerRow], seeds: Collection[int]) -> list[Unit]:
    """The structures of `rows`, and the towerless photos that are tied to any of the `seeds`."""
    structures, members = defaultdict(list), defaultdict(list)
    for row in rows:
        structures[row.first].append(row)
    there = one_of(photo_states.c.structure, structures)
    for photo, first in db.execute(sa.select(*photo_states.c["id", "structure"]).where(there)):
        members[first].append(photo)
    units = [Unit(towers, members[first]) for first, towers in structures.items()]
    return units + [Unit([], bunch) for bunch in _bunches(db, seeds)]


def known_as(db: Db, rows: Iterable[TowerRow]) -> dict[int, list[TowerRef]]:
    """By structure, the references that mean it."""
    firsts, refs = {row.id: row.first for row in rows}, defaultdict(list)
    for place in sorted(among(db, places.c.tower_id, firsts), key=lambda place: place.key):
        refs[firsts[place.tower_id]].append(TowerRef(*json.loads(place.key)))
    return refs


def read_facts(
    db: Db, units: Sequence[Unit], setting: Setting, unknowns: Mapping[int, Sequence[Unknown]]
) -> Iterator[Facts]:
    """With a few queries for all of them."""
    seen = read_photos(db, (photo for unit in units for photo in unit.photos))
    by_id, digests = {photo.id: photo for photo in seen}, [photo.digest for photo in seen]
    refs = known_as(db, (row for unit in units for row in unit.towers))
    strings = located_strings(db, seen)
    linked = defaultdict(list)
    for row in among(db, links.c.photo_a, digests):
        linked[row.photo_a].append(Link(row.is_defect, row.a, row.b))
    keys = (place_key(ref) for own in refs.values() for ref in own)
    is_of_tower = one_of(statements.c.place, keys), statements.c.kind != Kind.MOVE
    about: dict[object, list[Statement]] = defaultdict(list)
    for statement in read_statements(db, *is_of_tower):
        about[statement.tower].append(statement)
    for statement in read_statements(db, on_photos(digests)):
        for digest in statement.digests:
            about[digest].append(statement)

    def names(photos: Iterable[int]) -> set[str]:
        """Those that its orders have or could have. Another tower's order may hold one."""
        own = [by_id[photo] for photo in photos]
        given = (s for photo in own for s in about.get(photo.digest, ()) if s.kind == Kind.NAME)
        possible = {name for photo in own for spot in photo.spots for name in names_for(spot.key)}
        return possible | {statement.values["name"][:LENGTH] for statement in given}

    wanted = [names(unit.photos) for unit in units]
    for statement in read_statements(db, one_of(statements.c.name, set().union(*wanted))):
        about[statement.values["name"][:LENGTH]].append(statement)
    for unit, own_names in zip(units, wanted, strict=True):
        own = [by_id[photo] for photo in unit.photos]
        first = unit.towers[0].first if unit.towers else 0
        subjects = [*(photo.digest for photo in own), *refs[first], *own_names]
        yield Facts(
            setting,
            unit.towers,
            own,
            statements=list({s.id: s for key in subjects for s in about.get(key, ())}.values()),
            links=[link for photo in own for link in linked.get(photo.digest, ())],
            strings={s.key: s for photo in unit.photos for s in strings.get(photo, ())},
            known_as=refs[first],
            unknowns=unknowns.get(first, ()),
        )


def _bunches(db: Db, seeds: Collection[int]) -> list[list[int]]:
    """Photos with no tower may be thousands, so only those that are tied are concluded together."""
    if not seeds:
        return []
    query = sa.select(*photos.c["digest", "id"], photo_states.c.structure).select_from(with_states)
    rows = db.execute(query.where(one_of(photos.c.id, seeds))).all()
    ids = {row.digest: row.id for row in rows if row.structure is None}
    bunches, reached = {digest: [digest] for digest in ids}, [row.digest for row in rows]
    ours, theirs = subjects.alias(), subjects.alias()
    while reached:
        ties = sa.union(
            sa.select(links.c.photo_a, links.c.photo_b).where(one_of(links.c.photo_a, reached)),
            sa.select(links.c.photo_b, links.c.photo_a).where(one_of(links.c.photo_b, reached)),
            sa.select(ours.c.photo, theirs.c.photo)
            .join_from(ours, theirs, ours.c.statement == theirs.c.statement)
            .where(one_of(ours.c.photo, reached), ours.c.photo != theirs.c.photo),
        )
        if not (pairs := db.execute(ties).all()):
            break
        new = one_of(photos.c.digest, {b for _, b in pairs} - ids.keys())
        found = db.execute(query.where(new, photo_states.c.structure.is_(None))).all()
        ids |= {row.digest: row.id for row in found}
        bunches |= {row.digest: [row.digest] for row in found}
        reached = [row.digest for row in found]
        for a, b in pairs:
            if a in bunches and b in bunches and bunches[a] is not bunches[b]:
                few, many = sorted((bunches[a], bunches[b]), key=len)
                many += few
                bunches |= dict.fromkeys(few, many)
    distinct = {id(bunch): bunch for bunch in bunches.values()}.values()
    return [[ids[digest] for digest in bunch] for bunch in distinct]
