"""Linking the spots that overlapping photos both show, where posing has not located them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Box, Floats
from linepatrol.core.errors import PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.survey.pipeline.locating import Proposals, shown_spots
from linepatrol.survey.record.observations import UNPLACED, Link, ModelBox, PhotoFacts
from linepatrol.survey.store.matching import ToMatch
from linepatrol.survey.store.previews import read_sketch

NEIGHBOURS = 4
"""A photo is compared with this many before it, among those of its tower that have a finding."""


@dataclass(frozen=True, eq=False)
class _Shot:
    """It `is_located` if posing has put all of its spots on strings that count."""

    row: ToMatch
    photo: PhotoFacts
    spots: Sequence[ModelBox]
    is_located: bool

    @property
    def strings(self) -> Floats:
        return _boxes([box for box in self.photo.look.boxes if box.is_reported_string])

    def on_string(self, number: int) -> list[str]:
        """The keys of its spots on one of its `strings`."""
        look = self.photo.look
        index = [i for i, box in enumerate(look.boxes) if box.is_reported_string][number]
        hosts = look.hosts([spot.box for spot in self.spots])
        return [s.spot or "" for s, host in zip(self.spots, hosts, strict=True) if host == index]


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
            placed = located.placings.get(photo.digest, UNPLACED).spots
            places = (placed.get(spot.spot or "") for spot in spots)
            is_located = all(on and on.string in counted and on.along is not None for on in places)
            flagged.append(_Shot(row, photo, spots, is_located))
    runs = [flagged[max(0, i - NEIGHBOURS) : i + 1] for i in range(1, len(flagged))]
    runs = [run for run in runs if any(s.photo.tower_id or not s.row.matched_with for s in run)]
    return _matches(folder, runs) if runs else iter(())


def _matches(folder: Path, runs: Sequence[Sequence[_Shot]]) -> Iterator[set[Link]]:
    """For the last photo of each run."""
    from linepatrol.survey.geometry.overlap import Sketch, overlap  # OpenCV is slow to import

    @lru_cache(32)
    def sketch_of(shot: _Shot) -> Sketch | None:
        with suppress(PhotoError):
            return Sketch.of(read_sketch(folder, shot.row.digest, shot.row.path), shot.row.width)
        return None

    def match(shots: Sequence[_Shot]) -> set[Link]:
        *others, last = shots
        links = set()
        for other in (other for other in others if not (other.is_located and last.is_located)):
            a, b = sketch_of(other), sketch_of(last)
            if not (shared := a and b and overlap(a, b, other.strings, last.strings)):
                continue
            for label in {spot.label for spot in last.spots}:
                theirs, ours = (
                    [s for s in shot.spots if s.label == label] for shot in (other, last)
                )
                pairs = shared.pairs(_boxes(theirs), _boxes(ours))
                links |= {Link(True, theirs[i].spot or "", ours[j].spot or "") for i, j in pairs}
            for i, j in shared.pairs(other.strings, last.strings):
                links |= {Link(False, x, y) for x in other.on_string(i) for y in last.on_string(j)}
        return links

    return in_parallel(match, runs)


def _boxes(boxes: Sequence[ModelBox]) -> Floats:
    return np.array([box.box for box in boxes]).reshape(-1, 4)
