"""Where on its tower a defect is that is on no string, and which of those sightings are one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from linepatrol.core.boxes import Box, Floats, sides
from linepatrol.survey.geometry import meeting
from linepatrol.survey.geometry.cameras import project
from linepatrol.survey.record.facts import Facts, SpotNow
from linepatrol.survey.record.findings import OnTower
from linepatrol.survey.record.observations import PhotoFacts
from linepatrol.survey.record.strings import String

NEAR = 2.5
"""Metres from a string. A damper is about half as far from its end."""
ASIDE = 0.8
"""Metres from the tower's middle, from which a place is on one side of it."""
UNSURE = 3
"""Metres before and behind its likeliest place, along the one ray that there is."""


def meeting_pairs(spots: Sequence[SpotNow], facts: Facts) -> Iterator[tuple[str, str]]:
    """The keys of spots of one label whose rays meet on the tower."""
    alike = defaultdict(list)
    for one in spots:
        is_on_string = one.hosts and facts.setting.is_of_strings(one.label)
        if (
            (camera := one.photo.placing.camera)
            and one.is_shown
            and not (one.is_apart or is_on_string)
        ):
            alike[camera.batch, one.label].append(one)
    for some in (some for some in alike.values() if some[1:]):
        for i, j in meeting.meetings(*_sights(some)):
            yield some[i].spot.key, some[j].spot.key


def on_tower(
    spots: Sequence[SpotNow], strings: Iterable[String], photos: Sequence[PhotoFacts]
) -> OnTower | None:
    """`spots` are one defect's in one flight, the clearest first."""
    sighted = {one: camera for one in spots if (camera := one.photo.placing.camera)}
    if not sighted:
        return None
    first = next(iter(sighted.values()))
    place = _place(
        [one for one in sighted if sighted[one].batch == first.batch], first.batch, strings, photos
    )
    return place if first.is_from_take_off else replace(place, height=None)


def _place(
    spots: Sequence[SpotNow], batch: str, strings: Iterable[String], photos: Sequence[PhotoFacts]
) -> OnTower:
    best, (cameras, boxes) = spots[0], _sights(spots)
    starts, ways = cameras[:, :3], meeting.ways_to(cameras, boxes)
    names, lines = _lines(strings, batch)
    if (point := meeting.crossing(starts, ways)) is not None:
        gaps = np.linalg.norm(lines - point, axis=2).min(axis=1, initial=np.inf)
        near = names[gaps.argmin()] if gaps.min(initial=np.inf) < NEAR else ""
        (east, north, up), is_aside = point.tolist(), np.hypot(*point[:2]) > ASIDE
        size = float(sides(boxes[0]).max() / project(cameras[0], point[None])[1][0])
        overview = _widest(point, size, photos, batch) or (best.photo.id, best.box)
        bearing = _bearing(point) if is_aside else None
        return OnTower(batch, overview, up, bearing, None, near, ((east, north), (east, north)))
    passed, gaps = meeting.passing(starts[0], ways[0], lines)
    near, point = "", meeting.by_the_middle(starts[0], ways[0])
    if gaps.min(initial=np.inf) < NEAR:
        string, step = np.unravel_index(gaps.argmin(), gaps.shape)
        near, point = names[string], passed[string, step]
    overview, seen_from = (best.photo.id, best.box), _bearing(-ways[0])
    if point is None:
        return OnTower(batch, overview, None, None, seen_from, "", None)
    (x1, y1), (x2, y2) = (point[:2] + np.outer([-UNSURE, UNSURE], ways[0, :2])).tolist()
    return OnTower(batch, overview, float(point[2]), None, seen_from, near, ((x1, y1), (x2, y2)))


def _sights(spots: Sequence[SpotNow]) -> tuple[Floats, Floats]:
    """The cameras (N, 7), and the boxes (N, 4) from the middles of their photos."""
    cameras = [camera for one in spots if (camera := one.photo.placing.camera)]
    middles = np.tile([camera.size for camera in cameras], 2) / 2
    return np.array([camera.pose for camera in cameras]), [one.box for one in spots] - middles


def _lines(strings: Iterable[String], batch: str) -> tuple[list[str], Floats]:
    """The names of the strings that count, and points (N, 5, 3) along each."""
    named = {
        string.name: np.add(on.centre, np.outer(np.linspace(-1, 1, 5), on.reach))
        for string in strings
        if (on := string.located) and on.batch == batch and on.counted and on.centre and on.reach
    }
    return list(named), np.reshape(list(named.values()), (-1, 5, 3))


def _widest(
    point: Floats, size: float, photos: Sequence[PhotoFacts], batch: str
) -> tuple[int, Box] | None:
    """A box of `size` metres around it, in the photo that shows it with the most strings."""
    views = []
    for photo in photos:
        if (camera := photo.placing.camera) and camera.batch == batch and camera.is_held:
            pixels, (scale,) = project(np.array(camera.pose), point[None])
            if (np.abs(pixels[0]) + size * scale < np.divide(camera.size, 2)).all():
                (x, y), half = (pixels[0] + np.divide(camera.size, 2)).tolist(), size * scale / 2
                box = round(x - half), round(y - half), round(x + half), round(y + half)
                views.append((len(photo.placing.strings), -scale, photo.id, box))
    return max(views)[2:] if views else None


def _bearing(way: Floats) -> float:
    return float(np.degrees(np.arctan2(way[0], way[1])) % 360)
