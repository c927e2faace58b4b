"""Writing a search into the survey. What people have decided, and models found, stays as it is."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linepatrol.core.boxes import Detections, inside
from linepatrol.survey.record.observations import Spot, spots_for
from linepatrol.survey.record.searches import Lookalikes, best_scores, standing
from linepatrol.survey.record.statements import UNREVIEWED
from linepatrol.survey.store import concluding
from linepatrol.survey.store.database import Db, now
from linepatrol.survey.store.observations import add_spots, lookalikes_in, spots_in
from linepatrol.survey.store.searches import Marked, ToSearch, add_lookalikes, marked_as

OVERLAP = 0.3
"""A place is a finding's if this share of either box is in the other."""
SAME_SCORE = 0.01
"""A score that moves by less is not written again, or each decision would rewrite them all."""


@dataclass(frozen=True)
class Scan:
    """The `photos` that were searched, best first with their best scores, and the `places` in any.

    No place scores under `least`.
    """

    photos: Sequence[tuple[ToSearch, float]]
    places: Callable[[ToSearch], Detections]
    least: float


@dataclass(frozen=True)
class Proposed:
    """Counts of boxes: those that are `waiting` for a decision, and how that has changed."""

    waiting: int
    new: int
    withdrawn: int
    has_more: bool


def propose(db: Db, label: str, scan: Scan, top: int, keep: Collection[int]) -> Proposed:
    """The `top` places replace the undecided proposals, but for the findings to `keep`."""
    marked = defaultdict(list, marked_as(db, label))
    before: dict[str, list[Lookalikes]] = defaultdict(list)
    for digest, every in lookalikes_in(db, marked).items():
        before[digest] = [one for one in standing(every) if one.label == label]
    proposed = {key for some in before.values() for one in some for key in one.scores}
    loose = {
        mark.key
        for marks in marked.values()
        for mark in marks
        if mark.key in proposed and mark.finding not in keep and not mark.is_reported
        if mark.status == UNREVIEWED and mark.label == label
    }
    chosen, has_more = _best(scan, marked, loose, top)
    caught = {mark.key for marks in marked.values() for mark in marks if mark.is_reported}
    known = defaultdict(list)
    for spot in (spot for spot in spots_in(db, chosen) if spot.label == label):
        is_shown = any(mark.key == spot.key and mark.finding for mark in marked[spot.photo])
        if spot.key in loose or not (is_shown or spot.key in caught):
            known[spot.photo].append(spot)

    at, spots, changed, waiting, withdrawn = now(), list[Spot](), [], set[str](), 0
    for photo, _ in scan.photos:
        if (digest := photo.digest) not in chosen and digest not in before:
            continue
        old, places = best_scores(before[digest]), chosen.get(digest, Detections.of())
        scores = {key: score for key, score in old.items() if key not in loose}
        for key, (box, score, _) in zip(
            spots_for(digest, places, known[digest]), places, strict=True
        ):
            scores[key] = round(score, 3)
            spots.append(Spot(0, key, digest, label, box, at))
            waiting.add(key)
        withdrawn += len(old.keys() - scores.keys())
        if old.keys() != scores.keys() or any(abs(old[k] - scores[k]) >= SAME_SCORE for k in old):
            add_lookalikes(db, digest, label, scores, before[digest])
            changed.append(photo.id)
    add_spots(db, spots)
    concluding.refresh(db, changed)
    held = (mark for marks in marked.values() for mark in marks if mark.finding in keep)
    kept = sum(mark.key in proposed and mark.status == UNREVIEWED for mark in held)
    return Proposed(len(waiting) + kept, len(waiting - proposed), withdrawn, has_more)


def _best(
    scan: Scan, marked: Mapping[str, Sequence[Marked]], loose: Collection[str], top: int
) -> tuple[dict[str, Detections], bool]:
    """By digest; and whether any more would do. Only the photos that can matter are boxed."""
    best: list[tuple[float, str, Detections]] = []
    for photo, peak in scan.photos:
        if peak < scan.least or (len(best) > top and peak <= best[top][0]):
            break
        taken = (m for m in marked.get(photo.digest, ()) if m.finding and m.key not in loose)
        free = _clear_of(scan.places(photo), taken)
        best += [(score, photo.digest, free[i]) for i, score in enumerate(free.scores.tolist())]
        best.sort(key=lambda place: -place[0])
    chosen = defaultdict(list)
    for _, digest, place in best[:top]:
        chosen[digest].append(place)
    return {digest: Detections.join(some) for digest, some in chosen.items()}, len(best) > top


def _clear_of(places: Detections, taken: Iterable[Marked]) -> Detections:
    boxes = np.reshape([mark.box for mark in taken], (-1, 4))
    shared = np.maximum(inside(places.boxes, boxes), inside(boxes, places.boxes).T)
    return places[shared.max(axis=1, initial=0) < OVERLAP]
