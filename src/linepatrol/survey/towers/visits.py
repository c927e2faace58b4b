"""Cutting a flight into visits, and choosing the tower of each.

No photo decides alone. Each gives every nearby tower a cost, and the run of photos takes the
cheapest path through the towers (Viterbi), paying to change tower. So a drone that circles one
tower stays with it while it passes close to the parallel line's.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.photos.earth import bearing, in_space, metres, middle, nearest, turn

REACH = 100
"""Metres that a photo can be from its tower, unless the user says otherwise."""
PAUSE, JUMP = 300, 60
"""Seconds or metres between two photos that always end a visit."""
SITE = 50
"""Without a list, a visit stays within this many metres of its own middle."""
CANDIDATES = 4
YAW_ERROR, ARM = 25, 8
"""Degrees that a compass can be off, and metres from a tower's centre to its strings."""
DOWNWARD = -70
LOOKS_AWAY, LASER_HIT, LASER_SHORT = 4.0, 1.0, 2.0
CHANGE, CHANGE_AFTER_PAUSE = 5.0, 1.5
CLEAR = 0.6
"""The least lead over the next tower, in cost a photo, that leaves no doubt."""


class Tagged(NamedTuple):
    """A photo's tags. The target is the laser's, and `folder_tower` the id that a folder names."""

    id: int
    path: Path
    taken: datetime | None
    latitude: float | None
    longitude: float | None
    yaw: float | None
    pitch: float | None
    target_latitude: float | None
    target_longitude: float | None
    folder_tower: int | None


@dataclass(frozen=True)
class Flight:
    """Photos in the order taken, folder by folder. What a photo doesn't say is NaN."""

    folders: list[object]
    seconds: Floats
    places: Floats
    yaws: Floats
    pitches: Floats
    targets: Floats


@dataclass(frozen=True)
class Visit:
    """`tower` and `rival` are indices in the list. `doubt` may name the rival as {}."""

    photos: list[int]
    tower: int | None = None
    doubt: str | None = None
    rival: int | None = None


def with_dropouts_filled(flight: Flight) -> Flight:
    """A photo with no GPS fix, between two that were taken together, was taken between them."""
    places = flight.places.copy()
    for before, after in pairwise(np.flatnonzero(~np.isnan(places[:, 0])).tolist()):
        if (
            after > before + 1
            and flight.folders[before] == flight.folders[after]
            and not flight.seconds[after] - flight.seconds[before] > PAUSE
            and metres(places[before], places[after]) <= JUMP
        ):
            places[before + 1 : after] = middle(places[[before, after]])
    return replace(flight, places=places)


def sites(flight: Flight) -> Iterator[Visit]:
    """Visits by time and position alone."""
    points = in_space(flight.places)
    for stretch in _stretches(flight):
        photos: list[int] = []
        total, count = np.zeros(3), 0
        for i in stretch:
            if not np.isnan(points[i, 0]):
                if count and np.linalg.norm(points[i] - total / count) > SITE:
                    yield Visit(photos)
                    photos, total, count = [], np.zeros(3), 0
                total, count = total + points[i], count + 1
            photos.append(i)
        yield Visit(photos)


def visits(flight: Flight, towers: Floats, reach: float) -> Iterator[Visit]:
    evidence = _Evidence(flight, towers, reach)
    for stretch in _stretches(flight):
        for is_near, run in groupby(stretch, lambda i: bool(evidence.costs[i])):
            photos = list(run)
            if not is_near:
                is_placed = not np.isnan(flight.places[photos[0], 0])
                far = f"no listed tower is within {reach:g} m"
                yield Visit(photos, doubt=far if is_placed else "the photos have no position")
                continue
            path = _cheapest([evidence.costs[i] for i in photos], np.diff(flight.seconds[photos]))
            for tower, steps in groupby(zip(path, photos, strict=True), lambda step: step[0]):
                yield evidence.judged([i for _, i in steps], tower)


