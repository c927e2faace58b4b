"""The detector that follows strings: find them, look along each, then closely at each doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import (
    Detections,
    Floats,
    Pixels,
    Size,
    centres,
    clip,
    hosts,
    inside,
    iou,
    moved,
    suppress,
)
from linepatrol.core.classes import Classes
from linepatrol.inference.looks import NESTED, SAME_PART
from linepatrol.inference.network import (
    LOWEST_SCORE,
    MAX_DETECTIONS,
    Array,
    Runner,
    decode,
    half_turn_mean,
)
from linepatrol.inference.tracing import Maps, axis_in, lengthened, lines_in, trace
from linepatrol.inference.traits import framed, kind_at, kind_in, upright_axis, with_visibility
from linepatrol.inference.warped import Warp
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Looks, Strips

SAME_BOX = 0.7
"""The two of a double string have much the same box, so axes tell the rest apart."""
SAME_LINE = 0.2
"""Axes closer than this many disc widths are of one string."""
TENTHS = np.linspace(0.05, 0.95, 10)[:, None]
IN_STRIP = 0.55
"""A twin within this many disc widths shows well enough in the same strip."""
RETRIES, PROMISING = 2, 0.35
"""A poorly placed strip is taken again, if the line in it averages this much."""
VOTE = 0.4
"""Cells whose box has this IoU with a part's have a vote on it."""
SEARCHED = 0.2
"""A string that scores this is searched. If it is too faint to report, a part may bear it out."""
SAME_DEFECT = 0.2
SAME_PIN = 0.35
"""Boxes of pin insulators that have this IoU are of one."""
MOST_CLOSE = 24
"""Close looks a photo, likeliest defects first."""
CENTRAL = 0.2
"""A close look serves whatever lies within this share of its side from its middle."""


@dataclass(frozen=True, eq=False)
class Lead:
    """A place where a string may be. `box` is the first look's, if it saw this very string."""

    axis: Axis
    score: float
    label: str
    box: Floats | None = None
    kind: str = ""


class Traced(NamedTuple):
    """A string in a strip, in pixels of the photo. `support` is the mean of its centre line."""

    axis: Axis
    support: float
    kind: str


@dataclass(frozen=True, eq=False)
class Followed:
    """A string, the strip along it, and the parts that the strip shows, in pixels of the photo.

    A pin insulator has a close square for its strip.
    """

    string: Detections
    strip: Warp
    parts: Detections


