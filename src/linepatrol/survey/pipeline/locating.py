"""Locating a tower's boxes in space, and what that proposes: placings and links."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from linepatrol.core.boxes import Box
from linepatrol.photos.earth import RADIUS
from linepatrol.photos.tags import Position
from linepatrol.survey.geometry.poses.cameras import Scene
from linepatrol.survey.geometry.space import locating
from linepatrol.survey.record.observations import (
    Link,
    LocatedString,
    ModelBox,
    OnDisc,
    PhotoFacts,
    Placing,
    as_detections,
    key_of,
)


@dataclass
class Proposals:
    """`placings` are by digest. With no `batch`, nothing was located."""

    batch: str | None = None
    strings: list[LocatedString] = field(default_factory=list)
    placings: dict[str, Placing] = field(default_factory=dict)
    links: set[Link] = field(default_factory=set)


def shown_spots(photo: PhotoFacts, shown: Mapping[str, Box]) -> list[ModelBox]:
    """Each has the model's label, so it finds its twins although a person has relabelled it."""
    reported = {box.spot: box for box in photo.look.boxes}
    return [
        reported.get(spot.key, ModelBox(spot.label, 1, spot.box, spot=spot.key))._replace(box=box)
        for spot in photo.spots
        if (box := shown.get(spot.key))
    ]


def locate(
    scenes: Sequence[Scene],
    photos: Sequence[PhotoFacts],
    shown: Mapping[str, Box],
    origin: Position | None,
) -> Proposals:
    """`origin` is the place that the scenes count metres from."""
    strings = [(p, i, box) for p in photos for i, box in enumerate(p.look.boxes) if box.is_string]
    spots = [(photo, box) for photo in photos for box in shown_spots(photo, shown)]
    located = locating.locate(
        scenes, _by_photo([(photo, box) for photo, _, box in strings]), _by_photo(spots)
    )
    centres = [string.rod.centre.tolist() for string in located.strings]
    batch = key_of([(photo.digest, photo.run) for photo in photos], sorted(shown.items()), centres)
    made = Proposals(batch, placings={photo.digest: Placing({}, [], {}) for photo in photos})
    middle = np.mean([s.rod.centre for s in located.strings if s.counted] or [np.zeros(3)], axis=0)
    strays = set(located.unconfirmed)
    for number, string in enumerate(located.strings):
        stored = LocatedString(f"{batch}/{number}", batch, string.counted, string.discs)
        made.strings.append(
            _on_earth(stored, string, origin, middle) if origin and string.scene.slack else stored
        )
        strays |= set(string.sightings) - set(string.whole)
        for photo, index, _ in map(strings.__getitem__, string.sightings):
            made.placings[photo.digest].strings[index] = stored.key
    for photo, index, _ in map(strings.__getitem__, sorted(strays)):
        made.placings[photo.digest].strays.append(index)
    on_string = defaultdict(list)
    for defect in located.defects:
        own = [(photo, box.spot or "") for photo, box in map(spots.__getitem__, defect.sightings)]
        keys = [key for _, key in own]
        made.links |= {Link(True, a, b) for a, b in combinations(keys, 2)}
        on = OnDisc(None)
        if defect.string is not None:
            on_string[defect.string].append(keys[0])
            clear = {p.id for p, _, box in map(strings.__getitem__, defect.in_view) if not box.flaw}
            views = len(clear | {photo.id for photo, _ in own})
            on = OnDisc(made.strings[defect.string].key, defect.disc, defect.along, views)
        for photo, key in own:
            made.placings[photo.digest].spots[key] = on
    made.links |= {Link(False, a, b) for on in on_string.values() for a, b in combinations(on, 2)}
    return made


def _by_photo(boxes: Sequence[tuple[PhotoFacts, ModelBox]]) -> dict[int, locating.Boxes]:
    """Their ids are their places in `boxes`."""
    ids = defaultdict(list)
    for number, (photo, _) in enumerate(boxes):
        ids[photo.id].append(number)
    return {
        photo: locating.Boxes(own, as_detections([boxes[number][1] for number in own]))
        for photo, own in ids.items()
    }


def _on_earth(
    stored: LocatedString, string: locating.LocatedString, origin: Position, middle: np.ndarray
) -> LocatedString:
    rod = string.rod
    east, north, up = rod.centre.tolist()
    longitude = origin[1] + np.degrees(east / RADIUS) / np.cos(np.radians(origin[0]))
    aside = (rod.centre - middle)[:2]
    is_aside = np.linalg.norm(aside) > rod.length / 2
    return stored._replace(
        latitude=origin[0] + float(np.degrees(north / RADIUS)),
        longitude=float((longitude + 180) % 360 - 180),
        height=up if string.scene.has_height else None,
        bearing=float(np.degrees(np.arctan2(*aside)) % 360) if is_aside else None,
        reach=tuple((rod.direction * rod.length / 2).tolist()),
    )
