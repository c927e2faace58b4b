"""How grave a defect is and when it is due, from the damage to its string and people's ratings."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import median_low
from typing import NamedTuple

from linepatrol.survey.record.facts import Facts, Setting, SpotNow
from linepatrol.survey.record.grouping import located
from linepatrol.survey.record.statements import CONFIRMED, Clash, Statement

Damage = tuple[int, int]
"""A string's damaged discs: those with one label, and those with any."""


class DamagedDisc(NamedTuple):
    """`number` is from the tower end. `in_photos` are the (photo, disc) that it was seen at."""

    label: str
    number: int | None
    in_photos: frozenset[tuple[int, int]]


@dataclass
class Rating:
    """`severity` is a person's. `basis` is the damage that a suggestion would rest on."""

    severity: str = ""
    suggested: str = ""
    due: date | None = None
    basis: Damage = (0, 0)
    clashes: list[Clash] = field(default_factory=list)


def by_flight(shown: Sequence[SpotNow]) -> list[list[SpotNow]]:
    """Oldest first, from the one in which it was first confirmed. With none, only the last."""
    parts = defaultdict(list)
    for one in shown:
        parts[one.photo.flight].append(one)
    every = sorted(parts.values(), key=lambda p: (p[0].is_own, _first_day(p), p[0].photo.flight))
    confirmed = (i for i, part in enumerate(every) if any(one.status == CONFIRMED for one in part))
    return every[next(confirmed, -1) :]


def rate(
    parts: Sequence[Sequence[SpotNow]],
    label: str,
    discs: int | None,
    damage_in: Callable[[Sequence[SpotNow]], Damage],
    setting: Setting,
) -> Rating:
    """Flight by flight, each by its own profile. Only a person makes it less grave, or due later.

    The rules speak until a person has rated it, and again if the damage has grown since.
    """
    rank, rating = setting.profile.rank, Rating()
    rated: Statement | None = None
    for part in parts:
        profile = setting.flights[part[0].photo.flight].profile
        given = [
            s for one in part for s in one.standing.get("severity", ()) if s.values["severity"]
        ]
        if given:
            new = min(given, key=lambda s: (rank(s.values["severity"]), s.at, s.id))
            is_lower = rank(new.values["severity"]) > rank(rating.suggested or rating.severity)
            if rated and is_lower and rated.id not in (new.id, *new.seen):
                rating.clashes += Clash.among("severity", [rated, new])
                # It may be lower only than the suggestion, which stays.
                rated = min(rated, new, key=lambda s: rank(s.values["severity"]))
                rating.severity = rated.values["severity"]
            else:
                rated = new
                profile = profile if part[0].is_own else setting.flights[new.flight].profile
                due = None if is_lower else rating.due
                rating = Rating(new.values["severity"], due=due, clashes=rating.clashes)
        rating.basis = damage_in(part)
        then = rated.values.get("damage", rating.basis) if rated else rating.basis
        has_grown = any(now > was for now, was in zip(rating.basis, then, strict=True))
        codes, dues = [rating.suggested], [rating.due]
        if agreed := _agreed(part):
            codes.append(agreed["suggested"])
            dues.append(date.fromisoformat(agreed["due"]) if agreed["due"] else None)
        elif has_grown or not rated:
            codes.append(profile.suggest(label, rating.basis, discs))
        graver = (code for code in codes if rank(code) < rank(rating.severity))
        rating.suggested = min(graver, key=rank, default="")
        days = profile.severity(rating.suggested or rating.severity).days
        if days is not None and not agreed:
            # A camera's clock can be set to any year.
            dues.append((day := _first_day(part)) + min(timedelta(days), date.max - day))
        rating.due = min(filter(None, dues), default=None)
    return rating


def damage(label: str, damaged: Sequence[DamagedDisc], discs: int | None) -> Damage:
    alike = _distinct([disc for disc in damaged if disc.label == label])
    every = _distinct(damaged)
    return min(alike, discs or alike), min(every, discs or every)


def total_discs(defects: Sequence[list[SpotNow]], highest: int, facts: Facts) -> int | None:
    """Of the string that has these defects, one of which is on the disc numbered `highest`."""
    in_space = (facts.strings[on.string].discs for on in map(located, defects) if on and on.string)
    in_photos = (
        one.photo.look.boxes[one.host].discs
        for defect in defects
        for one in defect
        if one.is_shown and one.host is not None and one.host not in one.photo.placing.strays
    )
    counts = list(filter(None, in_space)) or list(filter(None, in_photos))
    return total if counts and (total := median_low(counts)) >= highest else None


def _distinct(damaged: Sequence[DamagedDisc]) -> int:
    """Each defect counts as a disc, unless its number or one photo puts it on another's."""
    count = len({disc.number for disc in damaged if disc.number})
    taken = {place for disc in damaged if disc.number for place in disc.in_photos}
    for disc in (disc for disc in damaged if not disc.number):
        count += taken.isdisjoint(disc.in_photos)
        taken |= disc.in_photos
    return count


def _agreed(part: Sequence[SpotNow]) -> dict[str, str]:
    """A statement may fix the suggestion and the due day, until someone rates it again."""
    for standing in (one.standing for one in part if "due" in one.standing):
        if standing["due"][-1] in standing.get("severity", ()):
            return dict(standing["due"][-1].values)
    return {}


def _first_day(part: Sequence[SpotNow]) -> date:
    return min(one.photo.day for one in part)
