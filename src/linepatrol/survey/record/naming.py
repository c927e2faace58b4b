"""Work orders' names. They come from content, so copies and later years need not agree on them.

Each confirmed spot then claims its order's name, in a statement, so that the name lasts.
"""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from linepatrol.survey.record.facts import SpotNow
from linepatrol.survey.record.findings import Claims, Finding
from linepatrol.survey.record.statements import (
    CONFIRMED,
    PLACE,
    Evidence,
    Kind,
    Said,
    Statement,
    not_overruled,
)

LETTERS = "BCDFGHJKMNPQRSTVWXZ"
SIGNS = f"{LETTERS}23456789"
"""With no vowels it spells no word, and nothing in it can be misread."""
LENGTH = 9
"""What follows that many characters only tells apart the last orders that come of one."""


def name_for(spot: str) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number or a date.

    >>> len(name_for("a")), name_for("a")[4], name_for("a") == name_for("b")
    (9, '-', False)
    """
    number, name = int.from_bytes(hashlib.sha256(spot.encode()).digest()), ""
    for signs in (LETTERS, *[SIGNS] * 3, "-", *[SIGNS] * 4):
        number, index = divmod(number, len(signs))
        name += signs[index]
    return name


def names_for(spot: str) -> Iterator[str]:
    """The second is for when its first has stayed with an order that it has left."""
    return map(name_for, (spot, f"{spot} again"))


def check_code(digest: str) -> str:
    """Of one of an order's photos. It tells a returned row from another survey's of one number."""
    return f"K{digest[:5].upper()}"


class Names:
    """Which string holds each name that has been claimed, among those of one tower.

    Its first claim says which tower that is. There it goes to the first claim that is confirmed.
    """

    def __init__(self, said: Said, spots: Sequence[SpotNow]) -> None:
        giving = defaultdict(list)
        for statement in said.of_kind(Kind.NAME):
            giving[statement.values["name"]].append(statement)
        self.first = {name: statements[0] for name, statements in giving.items()}
        self.held: dict[str, dict[str, Claims]] = defaultdict(dict)
        here = {one.spot.key: one for one in spots}
        for name, statements in giving.items():
            standing = not_overruled(statements)
            settled = [statement for statement in reversed(standing) if statement.seen]
            ranked = [*settled, *standing]
            keys = list(dict.fromkeys(seen.spot for s in ranked for seen in s.spots))
            if keys[0] in here:
                # Two surveys may each have given one number, to different orders.
                first = (s for s in ranked if s.flight == ranked[0].flight or not name.isdigit())
                own = (seen.spot for statement in first for seen in statement.spots)
                confirmed = (key for key in own if key in here and here[key].status == CONFIRMED)
                claims = Claims([statement.id for statement in statements], keys)
                self.held[next(confirmed, keys[0])][name] = claims

    def of(self, string: Sequence[SpotNow], own: str) -> tuple[str, dict[str, Claims]]:
        """The name that it goes by, which is its oldest, and all that it holds."""
        held = {
            n: claims for one in string for n, claims in self.held.get(one.spot.key, {}).items()
        }
        if held:
            return min(held, key=lambda n: (self.first[n].flight == own, self.first[n].at, n)), held
        oldest_first = sorted(string, key=_age)
        free = itertools.chain(
            (name for one in oldest_first for name in names_for(one.spot.key)),
            (f"{name_for(oldest_first[0].spot.key)}-{n}" for n in itertools.count(2)),
        )
        return next(name for name in free if name not in self.first), {}


def settle_names(
    made: Sequence[Statement], before: Sequence[Finding], after: Sequence[Finding]
) -> Iterator[Statement]:
    """Where a decision has taken an order apart, each of its names goes to one part for good.

    Of the parts that have claimed it, that is the one that is still confirmed, then the one that
    has stayed at the tower, and then the one that the statements just `made` have left on the
    string.
    """
    orders = _orders(after)
    order_of = {
        seen.key: finding.work_order for finding in after for seen in finding.every_sighting
    }
    confirmed = {spot.spot for spot in _confirmed(after)}
    sending = (s for s in made if s.kind != Kind.STRING and s.values.keys() & {"label", *PLACE})
    staying = confirmed - {spot.spot for statement in sending for spot in statement.spots}
    for was in _orders(before).values():
        tower = was[0].tower_id
        parts = {order_of.get(seen.key, "") for finding in was for seen in finding.every_sighting}
        still = {order_of[spot.spot] for spot in _confirmed(was) if spot.spot in confirmed}
        left = {order_of[spot.spot] for spot in _confirmed(was) if spot.spot in staying}
        for name, claims in was[0].names.items():
            claiming = {order_of[key] for key in claims.spots if key in order_of}
            if parts.isdisjoint(claiming):
                continue
            merits = {
                part: (
                    part in still,
                    lead.tower_id == tower,
                    part in left,
                    name in lead.names,
                    part,
                )
                for part in parts & claiming
                if (lead := orders[part][0])
            }
            heir = orders[max(merits, key=merits.__getitem__)]
            if len(claiming) > 1 or name not in heir[0].names:
                spots = _confirmed(heir) or heir[0].evidence()
                yield Statement(Kind.NAME, {"name": name}, spots, seen=claims.said)


def claim_names(findings: Sequence[Finding]) -> Iterator[Statement]:
    """For the confirmed spots that have not claimed their order's name yet."""
    for name, order in _orders(findings).items():
        claimed = order[0].names[name].spots if name in order[0].names else ()
        if spots := [spot for spot in _confirmed(order) if spot.spot not in claimed]:
            spots.sort(key=lambda spot: name_for(spot.spot) != name)
            yield Statement(Kind.NAME, {"name": name}, spots)


def _orders(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    orders = defaultdict(list)
    for finding in findings:
        orders[finding.work_order].append(finding)
    return orders


def _confirmed(findings: Sequence[Finding]) -> list[Evidence]:
    confirmed = (finding for finding in findings if finding.status == CONFIRMED)
    return [spot for finding in confirmed for spot in finding.evidence(with_earlier=True)]


def _age(one: SpotNow) -> tuple[bool, str, datetime, str]:
    return one.is_own, one.spot.observed, one.photo.taken or datetime.max, one.spot.key
