"""The strings of a scene: the sightings that meet in space, each counted once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linepatrol.core.boxes import Mask
from linepatrol.survey.geometry.space.rays import APART, Indices, Rays, meetings, usual
from linepatrol.survey.geometry.space.rods import Rod, fit_rod

MEET = 1.0
"""A half-hidden string's centre is at the edge of its box."""
CLOSE, TIGHT, FEW = 0.75, 0.25, 4
SHARE, WITH_DISCS = 0.3, 0.15
"""Of the photos that have its place in view as closely, at least these must show a string.

Fewer will do if three of them count as many discs, give or take one.
"""
SHORTEST, LONGEST = 0.55, 1.7
"""Beside a tower's usual string, a shorter one is a piece, or the earth wire's insulator. A longer
one is where rays through two strings cross, far behind them."""
FARTHEST = 12
"""In lengths of the usual string from the middle of them all. Beyond that it is another tower."""
WHOLE, END_ON, LEVEL = 0.6, 0.3, 0.12


@dataclass(frozen=True, eq=False)
class String:
    """`sightings` are indices of rays. Those that are `whole` show most of it, from the side."""

    rod: Rod
    sightings: Indices
    whole: Indices
    discs: int | None


def find_strings(rays: Rays) -> list[String]:
    """Where there is doubt whether two are one, they are one; whether one is there, it is not."""
    accepted: list[tuple[Rod, Indices]] = []
    explained = np.zeros(len(rays), bool)
    for group in meetings(rays, MEET):
        if not _is_sure(rays, group[~explained[group]]):
            continue
        rod = fit_rod(rays, group)
        shown = rod.shown(rays)
        misses = rays.misses(rod.centre[None])[0]
        # A few large boxes overlap somewhere by chance, so a few must meet in their middles.
        is_close = misses < (CLOSE if (misses[group] < CLOSE).sum() > FEW else TIGHT)
        fits = ~explained & np.where(rays.is_cut, shown < 1.4, is_close & (abs(shown - 0.9) < 0.45))
        if (
            _is_sure(rays, fitting := group[fits[group]])
            and _is_often_seen(rays, rod, fitting)
            and not any(_is_one(rays, (rod, group), other) for other in accepted)
        ):
            accepted.append((rod, group))
            explained |= _lies_on(rays, rod)
    accepted = _of_the_tower(accepted)
    if not accepted:
        return []
    owners = np.full(len(rays), -1)
    for number, (_, group) in enumerate(accepted):
        owners[group] = number
    # What is left may be a piece of a string, if it can be of one alone.
    lies_on = np.array([_lies_on(rays, rod) for rod, _ in accepted], bool)
    for i in np.flatnonzero((owners < 0) & (lies_on.sum(axis=0) == 1)):
        owners[i] = lies_on[:, i].argmax()
    return [
        _string(rays, rod, np.flatnonzero(owners == number))
        for number, (rod, _) in enumerate(accepted)
    ]


def unconfirmed(rays: Rays, strings: Sequence[String]) -> Mask:
    """Sightings of no string, although two other photos look there and would have shown it."""
    if not strings:
        return np.zeros(len(rays), bool)
    middle = np.median([string.rod.centre for string in strings], axis=0)
    places = rays.origins + rays.directions * np.linalg.norm(middle - rays.origins, axis=1)[:, None]
    others = np.zeros(len(rays), int)
    for camera in rays.cameras.values():
        toward = places - camera.centre
        cosine = (toward * rays.directions).sum(axis=1) / np.linalg.norm(toward, axis=1)
        others += camera.shows(places) & (cosine < APART)
    doubted = others >= 2
    for string in strings:
        doubted[string.sightings] = False
    return doubted


