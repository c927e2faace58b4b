"""A search by example: from a label's decided boxes to proposals in all of a survey's photos."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from linepatrol.core.boxes import Detections
from linepatrol.core.errors import InputError
from linepatrol.core.progress import OnProgress, quiet, tracked
from linepatrol.core.wording import counted
from linepatrol.inference.examples import Example, distinct, example_of
from linepatrol.model.lessons import Lesson
from linepatrol.survey.pipeline.describing import Backbone, Features
from linepatrol.survey.pipeline.proposing import Scan, propose
from linepatrol.survey.record.searches import Search
from linepatrol.survey.record.statements import CONFIRMED, UNREVIEWED
from linepatrol.survey.record.survey import Unread
from linepatrol.survey.store.database import Db, Engine, writing
from linepatrol.survey.store.searches import (
    Marked,
    ToSearch,
    add_search,
    marked_as,
    photos_to_search,
)

if TYPE_CHECKING:
    from linepatrol.inference.likeness import Likeness

log = logging.getLogger(__name__)
TOP = 200
"""The most proposals of one label that wait for a decision, unless another number is given."""
SAMPLE = 100
"""Photos that show what is usual in a survey."""
Transaction = Callable[[], AbstractContextManager[Db]]


@dataclass(frozen=True)
class Query:
    """`lessons` add their examples to the survey's own. The findings to `keep` are on show."""

    label: str
    lessons: Sequence[Lesson] = ()
    top: int = TOP
    keep: Collection[int] = ()


@dataclass(frozen=True)
class Searched:
    """A search of so many `photos`, from so many confirmed `examples` and `rejected` boxes.

    `proposed` boxes now wait for a decision, of which some are `new`. It `has_more` if further
    places are as like the examples, and will be proposed as these are decided.
    """

    label: str
    examples: int
    rejected: int
    photos: int
    not_searched: list[Unread]
    proposed: int
    new: int
    withdrawn: int
    has_more: bool

    def __str__(self) -> str:
        more = " More will follow as these are decided." if self.has_more else ""
        unread = counted(len(self.not_searched), "photo")
        return (
            f"Searched {counted(self.photos, 'photo')} for {self.label}, from"
            f" {counted(self.examples, 'example')} and {self.rejected} rejected:"
            f" {counted(self.proposed, 'proposal')} to review ({self.new} new, {self.withdrawn}"
            f" withdrawn).{more}{f' {unread} could not be read.' if self.not_searched else ''}"
        )


def run_search(
    reading: Transaction,
    changing: Transaction,
    features: Features,
    query: Query,
    on_progress: OnProgress = quiet,
    on_learnt: Callable[[Sequence[Example], float], None] | None = None,
) -> Searched:
    """`on_learnt` gets the examples, and the score from which they propose a place."""
    from linepatrol.inference.likeness import Likeness  # OpenCV is slow to import

    label, lessons = query.label, [one for one in query.lessons if one.label == query.label]
    with reading() as db:
        photos, marked = photos_to_search(db), marked_as(db, label)
    # The examples come first, so that no one waits an hour to hear that there are none.
    features.fill([photo for photo in photos if _decided(marked, photo)], on_progress)
    taught = [example for lesson in lessons for example in lesson.examples]
    examples = distinct([*taught, *_examples(photos, marked, label, features)])
    if not (wanted := sum(example.is_wanted for example in examples)):
        unread = next(iter(features.unread.values()), None)
        raise InputError(
            f"The examples of {label} can't be read: {unread.photo}: {unread.reason}."
            if unread
            else f"No photo of this flight has a confirmed {label}. Draw or confirm one first."
        )
    features.fill(photos, on_progress)
    if not (usual := list(islice(filter(None, map(features.of, photos)), SAMPLE))):
        raise InputError("None of the survey's photos can be read. `linepatrol relink` finds them.")
    likeness = Likeness(examples, usual)
    scan = _scan(likeness, photos, label, features, on_progress)
    searched = len(scan.photos)
    with changing() as db:
        done = propose(db, label, scan, query.top, query.keep)
        add_search(db, Search(label, wanted, searched, [lesson.name for lesson in lessons]))
    if on_learnt:
        on_learnt(examples, scan.least)
    unsearched = sorted(features.unread.values(), key=lambda file: file.photo)
    counts = done.waiting, done.new, done.withdrawn, done.has_more
    return Searched(label, wanted, len(examples) - wanted, searched, unsearched, *counts)


def search_as_taught(
    engine: Engine, folder: Path, lessons: Sequence[Lesson], on_progress: OnProgress
) -> None:
    """For `inspect`, which never downloads."""
    with engine.begin() as db:
        if not lessons or not photos_to_search(db):
            return
    search = partial(run_search, engine.begin, partial(writing, engine))
    for label in dict.fromkeys(lesson.label for lesson in lessons):
        try:
            log.info(str(search(Features(folder, Backbone()), Query(label, lessons), on_progress)))
        except InputError as error:
            if "download" not in error.parameters:
                raise
            raise InputError(
                f"The photos are inspected, but not searched for {label}, since the DINOv2 network"
                f" is not on this computer. `linepatrol search {folder} --label '{label}'"
                " --download` gets it (88 MB). Then inspect again."
            ) from None


def score_of(likeness: float) -> float:
    """From 0 to 1, and a half for a place that is as the examples are."""
    return likeness / (1 + likeness)


def _decided(marked: Mapping[str, list[Marked]], photo: ToSearch) -> list[Marked]:
    return [m for m in marked.get(photo.digest, ()) if m.finding and m.status != UNREVIEWED]


def _examples(
    photos: Sequence[ToSearch], marked: Mapping[str, list[Marked]], label: str, features: Features
) -> Iterator[Example]:
    """What was given another label counts as rejected."""
    for photo in photos:
        if (marks := _decided(marked, photo)) and (grids := features.of(photo)):
            for mark in marks:
                x1, y1, x2, y2 = np.divide(mark.box, photo.size * 2).tolist()
                is_wanted = mark.status == CONFIRMED and mark.label == label
                yield example_of(grids, (x1, y1, x2, y2), is_wanted)


def _scan(
    likeness: "Likeness",
    photos: Sequence[ToSearch],
    label: str,
    features: Features,
    on_progress: OnProgress,
) -> Scan:
    heats = {
        photo: likeness.heat(grids)
        for photo in tracked(photos, "searching", len(photos), on_progress)
        if (grids := features.of(photo))
    }

    def places(photo: ToSearch) -> Detections:
        found = list(likeness.places(heats[photo]))
        boxes = [np.multiply(box, photo.size * 2) for box, _ in found]
        return Detections.of(boxes, [label] * len(found), [score_of(peak) for _, peak in found])

    peaks = [(photo, score_of(float(heat.max(initial=0)))) for photo, heat in heats.items()]
    return Scan(sorted(peaks, key=lambda pair: -pair[1]), places, score_of(likeness.least))
