"""What matching reads of a survey's photos, and where it notes how far it has come."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from linepatrol.core.boxes import Box
from linepatrol.survey.store import concluding, schema
from linepatrol.survey.store.database import Db, now, one_of, update_each
from linepatrol.survey.store.observations import homes
from linepatrol.survey.store.schema import looks, photo_states, photos, spot_states, spots
from linepatrol.survey.store.towers import tower_rows


class ToMatch(NamedTuple):
    """A photo. `strings` and `spots` count those that it shows."""

    path: Path
    id: int
    digest: str
    width: int
    taken: datetime | None
    latitude: float | None
    longitude: float | None
    yaw: float | None
    pitch: float | None
    run: str
    posed_with: str | None
    matched_with: str | None
    strings: int | None
    spots: int

    @property
    def position(self) -> tuple[float, float] | None:
        if self.latitude is None or self.longitude is None:
            return None
        return self.latitude, self.longitude


def photos_to_match(db: Db) -> list[tuple[str | None, list[ToMatch]]]:
    """Each structure's title and photos in the order taken; and each folder's towerless ones."""
    is_shown = spot_states.c.photo_id == photos.c.id, spot_states.c.finding.is_not(None)
    shown = sa.select(sa.func.count()).where(*is_shown).scalar_subquery()
    query = sa.select(
        photo_states.c.structure, *photos.c[ToMatch._fields[1:-2]], looks.c.strings, shown
    )
    query = query.select_from(schema.with_states.join(looks, schema.is_standing))
    paths, titles = homes(db), {row.id: row.title for row in tower_rows(db)}
    groups: dict[int | Path, list[ToMatch]] = defaultdict(list)
    for structure, photo, *rest in db.execute(query.where(schema.is_flown)):
        path, _ = paths[photo]
        groups[structure or path.parent].append(ToMatch(path, photo, *rest))
    return [
        (
            titles[key] if isinstance(key, int) else None,
            sorted(rows, key=lambda row: (row.taken or datetime.min, row.path)),
        )
        for key, rows in groups.items()
    ]


def shown_boxes(db: Db, ids: Iterable[int]) -> dict[str, Box]:
    """By key, the spots of these photos that a reviewer sees, and where."""
    query = sa.select(spots.c.key, spot_states.c.box).join(spots, spots.c.id == spot_states.c.id)
    there = one_of(spot_states.c.photo_id, ids), spot_states.c.finding.is_not(None)
    return {key: tuple(box) for key, box in db.execute(query.where(*there))}


def store_poses(db: Db, posed: Mapping[int, dict[str, Any] | None], posed_with: str) -> None:
    rows = {photo: {"pose": pose, "posed_with": posed_with} for photo, pose in posed.items()}
    update_each(db, photos, rows)


def read_poses(db: Db, ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    query = sa.select(photos.c.id, photos.c.pose).where(photos.c.pose.is_not(None))
    return dict(db.execute(query.where(one_of(photos.c.id, ids)).order_by(photos.c.id)).all())


def mark_matched(db: Db, ids: Sequence[int], matched_with: str, batch: str | None) -> None:
    done = {"matched_with": matched_with, "batch": batch, "matched_at": now()}
    update_each(db, photos, dict.fromkeys(ids, done))
    concluding.refresh(db, ids)
