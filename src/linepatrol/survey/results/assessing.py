"""What follows from the defects that share a string: work order, discs, severity and due date.

None of it is stored, so it follows every decision and every change of profile.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import median_low
from typing import Any, NamedTuple

import sqlalchemy as sa

from linepatrol.survey.store import schema
from linepatrol.survey.store.history import (
    carried_defects,
    carried_here,
    is_seen_again,
    repair_of,
)
from linepatrol.survey.store.profile import Profile, stored_profile
from linepatrol.survey.store.schema import (
    PLACE,
    REJECTED,
    photos,
    runs,
    sightings,
    spots,
    strings,
    towers,
)

FEW = 2000
"""With more findings asked for, it is quicker to assess all."""
Row = sa.Row[Any]


class Assessment(NamedTuple):
    """Those fields of a `Finding` that depend on others, on the profile, or on its history."""

    work_order: int
    disc: int | None
    discs: int | None
    damaged_discs: int
    suggested: str
    first_seen: date
    due: date | None
    repaired_on: date | None
    repair_note: str
    carried_from: str


@dataclass(slots=True)
class _Defect:
    """A finding, or a carried defect. `earlier` is its row among the carried ones, if it has one.

    `in_photos` are the (photo, disc) that it was seen at. `located_discs` and `photo_discs` count
    its string's discs in space and in each photo.
    """

    number: int
    string: object
    label: str
    severity: str
    disc: int | None
    seen: date
    repaired_on: date | None
    repair_note: str | None
    located_discs: list[int]
    photo_discs: list[int] = field(default_factory=list)
    in_photos: set[tuple[int, int]] = field(default_factory=set)
    is_rejected: bool = False
    earlier: Row | None = None


def assess(
    db: sa.Connection, profile: Profile | None = None, only: Collection[int] | None = None
) -> dict[int, Assessment]:
    """By number: findings, and carried defects that no finding stands for.

    With `only`, at least those and the others of their work orders.
    """
    profile = profile or stored_profile(db)
    on_discs = {name for card in db.scalars(sa.select(runs.c.card)) for name in card["classes"]}
    by_string = defaultdict(list)
    for defect in _defects(db, only if only is not None and len(only) <= FEW else None):
        by_string[defect.number if defect.is_rejected else defect.string].append(defect)
        if defect.earlier and defect.earlier.facts["is_on_disc"]:
            on_discs.add(defect.label)
    assessed = {}
    for defects in by_string.values():
        work_order, discs = min(defect.number for defect in defects), _total_discs(defects)
        # Discs that have been replaced don't count towards the damage that is left.
        for is_open in {not defect.repaired_on for defect in defects}:
            alike = [defect for defect in defects if is_open == (not defect.repaired_on)]
            damaged = _damaged_discs([d for d in alike if d.disc or d.label in on_discs], discs)
            for defect in alike:
                assessed[defect.number] = _assessment(defect, work_order, discs, damaged, profile)
    return assessed


def suggestions(db: sa.Connection, findings: Collection[int] | None = None) -> dict[int, str]:
    """The severity that is suggested for each of `findings` that no person has rated."""
    assessed = assess(db, only=findings)
    wanted = assessed.keys() if findings is None else assessed.keys() & set(findings)
    return {number: code for number in wanted if (code := assessed[number].suggested)}


def _assessment(
    defect: _Defect,
    work_order: int,
    discs: int | None,
    damaged: dict[str | None, int],
    profile: Profile,
) -> Assessment:
    earlier, suggested = defect.earlier, ""
    if not defect.severity and not defect.is_rejected:
        suggested = profile.suggest(defect.label, damaged, discs)
        if earlier and profile.rank(earlier.severity) < profile.rank(suggested):
            suggested = earlier.severity
    rating = defect.severity or suggested
    days = profile.severity(rating).days
    due = None if days is None else _after(defect.seen, days)
    # Seeing a defect again does not put off its repair, unless it is now rated less grave.
    if earlier and earlier.due and profile.rank(rating) <= profile.rank(earlier.severity or rating):
        due = min(due or earlier.due, earlier.due)
    return Assessment(
        work_order=work_order,
        disc=defect.disc,
        discs=discs,
        damaged_discs=damaged[None],
        suggested=suggested,
        first_seen=earlier.first_seen if earlier else defect.seen,
        due=due,
        repaired_on=defect.repaired_on,
        repair_note=(defect.repaired_on and defect.repair_note) or "",
        carried_from=earlier.survey if earlier else "",
    )


def _after(day: date, days: int) -> date:
    """A camera's clock can be set to any year."""
    return day + min(timedelta(days), date.max - day)


def _total_discs(defects: Sequence[_Defect]) -> int | None:
    counts = [count for defect in defects for count in defect.located_discs]
    counts = counts or [count for defect in defects for count in defect.photo_discs]
    total = median_low(counts) if counts else None
    return total if total and all((defect.disc or 0) <= total for defect in defects) else None


def _damaged_discs(defects: Sequence[_Defect], discs: int | None) -> dict[str | None, int]:
    """By label, and under None of any label."""
    counts: dict[str | None, int] = {None: _distinct_discs(defects)}
    for label in {defect.label for defect in defects}:
        counts[label] = _distinct_discs([defect for defect in defects if defect.label == label])
    return {label: min(count, discs or count) for label, count in counts.items()}


