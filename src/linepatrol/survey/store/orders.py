"""Finding a work order by any name or number that it has had."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import sqlalchemy as sa

from linepatrol.core.errors import InputError
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.naming import LENGTH, name_for
from linepatrol.survey.record.statements import CONFIRMED, REJECTED, Kind, Said, Statement
from linepatrol.survey.store.conclusions import read_findings
from linepatrol.survey.store.database import Db, one_of
from linepatrol.survey.store.schema import finding_states, spot_states, spots, statements
from linepatrol.survey.store.statements import on_photos, read_statements

Order = list[Finding]
_SPOTS = sa.select(spot_states.c.work_order).join(spots, spots.c.id == spot_states.c.id)


def orders_called(db: Db, given: str, is_finding: bool = False) -> list[Order]:
    """Several only if surveys that have been put together each had that number.

    Failing a name, or if it `is_finding`, it is the number of one of an order's findings.
    """
    name = given.strip().lstrip("#").upper()
    if len(name) == LENGTH - 1 and not name.isdigit():
        name = f"{name[:4]}-{name[4:]}"
    giving = [] if is_finding else read_statements(db, statements.c.name == name[:LENGTH])
    claims = [seen.spot for s in giving if s.values["name"] == name for seen in s.spots]
    names = set(db.scalars(_SPOTS.where(one_of(spots.c.key, claims))))
    if not name.isdigit():
        holding = [order for order in _orders(db, names) if name in order[0].names]
        if found := _orders(db, [name]) or holding:
            return found
        names = set() if claims else set(db.scalars(_SPOTS.where(spots.c.name == name)))
    elif not claims and len(name) < 16:
        is_it = spots.c.id == int(name), spot_states.c.status != REJECTED
        names = set(db.scalars(_SPOTS.where(*is_it)))
    return _orders(db, names)


def the_one(given: str, candidates: Sequence[Order]) -> Order:
    if not candidates:
        raise InputError(f"The survey has no work order {given}.")
    if len(candidates) > 1:
        each = (
            f"{name_for(lead.sightings[0].key) if lead.work_order.isdigit() else lead.work_order}"
            f" ({lead.label} at {lead.tower.title}, first seen {lead.first_seen})"
            for lead, *_ in candidates
        )
        raise InputError(
            f"More than one work order has had the number {given}. Name one of these:"
            f" {'; '.join(each)}."
        )
    return candidates[0]


def photos_of(db: Db, order: Order) -> set[str]:
    """The digests of all that show its string, or once did."""
    query = _SPOTS.with_only_columns(spots.c.photo)
    return set(db.scalars(query.where(spot_states.c.work_order == order[0].work_order)))


def numbered(db: Db, order: Order, numbers: Collection[int]) -> list[Finding]:
    """Those of its findings that have had one of these numbers, here or in the survey before."""
    query = _SPOTS.with_only_columns(spot_states.c.finding)
    has_number = one_of(spots.c.id, numbers) | one_of(spots.c.numbered, numbers)
    ids = set(db.scalars(query.where(spot_states.c.work_order == order[0].work_order, has_number)))
    return [finding for finding in order if finding.id in ids or finding.id in numbers]


def reopenings(db: Db, finding: Finding) -> list[tuple[Statement, Statement]]:
    """Each repair of it that a person has taken back, with the statement that did."""
    keys = {seen.key for seen in finding.every_sighting}
    there = on_photos(seen.digest for seen in finding.every_sighting)
    said = read_statements(db, there, statements.c.kind.in_((Kind.REPAIR, Kind.UNDO)))
    repairs = Said.of(said).of_kind(Kind.REPAIR)
    own = [repair for repair in repairs if keys & {seen.spot for seen in repair.spots}]
    return [
        (repair, reopening)
        for reopening in own
        for repair in own
        if repair.values["repaired"] and not reopening.values["repaired"]
        if repair.id in reopening.seen
    ]


def _orders(db: Db, names: Collection[str]) -> list[Order]:
    """With what earlier surveys have closed, which a running workbook still lists."""
    is_real = finding_states.c.is_listed | (finding_states.c.status == CONFIRMED)
    named = one_of(finding_states.c.work_order, names), finding_states.c.status != REJECTED
    orders = defaultdict(list)
    for finding in sorted(read_findings(db, *named, is_real), key=lambda finding: finding.id):
        orders[finding.work_order].append(finding)
    return list(orders.values())
