"""Which towers an uninspected file or an unplaced photo may be of."""

import hashlib
import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.photos.earth import in_space, metres
from linepatrol.survey.towers.register import TowerRow
from linepatrol.survey.towers.visits import PAUSE

UNREAD, UNREACHED, UNPLACED = "unread", "unreached", "unplaced"
"""A file that could not be inspected, one that a run has yet to come to, and a photo with no sure
tower."""
FASTEST = 40
"""Metres a second. A position that a drone could not have got to is a false one."""
_SEPARATOR = os.fsencode(os.sep)


class Unknown(NamedTuple):
    """`key` names the file, or so many that a run has not reached."""

    reason: str
    key: str
    files: int = 1


class File(NamedTuple):
    """Its path is bytes, since making many thousands of paths would take longer than the rest."""

    path: bytes
    latitude: float | None
    longitude: float | None
    taken: datetime | None
    folder_tower: int | None
    tower: int | None = None

    @property
    def parts(self) -> list[bytes]:
        return self.path.split(_SEPARATOR)

    @property
    def place(self) -> Floats:
        return np.array([self.latitude, self.longitude], float)

    def folders_shared(self, other: "File") -> int:
        return sum(takewhile(bool, map(eq, self.parts[:-1], other.parts[:-1])))


def unknowns_by_tower(
    unknown: Sequence[tuple[File, Unknown]],
    placed: Callable[[], Iterable[File]],
    towers: Sequence[TowerRow],
    reach: float,
) -> dict[int, list[Unknown]]:
    """`placed` gives the photos that have a tower."""
    around, adrift = _Placed(placed, towers, reach), []
    against: dict[int, list[Unknown]] = defaultdict(list)
    unreached: dict[int, list[Unknown]] = defaultdict(list)
    for file, one in unknown:
        # With no position or folder to go by, what a run has not reached may be of any tower.
        if one.reason == UNREACHED and file.latitude is None and not file.folder_tower:
            adrift.append(one)
            continue
        for tower in around.near(file, one.reason):
            (unreached if one.reason == UNREACHED else against)[tower].append(one)
    for tower, waiting in unreached.items():
        against[tower].append(_together(waiting))
    if adrift:
        anywhere = _together(adrift)
        for row in towers:
            against[row.id].append(anywhere)
    return against


def _together(waiting: Sequence[Unknown]) -> Unknown:
    digest = hashlib.sha256(" ".join(sorted(one.key for one in waiting)).encode())
    return Unknown(UNREACHED, digest.hexdigest()[:20], len(waiting))


class _Placed:
    """The photos that have a tower, and the towers that have a position."""

    def __init__(
        self, placed: Callable[[], Iterable[File]], towers: Sequence[TowerRow], reach: float
    ) -> None:
        self.placed, self.towers, self.reach = placed, towers, reach

    def near(self, file: File, kind: str) -> set[int]:
        if kind == UNREACHED and file.latitude is not None and not file.folder_tower:
            return set(self._around(file))
        beside = self._beside(file)
        if file.folder_tower:
            own = {other.tower for other in beside if other.folder_tower == file.folder_tower}
            return set(filter(None, own)) or {file.folder_tower}
        if file.latitude is None:
            return {other.tower for other in [*beside, *self._at_the_time(file)] if other.tower}
        near = {other.tower for other in beside if other.tower and self._is_close(file, other)}
        return near | set(self._around(file)[:1])

    @cached_property
    def _files(self) -> list[File]:
        return sorted(self.placed(), key=lambda file: (file.parts, file.tower))

    @cached_property
    def _by_time(self) -> list[File]:
        return sorted((f for f in self._files if f.taken), key=lambda f: f.taken or datetime.min)

    @cached_property
    def _towers(self) -> tuple[np.ndarray, Any]:
        from scipy.spatial import KDTree  # slow to import

        rows = [(r.id, r.latitude, r.longitude) for r in self.towers if r.latitude is not None]
        table = np.array(rows, float).reshape(-1, 3)
        return table[:, 0].astype(int), KDTree(in_space(table[:, 1:]))

    def _beside(self, file: File) -> list[File]:
        """Of the photos before and after it by name, those that share most of its path."""
        at = bisect_left(self._files, file.parts, key=lambda other: other.parts)
        both = self._files[max(0, at - 1) : at + 1]
        depths = [file.folders_shared(other) for other in both]
        return [other for other, depth in zip(both, depths, strict=True) if depth == max(depths)]

    def _at_the_time(self, file: File) -> list[File]:
        if not file.taken:
            return []
        at = bisect_left(self._by_time, file.taken, key=lambda other: other.taken or datetime.min)
        return [o for o in self._by_time[max(0, at - 1) : at + 1] if _seconds(file, o) <= PAUSE]

    def _is_close(self, file: File, other: File) -> bool:
        if other.latitude is None:
            return True
        away = metres(file.place, other.place)
        return bool(away <= 2 * self.reach or away > FASTEST * (_seconds(file, other) + 5))

    def _around(self, file: File) -> list[int]:
        """The towers within reach, nearest first."""
        ids, tree = self._towers
        away, near = tree.query(in_space(file.place), 8, distance_upper_bound=self.reach)
        return list(ids[near[np.isfinite(away)]].tolist())


def _seconds(a: File, b: File) -> float:
    return abs((a.taken - b.taken).total_seconds()) if a.taken and b.taken else np.inf
