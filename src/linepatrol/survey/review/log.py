"""Changing spots, photos and towers, always with a line in the log that can undo it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from linepatrol.core.errors import InputError
from linepatrol.survey.store.database import among
from linepatrol.survey.store.schema import PLACE, box_of, decisions, photos, spots, towers
from linepatrol.survey.store.spots import next_number

Row = sa.Row[Any]
Values = Mapping[str, Any]
SIGNATURE = ("decided_by", "decided_at")
OF_A_FINDING = ("status", "severity", "note", "label", "disc")
"""What all of a finding's spots have in common."""


def shows(spot: Row) -> bool:
    """`schema.is_shown`, for a row in hand."""
    return bool(spot.standing or spot.decided_by)


@dataclass(frozen=True)
class Effect:
    """What a step did to one table: the values of each row, by its id."""

    before: dict[int, dict[str, Any]]
    after: dict[int, dict[str, Any]]


def effect_of(db: sa.Connection, step: int, table: sa.Table) -> Effect:
    key = decisions.c[f"{table.name[:-1]}_id"]
    query = sa.select(key, decisions.c.before, decisions.c.after)
    query = query.where(decisions.c.step == step, key.is_not(None))
    if table is photos:
        query = query.where(decisions.c.spot_id.is_(None))
    effect = Effect({}, {})
    for row_id, before, after in db.execute(query.order_by(decisions.c.id)):
        effect.before[row_id] = before | effect.before.get(row_id, {})
        effect.after[row_id] = effect.after.get(row_id, {}) | after
    return effect


@dataclass
class Step:
    """One thing that a person did, inside a writing transaction. `action` is its verb."""

    db: sa.Connection
    who: str
    action: str
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    def __post_init__(self) -> None:
        self.number = next_number(self.db, decisions.c.step)
        self.changed = 0

    @property
    def signature(self) -> dict[str, str]:
        return {"decided_by": self.who, "decided_at": self.at}

    def change_spots(self, rows: Iterable[Row], values: Values) -> None:
        """Hidden spots stay unsigned: a signature would bring back an undone drawing."""
        signed = {**values, **self.signature}
        self._change(spots, [(row, signed if shows(row) else values) for row in rows])

    def carry_over(self, rows: Iterable[Row], values: Values) -> None:
        """Change spots without signing them, since no one has looked at them for it."""
        self._change(spots, [(row, values) for row in rows])

    def change_photos(self, rows: Iterable[Row], values: Values) -> None:
        self._change(photos, [(row, values) for row in rows])

    def change_towers(self, rows: Iterable[Row], values: Values) -> None:
        self._change(towers, [(row, values) for row in rows])

    def undo(self, step: int) -> None:
        """Put back every value that `step` set. The log keeps both steps."""
        for table in (towers, photos):
            before = effect_of(self.db, step, table).before
            rows = list(among(self.db, table.c.id, before))
            homes = {values.get("tower_id") for values in before.values()} - {None}
            if len(rows) < len(before) or len(among(self.db, towers.c.id, homes)) < len(homes):
                raise InputError("That can't be undone: a new tower list has replaced its tower.")
            self._change(table, [(row, before[row.id]) for row in rows])
        effect = effect_of(self.db, step, spots)
        rows = among(self.db, spots.c.id, effect.before)
        self._change(spots, [(row, _restored(row, effect)) for row in rows])
        self._pass_on(effect, spots.c.finding, OF_A_FINDING)
        self._pass_on(effect, spots.c.finding, ("string", *PLACE))
        self._pass_on(effect, spots.c.string, PLACE)

    def _pass_on(self, undone: Effect, group: sa.Column[int], names: Iterable[str]) -> None:
        """Spots that have joined a finding or a string since took the decision with them."""
        leaders: dict[int, Row] = {}
        for row in among(self.db, spots.c.id, undone.before):
            if undone.before[row.id].keys() & names and (shows(row) or not row.drawn):
                leaders.setdefault(row._mapping[group], row)
        changes = []
        for row in among(self.db, group, leaders):
            leader, own = leaders[row._mapping[group]], undone.before.get(row.id, {})
            values = {
                name: getattr(leader, name)
                for name in names
                if name in undone.before[leader.id] and name not in own
                if getattr(leader, name) != getattr(row, name)
            }
            if values and row.standing and _is_signed_as(row, undone.after[leader.id]):
                values |= {name: getattr(leader, name) for name in SIGNATURE}
            if values:
                changes.append((row, values))
        self._change(spots, changes)

    def _change(self, table: sa.Table, changes: Sequence[tuple[Row, Values]]) -> None:
        if not changes:
            return
        is_spot = table is spots
        lines, updates = [], defaultdict(list)
        for row, values in changes:
            if is_spot and "finding" in values:
                # Then an undo gives spots that are one finding again one decision again.
                values = {**{name: getattr(row, name) for name in OF_A_FINDING}, **values}
            updates[frozenset(values)].append({"key": row.id, **values})
            lines.append(
                {
                    "photo_id": row.photo_id if is_spot else row.id if table is photos else None,
                    "tower_id": row.id if table is towers else None,
                    "spot_id": row.id if is_spot else None,
                    "anchor": {"label": row.label, "box": box_of(row)} if is_spot else None,
                    "before": {name: getattr(row, name) for name in values},
                    "after": values,
                }
            )
        shared = {"step": self.number, "at": self.at, "who": self.who, "action": self.action}
        self.db.execute(decisions.insert().values(shared), lines)
        for alike in updates.values():
            self.db.execute(table.update().where(table.c.id == sa.bindparam("key")), alike)
        self.changed += len(changes)


def _is_signed_as(spot: Row, values: Values) -> bool:
    return all(name in values and getattr(spot, name) == values[name] for name in SIGNATURE)


def _restored(spot: Row, undone: Effect) -> Values:
    """Someone else's later decision keeps its signature, unless it is the drawing that goes."""
    before = undone.before[spot.id]
    was_drawing = spot.drawn and not spot.standing and not before.get("decided_by")
    if was_drawing or _is_signed_as(spot, undone.after[spot.id]):
        return before
    return {name: value for name, value in before.items() if name not in SIGNATURE} or before
