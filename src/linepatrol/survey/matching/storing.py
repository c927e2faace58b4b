"""Locating a tower's stored boxes in space, and storing what comes of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from linepatrol.photos.earth import RADIUS, turn
from linepatrol.photos.tags import Position
from linepatrol.survey.matching.merging import merge_findings, merge_strings
from linepatrol.survey.matching.space.locating import Boxes, Located, LocatedString
from linepatrol.survey.store import schema
from linepatrol.survey.store.schema import photos, sightings, spots, strings
from linepatrol.survey.store.spots import as_detections

Row = sa.Row[Any]


def east_and_north(place: Position, origin: Position) -> tuple[float, float]:
    """In metres."""
    east = turn(np.array(place[1]), np.array(origin[1])) * np.cos(np.radians(origin[0]))
    return float(np.radians(east) * RADIUS), float(np.radians(place[0] - origin[0]) * RADIUS)


def read_boxes(db: sa.Connection, ids: Sequence[int]) -> tuple[dict[int, Boxes], dict[int, Boxes]]:
    """By photo: the sightings of strings, and the spots.

    A spot has the model's label, so that it finds its twins although a person has relabelled it.
    """
    query = sa.select(sightings).join(photos, schema.is_standing).where(photos.c.id.in_(ids))
    seen = db.execute(query.order_by(sightings.c.id)).all()
    by_spot = {row.spot_id: row for row in seen}
    of_strings, of_spots = defaultdict(list), defaultdict(list)
    for row in (row for row in seen if row.certain is not None):
        of_strings[row.photo_id].append(row)
    shown = spots.select().where(spots.c.photo_id.in_(ids), schema.is_shown).order_by(spots.c.id)
    for spot in db.execute(shown):
        of_spots[spot.photo_id].append(spot)
    defects = {}
    for photo, rows in of_spots.items():
        detections = replace(
            as_detections([by_spot.get(row.id, row) for row in rows]),
            boxes=np.array([schema.box_of(row) for row in rows]),
        )
        defects[photo] = Boxes([row.id for row in rows], detections)
    return {
        photo: Boxes([row.id for row in rows], as_detections(rows))
        for photo, rows in of_strings.items()
    }, defects


def store_located(
    db: sa.Connection, ids: Sequence[int], batch: str, origin: Position | None, located: Located
) -> None:
    """`ids` are the tower's photos, and `origin` the place that its scenes count metres from."""
    theirs = sightings.update().where(sightings.c.photo_id.in_(ids))
    db.execute(theirs, {"string_id": None, "stray": False})
    nowhere = dict.fromkeys(("located_on", "located_disc", "along", "views"))
    db.execute(spots.update().where(spots.c.photo_id.in_(ids)), nowhere)
    middle = np.mean([s.rod.centre for s in located.strings if s.counted] or [np.zeros(3)], axis=0)
    numbers = []
    for string in located.strings:
        values = {"batch": batch, "counted": string.counted, "discs": string.discs}
        values |= _place(string, origin, middle) if origin and string.scene.slack else {}
        numbers.append(db.execute(strings.insert().returning(strings.c.id), values).scalar_one())
        linked = {"string_id": numbers[-1], "stray": sightings.c.id.not_in(string.whole)}
        db.execute(sightings.update().where(sightings.c.id.in_(string.sightings)).values(linked))
    db.execute(sightings.update().where(sightings.c.id.in_(located.unconfirmed)), {"stray": True})
    on_string: dict[int, list[int]] = defaultdict(list)
    for defect in located.defects:
        merge_findings(db, defect.sightings)
        if defect.string is None:
            continue
        on_string[defect.string] += defect.sightings
        clear = sa.select(photos.c.id).where(
            schema.is_standing, schema.is_judged, sightings.c.id.in_(defect.in_view)
        )
        own = sa.select(spots.c.photo_id).where(spots.c.id.in_(defect.sightings))
        values = {"located_on": numbers[defect.string], "located_disc": defect.disc}
        values |= {"along": defect.along, "views": len({*db.scalars(clear), *db.scalars(own)})}
        db.execute(spots.update().where(spots.c.id.in_(defect.sightings)), values)
    for members in on_string.values():
        merge_strings(db, members)


def drop_unused_strings(db: sa.Connection) -> None:
    used = sa.select(sightings.c.string_id).where(sightings.c.string_id > 0)
    db.execute(strings.delete().where(strings.c.id.not_in(used)))


def _place(string: LocatedString, origin: Position, middle: np.ndarray) -> dict[str, Any]:
    rod = string.rod
    east, north, up = rod.centre.tolist()
    longitude = origin[1] + np.degrees(east / RADIUS) / np.cos(np.radians(origin[0]))
    aside = (rod.centre - middle)[:2]
    is_aside = np.linalg.norm(aside) > rod.length / 2
    return {
        "latitude": origin[0] + float(np.degrees(north / RADIUS)),
        "longitude": float((longitude + 180) % 360 - 180),
        "height": up if string.scene.has_height else None,
        "bearing": float(np.degrees(np.arctan2(*aside)) % 360) if is_aside else None,
        "reach": (rod.direction * rod.length / 2).tolist(),
    }
