"""Joining the spots that overlapping photos both show, where posing has not located them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from linepatrol.core.boxes import Detections, Floats
from linepatrol.core.errors import PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.survey.matching.merging import merge_findings, merge_strings
from linepatrol.survey.store.database import writing
from linepatrol.survey.store.previews import read_sketch
from linepatrol.survey.store.schema import box_of, is_shown, sightings, spots, strings
from linepatrol.survey.store.spots import on_strings, strings_in

NEIGHBOURS = 4
"""A photo is compared with this many before it, among those of its tower that have a finding."""
Row = sa.Row[Any]
Pairs = list[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class _Shot:
    """It `is_located` if posing has put all of its spots on strings that count."""

    photo: Row
    path: Path
    strings: Detections
    spots: Sequence[Row]
    is_located: bool

    def boxes(self, label: str) -> tuple[list[Row], Floats]:
        labelled = [spot for spot in self.spots if spot.seen_as == label]
        return labelled, np.array(list(map(box_of, labelled))).reshape(-1, 4)


def join_overlapping(
    engine: sa.Engine,
    folder: Path,
    photos: Sequence[Row],
    paths: Sequence[Path],
    update: Callable[[], None],
) -> None:
    """`photos` are in the order taken. Those with no tower are matched only when they are new."""
    flagged = [(row, path) for row, path in zip(photos, paths, strict=True) if row.spots]
    runs = [flagged[max(0, i - NEIGHBOURS) : i + 1] for i in range(1, len(flagged))]
    runs = [run for run in runs if any(row.tower_id or not row.matched_with for row, _ in run)]
    for same_defect, same_string in _matches(engine, folder, runs) if runs else ():
        if same_defect or same_string:
            with writing(engine) as db:
                for pair in same_defect:
                    merge_findings(db, pair)
                for pair in same_string:
                    merge_strings(db, pair)
        update()


def _matches(
    engine: sa.Engine, folder: Path, runs: Sequence[Sequence[tuple[Row, Path]]]
) -> Iterator[tuple[Pairs, Pairs]]:
    """For the last photo of each run, the pairs of spots of one defect, and of one string."""
    from linepatrol.survey.matching.overlap import Sketch, overlap  # OpenCV is slow to import

    @lru_cache(32)
    def shot_of(photo: Row, path: Path) -> _Shot:
        by_model = sa.select(sightings.c.label).where(
            sightings.c.photo_id == photo.id,
            sightings.c.run_id == photo.run_id,
            sightings.c.spot_id == spots.c.id,
        )
        label = sa.func.coalesce(by_model.limit(1).scalar_subquery(), spots.c.label)
        query = sa.select(spots, label.label("seen_as"), strings.c.counted)
        query = query.outerjoin(strings, strings.c.id == spots.c.located_on)
        with engine.begin() as db:
            own = db.execute(query.where(spots.c.photo_id == photo.id, is_shown)).all()
            is_located = all(spot.counted and spot.along is not None for spot in own)
            return _Shot(photo, path, strings_in(db, photo.id), own, is_located)

    @lru_cache(32)
    def sketch_of(shot: _Shot) -> Sketch | None:
        with suppress(PhotoError):
            return Sketch.of(read_sketch(folder, shot.photo.digest, shot.path), shot.photo.width)
        return None

    def match(shots: Sequence[_Shot]) -> tuple[Pairs, Pairs]:
        *others, last = shots
        defects, same_string = [], []
        for other in (other for other in others if not (other.is_located and last.is_located)):
            a, b = sketch_of(other), sketch_of(last)
            if not (shared := a and b and overlap(a, b, other.strings.boxes, last.strings.boxes)):
                continue
            for label in {spot.seen_as for spot in last.spots}:
                (theirs, in_a), (ours, in_b) = other.boxes(label), last.boxes(label)
                defects += [(theirs[i].id, ours[j].id) for i, j in shared.pairs(in_a, in_b)]
            for i, j in shared.pairs(other.strings.boxes, last.strings.boxes):
                same_string += [(x, y) for x in _on(other, i) for y in _on(last, j)]
        return sorted(defects), same_string

    return in_parallel(match, ([shot_of(*photo) for photo in run] for run in runs))


def _on(shot: _Shot, string: int) -> list[int]:
    places = on_strings(list(map(box_of, shot.spots)), shot.strings)
    return [spot.id for spot, place in zip(shot.spots, places, strict=True) if place == string]
