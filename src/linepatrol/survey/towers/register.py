"""A survey's towers, and recognising one by its name and its position."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.photos.earth import in_space, metres, nearest

LIST, FOLDER, CLUSTER = "list", "folder", "cluster"
FORMER, PERSON = "former", "person"
"""A tower that no list has any more, and one that only a person or an earlier survey names."""
ONE_STRUCTURE, ELSEWHERE = 2, 1000
"""Metres: listed towers this close are one structure, and namesakes this far apart are two."""
SAME_TOWER, SAME_SITE = 15, 40
"""Metres between a tower's positions from two lists or two folders, and from any other two."""


def title(line: str, name: str) -> str:
    return f"{line} / {name}" if line else name


class TowerRef(NamedTuple):
    """A tower as a statement or another survey names it."""

    line: str
    name: str
    source: str
    latitude: float | None
    longitude: float | None

    @property
    def title(self) -> str:
        return title(self.line, self.name)


class TowerRow(NamedTuple):
    """`expected` is its list's count of strings, and `expected_before` an earlier survey's list's.

    `structure` is the first listed tower at its position, if that is another.
    """

    id: int
    line: str
    name: str
    source: str
    latitude: float | None
    longitude: float | None
    expected: int | None
    expected_before: int | None
    extra: dict[str, str]
    structure: int | None

    @property
    def title(self) -> str:
        return title(self.line, self.name)

    @property
    def ref(self) -> TowerRef:
        return TowerRef(self.line, self.name, self.source, self.latitude, self.longitude)

    @property
    def first(self) -> int:
        """The id that stands for its whole structure."""
        return self.structure or self.id


def apart(a: TowerRef | TowerRow, b: TowerRef | TowerRow) -> float:
    """In metres, or NaN if either has no position."""
    return float(metres(_place(a), _place(b)))


def structures(rows: Sequence[TowerRow]) -> dict[int, int]:
    """A list may have a row for each circuit of one tower. Gives each later row's first."""
    listed = [row for row in rows if row.source == LIST and row.latitude is not None]
    listed.sort(key=lambda row: row.id)
    firsts: dict[int, int] = {}
    if listed:
        places = np.array([(row.latitude, row.longitude) for row in listed])
        for row, away, near in zip(listed, *nearest(places, places, 8), strict=True):
            if (first := listed[near[away <= ONE_STRUCTURE].min()].id) < row.id:
                firsts[row.id] = firsts.get(first, first)
    return firsts


def by_name(known: Sequence[TowerRow]) -> dict[str, list[TowerRow]]:
    namesakes = defaultdict(list)
    for row in (row for row in known if row.source == LIST):
        namesakes[row.name.casefold()].append(row)
    return namesakes


def listed_as(namesakes: dict[str, list[TowerRow]], line: str, name: str) -> TowerRow | None:
    """The one listed tower of that name whose line, if both have one, is part of `line`.

    Several that are one structure are one.
    """
    lines = {"", line.casefold(), *line.casefold().split("/")}
    alike = [r for r in namesakes[name.casefold()] if not line or r.line.casefold() in lines]
    return alike[0] if len({row.first for row in alike}) == 1 else None


class Counterparts:
    """Finds which of these towers another survey, copy or list means."""

    def __init__(self, rows: Sequence[TowerRow]) -> None:
        real = [row for row in rows if row.source in (LIST, FOLDER, CLUSTER)]
        self.named = {(row.line, row.name): row for row in real if row.source != CLUSTER}
        self.namesakes = by_name(real)
        self.placed = [row for row in real if row.latitude is not None]

    def of(self, ref: TowerRef, by_position: bool = True) -> TowerRow | None:
        """Lists renumber their towers, so between two lists the position comes before the name.

        A site's number means nothing elsewhere.
        """
        named = None
        if ref.source != CLUSTER:
            named = self.named.get(ref[:2]) or listed_as(self.namesakes, ref.line, ref.name)
        away = apart(ref, named) if named else np.inf
        is_surveyed = named and ref.source in (LIST, FORMER) and named.source == LIST
        if not away > (SAME_TOWER if is_surveyed else ELSEWHERE):
            return named
        there = self._at(ref) if by_position else None
        return there or (named if away <= ELSEWHERE else None)

    def _at(self, ref: TowerRef) -> TowerRow | None:
        if ref.latitude is None or not self.placed:
            return None
        place = in_space(_place(ref))
        found = zip(*self._tree.query(place, 8, distance_upper_bound=SAME_SITE), strict=True)
        near = [(away, self.placed[int(i)]) for away, i in found if np.isfinite(away)]
        if alike := [row for _, row in near if _plain(row.name) == _plain(ref.name)]:
            return alike[0]
        kind = LIST if ref.source == FORMER else ref.source
        near = [(a, r) for a, r in near if a <= SAME_TOWER or r.source != kind or kind == CLUSTER]
        if not near:
            return None
        least, first = near[0]
        rivals = (away for away, row in near if row.first != first.first)
        return first if all(away > 2 * least + ONE_STRUCTURE for away in rivals) else None

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree  # slow to import

        return KDTree(in_space(list(map(_place, self.placed))))


def _place(tower: TowerRef | TowerRow) -> Floats:
    return np.array((tower.latitude, tower.longitude), float)


def _plain(name: str) -> str:
    """
    >>> _plain("T-007") == _plain("t7")
    True
    """
    return re.sub(r"[\W_]|(?<!\d)0+(?=\d)", "", name.casefold())
