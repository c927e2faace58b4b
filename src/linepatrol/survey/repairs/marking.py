"""Marking work orders as repaired, and taking that back. The log keeps both."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import sqlalchemy as sa

from linepatrol.core.errors import InputError
from linepatrol.survey.results.assessing import FEW, assess
from linepatrol.survey.results.details import in_words
from linepatrol.survey.store.history import carried_defects, repairs
from linepatrol.survey.store.schema import REJECTED, is_shown, spots


@dataclass(frozen=True)
class Repair:
    """Of one finding or carried defect. With no `day`, it takes a repair back."""

    defect: int
    day: date | None
    note: str = ""


def mark_orders(
    db: sa.Connection, numbers: Collection[int], day: date | None, who: str, note: str = ""
) -> list[int]:
    """Mark whole work orders, given by any of their findings. Gives those that this changed.

    With no `day` they are open again.
    """
    assessed = assess(db, only=numbers)
    rejected = sa.select(spots.c.finding).where(spots.c.status == REJECTED)
    rejected = rejected.where(spots.c.finding.in_(numbers)) if len(numbers) <= FEW else rejected
    if unknown := set(numbers) - (assessed.keys() - set(db.scalars(rejected))):
        raise InputError(f"The survey has no work order {min(unknown)}.")
    if day:
        check_day(day)
    orders = {assessed[number].work_order for number in numbers}
    changing = {
        number: defect
        for number, defect in assessed.items()
        if defect.work_order in orders
        if (defect.repaired_on, defect.repair_note) != (day, note if day else "")
    }
    store_repairs(db, [Repair(number, day, note) for number in changing], who)
    return sorted({defect.work_order for defect in changing.values()})


def check_day(day: date) -> None:
    # Where the repair was made, it may be tomorrow already.
    if day > date.today() + timedelta(1):
        raise InputError(f"{in_words(day)} is in the future. Mark a repair once it is done.")


def store_repairs(db: sa.Connection, changes: Collection[Repair], who: str) -> None:
    """A row goes to each spot, since those outlast joining and splitting."""
    if not changes:
        return
    numbers = {change.defect for change in changes}
    query = sa.select(spots.c.finding, spots.c.id, carried_defects.c.id).where(is_shown)
    query = query.outerjoin(carried_defects, carried_defects.c.spot_id == spots.c.id)
    query = query.where(spots.c.finding.in_(numbers)) if len(numbers) <= FEW else query
    parts: dict[int, set[int]] = defaultdict(set)
    for finding, spot, carried in db.execute(query):
        parts[finding] |= {spot, carried} - {None}
    rows = [
        {"defect": part, "repaired_on": change.day, "note": change.note}
        for change in changes
        for part in sorted(parts.get(change.defect, [change.defect]))
    ]
    now = datetime.now(UTC).isoformat(timespec="seconds")
    db.execute(repairs.insert().values(who=who, at=now), rows)
