"""Which way the line runs at a listed tower: its neighbours, by their numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from linepatrol.photos.tags import Position
from linepatrol.survey.towers.register import LIST, TowerRow, apart

NEAREST, FARTHEST = 10, 1500
"""Metres that a span can be long."""
Neighbour = tuple[str, Position]


class Site(NamedTuple):
    """A tower's listed position, and the name and position of those `before` and `after` it."""

    position: Position | None = None
    before: Neighbour | None = None
    after: Neighbour | None = None


def sites(rows: Sequence[TowerRow]) -> dict[int, Site]:
    """By the id of each listed tower. `rows` are in the list's order.

    That order stands in for a line whose towers' names don't all have a number.
    """
    lines, found = defaultdict(list), {}
    for row in (row for row in rows if row.source == LIST and row.latitude is not None):
        lines[row.line].append(row)
    for line in lines.values():
        if all(re.search(r"\d", row.name) for row in line):
            line.sort(key=lambda row: _natural(row.name))
        for n, row in enumerate(line):
            either = (
                _first(row, some) for some in (line[max(n - 2, 0) : n][::-1], line[n + 1 : n + 3])
            )
            found[row.id] = Site(_position(row), *either)
    return found


def _first(row: TowerRow, others: Sequence[TowerRow]) -> Neighbour | None:
    """The next row may be another circuit of the same structure."""
    other = next((other for other in others if apart(row, other) > NEAREST), None)
    return (other.name, _position(other)) if other and apart(row, other) < FARTHEST else None


def _position(row: TowerRow) -> Position:
    return row.latitude or 0, row.longitude or 0


def _natural(name: str) -> list[tuple[str, int, str]]:
    """
    >>> sorted(["T10", "T9a", "t9"], key=_natural)
    ['t9', 'T9a', 'T10']
    """
    parts = re.findall(r"(\D*)(\d*)", name.casefold())
    return [(text, len(digits.lstrip("0")), digits.lstrip("0")) for text, digits in parts]