def facing_out(strings: Sequence[String]) -> list[String]:
    """With each rod pointing away from the steel, in a scene whose third axis is up.

    A string slopes down from the steel, and a level one has its twin across the steel.
    """
    turned = []
    for string in strings:
        rod = string.rod
        others = [other.rod.centre - rod.centre for other in strings if other is not string]
        twin = min(others, key=lambda offset: float(offset @ offset), default=np.zeros(3))
        is_level = abs(rod.direction[2]) < LEVEL and np.linalg.norm(twin) < 3 * rod.length
        inward = rod.direction @ twin if is_level and others else rod.direction[2]
        turned.append(
            replace(string, rod=replace(rod, direction=-rod.direction)) if inward > 0 else string
        )
    return turned


def _is_sure(rays: Rays, group: Indices) -> bool:
    """Two rays can cross by chance. It takes a third, or discs that agree in both."""
    uncut = group[~rays.is_cut[group]]
    if rays.viewpoints(group) >= 3:
        return len(uncut) >= 2
    if rays.viewpoints(uncut) < 2:
        return False
    point, counts = rays.meeting_point(uncut), {*rays.boxes.discs[uncut].tolist()}
    if rays.misses(point[None])[0, uncut].max() >= TIGHT or len(counts - {0}) > 1:
        return False
    if 0 not in counts:
        return True
    # With one count, the discs must at least be as wide in both.
    if len(counts) == 1 or any(axis is None for axis in rays.boxes.axes[uncut]):
        return False
    widths = []
    for i in uncut.tolist():
        camera, axis = rays.cameras[rays.photos[i]], rays.boxes.axes[i]
        rim = axis.ends.mean(axis=0) + np.outer([-0.5, 0.5], axis.width * axis.frame[1])
        angle = np.linalg.norm(np.diff(camera.rays(rim), axis=0))
        widths.append(angle * np.linalg.norm(point - camera.centre))
    return bool(max(widths) < 1.2 * min(widths))


def _lies_on(rays: Rays, rod: Rod) -> Mask:
    return np.asarray((rod.crossed(rays)[1] < 0.7 * rod.width) & (rod.shown(rays) < 1.3))


def _is_one(rays: Rays, new: tuple[Rod, Indices], old: tuple[Rod, Indices]) -> bool:
    """Strings that are close, as a double string's are, are two if photos show both at once."""
    (rod, group), (other, others) = new, old
    _, gap = other.locate(rod.centre)
    length = max(rod.length, other.length)
    if len(np.intersect1d(rays.photos[group], rays.photos[others])) < 2:
        return gap < 0.75 * length
    return gap < 0.8 * other.width


def _is_often_seen(rays: Rays, rod: Rod, group: Indices) -> bool:
    """Among hundreds of photos, a few false boxes will meet somewhere."""
    detail = {
        photo: camera.focal / np.linalg.norm(rod.centre - camera.centre)
        for photo, camera in rays.cameras.items()
        if camera.shows(rod.ends).all()
    }
    typical = np.median([detail.get(photo, 0) for photo in rays.photos[group].tolist()])
    discs = rays.boxes.discs[group]
    is_counted = (count := usual(discs)) and (np.abs(discs - count) <= 1).sum() >= 3
    share = WITH_DISCS if is_counted else SHARE
    return bool(len(group) >= share * sum(value >= 0.7 * typical for value in detail.values()))


def _of_the_tower(accepted: list[tuple[Rod, Indices]]) -> list[tuple[Rod, Indices]]:
    if not accepted:
        return []
    rods = [rod for rod, group in accepted for _ in group]
    length = np.median([rod.length for rod in rods])
    middle = np.median([rod.centre for rod in rods], axis=0)
    reach = FARTHEST * max(length, 8 * np.median([rod.width for rod in rods]))
    return [
        (rod, group)
        for rod, group in accepted
        if SHORTEST * length <= rod.length <= LONGEST * length
        if np.linalg.norm(rod.centre - middle) <= reach
    ]


def _string(rays: Rays, rod: Rod, sightings: Indices) -> String:
    is_whole = (rod.shown(rays) >= WHOLE) & (rod.broadside(rays) >= END_ON)
    whole = sightings[is_whole[sightings]]
    return String(rod, sightings, whole, usual(rays.boxes.discs[whole[~rays.is_cut[whole]]]))
