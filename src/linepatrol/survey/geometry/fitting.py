"""From tracks to strings: parting doubles, refining, and lining each sighting up on its string."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linepatrol.core.boxes import Floats, Mask
from linepatrol.survey.geometry import directions, tags
from linepatrol.survey.geometry.cameras import project, unit
from linepatrol.survey.geometry.refining import Indices, crossings, ends_of, misses, refine
from linepatrol.survey.geometry.shots import Shot, Sightings, mirrored
from linepatrol.survey.geometry.tracking import Tracker, usual_count

ON_ROD, AT_END, AS_WIDE = 0.45, 0.45, 0.4
"""Misses that a sighting may have and still lie on a rod: in disc widths, and as a log."""
BROADSIDE = 0.4
"""The sine of a ray's angle to a string, over which it tells the place along it."""
HELD = 3
"""So many strings, each with so many views, hold a camera."""
MOST_OF_IT = 0.9
MARKS = np.linspace(0, 1, 5)
_TURNS = np.radians(np.arange(0, 180, 10))
_LEVEL = np.column_stack([np.sin(_TURNS), np.cos(_TURNS), 0 * _TURNS])


@dataclass(frozen=True, eq=False)
class Seen:
    """The string numbered `index` in a `shot`. `way` leads to it from the camera.

    `marks` are the places along the rod, from 0 to 1, of points evenly spaced between its `ends`.
    They are only a guess unless it `is_lined_up`. If it `is_held`, other strings in the photo leave
    no doubt which one it is.
    """

    shot: int
    index: int
    ends: Floats
    marks: Floats
    is_lined_up: bool
    is_held: bool
    way: Floats