@dataclass(frozen=True)
class StripLooks:
    """A detector. It reports a part only on a string that scores at least `least`."""

    graph: Runner
    classes: Classes
    looks: Looks
    strips: Strips
    least: float = 0.0

    def __call__(self, photo: Photo) -> Detections:
        others, followed = self.follow(photo)
        strings = Detections.join(each.string for each in followed)
        parts = self._looked_closer(photo, self.doubts(followed), self._searched(strings))
        # Steel in front makes a string faint, and its defect must not be lost with it.
        scores, on = strings.scores.copy(), hosts(parts, strings)
        is_lost = (on >= 0) & (hosts(parts, strings[scores >= self.least]) < 0)
        np.maximum.at(scores, on[is_lost], parts.scores[is_lost])
        strings = replace(strings, scores=scores)
        seen = strings[scores >= self.least]
        return Detections.join([others, strings, _numbered(parts, seen)]).ranked()[:MAX_DETECTIONS]

    def see(self, pixels: Pixels, least: float | Floats = LOWEST_SCORE) -> tuple[Detections, Maps]:
        """What the network makes of one view, in its pixels. `least` may be one score a class."""
        boxes, scores, maps = self.graph(pixels[None])
        return decode(boxes[0], scores[0], self.classes.names, SAME_BOX, least), Maps.of(maps[0])

    def see_closely(self, pixels: Pixels) -> Detections:
        """The parts in a close look, each boxed by the vote of all the cells that see it.

        Unless the view is plainly sound or plainly damaged, it is averaged with itself upside down.
        """
        boxes, scores, _ = self.graph(pixels[None])
        if self.turns(scores):
            boxes, scores = half_turn_mean(self.graph, pixels[None], boxes, scores)
        likely = np.where(scores[0] >= self._faintest_part, scores[0], 0)
        parts = suppress(decode(boxes[0], likely, self.classes.names, SAME_PART), SAME_PART, NESTED)
        own = likely[:, [self.classes.names.index(name) for name in parts.labels.tolist()]].T
        votes = own * (iou(parts.boxes, boxes[0]) > VOTE)
        return parts.with_boxes(votes @ boxes[0] / (votes.sum(axis=1, keepdims=True) + 1e-12))

    def turns(self, scores: Array) -> bool:
        """Whether a close look with these scores (1, A, classes) is also seen upside down."""
        best = scores[0][:, self._faintest_part < 1].max(initial=0)
        return bool(self.strips.turn <= best <= self.strips.sure)

    @cached_property
    def _faintest_part(self) -> Floats:
        """For each class, the least score that counts in a strip or a close look."""
        return np.where(
            np.isin(self.classes.names, self.classes.parts), self.strips.near_doubt / 2, 2
        )

    def first(self, photo: Photo) -> Warp:
        return Warp.whole(photo.size, self.looks.size)

    def second_views(self, photo: Photo) -> tuple[list[Warp], list[Warp]]:
        """The strips and the close looks that a call would take its parts from."""
        followed = self.follow(photo)[1]
        strings = Detections.join(each.string for each in followed)
        close = self.close_views(self.doubts(followed), self._searched(strings), photo.size)
        return list(dict.fromkeys(each.strip for each in followed)), [view for view, _ in close]

    def follow(self, photo: Photo) -> tuple[Detections, list[Followed]]:
        """What is neither a string nor on one; and each string that its strip bears out."""
        photo.decode()
        whole = self.first(photo)
        searched = [*self.classes.parents, *self.classes.parts]
        least = np.where(np.isin(self.classes.names, searched), self.looks.zoom_score, LOWEST_SCORE)
        first, maps = self.see(whole.pixels(photo), least)
        others = first[~first.among(searched)]
        leads, followed, spent = list(self._leads(first, maps, whole)), list[Followed](), 0
        tried: list[Axis] = []
        while leads and spent < self.looks.max_strings:
            lead = leads.pop(0)
            if any(same_line(lead.axis, axis) for axis in tried):
                continue
            if _is_on_pin(lead, followed):
                continue
            spent += 1
            if lead.kind == "pin" and lead.box is not None:
                followed += self._pin(photo, lead, lead.box)
                continue
            strip, parts, traced = self.along(photo, lead.axis)
            for _ in range(RETRIES):
                if (
                    traced
                    and traced[0].support >= PROMISING
                    and (better := _better(traced[0].axis, strip, self.strips, photo.size))
                ):
                    strip, parts, traced = self.along(photo, better)
            if not traced:
                tried.append(lead.axis)
                continue
            best = traced[0].axis
            if not any(same_line(best, each.string.axes[0]) for each in followed):
                for axis, support, kind in traced:
                    if best.distance(axis.at(axis.length / 2))[0] > IN_STRIP:
                        leads.insert(0, Lead(Axis(axis.path, best.width), lead.score, lead.label))
                    elif not any(same_line(axis, each.string.axes[0]) for each in followed):
                        string = _string(lead, Traced(axis, support, kind), photo.size)
                        followed.append(Followed(string, strip, parts))
                        tried.append(axis)
        return suppress(whole.to_photo(others, photo.size), 0.6), followed

    def along(self, photo: Photo, guess: Axis) -> tuple[Warp, Detections, list[Traced]]:
        """The strip along `guess`, its parts, and the strings in it."""
        strip = Warp.along(guess, self.strips.suited(guess.width, photo.size))
        parts, maps = self.see(pixels := strip.pixels(photo), self._faintest_part)
        traced = [
            Traced(shown.from_left(), support, kind_at(maps, axis.at(TENTHS * axis.length)))
            for axis, support in trace(maps, guess.moved(strip.matrix))
            if (shown := with_visibility(axis, maps, pixels).moved(strip.back).within(photo.size))
        ]
        return strip, strip.to_photo(suppress(parts, SAME_PART, NESTED), photo.size), traced

    def _pin(self, photo: Photo, lead: Lead, box: Floats) -> list[Followed]:
        """A pin has no line to follow, so it must get a box again in a close square.

        It scores the lower of the two, since from close up any dark lump can pass for one.
        """
        view = Warp.close(centres(box), upright_axis(box).width, self.strips)
        is_own = np.equal(self.classes.names, lead.label)
        least = np.where(is_own, self.looks.zoom_score / 10, self._faintest_part)
        closer, maps = self.see(pixels := view.pixels(photo), least)
        pins = closer.only([lead.label])
        pins = pins[iou(pins.boxes, moved(box[None], view.matrix))[:, 0] >= SAME_PIN][:1]
        if not len(pins):
            return []
        axis = with_visibility(axis_in(pins.boxes[0], maps), maps, pixels).moved(view.back)
        boxes = clip((moved(pins.boxes, view.back) + box) / 2, photo.size)
        pin = Detections.of(boxes, [lead.label], np.minimum(lead.score, pins.scores))
        pin = replace(pin, kind=np.array([lead.kind]))
        parts = suppress(closer.only(self.classes.parts), SAME_PART, NESTED)
        pin = pin.with_axes([framed(axis.from_left(), photo.size, beyond=0)])
        return [Followed(pin, view, view.to_photo(parts, photo.size))]

    def doubts(self, followed: list[Followed]) -> Detections:
        """The parts that the strips show on their own strings, best first."""
        sure = [each for each in followed if len(self._searched(each.string))]
        parts = Detections.join(each.parts[hosts(each.parts, each.string) >= 0] for each in sure)
        return suppress(parts, SAME_PART, NESTED)

    def close_views(
        self, doubts: Detections, strings: Detections, photo: Size
    ) -> list[tuple[Warp, list[int]]]:
        """Each with the indices of the `doubts` that it is to settle."""
        views: list[tuple[Warp, list[int]]] = []
        middles, on = centres(doubts.boxes), hosts(doubts, strings)
        least = [self.strips.suited(axis.width, photo).doubt for axis in strings.axes]
        waiting = doubts.scores >= np.array([*least, np.inf])[on]
        while waiting.any() and len(views) < MOST_CLOSE:
            best = int(waiting.argmax())
            view = Warp.close(middles[best], strings.axes[on[best]].width, self.strips)
            apart = np.abs(middles - middles[best]).max(axis=1) * view.matrix[0, 0]
            served = waiting & (apart <= CENTRAL * self.strips.close_size)
            views.append((view, np.flatnonzero(served).tolist()))
            waiting &= ~served
        return views

    def _searched(self, strings: Detections) -> Detections:
        return strings[strings.scores >= min(self.least, SEARCHED)]

    def _leads(self, first: Detections, maps: Maps, whole: Warp) -> Iterator[Lead]:
        """The likely strings. Then lines and parts that may be on a string that got no box."""
        back = whole.back
        strings = first.only(self.classes.parents)[: 2 * self.looks.max_strings]
        axes = [lengthened(axis_in(box, maps), maps) for box in strings.boxes]
        for axis, (box, score, label) in zip(axes, strings, strict=True):
            there, kind = np.multiply(box, np.tile(np.diag(back), 2)), kind_in(maps, np.array(box))
            yield Lead(axis.moved(back), score, label, there, kind)
        for axis, mean in lines_in(maps)[: self.looks.max_strings]:
            if not any(same_line(axis, other) for other in axes):
                yield Lead(axis.moved(back), mean / 2, self.classes.parents[0])
        parts = suppress(first.only(self.classes.parts), SAME_PART)
        for box, score, label in parts[hosts(parts, strings.with_axes(axes)) < 0][:MOST_CLOSE]:
            stub, parent = axis_in(np.array(box), maps), self.classes.root[label].part_of
            ends = stub.at(stub.length / 2 + np.array([-1.5, 1.5]) * stub.width)
            yield Lead(Axis(ends, stub.width).moved(back), score, parent or "")

    def _looked_closer(self, photo: Photo, doubts: Detections, strings: Detections) -> Detections:
        """Each part scores the mean of its strip and its close look, which also gives its box.

        One that was too faint or too late for a close look keeps its strip's score.
        """
        boxes, scores, added = doubts.boxes.copy(), doubts.scores.copy(), []
        for view, served in self.close_views(doubts, strings, photo.size):
            closer = self.see_closely(view.pixels(photo))
            off_centre = np.abs(centres(closer.boxes) / self.strips.close_size - 0.5).max(axis=1)
            closer = view.to_photo(closer[off_centre < 2 * CENTRAL], photo.size)
            overlap = iou(doubts.boxes, closer.boxes) * (doubts.labels[:, None] == closer.labels)
            for i in served:
                votes = closer.scores * (overlap[i] >= SAME_DEFECT)
                scores[i] = (scores[i] + (vote := votes.max(initial=0))) / 2
                if vote > doubts.scores[i] / 3:
                    boxes[i] = closer.boxes[votes.argmax()]
            new = closer[overlap.max(axis=0, initial=0) < SAME_DEFECT]
            added.append(replace(new, scores=new.scores / 2))
        parts = Detections.join([replace(doubts, boxes=boxes, scores=scores), *added])
        return suppress(parts[parts.scores >= LOWEST_SCORE], SAME_PART, NESTED)


