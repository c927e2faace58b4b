"""Placing a tower's strings, and what that proposes: placings and links."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from linepatrol.core.boxes import Box, Floats
from linepatrol.photos.earth import RADIUS, east_and_north, metres
from linepatrol.photos.tags import Position
from linepatrol.survey.geometry.fitting import Seen
from linepatrol.survey.geometry.names import Span, name_strings
from linepatrol.survey.geometry.placing import Structure, place
from linepatrol.survey.geometry.shots import Shot
from linepatrol.survey.geometry.tags import USUAL, at_first, camera_of
from linepatrol.survey.record.coverage import (
    NO_AIM,
    NO_FILE,
    NO_FIT,
    NO_HEIGHT,
    NO_LENS,
    NO_POSITION,
)
from linepatrol.survey.record.observations import (
    Camera,
    Lining,
    Link,
    LocatedString,
    ModelBox,
    PhotoFacts,
    Placing,
    as_detections,
    key_of,
)
from linepatrol.survey.store.matching import ToMatch
from linepatrol.survey.towers.neighbours import Site

MOST_BOXES = 40
"""Of a photo's strings, the likeliest so many are placed."""


@dataclass
class Proposals:
    """`placings` are by digest. With no `batch`, nothing was placed.

    `held` are the sightings that surely are of their string, by digest and index.
    """

    batch: str | None = None
    strings: list[LocatedString] = field(default_factory=list)
    placings: dict[str, Placing] = field(default_factory=dict)
    links: set[Link] = field(default_factory=set)
    held: dict[tuple[str, int], Seen] = field(default_factory=dict)


def shown_spots(photo: PhotoFacts, shown: Mapping[str, Box]) -> list[ModelBox]:
    """Each has the model's label, so it finds its other views although a person relabelled it."""
    reported = {box.spot: box for box in photo.look.boxes}
    return [
        reported.get(spot.key, ModelBox(spot.label, 1, spot.box, spot=spot.key))._replace(box=box)
        for spot in photo.spots
        if (box := shown.get(spot.key))
    ]


def locate(photos: Sequence[tuple[ToMatch, PhotoFacts]], site: Site, batch: str) -> Proposals:
    """`photos` are in the order taken."""
    placeable = [(row, photo) for row, photo in photos if row.position]
    origin = next((row.position for row, _ in placeable), None) or (0, 0)
    indices = [
        [i for i, b in enumerate(p.look.boxes) if b.is_string][:MOST_BOXES] for _, p in placeable
    ]
    shots = [_shot(*pair, own, origin) for pair, own in zip(placeable, indices, strict=True)]
    listed = np.array(east_and_north(site.position, origin)) if site.position else None
    structure = place(shots, listed)
    behind, ahead = (
        other and Span(east_and_north(other[1], site.position or origin), other[0])
        for other in (site.before, site.after)
    )
    made = Proposals(
        key_of(batch, [string.centre.round(2).tolist() for string in structure.strings])
    )
    strings: dict[str, dict[int, str]] = defaultdict(dict)
    linings: dict[str, dict[int, Lining]] = defaultdict(dict)
    names = name_strings(structure, (behind, ahead))
    for number, (string, (name, outward)) in enumerate(zip(structure.strings, names, strict=True)):
        stored = _on_earth(made.batch or "", number, structure, origin, outward or 1)
        has_height = all(shots[seen.shot].optics.height is not None for seen in string.sightings)
        height = stored.height if has_height else None
        made.strings.append(stored._replace(name=name, is_oriented=bool(outward), height=height))
        for seen in string.sightings:
            digest, index = placeable[seen.shot][1].digest, indices[seen.shot][seen.index]
            marks = (1 - seen.marks if outward < 0 else seen.marks).round(4).tolist()
            (x1, y1), (x2, y2) = seen.ends.round(1).tolist()
            strings[digest][index] = stored.key
            linings[digest][index] = Lining(((x1, y1), (x2, y2)), marks, seen.is_lined_up)
            if seen.is_held and seen.is_lined_up:
                made.held[digest, index] = seen
    digests = (photo.digest for _, photo in placeable)
    cameras = dict(zip(digests, _cameras(made.batch or "", shots, structure, listed), strict=True))
    for row, photo in photos:
        lacks = "" if strings[row.digest] or not row.strings else _lacks(row)
        made.placings[photo.digest] = Placing(
            strings[row.digest],
            [],
            {},
            linings[row.digest],
            lacks=lacks,
            camera=cameras.get(row.digest),
        )
    return made


def _shot(row: ToMatch, photo: PhotoFacts, indices: Sequence[int], origin: Position) -> Shot:
    boxes, position = [photo.look.boxes[i] for i in indices], row.position or origin
    return Shot(
        (row.width, row.height),
        *east_and_north(position, origin),
        yaw=row.yaw,
        pitch=row.pitch,
        optics=row.lens,
        strings=as_detections(boxes),
        reported=np.array([box.is_reported_string for box in boxes], bool),
        certain=np.array([bool(box.certain) for box in boxes], bool),
        time=(row.taken - row.taken.min).total_seconds() if row.taken else None,
        laser=row.target and float(metres(row.target, position)),
    )


def _lacks(row: ToMatch) -> str:
    has = {
        NO_POSITION: row.position,
        NO_AIM: None not in (row.yaw, row.pitch),
        NO_FILE: row.optics,
        NO_HEIGHT: row.lens[2:] != (None, None),
        NO_LENS: row.lens.focal,
    }
    return next((lack for lack, is_there in has.items() if not is_there), NO_FIT)


def _on_earth(
    batch: str, number: int, structure: Structure, origin: Position, outward: int
) -> LocatedString:
    string = structure.strings[number]
    east, north, up = string.centre.tolist()
    longitude = origin[1] + np.degrees(east / RADIUS) / np.cos(np.radians(origin[0]))
    aside = (string.centre - _middle(structure))[:2]
    is_aside = np.linalg.norm(aside) > np.linalg.norm(string.half)
    double = np.mean([other.centre for other in structure.strings if other.set == string.set], 0)
    x, y, _ = (string.centre - double).round(3).tolist()
    return LocatedString(
        *(f"{batch}/{number}", batch, string.counted, string.discs),
        latitude=origin[0] + float(np.degrees(north / RADIUS)),
        longitude=float((longitude + 180) % 360 - 180),
        height=up,
        bearing=float(np.degrees(np.arctan2(*aside)) % 360) if is_aside else None,
        reach=tuple((outward * string.half).tolist()),
        beside=(x, y),
        centre=(round(float(aside[0]), 3), round(float(aside[1]), 3), round(up, 3)),
    )


def _middle(structure: Structure) -> Floats:
    counted = [string for string in structure.strings if string.counted] or structure.strings
    return np.asarray(np.mean([string.centre for string in counted], axis=0))


def _cameras(
    batch: str, shots: Sequence[Shot], structure: Structure, listed: Floats | None
) -> Iterator[Camera | None]:
    """Where no string is placed, the list's tower is the middle."""
    middle = _middle(structure)[:2] if structure.strings else listed
    for number, shot in enumerate(shots):
        is_held = number in structure.cameras
        if middle is None or not (is_held or shot.is_tagged):
            yield None
            continue
        pose = structure.cameras[number] if is_held else camera_of(shot, at_first(USUAL, listed))
        pose = np.r_[pose[:2] - middle, pose[2:]]
        yield Camera(
            batch, pose.round(5).tolist(), shot.size, is_held, shot.optics.height is not None
        )
