"""Taking findings apart and putting them together again, so that nothing ends up twice."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import sqlalchemy as sa

from linepatrol.survey.matching.merging import merge_findings, notes_of
from linepatrol.survey.review.log import Effect, Row, Step, Values, effect_of
from linepatrol.survey.store.database import among
from linepatrol.survey.store.schema import PLACE, decisions, photos, spots
from linepatrol.survey.store.spots import next_number


def part_by_tower(step: Step, findings: Collection[int]) -> None:
    """A finding can't be on two towers, so each gets its own, with what was decided."""
    rows = among(step.db, spots.c.finding, findings)
    towers = _towers_of(step.db, rows)
    parts: dict[int, dict[int | None, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for spot in rows:
        parts[spot.finding][towers[spot.photo_id]].append(spot)
    for number, by_tower in parts.items():
        kin = next((spot.parted for part in by_tower.values() for spot in part if spot.parted), 0)
        if len(by_tower) > 1 and not kin:
            # Not the finding's number: what was split from it may still have that.
            kin = next_number(step.db, spots.c.parted)
        for part in by_tower.values():
            own = {"finding": number_for(part, number)}
            if len(by_tower) > 1:
                step.carry_over(part, own | {"parted": kin})
            elif own["finding"] != number:
                step.carry_over(part, own)


def reunite(step: Step, moved: Collection[int]) -> None:
    """Parts that the `moved` photos bring to one tower again are one finding again."""
    moved = set(moved)
    kins = {spot.parted for spot in among(step.db, spots.c.photo_id, moved) if spot.parted}
    rows = among(step.db, spots.c.parted, kins)
    towers, together = _towers_of(step.db, rows), defaultdict(list)
    for spot in rows:
        together[spot.parted, spot.string, towers[spot.photo_id]].append(spot)
    for part in together.values():
        if any(spot.photo_id in moved for spot in part):
            merge_findings(step.db, [spot.id for spot in part], step)


def number_for(members: Iterable[Row], wanted: int) -> int:
    """A finding's number is the id of one of its spots, which keeps numbers distinct."""
    ids = [spot.id for spot in members]
    return wanted if wanted in ids else min(ids)


def last_join(db: sa.Connection, spot: Row, members: Sequence[Row]) -> Effect | None:
    """The latest join by which a person put `spot` with others of its finding's `members`."""
    steps = sa.select(decisions.c.step).distinct().order_by(decisions.c.step.desc())
    for step in db.scalars(steps.filter_by(photo_id=spot.photo_id, spot_id=spot.id, action="join")):
        join = effect_of(db, step, spots)
        origins = {join.before.get(member.id, {}).get("finding") for member in members}
        if "finding" in join.before[spot.id] and len(origins - {None}) > 1:
            return join
    return None


def own_words(join: Effect, part: Sequence[Row]) -> Values:
    """The note and disc that `part` had before the join, unless they have been changed since."""
    joined = [spot for spot in part if "finding" in join.before.get(spot.id, {})]
    before, after = [join.before[spot.id] for spot in joined], join.after[joined[0].id]
    values = {
        "note": notes_of(values["note"] for values in before),
        "disc": next(filter(None, (values.get("disc") for values in before)), ""),
    }
    return {
        name: text for name, text in values.items() if getattr(part[0], name) == after.get(name)
    }


def part_strings(step: Step, join: Effect, leaving: Sequence[Row], rest: Sequence[Row]) -> None:
    """Give back the work orders, with their names, that a join made into one."""

    def origin(spot: Row) -> int | None:
        return join.before.get(spot.id, {}).get("string")

    string, own = leaving[0].string, origin(leaving[0])
    if own is None or own in map(origin, rest):
        return
    rows = among(step.db, spots.c.string, [string])
    tied = {spot.finding for spot in rows if origin(spot) != own} - {leaving[0].finding}
    going = [spot for spot in rows if origin(spot) == own and spot.finding not in tied]
    staying = [spot for spot in rows if spot not in going]
    if not (formerly := [join.before[spot.id] for spot in staying if origin(spot)]):
        return
    # A name that was given since the join stays with the string that stays.
    place = {
        name: next(filter(None, (values[name] for values in formerly)), "")
        for name in PLACE
        if getattr(staying[0], name) == join.after[leaving[0].id][name]
    }
    wanted = formerly[0]["string"] if own == string else own
    is_taken = wanted == string or among(step.db, spots.c.string, [wanted])
    other = next_number(step.db, spots.c.string) if is_taken else wanted
    own_place = {name: join.before[leaving[0].id][name] for name in PLACE}
    step.carry_over(going, own_place | {"string": string if own == string else other})
    step.carry_over(staying, place | {"string": other if own == string else string})


def _towers_of(db: sa.Connection, rows: Iterable[Row]) -> dict[int, int | None]:
    return {row.id: row.tower_id for row in among(db, photos.c.id, {s.photo_id for s in rows})}
