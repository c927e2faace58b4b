"""Giving each of a survey's photos its visit and its tower."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from linepatrol.photos.earth import in_space, middle
from linepatrol.photos.files import capture, is_photo
from linepatrol.survey.database import setting, writing
from linepatrol.survey.schema import files, flaw, photos, towers, with_outcomes
from linepatrol.survey.towers.register import CLUSTER, FOLDER, LIST, new_tower, title
from linepatrol.survey.towers.visits import Flight, sites, visits

SAME_SITE = 40
Row = sa.Row[Any]
Placed = tuple[list[int], int | None, str | None]
"""A visit's photos by index, its tower's id, and any doubt."""


def place_photos(engine: sa.Engine) -> None:
    """Where a folder or a person has chosen a photo's tower, that stands."""
    with writing(engine) as db:
        entries = db.execute(files.select().order_by(files.c.replaced, files.c.id)).all()
        homes = {entry.photo_id: entry.path for entry in reversed(entries)}
        rows = db.execute(photos.select()).all()
        folders = {row.id: str(homes[row.id].parent) for row in rows}
        rows = sorted(
            rows, key=lambda r: (folders[r.id], r.taken or datetime.min, homes[r.id].name)
        )
        flight = _flight(rows, [folders[row.id] for row in rows])
        listed = db.execute(
            towers.select().where(towers.c.source == LIST, towers.c.latitude.is_not(None))
        ).all()
        placed = (
            _by_list(flight, listed, setting(db, "reach")) if listed else _by_site(db, flight, rows)
        )
        changes = [
            {"photo": row.id, "visit": visit, "tower_id": tower, "doubt": doubt}
            for some, chosen, why in (list(placed) if rows else ())
            for row, visit, tower, doubt in _settled([rows[i] for i in some], chosen, why)
            if (row.visit, row.tower_id, row.doubt) != (visit, tower, doubt)
        ]
        if changes:
            db.execute(photos.update().where(photos.c.id == sa.bindparam("photo")), changes)
        _refresh_towers(db, entries)
        _pair_lenses(db, homes)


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
        doubt = visit.doubt
        if doubt and visit.rival is not None:
            doubt = doubt.format(title(listed[visit.rival].line, listed[visit.rival].name))
        yield visit.photos, None if visit.tower is None else listed[visit.tower].id, doubt


def _by_site(db: sa.Connection, flight: Flight, rows: Sequence[Row]) -> Iterator[Placed]:
    """Sites keep their numbers when photos are added."""
    known = db.execute(towers.select().where(towers.c.source == CLUSTER)).all()
    ids, names = [row.id for row in known], set(db.scalars(sa.select(towers.c.name)))
    points = in_space(np.array([(r.latitude, r.longitude) for r in known], float).reshape(-1, 2))
    for visit in sites(flight):
        if np.isnan(flight.places[visit.photos[0], 0]) or all(
            rows[i].placed_by for i in visit.photos
        ):
            yield visit.photos, None, "the photos have no position"
            continue
        latitude, longitude = place = middle(flight.places[visit.photos])
        away = np.linalg.norm(points - in_space(place), axis=1)
        if away.min(initial=np.inf) <= SAME_SITE:
            yield visit.photos, ids[away.argmin()], None
            continue
        number = len(ids) + 1
        while (name := f"site {number}") in names:
            number += 1
        names.add(name)
        ids.append(new_tower(db, "", name, CLUSTER, latitude=latitude, longitude=longitude))
        points = np.vstack([points, in_space(place)])
        yield visit.photos, ids[-1], None


def _settled(
    rows: list[Row], tower: int | None, doubt: str | None
) -> Iterator[tuple[Row, int, int | None, str | None]]:
    for _, group in groupby(rows, lambda row: row.placed_by and row.tower_id):
        some = list(group)
        visit = min(row.id for row in some)
        for row in some:
            yield (row, visit, row.tower_id, None) if row.placed_by else (row, visit, tower, doubt)


def _refresh_towers(db: sa.Connection, entries: Sequence[Row]) -> None:
    used = sa.select(photos.c.tower_id).where(photos.c.tower_id > 0)
    db.execute(
        towers.delete().where(towers.c.source.not_in((LIST, FOLDER)), towers.c.id.not_in(used))
    )
    rows = db.execute(sa.select(*photos.c["id", "tower_id", "latitude", "longitude"])).all()
    cameras = defaultdict(list)
    for row in (row for row in rows if row.latitude is not None):
        cameras[row.tower_id].append((row.latitude, row.longitude))
    unread = _unread(entries, {row.id: row.tower_id for row in rows})
    for tower in db.execute(towers.select()).all():
        values: dict[str, float] = (
            {"unread": unread[tower.id]} if unread[tower.id] != tower.unread else {}
        )
        if tower.source in (FOLDER, CLUSTER) and cameras[tower.id]:
            values["latitude"], values["longitude"] = middle(cameras[tower.id])
        if values:
            db.execute(towers.update().where(towers.c.id == tower.id), values)


def _pair_lenses(db: sa.Connection, homes: dict[int, Path]) -> None:
    """A wide frame is there for context. With a good zoom twin, it counts neither way."""
    lenses = {photo: one for photo, path in homes.items() if photo and (one := capture(path))}
    good = set(db.scalars(sa.select(photos.c.id).select_from(with_outcomes).where(flaw.is_(None))))
    zooms = {shot: photo for photo, (shot, lens) in lenses.items() if lens == "Z" and photo in good}
    wide = [(photo, shot) for photo, (shot, lens) in lenses.items() if lens in "WV"]
    if pairs := [{"photo": photo, "zoom_id": zooms.get(shot)} for photo, shot in wide]:
        db.execute(photos.update().where(photos.c.id == sa.bindparam("photo")), pairs)


def _unread(entries: Sequence[Row], tower_of: dict[int, int | None]) -> Counter[int | None]:
    """A photo that was not inspected may show the tower of the photo before it or after it."""
    counts: Counter[int | None] = Counter()
    bad = {one.path.parent for one in entries if one.problem and not one.skipped}
    folders: dict[Path, list[Row]] = defaultdict(list)
    for entry in (one for one in entries if bad and not one.skipped and is_photo(one.path)):
        folders[entry.path.parent].append(entry)
    for folder in bad:
        waiting, before = 0, None
        for entry in sorted(folders[folder], key=lambda one: one.path.name):
            if entry.problem:
                counts[before] += 1
                waiting += 1
                continue
            tower = tower_of[entry.photo_id]
            counts[tower] += waiting * (tower != before)
            waiting, before = 0, tower
    return counts
