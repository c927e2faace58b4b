"""Weighing each alarm against the other views of its disc."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from linepatrol.core.errors import PhotoError
from linepatrol.inference.platt import scale_scores
from linepatrol.inference.strips import StripLooks
from linepatrol.inference.warped import Warp
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo, unchanged
from linepatrol.survey.pipeline.locating import Proposals
from linepatrol.survey.record.observations import Doubt, ModelBox, PhotoFacts, Point
from linepatrol.survey.record.sightings import View, middle_of
from linepatrol.survey.record.statements import Said
from linepatrol.survey.record.strings import String, gather
from linepatrol.survey.store.matching import ToMatch

FEWEST, MOST = 2, 4
"""Other views that it takes to overrule an alarm, and that are looked at."""
SAME_FACE, AS_CLOSE = 0.7, 0.7
"""A chip shows from one side only. So the other view is within the angle that has the first for its
cosine, and its discs are at least the second times as wide."""
NEAR = 0.8
"""A defect within this many disc widths of the place counts for the alarm."""


def fused(own: float, others: Sequence[float]) -> float:
    """The mean of its score and the best other view's, so one view that bears it out is enough."""
    return (own + max(others)) / 2


def with_doubts(
    photos: Sequence[tuple[ToMatch, PhotoFacts]], proposed: Proposals, model: Model
) -> None:
    """Add to the placings the alarms that other views take under the model's threshold."""
    placed = [replace(p, placing=proposed.placings[p.digest]) for _, p in photos]
    views = [
        View(photo, index, box.flaw)
        for photo in placed
        for index, box in enumerate(photo.look.boxes)
        if (photo.digest, index) in proposed.held and box.is_reported_string
        if photo.run == model.digest
    ]
    paths = {row.digest: row.path for row, _ in photos}
    pixels_of = lru_cache(6)(lambda digest: unchanged(paths[digest], digest))
    for string in gather(views, {s.key: s for s in proposed.strings}, {}, Said([]), ""):
        for view in string.views:
            digest = view.photo.digest
            for alarm in _alarms(view, model):
                with suppress(PhotoError):
                    if doubt := _doubt(alarm, view, string, proposed, model, pixels_of):
                        doubts = {**proposed.placings[digest].doubts, alarm.spot or "": doubt}
                        proposed.placings[digest] = proposed.placings[digest]._replace(
                            doubts=doubts
                        )


def _alarms(view: View, model: Model) -> Iterator[ModelBox]:
    look = view.photo.look
    parts = [box for box in look.boxes if box.spot and box.label in model.classes.parts]
    hosts = look.hosts([box.box for box in parts])
    return (box for box, host in zip(parts, hosts, strict=True) if host == view.index)


def _doubt(
    alarm: ModelBox,
    view: View,
    string: String,
    proposed: Proposals,
    model: Model,
    pixels_of: Callable[[str], Photo],
) -> Doubt | None:
    least, along = (
        model.card.thresholds[alarm.label],
        view.along(middle_of(alarm.box), string.discs),
    )
    if along is None or fused(alarm.score, [0]) >= least:
        return None

    def facing(other: View) -> float:
        ours, theirs = (proposed.held[one.photo.digest, one.index].way for one in (view, other))
        return float(ours @ theirs)

    others = [
        other
        for other in string.showing(along)
        if other.photo is not view.photo and other.width > AS_CLOSE * view.width
        if facing(other) > SAME_FACE
    ]
    places = {other: other.point_at(along, string.discs) for other in string.views}
    # Any view may bear it out, with what the model has already seen there.
    scores = [0, *(_seen(v, places[v], model) for v in places if v.photo is not view.photo)]
    others = sorted(others, key=facing, reverse=True)[:MOST]
    if len(others) < FEWEST or not isinstance(model.looks, StripLooks):
        return None
    for other in others:
        if fused(alarm.score, scores) >= least:
            return None
        photo = pixels_of(other.photo.digest)
        scores.append(look_closely(photo, places[other], other.width, model))
    if (score := fused(alarm.score, scores)) >= least:
        return None
    return Doubt(round(score, 4), sorted(other.photo.digest for other in others))


def _seen(view: View, place: Point, model: Model) -> float:
    parts = (box for box in view.photo.look.boxes if box.label in model.classes.parts)
    near = (p for p in parts if np.hypot(*np.subtract(middle_of(p.box), place)) < NEAR * view.width)
    return max((part.score for part in near), default=0)


def look_closely(photo: Photo, place: Point, width: float, model: Model) -> float:
    """The best chance of any defect around a disc of that `width`."""
    assert isinstance(model.looks, StripLooks)
    close = Warp.close(np.array(place), width, model.looks.strips)
    parts = scale_scores(model.looks.see_closely(close.pixels(photo)), model.card.curves)
    return float(parts.scores.max(initial=0))
