"""Carrying over and merging: adding another survey's statements, and the observations they name."""

import shutil
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.survey.record.observations import key_of
from linepatrol.survey.record.statements import CONFIRMED, PLACE, Statement
from linepatrol.survey.store import concluding, schema, unfinished
from linepatrol.survey.store.conclusions import read_findings
from linepatrol.survey.store.database import Db, add_new, among, one_of, put, update_each
from linepatrol.survey.store.inheriting import FolderTowers, take_settings, take_towers
from linepatrol.survey.store.layout import DROPPED, FRAMES
from linepatrol.survey.store.ledger import stamp
from linepatrol.survey.store.observations import add_spots, homes, spots_in
from linepatrol.survey.store.placing import place_photos
from linepatrol.survey.store.schema import files, photos, spot_states, spots, statements
from linepatrol.survey.store.settings import identity, stored_profile
from linepatrol.survey.store.statements import add_statements, place_key, read_statements
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.towers.register import FORMER, PERSON

_LOCAL = dict.fromkeys(("tower_id", "visit", "doubt", "rival", "zoom_id"))
"""What placing proposes again here."""


def is_copy(db: Db, other: Db) -> bool:
    """Surveys that were made apart, of the same photos, are copies too."""
    ours, theirs = (set(_own_photos(one)) for one in (db, other))
    return identity(db) == identity(other) or bool(ours & theirs)


def add_copy(db: Db, other: Db, folders: tuple[Path, Path]) -> int:
    """All of its photos come along, and are this survey's own. Gives how many steps it gained."""
    take_settings(db, other, is_of_this_job=True)
    take_towers(db, other, is_this_years=True)
    _add_photos(
        db, other, db_flight := identity(db), other.scalars(sa.select(photos.c.digest)).all()
    )
    _add_files(db, other, folders)
    gained = _add_statements(db, other, db_flight)
    is_unmatched = photos.c.matched_with.is_(None), photos.c.flight == db_flight
    if db.scalar(sa.select(sa.exists().where(*is_unmatched))):
        for path, by_folder in unfinished.read(other, folders[1]).items():
            unfinished.begin(db, folders[0], [path], by_folder)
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
        rules = profile.model_dump_json(include={"severities", "rules"})
        put(db, schema.flights, [{"key": key, "name": source.resolve().name, "profile": rules}])
    take_settings(db, other, is_of_this_job=False)
    take_towers(db, other, is_this_years=False)
    orders = sa.select(spot_states.c.work_order).join(spots, spots.c.id == spot_states.c.id)
    if folder:
        said = filter(_is_lasting, read_statements(other))
        orders = orders.where(one_of(spots.c.key, {seen.spot for s in said for seen in s.spots}))
    named = sa.select(spots.c.photo).distinct().join(spot_states, spots.c.id == spot_states.c.id)
    named = named.where(one_of(spot_states.c.work_order, set(other.scalars(orders))))
    _add_photos(db, other, key, other.scalars(named).all())
    _add_statements(db, other, key)
    if key == identity(db):  # it was copied to start this one, so its photos are this one's own
        _add_files(db, other, (folder, source) if folder else None)
        place_photos(db)
    concluding.forget(db)
    concluding.settle(db)


def named_strings(db: Db) -> int:
    return len({finding.work_order for finding in read_findings(db) if finding.place})


def _is_lasting(statement: Statement) -> bool:
    values = statement.values
    return values.get("status") == CONFIRMED or any(values.get(part) for part in PLACE)


