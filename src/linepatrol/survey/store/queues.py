"""The lists that a reviewer works through."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import sqlalchemy as sa

from linepatrol.survey.record.survey import defect_labels
from linepatrol.survey.store.audit import audit_queue
from linepatrol.survey.store.conclusions import MOST_LIKELY_FIRST
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.schema import (
    finding_states,
    is_flown,
    photo_states,
    photos,
    with_states,
)
from linepatrol.survey.store.settings import standing_models


@dataclass(frozen=True)
class Queue:
    """Ids in order, and the version of each when the list was read."""

    ids: list[int]
    versions: list[int]


@dataclass(frozen=True)
class FindingFilter:
    """An empty value lets all through. `tower` is an id, or 0 for none.

    `new` leaves out those that are an earlier survey's defect, seen again.
    """

    status: str = ""
    label: str = ""
    severity: str = ""
    tower: int | None = None
    least: float = 0
    most: float = 1
    new: bool = False


def finding_queue(db: Db, only: FindingFilter) -> Queue:
    """Most likely first."""
    columns = finding_states.c
    query = sa.select(columns.id, columns.version).where(columns.is_carried.is_(False))
    for name in ("status", "label", "severity"):
        query = query.where(columns[name] == value) if (value := getattr(only, name)) else query
    if only.tower is not None:
        query = query.where(columns.tower_id == (only.tower or None))
    if only.new:
        query = query.where(sa.func.json_extract(columns.body, "$.carried_from") == "")
    query = query.where(columns.likelihood.between(only.least, only.most))
    return _read(db, query.order_by(*MOST_LIKELY_FIRST))


PhotoKind = Literal["no finding", "unchecked", "poor", "all", "audit", "removed"]
PHOTO_KINDS = get_args(PhotoKind)


def photo_queue(db: Db, kind: PhotoKind, tower: int | None = None) -> Queue:
    """In the order taken, or for the audit in its random order."""
    states = photo_states.c
    if kind == "audit":
        return _read(
            db, audit_queue(defect_labels(standing_models(db))).add_columns(states.version)
        )
    conditions = {
        "no finding": is_flown & ~states.has_finding,
        "unchecked": is_flown & ~states.fully_checked,
        "poor": is_flown & states.flaw.is_not(None),
        "all": is_flown,
        "removed": states.is_own & states.is_removed,
    }
    query = sa.select(photos.c.id, states.version).select_from(with_states).where(conditions[kind])
    if tower is not None:
        query = query.where(states.tower_id == (tower or None))
    return _read(db, query.order_by(photos.c.taken, photos.c.id))


def _read(db: Db, query: sa.Select[Any, Any]) -> Queue:
    """Each row is let go at once: kept, many thousands would set off the garbage collector."""
    queue = Queue([], [])
    for key, version in db.execute(query):
        queue.ids.append(key)
        queue.versions.append(version)
    return queue