def _distinct_discs(defects: Sequence[_Defect]) -> int:
    """Each defect counts as a disc, unless its number or one photo puts it on another's."""
    if len(defects) < 2:
        return len(defects)
    count = len({defect.disc for defect in defects if defect.disc})
    taken = {place for defect in defects if defect.disc for place in defect.in_photos}
    for defect in (defect for defect in defects if not defect.disc):
        count += taken.isdisjoint(defect.in_photos)
        taken |= defect.in_photos
    return count


def _string(row: Row, number: object) -> object:
    """Strings of one tower with the same circuit, phase and position are one."""
    if row.tower_id and row.circuit and row.phase and row.position:
        return row.tower_id, row.circuit.casefold(), row.phase.casefold(), row.position.casefold()
    return row.tower_id, number


def _defects(db: sa.Connection, only: Collection[int] | None) -> Iterator[_Defect]:
    of_spots, of_carried = _spot_query(), _carried_query()
    if only is not None:
        asked = sa.select(spots.c.string, photos.c.tower_id).join(photos)
        own = db.execute(asked.where(spots.c.finding.in_(only))).all()
        carried_rows = db.execute(of_carried.where(carried_defects.c.id.in_(only)))
        at = {row.tower_id or 0 for row in (*own, *carried_rows)}
        named = sa.select(spots.c.finding).join(photos).where(photos.c.tower_id.in_(at))
        beside = sa.select(spots.c.finding).where(spots.c.string.in_({row.string for row in own}))
        related = sa.union(beside, named.where(spots.c.circuit != ""))
        of_spots = of_spots.where(spots.c.finding.in_(related))
        of_carried = of_carried.where(sa.func.coalesce(towers.c.id, 0).in_(at))
    earlier: dict[int, Row] = {}
    for row in db.execute(of_carried):
        if row.is_seen_again:
            earlier.setdefault(row.spot_id, row)
            continue
        yield _Defect(
            *(row.id, _string(row, -row.string), row.label, row.severity, row.disc),
            *(row.first_seen, row.repaired_on, row.repair_note, [row.discs] if row.discs else []),
            earlier=row,
        )
    started = {run.id: date.fromisoformat(run.started[:10]) for run in db.execute(runs.select())}
    by_finding = defaultdict(list)
    for row in db.execute(of_spots):
        by_finding[row.finding].append(row)
    for number, rows in by_finding.items():
        first, repairs = rows[0], [row.repaired_on for row in rows]
        located = max(rows, key=lambda row: row.views or 0)
        yield _Defect(
            number=number,
            string=_string(first, first.string),
            label=first.label,
            severity=first.severity,
            disc=int(first.disc) if first.disc else located.located_disc,
            seen=min(row.taken.date() if row.taken else started[row.run_id] for row in rows),
            # A sighting that joined it after the repair shows that it may still be there.
            repaired_on=max(repairs) if all(repairs) else None,
            repair_note=first.repair_note,
            located_discs=[located.discs] if located.discs else [],
            photo_discs=[row.photo_discs for row in rows if row.photo_discs],
            in_photos={(row.photo_id, row.photo_disc) for row in rows if row.photo_disc},
            is_rejected=first.status == REJECTED,
            earlier=next((earlier[row.id] for row in rows if row.id in earlier), None),
        )


def _spot_query() -> sa.Select[Any]:
    is_around = sa.and_(
        sightings.c.certain.is_not(None),
        ((spots.c.x1 + spots.c.x2) / 2).between(sightings.c.x1, sightings.c.x2),
        ((spots.c.y1 + spots.c.y2) / 2).between(sightings.c.y1, sightings.c.y2),
    )
    # Where strings' boxes overlap, the smallest count is the safe one, and none is smaller than 0.
    least = sa.func.min(sa.func.coalesce(sightings.c.discs, 0))
    photo_discs = sa.select(least).where(schema.is_standing, is_around, ~sightings.c.stray)
    photo_disc = sa.select(sightings.c.disc).where(
        schema.is_standing, sightings.c.spot_id == spots.c.id
    )
    query = sa.select(
        *spots.c["id", "finding", "string", "photo_id", "label", "status", "severity", *PLACE],
        *spots.c["disc", "located_disc", "views"],
        *photos.c["tower_id", "taken", "run_id"],
        strings.c.discs,
        photo_discs.scalar_subquery().label("photo_discs"),
        photo_disc.limit(1).scalar_subquery().label("photo_disc"),
        repair_of(spots.c.id).label("repaired_on"),
        repair_of(spots.c.id, "note").label("repair_note"),
    )
    on_strings = spots.join(photos).outerjoin(strings, strings.c.id == spots.c.located_on)
    return query.select_from(on_strings).where(schema.is_shown).order_by(spots.c.id)


def _carried_query() -> sa.Select[Any]:
    query = sa.select(
        carried_defects,
        towers.c.id.label("tower_id"),
        is_seen_again().label("is_seen_again"),
        repair_of(carried_defects.c.id).label("repaired_on"),
        repair_of(carried_defects.c.id, "note").label("repair_note"),
    )
    return query.select_from(carried_here).order_by(carried_defects.c.first_seen)
