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
from linepatrol.survey.store.profile import UNRATED, Profile, stored_profile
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

    severity: str
    rated_damage: tuple[int, int]
    note: str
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


class _Repair(NamedTuple):
    day: date | None = None
    note: str = ""


@dataclass(slots=True)
class _Defect:
    """A finding, or a carried defect. `earlier` are the carried rows that it stands for.

    `severity` and `note` are those given in this survey.

    `in_photos` are the (photo, disc) that it was seen at. `located_discs` and `photo_discs` count
    its string's discs in space and in each photo.
    """

    number: int
    string: object
    label: str
    disc: int | None
    seen: date
    repair: _Repair
    located_discs: list[int]
    earlier: list[Row]
    severity: str = ""
    note: str = ""
    photo_discs: list[int] = field(default_factory=list)
    in_photos: set[tuple[int, int]] = field(default_factory=set)
    is_rejected: bool = False
    is_carried: bool = False


def assess(
    db: sa.Connection,
    profile: Profile | None = None,
    only: Collection[int] | None = None,
    with_closed: bool = False,
) -> dict[int, Assessment]:
    """By number: findings, and carried defects that no finding stands for.

    With `only`, at least those and the others of their work orders. Carried defects that their
    own survey has as repaired are given only `with_closed`.
    """
    profile = profile or stored_profile(db)
    on_discs = {name for card in db.scalars(sa.select(runs.c.card)) for name in card["classes"]}
    by_string = defaultdict(list)
    for defect in _defects(
        db, only if only is not None and len(only) <= FEW else None, with_closed
    ):
        by_string[defect.number if defect.is_rejected else defect.string].append(defect)
        if any(row.facts["is_on_disc"] for row in defect.earlier):
            on_discs.add(defect.label)
    assessed = {}
    for defects in by_string.values():
        work_order, discs = min(defect.number for defect in defects), _total_discs(defects)
        # Discs that have been replaced don't count towards the damage that is left.
        for is_open in {not defect.repair.day for defect in defects}:
            alike = [defect for defect in defects if is_open == (not defect.repair.day)]
            damaged = _damaged_discs([d for d in alike if d.disc or d.label in on_discs], discs)
            for defect in alike:
                assessed[defect.number] = _assessment(defect, work_order, discs, damaged, profile)
    return assessed


def suggestions(db: sa.Connection, findings: Collection[int] | None = None) -> dict[int, str]:
    """The severity that is suggested for each of `findings` that has a suggestion."""
    assessed = assess(db, only=findings)
    wanted = assessed.keys() if findings is None else assessed.keys() & set(findings)
    return {number: code for number in wanted if (code := assessed[number].suggested)}


def inherited_severities(db: sa.Connection) -> dict[int, str]:
    """Of the findings that have a person's severity only from an earlier survey."""
    rated = sa.select(carried_defects.c.spot_id).where(carried_defects.c.severity != "")
    heirs = sa.select(spots.c.finding).where(spots.c.id.in_(rated), spots.c.severity == "")
    if not (numbers := set(db.scalars(heirs))):
        return {}
    assessed = assess(db, only=numbers)
    codes = {number: assessed[number].severity for number in numbers & assessed.keys()}
    return {number: code for number, code in codes.items() if code != UNRATED}


def _assessment(
    defect: _Defect,
    work_order: int,
    discs: int | None,
    damaged: dict[str | None, int],
    profile: Profile,
) -> Assessment:
    earlier, damage = defect.earlier, (damaged.get(defect.label, 0), damaged[None])
    severity, suggested, rated_damage = defect.severity, "", damage
    if not severity and not defect.is_rejected:
        # A person's rating lasts until a person changes it.
        if rated := [row for row in earlier if row.severity]:
            gravest = min(rated, key=lambda row: profile.rank(row.severity))
            severity, rated_damage = gravest.severity, gravest.facts.get("rated_damage", damage)
        codes = [code for row in earlier if (code := row.facts.get("suggested"))]
        has_grown = any(now > then for now, then in zip(damage, rated_damage, strict=True))
        # The rules speak again only where this flight shows more than what a person has rated.
        if not (severity or codes) or (not defect.is_carried and (has_grown or not severity)):
            codes.append(profile.suggest(defect.label, damaged, discs))
        graver = (code for code in codes if profile.rank(code) < profile.rank(severity))
        suggested = min(graver, key=profile.rank, default="")
    notes = dict.fromkeys(row.facts["note"] for row in earlier)
    return Assessment(
        severity=severity or UNRATED,
        rated_damage=(rated_damage[0], rated_damage[1]),
        note="\n".join(filter(None, [*(n for n in notes if n not in defect.note), defect.note])),
        work_order=work_order,
        disc=defect.disc,
        discs=discs,
        damaged_discs=damaged[None],
        suggested=suggested,
        first_seen=min([defect.seen, *(row.first_seen for row in earlier)]),
        due=_due(defect, suggested or severity, profile),
        repaired_on=defect.repair.day,
        repair_note=defect.repair.note,
        carried_from=earlier[0].survey if earlier else "",
    )


