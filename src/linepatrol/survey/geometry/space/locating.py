"""From one tower's posed photos and their boxes to its strings and defects in space."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from linepatrol.core.boxes import Detections, Floats, hosts, inside
from linepatrol.survey.geometry.poses.cameras import Camera, Scene
from linepatrol.survey.geometry.space.assembling import assemble
from linepatrol.survey.geometry.space.defects import Defect, find_defects
from linepatrol.survey.geometry.space.rays import Indices, Rays, usual
from linepatrol.survey.geometry.space.rods import Rod
from linepatrol.survey.geometry.space.strings import String, facing_out, find_strings, unconfirmed


@dataclass(frozen=True, eq=False)
class Boxes:
    """A photo's strings or defects, and the caller's id for each."""

    ids: Sequence[int]
    detections: Detections


@dataclass(frozen=True, eq=False)
class LocatedString:
    """It is `counted` if no other that is counted can be the same string.

    `sightings` are ids, and those that are `whole` show most of it.
    """

    rod: Rod
    scene: Scene
    counted: bool
    discs: int | None
    sightings: list[int]
    whole: list[int]


@dataclass(frozen=True)
class LocatedDefect:
    """`along` runs from 0 at the string's tower end to 1, and `disc` from 1 there.

    `in_view` are the ids of the string's sightings that have its place in view.
    """

    sightings: list[int]
    string: int | None
    along: float | None = None
    disc: int | None = None
    in_view: list[int] = field(default_factory=list)


@dataclass
class Located:
    """A defect's `string` is an index in `strings`. `unconfirmed` are ids of string sightings."""

    strings: list[LocatedString] = field(default_factory=list)
    defects: list[LocatedDefect] = field(default_factory=list)
    unconfirmed: list[int] = field(default_factory=list)


def locate(
    scenes: Sequence[Scene], strings: Mapping[int, Boxes], defects: Mapping[int, Boxes]
) -> Located:
    """`strings` and `defects` are by photo."""
    located = Located()
    scenes = assemble(scenes, partial(_rays, strings))
    each = [(scene, rays := _rays(strings, scene), find_strings(rays)) for scene in scenes]
    for scene, rays, candidates in sorted(each, key=lambda entry: -len(entry[2])):
        ids, first = _ids(strings, scene), len(located.strings)
        candidates = facing_out(candidates) if scene.slack else candidates
        earlier = [string for string in located.strings if string.counted]
        located.strings += [
            LocatedString(
                string.rod,
                scene,
                all(_is_apart(string.rod, scene, other) for other in earlier),
                string.discs,
                ids[string.sightings].tolist(),
                ids[string.whole].tolist(),
            )
            for string in candidates
        ]
        located.unconfirmed += ids[unconfirmed(rays, candidates)].tolist()
        located.defects += _defects(scene, defects, rays, ids, candidates, first)
    return located


def _rays(boxes: Mapping[int, Boxes], scene: Scene) -> Rays:
    parts = {photo: boxes[photo].detections for photo in sorted(scene.cameras) if photo in boxes}
    photos = np.array(
        [photo for photo, detections in parts.items() for _ in range(len(detections))], np.intp
    )
    return Rays(scene.cameras, photos, Detections.join(parts.values()))


def _ids(boxes: Mapping[int, Boxes], scene: Scene) -> Indices:
    ids = [key for photo in sorted(scene.cameras) if photo in boxes for key in boxes[photo].ids]
    return np.array(ids, np.intp)


def _is_apart(rod: Rod, scene: Scene, other: LocatedString) -> bool:
    """Of two scenes that only GPS relates."""
    if scene.slack is None or other.scene.slack is None:
        return False
    axes = 3 if scene.has_height and other.scene.has_height else 2
    gap = np.linalg.norm((rod.centre - other.rod.centre)[:axes])
    return bool(gap > np.hypot(scene.slack, other.scene.slack))


def _defects(
    scene: Scene,
    boxes: Mapping[int, Boxes],
    of_strings: Rays,
    string_ids: Indices,
    strings: Sequence[String],
    first: int,
) -> list[LocatedDefect]:
    rays, ids = _rays(boxes, scene), _ids(boxes, scene)
    on, discs = _hosts(rays, of_strings, strings)
    located = []
    for label in np.unique(rays.boxes.labels).tolist():
        own = np.flatnonzero(rays.boxes.labels == label)
        own_rays = Rays(scene.cameras, rays.photos[own], rays.boxes[own])
        for defect in find_defects(
            own_rays, on[own], discs[own], [string.rod for string in strings]
        ):
            members = own[defect.sightings]
            number = None if defect.string is None else first + defect.string
            if defect.string is None or defect.point is None:
                located.append(LocatedDefect(ids[members].tolist(), number))
                continue
            string = strings[defect.string]
            along = 0.5 + string.rod.locate(defect.point)[0] / string.rod.length
            disc = usual(discs[members][on[members] == defect.string]) if scene.slack else None
            in_view = string_ids[_in_view(defect, string, of_strings)].tolist()
            located.append(LocatedDefect(ids[members].tolist(), number, along, disc, in_view))
    return located


def _hosts(rays: Rays, of_strings: Rays, strings: Sequence[String]) -> tuple[Indices, Indices]:
    """For each defect sighting its string, or -1, and its disc from the rod's first end, or 0."""
    owners = {i: number for number, string in enumerate(strings) for i in string.sightings.tolist()}
    on, discs = np.full(len(rays), -1), np.zeros(len(rays), np.intp)
    for camera, own in rays.by_photo:
        there = np.flatnonzero(of_strings.photos == rays.photos[own.start])
        for i, host in enumerate(hosts(rays.boxes[own], of_strings.boxes[there]), own.start):
            if host < 0 or (sighting := int(there[host])) not in owners:
                continue
            on[i] = owners[sighting]
            string, axis = strings[on[i]], of_strings.boxes.axes[sighting]
            # A count that differs from the string's has missed or added a disc somewhere.
            is_counted = of_strings.boxes.discs[sighting] == string.discs
            if axis is not None and string.discs and is_counted and (disc := rays.boxes.disc[i]):
                is_forward = _runs_forward(camera, string.rod, axis.ends)
                discs[i] = disc if is_forward else string.discs + 1 - disc
    return on, discs


def _runs_forward(camera: Camera, rod: Rod, ends: Floats) -> bool:
    start, end = camera.project(rod.ends)
    return bool((end - start) @ (ends[1] - ends[0]) > 0)


def _in_view(defect: Defect, string: String, rays: Rays) -> list[int]:
    assert defect.point is not None
    in_view = []
    for i in string.whole.tolist():
        pixel = rays.cameras[rays.photos[i]].project(defect.point[None])
        reach = 0.05 * rays.spans[i] * rays.focals[i]
        if inside(np.hstack([pixel - reach, pixel + reach]), rays.boxes.boxes[i : i + 1]).any():
            in_view.append(i)
    return in_view
