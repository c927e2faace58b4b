"""Carrying over and merging: adding another survey's statements, and the observations they name."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.survey.record.statements import CONFIRMED, PLACE, Kind, Statement
from linepatrol.survey.store import concluding, schema, unfinished
from linepatrol.survey.store.copied_files import take_files
from linepatrol.survey.store.database import Db, add_new, among, one_of, put, update_each
from linepatrol.survey.store.inheriting import FolderTowers, take_settings, take_towers
from linepatrol.survey.store.observations import add_spots, homes, own_photos, spots_in
from linepatrol.survey.store.placing import place_photos
from linepatrol.survey.store.schema import photos, spot_states, spots, statements
from linepatrol.survey.store.settings import identity, stored_profile
from linepatrol.survey.store.statements import add_statements, place_key, read_statements
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.towers.register import FORMER, PERSON

_LOCAL = dict.fromkeys(("tower_id", "visit", "doubt", "rival", "zoom_id"))
"""What placing proposes again here."""


def is_copy(db: Db, other: Db) -> bool:
    """Surveys that were made apart, of the same photos, are copies too."""
    ours, theirs = (set(own_photos(one)) for one in (db, other))
    return identity(db) == identity(other) or bool(ours & theirs)


def add_copy(db: Db, other: Db, source: Path, folder: Path) -> int:
    """All of its photos come along, and are this survey's own. Gives how many steps it gained."""
    own, every = identity(db), other.scalars(sa.select(photos.c.digest)).all()
    take_settings(db, other, is_of_this_job=True)
    take_towers(db, other, is_this_years=True)
    _add_photos(db, other, own, every)
    _add_seen(db, other, every)
    add_new(db, schema.searches, [row._asdict() for row in other.execute(schema.searches.select())])
    take_files(db, other, source, folder)
    gained = _add_statements(db, other, own)
    is_unmatched = photos.c.matched_with.is_(None), photos.c.flight == own
    if db.scalar(sa.select(sa.exists().where(*is_unmatched))):
        for path, by_folder in unfinished.read(other, source).items():
            unfinished.begin(db, folder, [path], by_folder)
    concluding.forget(db)
    concluding.settle(db)  # placing passes over the zoom frames that people have set aside
    place_photos(db)
    concluding.settle(db)
    return gained


def add_earlier(db: Db, other: Db, source: Path, folder: Path | None) -> None:
    """The photos that come along are those of the strings that people have confirmed or named.

    With no `folder`, the survey is a scratch copy to compare in, and all findings come.
    """
    key, profile = identity(other), stored_profile(other)
    if key != identity(db):
        rules = profile.model_dump_json(include={"severities", "rules", "catalogue"})
        put(db, schema.flights, [{"key": key, "name": source.resolve().name, "profile": rules}])
    take_settings(db, other, is_of_this_job=False)
    take_towers(db, other, is_this_years=False)
    orders = sa.select(spot_states.c.work_order).join(spots, spots.c.id == spot_states.c.id)
    said = list(filter(_is_lasting, read_statements(other)))
    if folder:
        orders = orders.where(one_of(spots.c.key, {seen.spot for s in said for seen in s.spots}))
    named = sa.select(spots.c.photo).distinct().join(spot_states, spots.c.id == spot_states.c.id)
    named = named.where(one_of(spot_states.c.work_order, set(other.scalars(orders))))
    digests = {*other.scalars(named), *(d for s in said if s.kind == Kind.LOOK for d in s.photos)}
    _add_photos(db, other, key, digests)
    _add_seen(db, other, digests)
    _add_statements(db, other, key)
    if key == identity(db):  # it was copied to start this one, so its photos are this one's own
        take_files(db, other, source, folder)
        place_photos(db)
    concluding.forget(db)
    concluding.settle(db)


def _is_lasting(statement: Statement) -> bool:
    values = statement.values
    is_named = any(values.get(part) for part in (*PLACE, "named", "discs"))
    return is_named or values.get("status") == CONFIRMED


def _add_statements(db: Db, other: Db, flight: str) -> int:
    theirs, known = identity(other), set(db.scalars(sa.select(statements.c.id)))
    steps = dict(other.execute(sa.select(statements.c.id, statements.c.step)).all())
    new = read_statements(other, one_of(statements.c.id, steps.keys() - known))
    add_statements(db, [replace(s, flight=flight) if s.flight == theirs else s for s in new])
    own = identity(db)
    earlier = other.execute(schema.flights.select().where(schema.flights.c.key != own))
    add_new(db, schema.flights, [row._asdict() for row in earlier])
    return len({steps[statement.id] for statement in new})


def _add_photos(db: Db, other: Db, flight: str, digests: Collection[str]) -> None:
    """Those of the other's own flight become `flight`'s. Of two rows, the later look stands."""
    own, theirs = identity(db), identity(other)
    known = {row.digest: row for row in among(db, photos.c.digest, digests)}
    there, paths = {row.id: row for row in tower_rows(other)}, homes(other)
    resolved = {row.key: row.tower_id for row in other.execute(schema.places.select())}
    folder_tower, new, changed = FolderTowers(db, other), list[dict[str, Any]](), {}
    for row in sorted(among(other, photos.c.digest, digests), key=lambda row: row.id):
        values = row._asdict() | _LOCAL | {"flight": flight if row.flight == theirs else row.flight}
        del values["id"]
        if values["flight"] == own:
            values |= {"folder_tower": folder_tower(row.folder_tower), "place": None, "path": None}
        else:
            # The tower that the other survey takes it to be of is the latest word on its name.
            tower = there.get(resolved[row.place] if row.place else row.tower_id)
            is_known = tower and not (row.place and tower.source in (FORMER, PERSON))
            values["place"] = place_key(tower.ref) if tower and is_known else row.place
            values["folder_tower"] = None
            values["path"], _ = paths[row.id]
        if not (ours := known.get(row.digest)):
            new.append(values)
        elif _precedence(values, own, flight) >= _precedence(ours._asdict(), own, flight):
            values["folder_tower"] = values["folder_tower"] or ours.folder_tower
            changed[ours.id] = values | {name: getattr(ours, name) for name in _LOCAL}
    add_new(db, photos, new)
    update_each(db, photos, changed)


def _add_seen(db: Db, other: Db, digests: Collection[str]) -> None:
    """All that models, searches and matching have seen in these photos."""
    own = own_photos(db)
    add_spots(db, spots_in(other, (digest for digest in digests if digest in own)))
    add_spots(db, spots_in(other, (d for d in digests if d not in own)), is_carried=True)
    placed = among(other, schema.placings.c.photo, digests)
    linked = among(other, schema.links.c.photo_a, digests)
    for table, rows in (
        (schema.runs, other.execute(sa.select(*schema.runs.c["model", "card", "started"])).all()),
        (schema.looks, among(other, schema.looks.c.photo, digests)),
        (schema.placings, placed),
        (schema.batches, among(other, schema.batches.c.batch, {row.batch for row in placed})),
        (schema.links, linked),
        (schema.lookalikes, among(other, schema.lookalikes.c.photo, digests)),
    ):
        add_new(db, table, [row._asdict() for row in rows])


def _precedence(photo: dict[str, Any], own: str, flight: str) -> tuple[bool, str, str, str]:
    """An earlier survey has the last word on its own photos' towers. Between copies neither has."""
    place = photo["place"] if flight == own else None
    return photo["flight"] == own, photo["looked_at"], photo["matched_at"] or "", place or ""
