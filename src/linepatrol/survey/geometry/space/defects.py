"""The defects of a scene. A wrong join hides one, so sightings stay apart where there is doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.survey.geometry.space.rays import Indices, Rays, meetings, usual
from linepatrol.survey.geometry.space.rods import Rod

MEET, NEAR = 0.7, 1.0
"""In half sides of a box. The next disc's defect is at about 1."""
SAME_DISC, NUMBERED = 0.35, 1.0
"""In disc widths along the string, where discs are about 0.57 apart; and if their numbers agree."""
ON_STRING, HIDDEN = 1.0, 0.15
"""A defect is within this many disc widths of a rod, whose ends steel may hide by this share."""
OBLIQUE, SQUARE = 0.4, 0.7
"""Sines of a ray's angle to a string, over which it tells the place along it, and tells it well."""


@dataclass(frozen=True, eq=False)
class Defect:
    """`sightings` are indices of rays, and `string` one of the rods, or None.

    `point` is known if three views meet there, or the string is known.
    """

    sightings: Indices
    string: int | None
    point: Floats | None


def find_defects(rays: Rays, hosts: Indices, discs: Indices, rods: Sequence[Rod]) -> list[Defect]:
    """For rays of one label. Each is in one defect.

    `hosts` gives the rod that each is on in its photo, or -1, and `discs` its disc from that
    rod's first end, or 0.
    """
    places, gaps = np.zeros((2, len(rods), len(rays)))
    for number, rod in enumerate(rods):
        places[number], gap = rod.crossed(rays, HIDDEN)
        gaps[number] = gap / rod.width
    is_over = gaps < ON_STRING
    defects, single = [], np.ones(len(rays), bool)
    for group in meetings(rays, MEET):
        point = rays.meeting_point(group)
        # A ray that passes over a string ends there, so it can't meet others far from it.
        is_near = np.array([rod.locate(point)[1] < rod.length / 2 for rod in rods], bool)
        fits = is_over[is_near].any(axis=0) | ~is_over.any(axis=0)
        if rays.viewpoints(group := group[fits[group]]) < 3:
            continue
        string = _on_nearest(group, rays.meeting_point(group), rods).string
        parts = (
            [group] if string is None else _at_each_disc(rays, group, rods[string], places[string])
        )
        for part in (part for part in parts if rays.viewpoints(part) >= 3):
            defects.append(_on_nearest(part, rays.meeting_point(part), rods))
            single[part] = False
    for i in np.flatnonzero(single):
        over = np.flatnonzero(is_over[:, i]).tolist()
        host = over[0] if len(over) == 1 else int(hosts[i]) if hosts[i] in over else None
        if not over and hosts[i] >= 0:
            # A camera that is posed a little wrongly misses it. Then only disc numbers can join.
            defects.append(Defect(np.array([i]), int(hosts[i]), None))
            continue
        is_clear = host is not None and rods[host].broadside(rays)[i] > OBLIQUE
        on_rod = rods[host].at(places[host, i]) if host is not None and is_clear else None
        defects.append(Defect(np.array([i]), host, on_rod))
    return [
        *(defect for defect in defects if defect.string is None),
        *(
            defect
            for number, rod in enumerate(rods)
            for defect in _by_disc(rays, discs, rod, [d for d in defects if d.string == number])
        ),
    ]


def _at_each_disc(rays: Rays, group: Indices, rod: Rod, places: Floats) -> list[Indices]:
    """Rays through neighbouring discs nearly meet too, but pass the string in two bunches."""
    square = group[rod.broadside(rays)[group] > SQUARE]
    steps = np.diff(along := np.sort(places[square]))
    if len(along) > 4:  # among many, one that stands apart is a loose box
        steps[[0, -1]] = 0
    if steps.max(initial=0) < SAME_DISC * rod.width:
        return [group]
    is_beyond = places[group] > along[steps.argmax()] + steps.max() / 2
    return [group[is_beyond], group[~is_beyond]]


def _on_nearest(group: Indices, point: Floats, rods: Sequence[Rod]) -> Defect:
    gaps = [rod.locate(point)[1] / (ON_STRING * rod.width + HIDDEN * rod.length) for rod in rods]
    return Defect(group, int(np.argmin(gaps)) if min(gaps, default=np.inf) < 1 else None, point)


def _by_disc(rays: Rays, discs: Indices, rod: Rod, defects: list[Defect]) -> list[Defect]:
    """Without a third view, sightings on one string join if they are at one disc of it."""
    places = [np.nan if d.point is None else rod.locate(d.point)[0] / rod.width for d in defects]
    gaps = {
        (i, j): abs(places[i] - places[j])
        for i, j in combinations(range(len(defects)), 2)
        if not abs(places[i] - places[j]) > NUMBERED
    }
    fitting = {
        (i, j) for (i, j), gap in gaps.items() if _are_one(rays, discs, defects[i], defects[j], gap)
    }
    groups = {i: [i] for i in range(len(defects))}
    for i, j in sorted(fitting, key=lambda pair: (np.nan_to_num(gaps[pair], nan=1), pair)):
        a, b = groups[i], groups[j]
        if a is not b and all((min(x, y), max(x, y)) in fitting for x in a for y in b):
            groups |= dict.fromkeys(both := sorted(a + b), both)
    return [
        Defect(
            np.concatenate([defects[i].sightings for i in group]),
            defects[first].string,
            defects[first].point,
        )
        for first, group in groups.items()
        if first == group[0]
    ]


def _are_one(rays: Rays, discs: Indices, a: Defect, b: Defect, gap: float) -> bool:
    """`gap` is between them along their string, or NaN if one was seen only end on."""
    if np.intersect1d(rays.photos[a.sightings], rays.photos[b.sightings]).size:
        return False
    both = np.concatenate([a.sightings, b.sightings])
    ours, theirs = usual(discs[a.sightings]), usual(discs[b.sightings])
    if ours and ours == theirs:
        return True
    if (ours and theirs and len(both) == 2) or gap > SAME_DISC:
        return False
    points = [defect.point for defect in (a, b) if defect.point is not None]
    if len(points) < 2 and len(both) < 4:
        return False
    is_crossing = len(points) == 2 and rays.viewpoints(both) > 1
    point = rays.meeting_point(both) if is_crossing else np.mean(points, axis=0)
    misses = rays.misses(point[None])[0]
    return bool(max(np.median(misses[defect.sightings]) for defect in (a, b)) < NEAR)
