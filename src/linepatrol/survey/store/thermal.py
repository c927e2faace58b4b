"""Keeping each thermal frame with the visible photo of its capture. Nothing reads its heat."""

import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from PIL import Image, ImageOps

from linepatrol.photos.files import Problem, capture
from linepatrol.photos.photo import FORMATS
from linepatrol.survey.store.schema import files, photos

TOGETHER = 2
"""Seconds. One press of the shutter gives frames this close in time."""
LENSES = "ZVW"
"""The visible lenses, by which of them a thermal frame is counted with."""
Row = sa.Row[Any]
is_thermal = (files.c.problem == Problem.THERMAL) & ~files.c.replaced


@dataclass(frozen=True)
class ThermalFrame:
    """`twin` is the id of its capture's visible photo. Its tower is that one's, or its folder's."""

    id: int
    path: Path
    twin: int | None
    tower_id: int | None


def pair_thermal(db: sa.Connection, entries: Sequence[Row]) -> None:
    """By name where the maker's names say so, and else by time within one folder."""
    if not (
        frames := [row for row in entries if row.problem == Problem.THERMAL and not row.replaced]
    ):
        return
    by_capture, by_folder = defaultdict(list), defaultdict(list)
    for row in (row for row in entries if row.photo_id and not row.replaced):
        by_folder[row.path.parent].append(row)
        if (named := capture(row.path)) and named[1] in LENSES:
            by_capture[named[0]].append((LENSES.index(named[1]), row.photo_id))
    for frame in frames:
        named = capture(frame.path)
        twins = by_capture.get(named[0]) if named else None
        twins = twins or [
            (gap, row.photo_id)
            for row in by_folder[frame.path.parent]
            if row.taken and frame.taken
            if (gap := abs((row.taken - frame.taken).total_seconds())) <= TOGETHER
        ]
        if (twin := min(twins)[1] if twins else None) != frame.twin_id:
            db.execute(files.update().where(files.c.id == frame.id), {"twin_id": twin})


def read_thermal(db: sa.Connection, *only: sa.ColumnElement[bool]) -> list[ThermalFrame]:
    """By path. Copies of a frame count once."""
    tower = sa.func.coalesce(photos.c.tower_id, files.c.folder_tower).label("tower")
    query = sa.select(*files.c["id", "path", "twin_id", "head"], tower)
    query = query.outerjoin(photos, photos.c.id == files.c.twin_id).where(is_thermal, *only)
    rows = db.execute(query.order_by(files.c.id.desc()))
    once = {(row.head or row.id, row.path.name, row.twin_id): row for row in rows}
    frames = (ThermalFrame(r.id, r.path, r.twin_id, r.tower) for r in once.values())
    return sorted(frames, key=lambda frame: frame.path)


def thumbnail(path: Path, side: int = 640) -> bytes | None:
    """A JPEG, or None if it is gone or is no picture. Raw temperatures are shown in grey."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            is_raw = image.mode.startswith(("I", "F"))
            if is_raw:
                values = image.convert("F")
                low, high = values.getextrema()
                scale = 255 / max(float(high) - float(low), 1e-9)  # type: ignore[arg-type]
                shown = values.point(lambda x: (x - low) * scale).convert("RGB")
            else:
                shown = ImageOps.exif_transpose(image).convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    shown.thumbnail((side, side))
    shown.save(encoded := io.BytesIO(), "JPEG", quality=85)
    return encoded.getvalue()
