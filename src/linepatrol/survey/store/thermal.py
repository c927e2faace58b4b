"""Keeping each thermal frame with the visible photo of its capture. Nothing reads its heat."""

import io
from collections import defaultdict
from pathlib import Path

import sqlalchemy as sa
from PIL import Image, ImageOps

from linepatrol.photos.files import Problem, capture
from linepatrol.photos.photo import FORMATS
from linepatrol.survey.record.survey import ThermalFrame
from linepatrol.survey.store.database import Condition, Db
from linepatrol.survey.store.schema import files, photo_states

TOGETHER = 2
"""Seconds. One press of the shutter gives frames this close in time."""
LENSES = "ZVW"
"""The visible lenses, by which of them a thermal frame is counted with."""
is_thermal = (files.c.problem == Problem.THERMAL) & ~files.c.replaced


def pair_thermal(db: Db) -> None:
    """By name where the maker's names say so, and else by time within one folder."""
    if not (frames := db.execute(files.select().where(is_thermal)).all()):
        return
    by_capture, by_folder = defaultdict(list), defaultdict(list)
    for row in db.execute(files.select().where(files.c.photo_id > 0, ~files.c.replaced)):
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


def read_thermal(db: Db, *only: Condition) -> list[ThermalFrame]:
    """By path. Copies of a frame count once."""
    tower = sa.func.coalesce(photo_states.c.tower_id, files.c.folder_tower).label("tower")
    query = sa.select(*files.c["id", "path", "twin_id", "head"], tower)
    query = query.outerjoin(photo_states, photo_states.c.id == files.c.twin_id)
    query = query.where(is_thermal, photo_states.c.is_removed.is_not(True), *only)
    rows = db.execute(query.order_by(files.c.id.desc()))
    once = {(row.head or row.id, row.path.name, row.twin_id): row for row in rows}
    frames = (ThermalFrame(r.id, r.path, r.twin_id, r.tower) for r in once.values())
    return sorted(frames, key=lambda frame: frame.path)


def thermal_path(db: Db, frame: int) -> Path | None:
    path: Path | None = db.scalar(sa.select(files.c.path).where(files.c.id == frame, is_thermal))
    return path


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
