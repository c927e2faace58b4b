"""Making one finding, or one work order, of spots that matching has shown to be one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from linepatrol.survey.review.log import SIGNATURE, Step, shows
from linepatrol.survey.store.schema import CONFIRMED, PLACE, UNREVIEWED, spots

Row = sa.Row[Any]
MATCHER = "linepatrol"


def merge_findings(db: sa.Connection, ids: Collection[int], move: Step | None = None) -> None:
    """What was decided on one goes for the others. Those that were decided differently stay apart.

    So do those that one photo shows side by side, and those that a person has split. But if a
    person's `move` has brought a finding's parts together again, it is logged as part of that.
    """
    merged: list[list[Row]] = []
    # An undecided sighting between a confirmed finding and a rejected one goes to the confirmed.
    for rows in sorted(_groups(db, spots.c.finding, ids), key=lambda r: r[0].status != CONFIRMED):
        if home := next((other for other in merged if _may_join(other, rows, bool(move))), None):
            home += rows
        else:
            merged.append(rows)
    for rows in (rows for rows in merged if len({row.finding for row in rows}) > 1):
        number = {"finding": min(row.finding for row in rows)}
        if decided := [row for row in rows if row.decided_by]:
            latest = max(decided, key=lambda row: row.decided_at)
            values = {name: next(iter(given), "") for name, given in _decisions(rows).items()}
            values["status"] = values["status"] or UNREVIEWED
            values["note"] = notes_of(row.note for row in rows)
            own = number | {name: value for name, value in values.items() if name not in PLACE}
            signature = {name: getattr(latest, name) for name in SIGNATURE}
            step = move or Step(db, MATCHER, "matched")
            step.carry_over([row for row in rows if shows(row)], own | signature)
            step.carry_over([row for row in rows if not shows(row)], own)
        elif move:
            move.carry_over(rows, number)
        else:
            db.execute(spots.update().where(spots.c.id.in_([row.id for row in rows])), number)
        if not move:
            merge_strings(db, [row.id for row in rows])


def notes_of(notes: Iterable[str]) -> str:
    """The note of a finding that is made of several."""
    return "\n".join(dict.fromkeys(filter(None, notes)))


def merge_strings(db: sa.Connection, ids: Collection[int]) -> None:
    """A person's name for one string goes for the others, unless they were named differently."""
    rows: list[Row] = []
    for group in _groups(db, spots.c.string, ids):
        names = _decisions(rows + group)
        if not any(row.apart for row in group) and all(len(names[part]) < 2 for part in PLACE):
            rows += group
    if len({row.string for row in rows}) > 1:
        place = {part: next((x for r in rows if (x := getattr(r, part))), "") for part in PLACE}
        change = spots.update().where(spots.c.id.in_([row.id for row in rows]))
        db.execute(change, {"string": min(row.string for row in rows), **place})


def _groups(db: sa.Connection, column: sa.Column[int], ids: Collection[int]) -> list[list[Row]]:
    numbers = sa.select(column).where(spots.c.id.in_(ids)).correlate(None)
    groups = defaultdict(list)
    for row in db.execute(spots.select().where(column.in_(numbers)).order_by(column, spots.c.id)):
        groups[row._mapping[column]].append(row)
    return list(groups.values())


def _decisions(rows: Sequence[Row]) -> dict[str, set[str]]:
    """The values that people have given to each field."""
    values = {name: {getattr(row, name) for row in rows} - {""} for name in ("severity", "disc")}
    values |= {name: {getattr(row, name).casefold() for row in rows} - {""} for name in PLACE}
    values["status"] = {row.status for row in rows} - {UNREVIEWED}
    values["label"] = {row.label for row in rows if row.decided_by}
    return values


def _may_join(ours: Sequence[Row], theirs: Sequence[Row], were_one: bool) -> bool:
    rows = [*ours, *theirs]
    photos = [{row.photo_id for row in side if shows(row)} for side in (ours, theirs)]
    if not were_one and (photos[0] & photos[1] or any(row.apart for row in rows)):
        return False
    return all(len(values) < 2 for values in _decisions(rows).values())