def _due(defect: _Defect, rating: str, profile: Profile) -> date | None:
    """Seeing a defect again does not put off its repair, unless a person rates it less grave."""

    def is_lowered(row: Row) -> bool:
        was = row.severity or row.facts.get("suggested", "")
        return bool(defect.severity) and profile.rank(defect.severity) > profile.rank(was)

    dues: list[date] = [row.due for row in defect.earlier if row.due and not is_lowered(row)]
    days = profile.severity(rating).days
    if days is not None and not (defect.is_carried and dues):
        dues.append(_after(defect.seen, days))
    return min(dues, default=None)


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


def _defects(
    db: sa.Connection, only: Collection[int] | None, with_closed: bool
) -> Iterator[_Defect]:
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
        is_theirs = carried_defects.c.spot_id.in_(
            sa.select(spots.c.id).where(spots.c.finding.in_(related))
        )
        of_carried = of_carried.where(sa.func.coalesce(towers.c.id, 0).in_(at) | is_theirs)
    by_spot = defaultdict(list)
    for row in db.execute(of_carried):
        repair = _carried_repair(row)
        if row.is_seen_again:
            by_spot[row.spot_id].append(row)
        elif with_closed or row.is_marked or not repair.day:
            yield _Defect(
                *(row.id, _string(row, -row.string), row.label, row.disc, row.first_seen, repair),
                located_discs=[row.discs] if row.discs else [],
                earlier=[row],
                is_carried=True,
            )
    started = {run.id: date.fromisoformat(run.started[:10]) for run in db.execute(runs.select())}
    by_finding = defaultdict(list)
    for row in db.execute(of_spots):
        by_finding[row.finding].append(row)
    for number, rows in by_finding.items():
        first, earlier = rows[0], [old for row in rows for old in by_spot.get(row.id, ())]
        days = [row.taken.date() if row.taken else started[row.run_id] for row in rows]
        located = max(rows, key=lambda row: row.views or 0)
        yield _Defect(
            number=number,
            string=_string(first, first.string),
            label=first.label,
            severity=first.severity,
            note=first.note,
            disc=int(first.disc) if first.disc else located.located_disc,
            seen=min(days),
            repair=_finding_repair(rows, earlier, max(days)),
            located_discs=[located.discs] if located.discs else [],
            photo_discs=[row.photo_discs for row in rows if row.photo_discs],
            in_photos={(row.photo_id, row.photo_disc) for row in rows if row.photo_disc},
            is_rejected=first.status == REJECTED,
            earlier=earlier,
        )


def _carried_repair(row: Row) -> _Repair:
    """What was marked in this survey comes before what the earlier one has handed on."""
    if row.is_marked:
        return _whole([_Repair(row.repaired_on, row.repair_note)])
    day = row.facts.get("repaired_on")
    return _Repair(date.fromisoformat(day), row.facts["repair_note"]) if day else _Repair()


def _finding_repair(rows: Sequence[Row], earlier: Sequence[Row], last_seen: date) -> _Repair:
    """A sighting that joined after the repair, or a photo since, shows it may still be there."""
    if not earlier or any(row.is_marked for row in rows):
        return _whole([_Repair(row.repaired_on, row.repair_note) for row in rows])
    repair = _whole([_carried_repair(row) for row in earlier])
    return repair if repair.day and repair.day > last_seen else _Repair()


def _whole(parts: Sequence[_Repair]) -> _Repair:
    """A defect is repaired once all its parts are."""
    days = [part.day for part in parts if part.day]
    return _Repair(max(days), parts[0].note) if len(days) == len(parts) else _Repair()


def _repair_columns(defect: sa.ColumnElement[int]) -> list[sa.Label[Any]]:
    return [
        repair_of(defect).label("repaired_on"),
        repair_of(defect, "note").label("repair_note"),
        repair_of(defect, "id").is_not(None).label("is_marked"),
    ]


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
        *spots.c["note", "disc", "located_disc", "views"],
        *photos.c["tower_id", "taken", "run_id"],
        strings.c.discs,
        photo_discs.scalar_subquery().label("photo_discs"),
        photo_disc.limit(1).scalar_subquery().label("photo_disc"),
        *_repair_columns(spots.c.id),
    )
    on_strings = spots.join(photos).outerjoin(strings, strings.c.id == spots.c.located_on)
    return query.select_from(on_strings).where(schema.is_shown).order_by(spots.c.id)


def _carried_query() -> sa.Select[Any]:
    query = sa.select(
        carried_defects,
        towers.c.id.label("tower_id"),
        is_seen_again().label("is_seen_again"),
        *_repair_columns(carried_defects.c.id),
    )
    return query.select_from(carried_here).order_by(carried_defects.c.first_seen)
