"""Tying each model's boxes to a photo's lasting spots, so that no decision is lost or repeated."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Box, Detections, hosts, iou
from linepatrol.core.classes import Classes
from linepatrol.survey.store.schema import (
    EDGES,
    PLACE,
    REJECTED,
    box_of,
    photos,
    runs,
    sightings,
    spots,
)

SAME_SPOT = 0.3
"""The IoU at which another model's box is taken for the same place."""


def spots_for(db: sa.Connection, photo: int, defects: Detections, strings: Detections) -> list[int]:
    """The spot of each of `defects`, which are ranked. New ones are made where there is none."""
    known = db.execute(spots.select().where(spots.c.photo_id == photo)).all()
    earlier = db.execute(sightings.select().where(sightings.c.photo_id == photo)).all()
    # A person may have moved the box or changed the label, so the models' own count too.
    forms = [(row.id, row) for row in known] + [(r.spot_id, r) for r in earlier if r.spot_id]
    overlap = iou(defects.boxes, np.array([box_of(row) for _, row in forms]).reshape(-1, 4))
    decided = {row.id for row in known if row.decided_by}
    rejected = {row.id for row in known if row.status == REJECTED}
    chosen: dict[int, int] = {}
    for any_label in (False, True):
        for i, j in np.column_stack(np.unravel_index(np.argsort(-overlap, None), overlap.shape)):
            if overlap[i, j] < SAME_SPOT:
                break
            spot, form = forms[j]
            fits = spot in decided if any_label else form.label == defects.labels[i]
            is_free = spot not in chosen.values() or (any_label and spot in rejected)
            if fits and is_free:
                chosen.setdefault(int(i), spot)
    return [
        chosen.get(i) or new_spot(db, photo, box, label, strings)
        for i, (box, _, label) in enumerate(defects)
    ]


def new_spot(
    db: sa.Connection, photo: int, box: Box, label: str, strings: Detections, drawn: bool = False
) -> int:
    """It is not shown yet. It shares a work order with other spots on its string."""
    others = db.execute(spots.select().where(spots.c.photo_id == photo)).all()
    own, *theirs = on_strings([box, *map(box_of, others)], strings)
    beside = next((row for row, on in zip(others, theirs, strict=True) if on == own >= 0), None)
    place = {key: beside._mapping[key] for key in PLACE if beside}
    number = next_number(db, spots.c.id)
    values = {"id": number, "finding": number, "photo_id": photo, "label": label, "drawn": drawn}
    string = beside.string if beside else next_number(db, spots.c.string)
    edges = dict(zip(EDGES, box, strict=True))
    db.execute(spots.insert(), values | place | edges | {"string": string, "standing": False})
    return number


def on_strings(boxes: Sequence[Box], strings: Detections) -> list[int]:
    """For each box, the index of the string that it is on, or -1."""
    return list(hosts(Detections.of(boxes, [""] * len(boxes)), strings).tolist())


def next_number(db: sa.Connection, column: sa.Column[int]) -> int:
    return (db.scalar(sa.select(sa.func.max(column))) or 0) + 1


def follow_run(db: sa.Connection, photo: int, run: int) -> None:
    """Make the photo's spots say what `run` saw."""
    mine = spots.c.photo_id == photo
    db.execute(spots.update().where(mine), {"standing": False})
    seen = sightings.select().where(sightings.c.photo_id == photo, sightings.c.run_id == run)
    for row in db.execute(seen.where(sightings.c.spot_id > 0).order_by(sightings.c.score)).all():
        spot = spots.update().where(spots.c.id == row.spot_id)
        db.execute(spot, {"standing": True, "score": row.score})
        form = {key: row._mapping[key] for key in ("label", *EDGES)}
        db.execute(spot.where(spots.c.decided_by.is_(None)), form)


def strings_in(db: sa.Connection, photo: int, faint: bool = False) -> Detections:
    """The strings that the standing run reports; with `faint`, those under its threshold."""
    run = db.execute(sa.select(runs).join(photos).where(photos.c.id == photo)).one()
    specs: dict[str, dict[str, Any]] = run.card["classes"]
    roles = Classes.model_validate(
        {name: {key: spec[key] for key in ("role", "part_of")} for name, spec in specs.items()}
    )
    seen = sightings.select().where(sightings.c.photo_id == photo, sightings.c.run_id == run.id)
    rows = [
        row
        for row in db.execute(seen.where(sightings.c.label.in_(roles.parents)))
        if (row.score < specs[row.label]["threshold"]) == faint
    ]
    return as_detections(rows)


def as_rows(detections: Detections) -> list[dict[str, Any]]:
    """For the table of sightings."""
    rows = []
    for i, (box, score, label) in enumerate(detections):
        row: dict[str, Any] = dict(zip(EDGES, box, strict=True))
        row |= {"label": label, "score": score, "axis": None, "width": None}
        if (axis := detections.axes[i]) is not None:
            discs = None if axis.discs is None else axis.discs.round(1).tolist()
            row |= {"axis": {"path": axis.path.round(1).tolist(), "discs": discs}}
            row |= {"width": axis.width}
        rows.append(
            row
            | {"discs": int(detections.discs[i]) or None, "disc": int(detections.disc[i]) or None}
        )
    return rows


def as_detections(rows: Sequence[sa.Row[Any]]) -> Detections:
    """From sightings; or from spots, which have only a box and a label of their own."""
    detections = Detections.of(
        list(map(box_of, rows)), [row.label for row in rows], [row.score or 1 for row in rows]
    )
    seen = [row if "axis" in row._fields else None for row in rows]
    axes = [
        Axis.of(row.axis["path"], row.width, row.axis["discs"]) if row and row.axis else None
        for row in seen
    ]
    discs = np.array([(row and row.discs) or 0 for row in seen], np.intp)
    disc = np.array([(row and row.disc) or 0 for row in seen], np.intp)
    return replace(detections, discs=discs, disc=disc).with_axes(axes)
