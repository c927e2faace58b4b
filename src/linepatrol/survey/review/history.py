"""The log, in an inspector's words."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from linepatrol.survey.review.log import Row, Values
from linepatrol.survey.store.database import among
from linepatrol.survey.store.schema import PLACE, decisions, towers
from linepatrol.survey.towers.register import title

LATEST = 6
_WHOLE = {
    "join": "joined findings",
    "split": "split it",
    "draw": "drew it",
    "matched": "matched it with more photos",
}


@dataclass(frozen=True)
class Event:
    """One step of a history. `at` is in UTC, as ISO 8601."""

    at: str
    who: str
    what: str


def of_findings(db: sa.Connection, own: Collection[Row]) -> dict[int, list[Event]]:
    """By finding, latest first. `own` are the findings' spots."""
    finding_of = {spot.id: spot.finding for spot in own}
    lines = among(db, decisions.c.photo_id, {spot.photo_id for spot in own})
    return _events(db, ((finding_of.get(line.spot_id), line) for line in lines))


def of_photos(db: sa.Connection, ids: Collection[int], spots: bool) -> dict[int, list[Event]]:
    """With `spots`, what was done to the findings in them too."""
    lines = among(db, decisions.c.photo_id, ids)
    return _events(db, ((line.photo_id, line) for line in lines if spots or not line.spot_id))


def of_towers(db: sa.Connection, ids: Collection[int]) -> dict[int, list[Event]]:
    lines = db.execute(decisions.select().where(decisions.c.photo_id.is_(None)))
    return _events(db, ((line.tower_id, line) for line in lines if line.tower_id in ids))


def describe(values: Values) -> str:
    """
    >>> describe({"status": "confirmed", "severity": "high", "note": "", "phase": "L1"})
    'confirmed, severity high, no note, phase “L1”'
    """
    words = []
    for name, value in values.items():
        if name == "status":
            words.append(value)
        elif name in ("severity", "label", "disc"):
            words.append(f"{name} {value}" if value else f"no {name}")
        elif name in ("note", *PLACE):
            words.append(f"{name} “{value}”" if value else f"no {name}")
        elif name == "checked":
            words.append("checked" if value else "not checked")
        elif name == "judgeable":
            verdicts = {True: "good enough to judge", False: "can't be judged"}
            words.append(verdicts.get(value, "the program's verdict stands"))
        elif name == "counted":
            words.append(f"{value} string{'s' * (value > 1)}" if value else "strings as listed")
        elif name == "signed":
            words.append("signed off" if value else "not signed off")
    return ", ".join(words)


def _events(db: sa.Connection, lines: Iterable[tuple[int | None, Row]]) -> dict[int, list[Event]]:
    steps: dict[int, dict[int, Row]] = defaultdict(dict)
    for key, line in lines:
        if key:
            steps[key].setdefault(line.step, line)
    events = defaultdict(list)
    for key, by_step in steps.items():
        latest = [by_step[step] for step in sorted(by_step, reverse=True)[:LATEST]]
        events[key] = [Event(line.at, line.who, _what(db, line)) for line in latest]
    return events


def _what(db: sa.Connection, line: Row) -> str:
    if line.action in _WHOLE:
        return _WHOLE[line.action]
    changed = {name: value for name, value in line.after.items() if line.before[name] != value}
    words = [describe(changed)]
    if changed.keys() & {"x1", "y1", "x2", "y2"}:
        words.append("moved the box")
    if "tower_id" in line.after:
        homes = among(db, towers.c.id, [line.after["tower_id"] or 0])
        words.append(f"moved to {title(homes[0].line, homes[0].name) if homes else 'no tower'}")
    elif line.action == "move":
        words.append("moved one of its photos")
    what = ", ".join(filter(None, words))
    if line.action == "undo":
        return f"undid a decision: now {what}" if what else "undid a decision"
    return what or describe(line.after)
