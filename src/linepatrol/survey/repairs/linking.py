"""Tying what an earlier survey handed on to this survey's towers, strings and findings."""

from collections import defaultdict

import sqlalchemy as sa

from linepatrol.survey.matching.flights import Recogniser, carried_batches, own_batches
from linepatrol.survey.repairs.carrying import as_tower
from linepatrol.survey.results.assessing import assess
from linepatrol.survey.results.findings import homes, read_carried, read_findings
from linepatrol.survey.results.recognising import Counterparts, batches_at
from linepatrol.survey.store.history import carried_defects, carried_towers
from linepatrol.survey.store.schema import PLACE, REJECTED, spots, towers
from linepatrol.survey.towers.states import Tower, bare_towers


def link_carried(db: sa.Connection) -> None:
    """It can be repeated whenever the survey has changed. Until then nothing carried is lost."""
    if not db.scalar(sa.select(sa.exists(carried_towers.select()))):
        return
    by_id = bare_towers(db)
    recogniser = Recogniser(carried_batches(db), own_batches(db))
    _name_strings(db, _place_towers(db, by_id), recogniser)
    _link_defects(db, by_id, recogniser)


def _place_towers(db: sa.Connection, by_id: dict[int | None, Tower]) -> dict[str, int | None]:
    """Gives each carried tower's id here."""
    counterparts, placed = Counterparts(list(by_id.values())), {}
    for row in db.execute(carried_towers.select()).all():
        same = counterparts.of(as_tower(row._asdict()))
        at = (same.line, same.name) if same else (None, None)
        if same:
            placed[row.key] = same.id
        if at == (row.at_line, row.at_name):
            continue
        change = carried_towers.update().where(carried_towers.c.key == row.key)
        db.execute(change, {"at_line": at[0], "at_name": at[1]})
        # Only when it is first recognised, so that a count which a person empties stays empty.
        if same and row.counted:
            uncounted = towers.update().where(towers.c.id == same.id, towers.c.counted.is_(None))
            db.execute(uncounted, {"counted": row.counted})
    return placed


def _name_strings(db: sa.Connection, placed: dict[str, int | None], recogniser: Recogniser) -> None:
    """A string that a person has named here keeps that name."""
    located = sa.select(spots.c.located_on, spots.c.string).where(spots.c.located_on > 0)
    orders = defaultdict(set)
    for string, order in db.execute(located.where(*(spots.c[part] == "" for part in PLACE))):
        orders[string].add(order)
    here = batches_at(db)
    for old, rows in list(recogniser.old.items()):
        named = [row for row in rows if any(getattr(row, part) for part in PLACE)]
        if not named or rows[0].tower not in placed:
            continue
        for new in here[placed[rows[0].tower]]:
            if not any(row.id in orders for row in recogniser.new[new]):
                continue
            pairs = recogniser.pairs(old, new)
            for row in named:
                if unnamed := orders.pop(pairs.get(row.id), None):
                    name = {part: getattr(row, part) for part in PLACE}
                    db.execute(spots.update().where(spots.c.string.in_(unnamed)), name)


def _link_defects(
    db: sa.Connection, by_id: dict[int | None, Tower], recogniser: Recogniser
) -> None:
    """Where it can't be told whether a finding is a carried defect, both are reported."""
    db.execute(carried_defects.update(), {"spot_id": None})
    assessed, at_tower = assess(db, with_closed=True), defaultdict(list)
    for finding in read_findings(db, by_id, homes(db), assessed=assessed):
        if finding.status != REJECTED:
            at_tower[finding.tower.id].append(finding)
    for carried in read_carried(db, by_id, assessed):
        candidates = at_tower[carried.tower.id]
        if same := next((new for new in candidates if recogniser(carried, new)), None):
            change = carried_defects.update().where(carried_defects.c.id == carried.id)
            db.execute(change, {"spot_id": same.sightings[0].spot})
