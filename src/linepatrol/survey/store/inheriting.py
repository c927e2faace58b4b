"""The towers, counts and settings that a survey takes from an earlier one, or from a copy."""

import sqlalchemy as sa

from linepatrol.survey.record.signing import highest
from linepatrol.survey.store.conclusions import tower_titles
from linepatrol.survey.store.database import Db, add_new, next_number, update_each
from linepatrol.survey.store.schema import photos, towers
from linepatrol.survey.store.settings import identity, setting, store_setting
from linepatrol.survey.store.towers import INHERITED, find_structures, new_tower, tower_rows
from linepatrol.survey.towers.register import FOLDER, LIST, Counterparts, TowerRow

_OF_ONE_JOB = ("reference", "pilot", "aircraft", "flown", "strings")


def take_settings(db: Db, other: Db, is_of_this_job: bool) -> None:
    """What the survey has of its own stays, but for a count that a copy has higher."""
    theirs = {name: setting(other, name) for name in ("reach", "strings", "strings before")}
    theirs |= {name: setting(other, name, {}) for name in ("profile", "details")}
    if not is_of_this_job:
        counts = theirs.pop("strings"), theirs["profile"].get("strings"), theirs["strings before"]
        theirs["strings before"] = next((count for count in counts if count is not None), None)
        for name in ("profile", "details"):
            theirs[name] = {k: value for k, value in theirs[name].items() if k not in _OF_ONE_JOB}
    for name, value in theirs.items():
        ours = setting(db, name)
        if name.startswith("strings"):
            if (count := highest(ours, value)) != ours:
                store_setting(db, name, count)
        elif value and not ours:
            store_setting(db, name, value)


def take_towers(db: Db, other: Db, is_this_years: bool) -> None:
    """A copy's come if the survey lacks them, and last year's if it has no list and no photos.

    Of two counts for one tower and year, the higher stands.
    """
    ours, shown = tower_rows(db), tower_titles(other)
    theirs = [row for row in tower_rows(other) if row.source in (LIST, FOLDER) and row.id in shown]
    listed = [row for row in ours if row.source == LIST]
    is_flown = db.scalar(sa.select(sa.exists().where(photos.c.flight == identity(db))))
    if is_this_years or not (listed or is_flown):
        known, first = Counterparts(listed), next_number(db, towers.c.rank)
        new = [row for row in theirs if not known.of(row.ref)]
        add_new(
            db,
            towers,
            [r.ref._asdict() | {"extra": r.extra, "rank": n} for n, r in enumerate(new, first)],
        )
        find_structures(db)
        if not is_this_years:
            store_setting(db, INHERITED, [row.id for row in tower_rows(db)])
    counterparts, learnt = Counterparts(tower_rows(db)), {}
    for row in (row for row in theirs if (row.expected, row.expected_before) != (None, None)):
        if same := counterparts.of(row.ref):
            learnt[same.id] = _higher_counts(same, row, is_this_years)
    update_each(db, towers, learnt)


def _higher_counts(ours: TowerRow, theirs: TowerRow, is_this_years: bool) -> dict[str, int | None]:
    now, before = theirs.expected, theirs.expected_before
    if not is_this_years:
        now, before = None, before if now is None else now
    return {
        "expected": highest(ours.expected, now),
        "expected_before": highest(ours.expected_before, before),
    }


class FolderTowers:
    """This survey's id for a tower that one of the other's folders names."""

    def __init__(self, db: Db, other: Db) -> None:
        self.db, self.theirs = db, {row.id: row for row in tower_rows(other)}
        ours = tower_rows(db)
        self.counterparts, self.ids = Counterparts(ours), {row.ref[:2]: row.id for row in ours}

    def __call__(self, tower: int | None) -> int | None:
        if not (row := self.theirs.get(tower or 0)):
            return None
        if (name := row.ref[:2]) not in self.ids:
            same, folder = self.counterparts.of(row.ref), row.ref._replace(source=FOLDER)
            self.ids[name] = same.id if same and same.source == LIST else new_tower(self.db, folder)
        return self.ids[name]