def same_line(axis: Axis, other: Axis) -> bool:
    """Whether most of `axis` runs along `other`."""
    if not 0.5 < axis.width / other.width < 2:
        return False
    points = axis.path[0] + TENTHS * (axis.path[-1] - axis.path[0])
    return bool(np.count_nonzero(other.distance(points) < SAME_LINE) >= 6)


def _is_on_pin(lead: Lead, followed: list[Followed]) -> bool:
    """Whether most of it lies on a pin insulator that is found already, or closely around one."""
    pins = [each.string.boxes[0] for each in followed if each.string.kind[0] == "pin"]
    if not pins:
        return False
    box, others = (lead.axis.box() if lead.box is None else lead.box)[None], np.array(pins)
    return bool(inside(box, others).max() > SAME_BOX or iou(box, others).max() > 0.5)


def _better(axis: Axis, strip: Warp, strips: Strips, photo: Size) -> Axis | None:
    """Where to look instead, if the strip cuts the string off or shows it at the wrong size."""
    seen = axis.moved(strip.matrix)
    room = np.minimum(seen.ends, strip.size - seen.ends) / seen.width
    is_cut = room[:, 0] < 0.15
    if (
        not is_cut.any()
        and room[:, 1].min() > 0.45
        and 0.7 * strips.disc < seen.width < 1.4 * strips.near_disc
    ):
        return None
    before, after = is_cut * max(axis.length / 2, 2 * axis.width)
    return Axis(axis.at([-before, axis.length + after]), axis.width).within(photo)