class Fit:
    """The refined `cameras` and `rods`. Each rod has the track that it came of in `sets`.

    Each sighting has its photo, its index there and its string, which is -1 if it has none. One
    that `is_guessed` shows only one string of a double, and is taken for the nearer.
    """

    def __init__(self, shots: Sequence[Shot], tracker: Tracker) -> None:
        self.shots, self.tracker, self.cameras = shots, tracker, tracker.cameras
        self.seen = Sightings.join([shot.sightings for shot in shots])
        self.photos = np.repeat(np.arange(len(shots)), [len(shot.strings) for shot in shots])
        self.indices = np.arange(len(self.photos)) - np.searchsorted(self.photos, self.photos)
        self.reported = np.concatenate([shot.reported for shot in shots])
        self.certain = np.concatenate([shot.certain for shot in shots])
        self.strings, self.is_guessed = np.full(len(self.photos), -1), self.photos < 0
        self.sets: list[int] = []
        self.rods = np.array(
            [rod for track in range(len(tracker.tracks)) for rod in self._rods(track)]
        )
        self.discs = np.array([_count(tracker.tracks[track].discs) for track in self.sets])
        self._refine()
        if self._absorb():
            self._refine()

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rods), len(self.shots)

    def _rods(self, number: int) -> Iterator[Floats]:
        """A track is of as many strings as half of its photos show side by side."""
        track, centre = self.tracker.tracks[number], self.tracker.places[number]
        views = [
            np.searchsorted(self.photos, photo) + np.array(self.shots[photo].members[i])
            for photo, i in track.sightings.items()
        ]
        count, way = sorted(map(len, views))[len(views) // 2], directions.likeliest(track.ways)
        whole = [view for view in views if len(view) == count]
        rod, step = self._rod(np.concatenate(whole), centre, way), np.zeros(3)
        if count > 1:
            step = self._step(whole, rod)
        for view in (view for view in views if len(view) <= count):
            camera = self.cameras[self.photos[view[0]]]
            across = self.seen.across[view[0]]
            drawn = np.diff(project(camera, centre + np.outer([0, 1], step))[0], axis=0)[0] @ across
            ranks = np.argsort(np.argsort(self.seen.middles[view] @ across * np.sign(drawn or 1)))
            is_last_nearer = step @ (camera[:3] - centre) > 0
            self.strings[view] = len(self.sets) + ranks + (count - len(view)) * is_last_nearer
            self.is_guessed[view] = len(view) < count
        for rank in range(count):
            self.sets.append(number)
            yield np.concatenate([centre + step * (rank - (count - 1) / 2), rod[3:]])

    def _rod(self, own: Indices, centre: Floats, way: Floats) -> Floats:
        """As long as its longer views make it, and as wide as they do on average."""
        pixels, scale = project(self.cameras[self.photos[own]], centre + np.outer([-0.5, 0.5], way))
        width = np.median(self.seen.widths[own] / scale.mean(axis=1))
        drawn = np.linalg.norm(pixels[:, 1] - pixels[:, 0], axis=1).clip(0.3 * scale.mean(axis=1))
        length = np.quantile(np.linalg.norm(self.seen.spans[own], axis=1) / drawn, 0.7)
        return np.array([*centre, *way * max(length, width) / 2, np.log(width)])

    def _step(self, views: Sequence[Indices], rod: Floats) -> Floats:
        """From one string of a set to the next. They are level, and square to their length."""
        firsts = np.array([view[0] for view in views])
        across, way = self.seen.across[firsts], unit(rod[3:6])
        gaps = [np.ptp(self.seen.middles[v] @ a) for v, a in zip(views, across, strict=True)]
        points = rod[:3] + np.vstack([np.zeros(3), _LEVEL])
        pixels, scale = project(self.cameras[self.photos[firsts]], points)
        drawn = np.abs(((pixels[:, 1:] - pixels[:, :1]) * across[:, None]).sum(-1)) / scale[:, :1]
        usual, seen = 1.6 * np.exp(rod[6]), gaps / scale[:, 0] / (len(views[0]) - 1)
        cost = np.square((usual * drawn - seen[:, None]) / 0.1).sum(axis=0)
        return np.asarray(usual * _LEVEL[(cost + np.square(_LEVEL @ way / 0.1)).argmin()])

    def _refine(self) -> None:
        used, every = np.flatnonzero((self.strings >= 0) & ~self.is_guessed), self.seen
        errors = np.array([tags.own_errors(shot, self.tracker.trust) for shot in self.shots])
        errors = 1.5 * np.insert(errors, 5, tags.DEGREE, axis=1)
        # A view that does not count the discs may be whole too.
        is_whole = (every.discs == self.discs[self.strings]) | (every.discs == 0)
        places = self.photos[used], self.strings[used]
        self.cameras, self.rods = refine(
            self.cameras, errors, self.rods, every.only(used), *places, is_whole[used]
        )
        self.misses = misses(self.cameras[self.photos], self.rods[self.strings], every)
        self.is_on = (self.strings >= 0) & ~self.is_guessed & self._lies_on(self.misses)
        self.views = np.bincount(self.strings[used], minlength=len(self.rods))
        is_tie = self.is_on & (self.views[self.strings] >= HELD)
        tying = np.zeros((len(self.shots), len(self.tracker.tracks)), bool)
        tying[self.photos[is_tie], np.array(self.sets)[self.strings[is_tie]]] = True
        self.ties = tying.sum(axis=1)

    def _lies_on(self, missed: Floats) -> Mask:
        slack = np.where(self.seen.is_boxed, 2.5, 1)
        is_beside = np.abs(missed[..., :2]).max(axis=-1) < ON_ROD * slack
        is_within = missed[..., 2:4].clip(0).sum(axis=-1) < 0.4 * self.seen.lengths + AT_END
        return np.asarray(is_beside & is_within & (np.abs(missed[..., 4]) < AS_WIDE * slack))

    def _absorb(self) -> bool:
        """What lies on one stronger string in all its photos is a piece or a poor view of that."""
        rods, before = self.rods[:, None].repeat(len(self.photos), 1), self.strings.copy()
        lies_on = self._lies_on(misses(self.cameras[self.photos][None], rods, self.seen))
        is_loose = ~self.is_on & (self.ties[self.photos] > 1)
        pieces = [(np.array([i]), 1) for i in np.flatnonzero(is_loose)]
        for string in np.argsort(self.views, kind="stable").tolist():
            pieces.append((np.flatnonzero((before == string) & ~is_loose), self.views[string]))
        for own, views in pieces:
            is_beside = np.isin(self.photos, self.photos[own][self.certain[own]]) & self.certain
            may = lies_on[:, own].all(axis=1) & (self.views > views)
            may[self.strings[is_beside & self.is_on]] = False
            if len(own) and may.sum() == 1:
                self.strings[own], self.is_guessed[own] = may.argmax(), False
                is_loose[own] = False
        return bool((self.strings != before).any())

    def sightings(self, string: int) -> list[Seen]:
        """If no view is lined up, the one that shows the most of it is taken for all of it."""
        own = np.flatnonzero(self.strings == string).tolist()
        every = {i: self._seen(i) for i in own}
        whole = [i for i in own if not self.seen.is_cut[i].any() and not self.is_guessed[i]]
        if not any(every[i].is_lined_up and self.reported[i] for i in own) and whole:
            i = max(whole, key=lambda i: (self.reported[i], np.ptp(every[i].marks)))
            if np.ptp(marks := every[i].marks) > MOST_OF_IT:
                marks = (marks - marks.min()) / np.ptp(marks)
                every[i] = replace(every[i], marks=marks, is_lined_up=True, is_held=False)
        return list(every.values())

    def _seen(self, i: int) -> Seen:
        photo, string, seen = int(self.photos[i]), self.strings[i], self.seen
        camera, rod = self.cameras[photo], self.rods[string]
        ends, way = seen.ends[i], unit(rod[:3] - camera[:3])
        if seen.is_boxed[i]:
            drawn = np.diff(project(camera, ends_of(rod))[0], axis=0)
            ends = mirrored(ends) if drawn.prod() * seen.spans[i].prod() < 0 else ends
        marks = crossings(camera, rod, ends[0] + MARKS[:, None] * (ends[1] - ends[0]))
        fits = (np.abs(self.misses[i, 2:4]) < AT_END * (1 + seen.is_boxed[i])).all()
        is_whole = (
            bool(fits and not seen.is_cut[i].any()) or 0 < seen.discs[i] == self.discs[string]
        )
        is_alone = self.views[string] == 1 and not self.is_guessed[i]
        is_broadside = np.linalg.norm(np.cross(way, unit(rod[3:6]))) > BROADSIDE
        is_held = bool(self.ties[photo] >= HELD and self.is_on[i])
        # With little else in view, a camera can slide along a string until any piece of it fits.
        is_lined_up = is_alone or (self.is_on[i] and (is_whole or (is_held and is_broadside)))
        if is_alone or not is_broadside or abs(marks[-1] - marks[0]) < 0.05:
            marks = MARKS if marks[-1] >= marks[0] else MARKS[::-1]
        elif is_whole and not seen.is_boxed[i]:
            marks = (marks - marks.min()) / np.ptp(marks)
        ends = ends + np.divide(self.shots[photo].size, 2)
        return Seen(photo, int(self.indices[i]), ends, marks, bool(is_lined_up), is_held, way)


def _count(counts: Counter[int]) -> int:
    """Steel at an end takes discs from most views alike, so a clearly higher count stands.

    That is unless three views agree against it, or it is so high that skirts were counted.
    """
    usual = usual_count(counts)
    higher = Counter({n: views for n, views in counts.items() if usual + 1 < n < 1.6 * usual})
    return usual if counts[usual] > 2 or not higher else usual_count(higher)
