"""The lists that a reviewer works through."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import sqlalchemy as sa

from linepatrol.survey.results.assessing import inherited_severities
from linepatrol.survey.results.audit import audit_queue
from linepatrol.survey.results.contents import defect_labels, standing_models
from linepatrol.survey.results.findings import likelihood, most_likely_first
from linepatrol.survey.review.versions import finding_version, photo_version
from linepatrol.survey.store import schema
from linepatrol.survey.store.profile import UNRATED
from linepatrol.survey.store.schema import REJECTED, is_shown, photos, spots

NO_TOWER = 0


@dataclass(frozen=True)
class Queue:
    """Ids in order, and the version of each when the list was read."""

    ids: list[int]
    versions: list[int]


@dataclass(frozen=True)
class FindingFilter:
    """An empty value lets all through. `tower` is an id, or `NO_TOWER`."""

    status: str = ""
    label: str = ""
    severity: str = ""
    tower: int | None = None
    least: float = 0
    most: float = 1


def finding_queue(db: sa.Connection, only: FindingFilter) -> Queue:
    """Most likely first."""
    query = sa.select(spots.c.finding, finding_version).where(is_shown)
    for column, value in ((spots.c.status, only.status), (spots.c.label, only.label)):
        query = query.where(column == value) if value else query
    if only.severity:
        inherited = inherited_severities(db)
        is_own = spots.c.severity == ("" if only.severity == UNRATED else only.severity)
        heirs = [number for number, code in inherited.items() if code == only.severity]
        query = query.where(
            is_own & spots.c.finding.not_in(list(inherited)) | spots.c.finding.in_(heirs)
        )
    if only.tower is not None:
        query = query.join(photos).where(photos.c.tower_id == (only.tower or None))
    query = query.group_by(spots.c.finding).having(likelihood.between(only.least, only.most))
    return _read(db, query.order_by(*most_likely_first))


PhotoKind = Literal["no finding", "unchecked", "poor", "all", "audit"]
PHOTO_KINDS = get_args(PhotoKind)


def photo_queue(db: sa.Connection, kind: PhotoKind, tower: int | None = None) -> Queue:
    """In the order taken, or for the audit in its random order."""
    query = sa.select(photos.c.id, photo_version).select_from(schema.with_outcomes)
    if kind == "audit":
        return _read(db, audit_queue(defect_labels(standing_models(db))).add_columns(photo_version))
    open_findings = (spots.c.photo_id == photos.c.id, is_shown, spots.c.status != REJECTED)
    conditions = {
        "no finding": ~sa.exists().where(*open_findings).correlate(photos),
        "unchecked": ~schema.is_fully_checked,
        "poor": schema.flaw.is_not(None),
        "all": sa.true(),
    }
    query = query.where(conditions[kind])
    if tower is not None:
        query = query.where(photos.c.tower_id == (tower or None))
    return _read(db, query.order_by(photos.c.taken, photos.c.id))


def _read(db: sa.Connection, query: sa.Select[Any, Any]) -> Queue:
    """Each row is let go at once: kept, many thousands would set off the garbage collector."""
    queue = Queue([], [])
    for key, version in db.execute(query):
        queue.ids.append(key)
        queue.versions.append(version)
    return queue
