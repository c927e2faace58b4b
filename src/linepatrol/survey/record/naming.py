"""Work orders' names. They come from content, so copies and later years need not agree on them.

Once an order has a confirmed defect, a statement gives it its name for good.
"""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from linepatrol.survey.record.facts import SpotNow
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.statements import CONFIRMED, Kind, Said, Statement, not_overruled

LETTERS = "BCDFGHJKMNPQRSTVWXZ"
SIGNS = f"{LETTERS}23456789"
"""With no vowels it spells no word, and nothing in it can be misread."""
LENGTH = 9
"""What follows that many characters only tells apart the orders that came of one."""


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


def check_code(digest: str) -> str:
    """Of one of an order's photos. It tells a returned row from another survey's of one number."""
    return f"K{digest[:5].upper()}"


class Names:
    """Where two copies or surveys gave one name to two orders, the first keeps it."""

    def __init__(self, said: Said) -> None:
        self.giving: dict[str, list[Statement]] = defaultdict(list)
        for statement in said.of_kind(Kind.NAME):
            self.giving[statement.values["name"]].append(statement)
        self.held = defaultdict(list)
        for name, statements in self.giving.items():
            self.held[not_overruled(statements)[0].spots[0].spot].append(name)

    def of(self, string: Sequence[SpotNow]) -> tuple[str, list[str]]:
        """Its oldest name, and the ids of the statements that gave it, if any have."""
        held = [
            (one.is_own, self.giving[name][0].at, name)
            for one in string
            for name in self.held.get(one.spot.key, ())
        ]
        if held:
            name = min(held)[2]
            return name, [statement.id for statement in self.giving[name]]
        oldest_first = sorted(string, key=_age)
        free = itertools.chain(
            (name_for(one.spot.key) for one in oldest_first),
            (f"{name_for(oldest_first[0].spot.key)}-{n}" for n in itertools.count(2)),
        )
        return next(name for name in free if name not in self.giving), []


def lasting_names(before: Sequence[Finding], after: Sequence[Finding]) -> Iterator[Statement]:
    """Names for the orders that a decision has left with a confirmed defect and no name for good.

    Where an order has come apart, its name stays with what is confirmed, and at its tower.
    """
    earlier = {seen.key: finding for finding in before for seen in finding.every_sighting}
    orders = defaultdict(list)
    for finding in (finding for finding in after if finding.status == CONFIRMED):
        orders[finding.work_order].append(finding)
    homes = {name: findings[0].tower_id for name, findings in orders.items()}
    for name, findings in orders.items():
        if findings[0].named_by:
            continue
        tower, seen = findings[0].tower_id, list[str]()
        spots = [spot for finding in findings for spot in finding.evidence(with_earlier=True)]
        for was in (earlier[spot.spot] for spot in spots if spot.spot in earlier):
            is_free = was.work_order not in homes
            has_left = homes.get(was.work_order) != was.tower_id == tower
            if was.status == CONFIRMED and was.named_by and (is_free or has_left):
                name, seen = was.work_order, was.named_by
                homes[name] = tower
                break
        holder = max(spots, key=lambda spot: name_for(spot.spot) == name)
        yield Statement(Kind.NAME, {"name": name}, [holder], seen=seen)


def _age(one: SpotNow) -> tuple[bool, str, datetime, str]:
    return one.is_own, one.spot.observed, one.photo.taken or datetime.max, one.spot.key
