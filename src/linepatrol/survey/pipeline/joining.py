"""Linking the spots that overlapping photos both show, where placing has not."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Box, Floats
from linepatrol.core.errors import PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.survey.pipeline.locating import Proposals, shown_spots
from linepatrol.survey.record.observations import UNPLACED, Link, ModelBox, PhotoFacts
from linepatrol.survey.store.matching import ToMatch
from linepatrol.survey.store.previews import read_sketch

if TYPE_CHECKING:
    from linepatrol.survey.geometry.overlap import Sketch

NEIGHBOURS = 4
"""A photo is compared with this many before it, among those of its tower that have a finding."""


@dataclass(frozen=True, eq=False)
class Shot:
    """It `is_located` if all of its spots are on strings that count, and that it is lined up on."""

    row: ToMatch
    photo: PhotoFacts
    spots: Sequence[ModelBox]
    is_located: bool = False

    @property
    def strings(self) -> Floats:
        return _boxes([box for box in self.photo.look.boxes if box.is_reported_string])

    def on_string(self, number: int) -> list[str]:
        """The keys of its spots on one of its `strings`."""
        look = self.photo.look
        index = [i for i, box in enumerate(look.boxes) if box.is_reported_string][number]
        hosts = look.hosts([spot.box for spot in self.spots])
        return [s.spot or "" for s, host in zip(self.spots, hosts, strict=True) if host == index]


class Sketches:
    """From the first of the survey `folders` that has it, or else from the photo."""

    def __init__(self, folders: Sequence[Path], keep: bool = True) -> None:
        self.folders, self.keep = folders, keep
        self.of = lru_cache(32)(self._of)

    def grey(self, shot: Shot) -> NDArray[np.uint8]:
        return read_sketch(self.folders, shot.row.digest, shot.row.path, self.keep)

    def _of(self, shot: Shot) -> "Sketch | None":
        from linepatrol.survey.geometry.overlap import Sketch  # OpenCV is slow to import

        with suppress(PhotoError):
            return Sketch.of(self.grey(shot), shot.row.width)
        return None


def overlapping(
    folder: Path,
    photos: Sequence[tuple[ToMatch, PhotoFacts]],
    shown: Mapping[str, Box],
    located: Proposals,
) -> Iterator[set[Link]]:
    """`photos` are in the order taken. Those with no tower are matched only when they are new."""
    counted, flagged = {string.key for string in located.strings if string.counted}, []
    for row, photo in photos:
        if spots := shown_spots(photo, shown):
            placing = located.placings.get(photo.digest, UNPLACED)
            is_located = all(
                i is not None
                and placing.strings.get(i) in counted
                and placing.linings[i].is_lined_up
                for i in photo.look.hosts([spot.box for spot in spots])
            )
            flagged.append(Shot(row, photo, spots, is_located))
    runs = [flagged[max(0, i - NEIGHBOURS) : i + 1] for i in range(1, len(flagged))]
    runs = [run for run in runs if any(s.photo.tower_id or not s.row.matched_with for s in run)]
    sketches = Sketches([folder])

    def match(shots: Sequence[Shot]) -> set[Link]:
        *others, last = shots
        unsure = (other for other in others if not (other.is_located and last.is_located))
        return set().union(*(links_between(other, last, sketches) for other in unsure))

    return in_parallel(match, runs) if runs else iter(())


def links_between(ours: Shot, theirs: Shot, sketches: Sketches) -> set[Link]:
    from linepatrol.survey.geometry.overlap import overlap

    a, b = sketches.of(ours), sketches.of(theirs)
    if not (shared := a and b and overlap(a, b, ours.strings, theirs.strings)):
        return set()
    links = set()
    for label in {spot.label for spot in theirs.spots}:
        here, there = ([s for s in shot.spots if s.label == label] for shot in (ours, theirs))
        pairs = shared.pairs(_boxes(here), _boxes(there))
        links |= {Link(True, here[i].spot or "", there[j].spot or "") for i, j in pairs}
    for i, j in shared.pairs(ours.strings, theirs.strings):
        links |= {Link(False, x, y) for x in ours.on_string(i) for y in theirs.on_string(j)}
    return links


def _boxes(boxes: Sequence[ModelBox]) -> Floats:
    return np.array([box.box for box in boxes]).reshape(-1, 4)
