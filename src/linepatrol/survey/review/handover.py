"""Repairs and the report's details, with versions as findings have them."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from linepatrol.survey.results.assessing import Assessment, assess
from linepatrol.survey.results.details import NAMES, in_words, read_details
from linepatrol.survey.results.findings import Finding, read_carried
from linepatrol.survey.review.history import LATEST, Event
from linepatrol.survey.review.versions import Change
from linepatrol.survey.store.history import carried_defects, carried_here, repairs
from linepatrol.survey.store.profile import stored_profile
from linepatrol.survey.store.schema import towers
from linepatrol.survey.towers.states import bare_towers


@dataclass(frozen=True)
class RepairView:
    """Whether a defect's work order is done. `day` is None while it is open."""

    version: int
    work_order: int
    due: date | None
    day: date | None
    note: str

    @classmethod
    def of(cls, defect: Finding | Assessment) -> "RepairView":
        state = defect.work_order, defect.repaired_on, defect.repair_note
        return cls(_checksum(state), defect.work_order, defect.due, *state[1:])


@dataclass(frozen=True)
class DetailView:
    """One of the report's details, as it will be printed."""

    id: int
    version: int
    name: str
    text: str


def detail_views(db: sa.Connection) -> list[DetailView]:
    details = vars(read_details(db, stored_profile(db)))
    return [DetailView(i, _checksum(details[n]), n, details[n]) for i, n in enumerate(NAMES)]


def carried_at(db: sa.Connection, only: sa.ColumnElement[bool]) -> list[Finding]:
    """Earlier surveys' open defects that no finding stands for."""
    query = sa.select(carried_defects.c.id, towers.c.id).select_from(carried_here).where(only)
    if not (homes := dict(db.execute(query).all())):
        return []
    assessed = {key: value for key, value in assess(db, only=homes).items() if key in homes}
    return read_carried(db, bare_towers(db, towers.c.id.in_(_given(homes.values()))), assessed)


def repair_change(db: sa.Connection, defect: int, now: RepairView) -> Change:
    def words(day: date | None) -> str:
        return f"repaired on {in_words(day)}" if day else "open"

    own = repairs.select().where(repairs.c.defect == defect).order_by(repairs.c.id.desc())
    events = [
        Event(row.at, row.who, words(row.repaired_on)) for row in db.execute(own.limit(LATEST))
    ]
    title = f"work order {now.work_order}"
    return Change("repair", defect, now.version, title, words(now.day), events)


def detail_change(now: DetailView) -> Change:
    return Change("detail", now.id, now.version, f"the report's {now.name}", f"“{now.text}”", [])


def _given(ids: Collection[int | None]) -> set[int]:
    return set(filter(None, ids))


def _checksum(state: object) -> int:
    return zlib.crc32(ascii(state).encode()) + 1