def _string(lead: Lead, traced: Traced, photo: Size) -> Detections:
    """Its discs are counted only if the photo shows both of its ends."""
    axis, support, kind = traced
    box = axis.box(photo)
    if lead.box is not None and iou(box[None], lead.box[None])[0, 0] > 0.6:
        box = ((box + lead.box) / 2).clip(0, [*photo, *photo])
    is_cut = np.minimum(axis.ends, photo - axis.ends).min() < 0.3 * axis.width
    if is_cut or kind in ("composite", "pin"):
        axis = replace(axis, discs=None)
    count = 0 if axis.discs is None else len(axis.discs)
    string = Detections.of([box], [lead.label], [np.sqrt(lead.score) * support])
    string = replace(string, discs=np.array([count]), kind=np.array([kind]))
    return string.with_axes([framed(axis, photo)])


def _numbered(parts: Detections, strings: Detections) -> Detections:
    """Those that are on a string, each with its disc where the string's are counted."""
    on, disc = hosts(parts, strings), np.zeros(len(parts), np.intp)
    for i in np.flatnonzero(on >= 0):
        if (discs := strings.axes[on[i]].discs) is not None:
            along = (discs - centres(parts.boxes[i])) @ strings.axes[on[i]].frame[0]
            disc[i] = np.abs(along).argmin() + 1
    return replace(parts, disc=disc)[on >= 0]