def _stretches(flight: Flight) -> Iterator[list[int]]:
    gaps, jumps = np.diff(flight.seconds), metres(flight.places[1:], flight.places[:-1])
    placed, start = ~np.isnan(flight.places[:, 0]), 0
    ends = (gaps > PAUSE) | (jumps > JUMP) | (placed[1:] != placed[:-1])
    for i, folder in enumerate(flight.folders):
        if i == len(ends) or ends[i] or flight.folders[i + 1] != folder:
            yield list(range(start, i + 1))
            start = i + 1


def _cheapest(costs: list[dict[int, float]], gaps: Floats) -> list[int]:
    usual = np.median(gaps[~np.isnan(gaps)]) if not np.isnan(gaps).all() else np.inf
    totals, back = costs[0], []
    for options, gap in zip(costs[1:], gaps.tolist(), strict=True):
        best = min(totals, key=totals.__getitem__)
        changed = totals[best] + (CHANGE_AFTER_PAUSE if gap > max(3 * usual, 10) else CHANGE)
        back.append({t: t if totals.get(t, np.inf) <= changed else best for t in options})
        totals = {t: cost + min(totals.get(t, np.inf), changed) for t, cost in options.items()}
    path = [min(totals, key=totals.__getitem__)]
    for step in reversed(back):
        path.append(step[path[-1]])
    return path[::-1]


class _Evidence:
    """What each photo says of each tower within reach."""

    def __init__(self, flight: Flight, towers: Floats, reach: float) -> None:
        cameras, self.reach = np.nan_to_num(flight.places), reach
        away, near = nearest(cameras, towers, CANDIDATES)
        away[np.isnan(flight.places[:, 0])] = np.inf
        # The laser's target is worked out from the yaw, so if the two disagree, both are suspect.
        ranges = metres(cameras, flight.targets)
        off_beam = np.abs(turn(bearing(cameras, flight.targets), flight.yaws))
        is_suspect = (off_beam > YAW_ERROR + 10) & (ranges > 3)
        yaws = np.where(is_suspect | (flight.pitches < DOWNWARD), np.nan, flight.yaws)
        ranges = np.where(is_suspect | np.isnan(flight.yaws), np.nan, ranges)[:, None]

        off = np.abs(turn(bearing(cameras[:, None], towers[near]), yaws[:, None]))
        spare = off - YAW_ERROR - np.degrees(np.arcsin(ARM / np.maximum(away, ARM)))
        looking = np.nan_to_num(np.minimum((spare.clip(0) / 15) ** 2, LOOKS_AWAY)) * (
            away > ARM / 2
        )
        # The beam can pass the string and hit what is behind, but seldom stops short of it.
        hit = (metres(flight.targets[:, None], towers[near]) < 1.5 * ARM) & ~np.isnan(ranges)
        laser = LASER_SHORT * (away > ranges + 1.5 * ARM) - LASER_HIT * hit
        costs = 2 * np.log1p(away / 10) + looking + laser

        def by_tower(values: Floats) -> list[dict[int, float]]:
            rows = zip(near.tolist(), values.tolist(), (away <= reach).tolist(), strict=True)
            return [{t: v for t, v, ok in zip(*row, strict=True) if ok} for row in rows]

        self.costs, self.away, self.looking = map(by_tower, (costs, away, looking))
        self.hit = np.where(hit.any(axis=1), near[np.arange(len(near)), hit.argmax(axis=1)], -1)

    def judged(self, photos: list[int], tower: int) -> Visit:
        rivals = set.intersection(*(set(self.costs[i]) for i in photos)) - {tower}
        leads = {
            t: np.mean([self.costs[i][t] - self.costs[i][tower] for i in photos]) for t in rivals
        }
        if leads and leads[rival := min(leads, key=leads.__getitem__)] < CLEAR:
            return Visit(photos, tower, "it could as well be {}", rival)
        ((hit, count),) = Counter(self.hit[photos].tolist()).most_common(1)
        if hit not in (-1, tower) and count > len(photos) / 2:
            return Visit(photos, tower, "the laser hit {}", hit)
        if np.median([self.looking[i][tower] for i in photos]) >= LOOKS_AWAY:
            return Visit(photos, tower, "the camera looks away from the tower")
        if (closest := min(self.away[i][tower] for i in photos)) > 0.6 * self.reach:
            return Visit(photos, tower, f"the camera came no closer than {closest:.0f} m")
        return Visit(photos, tower)
