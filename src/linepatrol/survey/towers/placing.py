"""Giving each of a survey's photos its visit and its tower."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from linepatrol.photos.earth import in_space, middle
from linepatrol.photos.files import capture
from linepatrol.survey.store.database import setting
from linepatrol.survey.store.schema import decisions, files, flaw, photos, towers, with_outcomes
from linepatrol.survey.store.thermal import pair_thermal
from linepatrol.survey.towers.by_folder import FolderCheck
from linepatrol.survey.towers.register import (
    CLUSTER,
    FOLDER,
    LIST,
    find_structures,
    new_tower,
    title,
)
from linepatrol.survey.towers.visits import REACH, Flight, sites, visits, with_dropouts_filled

SAME_SITE = 40
Row = sa.Row[Any]
Placed = tuple[list[int], int | None, str | None, int | None]
"""A visit's photos by index, its tower's id, any doubt, and the tower that it may be of instead."""


def place_photos(db: sa.Connection) -> None:
    """Where a folder or a person has chosen a photo's tower, that stands."""
    find_structures(db)
    entries = db.execute(files.select().order_by(files.c.replaced, files.c.id)).all()
    homes = {entry.photo_id: entry.path for entry in reversed(entries)}
    rows = db.execute(sa.select(*(c for c in photos.c if c is not photos.c.pose))).all()
    folders = {row.id: str(homes[row.id].parent) for row in rows}
    rows = sorted(rows, key=lambda r: (folders[r.id], r.taken or datetime.min, homes[r.id].name))
    flight = with_dropouts_filled(_flight(rows, [folders[row.id] for row in rows]))
    known, reach = db.execute(towers.select()).all(), setting(db, "reach", REACH)
    listed = [r for r in known if r.source == LIST and r.latitude is not None and not r.structure]
    placed = _by_list(flight, listed, reach) if listed else _by_site(db, flight, rows)
    check = FolderCheck(rows, known, reach)
    changes = [
        {"photo": row.id, **values}
        for indices, tower, doubt, rival in (list(placed) if rows else ())
        for row, values in _settled([rows[i] for i in indices], check, tower, doubt, rival)
        if any(getattr(row, name) != value for name, value in values.items())
    ]
    if changes:
        db.execute(photos.update().where(photos.c.id == sa.bindparam("photo")), changes)
    _refresh_towers(db)
    _pair_lenses(db, homes)
    pair_thermal(db, entries)


def _flight(rows: Sequence[Row], folders: Sequence[object]) -> Flight:
    def numbers(*names: str) -> np.ndarray:
        values = [[getattr(row, name) for name in names] for row in rows]
        return np.array(values, float).reshape(-1, len(names))

    seconds = [row.taken and (row.taken - datetime.min).total_seconds() for row in rows]
    places, targets = (
        numbers("latitude", "longitude"),
        numbers("target_latitude", "target_longitude"),
    )
    yaws, pitches = numbers("yaw", "pitch").T
    return Flight(list(folders), np.array(seconds, float), places, yaws, pitches, targets)


def _by_list(flight: Flight, listed: Sequence[Row], reach: float) -> Iterator[Placed]:
    places = np.array([(row.latitude, row.longitude) for row in listed])
    for visit in visits(flight, places, reach):
        doubt, rival = visit.doubt, None if visit.rival is None else listed[visit.rival]
        if doubt and rival:
            doubt = doubt.format(title(rival.line, rival.name))
        tower = None if visit.tower is None else listed[visit.tower].id
        yield visit.photos, tower, doubt, rival and rival.id


def _by_site(db: sa.Connection, flight: Flight, rows: Sequence[Row]) -> Iterator[Placed]:
    """Sites keep their numbers when photos are added."""
    known = db.execute(towers.select().where(towers.c.source == CLUSTER)).all()
    ids, names = [row.id for row in known], set(db.scalars(sa.select(towers.c.name)))
    points = in_space(np.array([(r.latitude, r.longitude) for r in known], float).reshape(-1, 2))
    for visit in sites(flight):
        if np.isnan(flight.places[visit.photos[0], 0]) or all(
            rows[i].placed_by for i in visit.photos
        ):
            yield visit.photos, None, "the photos have no position", None
            continue
        latitude, longitude = place = middle(flight.places[visit.photos])
        away = np.linalg.norm(points - in_space(place), axis=1)
        if away.min(initial=np.inf) <= SAME_SITE:
            yield visit.photos, ids[away.argmin()], None, None
            continue
        number = len(ids) + 1
        while (name := f"site {number}") in names:
            number += 1
        names.add(name)
        ids.append(new_tower(db, "", name, CLUSTER, latitude=latitude, longitude=longitude))
        points = np.vstack([points, in_space(place)])
        yield visit.photos, ids[-1], None, None


def _settled(
    rows: list[Row], check: FolderCheck, tower: int | None, doubt: str | None, rival: int | None
) -> Iterator[tuple[Row, dict[str, object]]]:
    for (placed_by, given), group in groupby(
        rows, lambda r: (r.placed_by, r.placed_by and r.tower_id)
    ):
        together, verdict = list(group), (tower, doubt, rival)
        if placed_by:
            verdict = (given, *(check(together, tower) if placed_by == FOLDER else (None, None)))
        values: dict[str, object] = dict(zip(("tower_id", "doubt", "rival"), verdict, strict=True))
        values["visit"] = min(row.id for row in together)
        yield from ((row, values) for row in together)


def _refresh_towers(db: sa.Connection) -> None:
    used = sa.select(photos.c.tower_id).where(photos.c.tower_id > 0)
    # An undo may bring photos back to a tower that a person has emptied.
    left = decisions.c.before["tower_id"].as_integer()
    emptied = sa.select(left).where(decisions.c.spot_id.is_(None), left.is_not(None))
    unused = towers.c.id.not_in(used), towers.c.id.not_in(emptied)
    db.execute(towers.delete().where(towers.c.source.not_in((LIST, FOLDER)), *unused))
    cameras = defaultdict(list)
    for row in db.execute(sa.select(*photos.c["tower_id", "latitude", "longitude", "doubt"])):
        if row.latitude is not None:
            cameras[row.tower_id, bool(row.doubt)].append((row.latitude, row.longitude))
    for tower in db.execute(towers.select().where(towers.c.source.in_((FOLDER, CLUSTER)))).all():
        if places := cameras[tower.id, False] or cameras[tower.id, True]:
            values = dict(zip(("latitude", "longitude"), middle(places), strict=True))
            db.execute(towers.update().where(towers.c.id == tower.id), values)


def _pair_lenses(db: sa.Connection, homes: dict[int, Path]) -> None:
    """A wide frame is there for context. With a good zoom twin, it counts neither way."""
    lenses = {
        photo: lens_of for photo, path in homes.items() if photo and (lens_of := capture(path))
    }
    good = set(db.scalars(sa.select(photos.c.id).select_from(with_outcomes).where(flaw.is_(None))))
    zooms = {shot: photo for photo, (shot, lens) in lenses.items() if lens == "Z" and photo in good}
    wide = [(photo, shot) for photo, (shot, lens) in lenses.items() if lens in "WV"]
    if pairs := [{"photo": photo, "zoom_id": zooms.get(shot)} for photo, shot in wide]:
        db.execute(photos.update().where(photos.c.id == sa.bindparam("photo")), pairs)
