"""Whether a defect is repaired. A repair covers only photos that were taken before it."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from linepatrol.survey.record.facts import SpotNow
from linepatrol.survey.record.statements import Statement


class Repair(NamedTuple):
    """With no `day` it is open. `flights` are the surveys in which it was marked."""

    day: date | None = None
    note: str = ""
    flights: frozenset[str] = frozenset()


def repair_of(shown: Sequence[SpotNow]) -> Repair:
    """Each sighting must be covered, and no one may have opened it again."""
    said = _standing(shown)
    days = [day for statement in said if (day := _day(statement))]
    if not said or len(days) < len(said):
        return Repair()
    flights = {one.spot.key: one.photo.flight for one in shown}

    def covers(repair: Statement, day: date, one: SpotNow) -> bool:
        named = [seen.spot for seen in repair.spots]
        if one.spot.key in named:
            return not one.photo.taken or one.photo.day <= day
        # Its author could not have seen another survey's photos of the same defect.
        return one.photo.flight not in map(flights.get, named) and one.photo.day < day

    dated = list(zip(said, days, strict=True))
    if not all(any(covers(*repair, one) for repair in dated) for one in shown):
        return Repair()
    last, day = max(dated, key=lambda repair: (repair[1], repair[0].at))
    return Repair(day, last.values["repair_note"], frozenset(repair.flight for repair in said))


def repaired_before(shown: Sequence[SpotNow], string: Iterable[SpotNow]) -> date | None:
    """The day of the last repair of its string, if a later photo still shows this defect."""
    days = [day for statement in _standing(string) if (day := _day(statement))]
    seen = [one.photo.day for one in shown if one.photo.taken or "repaired" not in one.standing]
    return max((day for day in days if seen and day < max(seen)), default=None)


def _standing(spots: Iterable[SpotNow]) -> list[Statement]:
    said = {s.id: s for one in spots for s in one.standing.get("repaired", ())}
    return list(said.values())


def _day(repair: Statement) -> date | None:
    return date.fromisoformat(day) if (day := repair.values["repaired"]) else None