def _own_photos(db: Db) -> dict[str, int]:
    query = sa.select(photos.c.digest, photos.c.id).where(photos.c.flight == identity(db))
    return dict(db.execute(query).all())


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
            values |= {
                "path": paths[row.id][0],
                "folder_tower": None,
                "pose": None,
                "posed_with": None,
            }
        if not (ours := known.get(row.digest)):
            new.append(values)
        elif _precedence(values, own) >= _precedence(ours._asdict(), own):
            kept = {name: getattr(ours, name) for name in _LOCAL}
            changed[ours.id] = (
                values | kept | {"folder_tower": values["folder_tower"] or ours.folder_tower}
            )
    add_new(db, photos, new)
    update_each(db, photos, changed)
    for is_carried in (False, True):
        some = [v["digest"] for v in new if is_carried == (v["flight"] != own)]
        some += [d for d, row in known.items() if is_carried == (row.flight != own)]
        add_spots(db, spots_in(other, some), is_carried)
    placed = among(other, schema.placings.c.photo, digests)
    linked = among(other, schema.links.c.photo_a, digests)
    for table, rows in (
        (schema.runs, other.execute(sa.select(*schema.runs.c["model", "card", "started"])).all()),
        (schema.looks, among(other, schema.looks.c.photo, digests)),
        (schema.placings, placed),
        (schema.batches, among(other, schema.batches.c.batch, {row.batch for row in placed})),
        (schema.links, linked),
    ):
        add_new(db, table, [row._asdict() for row in rows])


def _precedence(photo: dict[str, Any], own: str) -> tuple[bool, str, str]:
    return photo["flight"] == own, photo["looked_at"], photo["matched_at"] or ""


def _add_files(db: Db, other: Db, folders: tuple[Path, Path] | None) -> None:
    """Those of photos that have none here, and those that the copy could not inspect."""
    _drop_mended(db, other)
    batches: dict[str, str] = {}
    ours, ids = db.execute(files.select()).all(), _own_photos(db)
    homed, taken = {row.photo_id for row in ours}, {row.path for row in ours if not row.replaced}
    heads = {(row.head, row.path.name) for row in ours if row.head}
    keys, folder_tower, rows = {row.key for row in ours}, FolderTowers(db, other), []
    theirs = files.select().add_columns(photos.c.digest).outerjoin(photos).order_by(files.c.id)
    for row in other.execute(theirs):
        if row.digest:
            is_new = row.digest in ids and ids[row.digest] not in homed
        else:
            is_new = not (
                row.path in taken or row.key in keys or (row.head, row.path.name) in heads
            )
        if is_new:
            values = {name: getattr(row, name) for name in files.c.keys() if name != "id"}  # noqa: SIM118
            values |= {"photo_id": ids.get(row.digest), "twin_id": None}
            values |= _brought_in(row.path, *folders, batches) if folders else {}
            values |= {"replaced": row.replaced or values["path"] in taken}
            rows.append(values | {"folder_tower": folder_tower(row.folder_tower)})
    add_new(db, files, rows)


def _drop_mended(db: Db, other: Db) -> None:
    """The copy has inspected a photo at the path of an unread file, and no longer lists that."""
    theirs, known = other.execute(files.select()).all(), set(db.scalars(sa.select(files.c.key)))
    mended = {row.path for row in theirs if row.photo_id and row.key not in known}
    listed = {row.key for row in theirs}
    unread = db.execute(files.select().where(files.c.photo_id.is_(None), schema.is_unread))
    gone = [row.id for row in unread if row.path in mended and row.key not in listed]
    db.execute(files.delete().where(one_of(files.c.id, gone)))


def _brought_in(path: Path, folder: Path, source: Path, batches: dict[str, str]) -> dict[str, Any]:
    """A dropped photo or a video's frame is only inside the other survey, so it is copied."""
    if not path.is_relative_to(source.resolve()) or not path.is_file():
        return {}
    kind, batch, *rest = (*path.relative_to(source.resolve()).parts, "")
    if kind not in (DROPPED, FRAMES):
        return {}
    if kind == DROPPED:  # both may have a drop of that day
        batch = batches.setdefault(batch, f"{batch}-{key_of(rest, stamp(path))[:6]}")
    (copy := folder.resolve().joinpath(kind, batch, *rest)).parent.mkdir(
        parents=True, exist_ok=True
    )
    shutil.copy2(path, copy)
    return {"path": copy, "stamp": stamp(copy)}
