"""Changing spots, photos and towers, always with a line in the log that can undo it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from linepatrol.core.errors import LinepatrolError
from linepatrol.survey.store.schema import box_of, decisions, photos, spots, towers
from linepatrol.survey.store.spots import next_number

Row = sa.Row[Any]
Values = Mapping[str, object]
SIGNATURE = ("decided_by", "decided_at")
OF_A_FINDING = {"status", "severity", "note", "label", "disc", *SIGNATURE}


class Conflict(LinepatrolError):
    """Someone else decided first."""


@dataclass
class Step:
    """One thing that a person did, inside a writing transaction."""

    db: sa.Connection
    who: str
    action: str
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    def __post_init__(self) -> None:
        self.number = next_number(self.db, decisions.c.step)
        self.changed = 0

    def change_spots(self, rows: Iterable[Row], values: Values) -> None:
        signed = {"decided_by": self.who, "decided_at": self.at}
        self._change(spots, [(row, {**values, **signed}) for row in rows])

    def change_photos(self, rows: Iterable[Row], values: Values) -> None:
        self._change(photos, [(row, values) for row in rows])

    def change_towers(self, rows: Iterable[Row], values: Values) -> None:
        self._change(towers, [(row, values) for row in rows])

    def carry_over(self, rows: Iterable[Row], values: Values) -> None:
        """A person's decisions, with that person's signature, to other sightings of the defect."""
        self._change(spots, [(row, values) for row in rows])

    def undo(self, step: int) -> None:
        """The log keeps both. It is refused if a value has been changed again since."""
        query = decisions.select().where(decisions.c.step == step).order_by(decisions.c.id.desc())
        lines = self.db.execute(query).all()
        undone = {line.spot_id for line in lines}
        for line in lines:
            keys = ((spots, line.spot_id), (photos, line.photo_id), (towers, line.tower_id))
            table, key = next((table, key) for table, key in keys if key)
            row = self.db.execute(table.select().where(table.c.id == key)).first()
            changed = {k for k, value in line.after.items() if not row or row._mapping[k] != value}
            if not row or changed.difference(SIGNATURE):
                raise Conflict("That has been changed again since, so it was not undone.")
            # Someone else's later decision on another field keeps its signature.
            values = {k: v for k, v in line.before.items() if not changed or k not in SIGNATURE}
            self._change(table, [(row, values)])
            if table is spots and values.keys() <= OF_A_FINDING:
                # Sightings that have joined it since took the decision with them.
                twins = self.db.execute(spots.select().where(spots.c.finding == row.finding))
                self.carry_over(joined := [r for r in twins if r.id not in undone], values)
                undone.update(twin.id for twin in joined)

    def _change(self, table: sa.Table, changes: list[tuple[Row, Values]]) -> None:
        if not changes:
            return
        is_spot = table is spots
        lines = [
            {
                "photo_id": row.photo_id if is_spot else row.id if table is photos else None,
                "tower_id": row.id if table is towers else None,
                "spot_id": row.id if is_spot else None,
                "anchor": {"label": row.label, "box": box_of(row)} if is_spot else None,
                "before": {name: getattr(row, name) for name in values},
                "after": values,
            }
            for row, values in changes
        ]
        shared = {"step": self.number, "at": self.at, "who": self.who, "action": self.action}
        self.db.execute(decisions.insert().values(shared), lines)
        update = table.update().where(table.c.id == sa.bindparam("key"))
        self.db.execute(update, [{"key": row.id, **values} for row, values in changes])
        self.changed += len(changes)
