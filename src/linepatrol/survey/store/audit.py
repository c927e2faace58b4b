"""Choosing the audit's photos, and reading what was found in them."""

from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from linepatrol.survey.record.audit import Audit, Sampled, estimate_misses
from linepatrol.survey.record.coverage import NOT_SPOILT, WIDE
from linepatrol.survey.record.statements import CONFIRMED, UNREVIEWED
from linepatrol.survey.store.database import Condition, Db
from linepatrol.survey.store.schema import is_flown, photo_states, photos, spot_states, with_states

is_spoilt = sa.func.coalesce(photo_states.c.flaw, WIDE).not_in(NOT_SPOILT)
"""Whether not even a person could judge a photo."""


def _has(*conditions: Condition) -> sa.Exists:
    own = spot_states.c.photo_id == photo_states.c.id, spot_states.c.finding.is_not(None)
    return sa.exists().where(*own, *conditions).correlate(photo_states)


_is_flagged = _has(spot_states.c.is_reported)
_is_open = _has(spot_states.c.is_reported, spot_states.c.status == UNREVIEWED)


def _has_defect(covered: Collection[str], *more: Condition) -> sa.Exists:
    return _has(spot_states.c.status == CONFIRMED, spot_states.c.label.in_(covered), *more)


def _is_caught(covered: Collection[str]) -> sa.Exists:
    """A box that a person drew is no catch, unless the model reports it too."""
    return _has_defect(covered, spot_states.c.is_reported)


def audit_queue(covered: Collection[str]) -> sa.Select[Any]:
    """The photos to sample, in their random order."""
    query = sa.select(photos.c.id).select_from(with_states).order_by(photos.c.digest)
    return query.where(is_flown, ~is_spoilt, ~_is_open, ~_is_caught(covered))


def read_audit(db: Db, covered: Sequence[str]) -> Audit | None:
    """Only the `covered` labels count. None until the first photo is checked."""

    def count(*conditions: Condition) -> int:
        query = sa.select(sa.func.count()).select_from(photo_states)
        return db.execute(query.where(is_flown, *conditions)).scalar_one()

    if not count(photo_states.c.checked):
        return None
    columns = photo_states.c.checked, _has_defect(covered), _is_flagged
    rows = [Sampled(*row[1:]) for row in db.execute(audit_queue(covered).add_columns(*columns))]
    caught, unreviewed = count(~is_spoilt, _is_caught(covered)), count(~is_spoilt, _is_open)
    return estimate_misses(rows, covered, caught, unreviewed, count(is_spoilt))
