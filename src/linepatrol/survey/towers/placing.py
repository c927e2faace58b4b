"""Proposing each photo's visit and tower."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import numpy as np

from linepatrol.photos.earth import in_space, middle
from linepatrol.photos.tags import Position
from linepatrol.survey.towers.by_folder import FolderCheck
from linepatrol.survey.towers.register import CLUSTER, LIST, SAME_SITE, TowerRow
from linepatrol.survey.towers.visits import Flight, Tagged, sites, visits, with_dropouts_filled

_Placed = tuple[list[int], int | None, str | None, int | None]
"""A visit's photos by index, its tower's id, any doubt, and the tower that it may be of instead."""
NewSite = Callable[[str, Position], int]
"""Enters a site under this name, and gives its id."""


class Proposal(NamedTuple):
    """`visit` is the lowest id among the visit's photos. It may be of the `rival` instead."""

    tower_id: int | None
    doubt: str | None
    rival: int | None
    visit: int


def propose(
    photos: Sequence[Tagged], known: Sequence[TowerRow], reach: float, new_site: NewSite
) -> Iterator[tuple[int, Proposal]]:
    """By photo's id. Where a folder has named a photo's tower, that stands."""
    if not photos:
        return
    rows = sorted(photos, key=lambda r: (str(r.path.parent), r.taken or datetime.min, r.path.name))
    flight = with_dropouts_filled(_flight(rows))
    listed = [r for r in known if r.source == LIST and r.latitude is not None and not r.structure]
    placed = _by_list(flight, listed, reach) if listed else _by_site(flight, rows, known, new_site)
    check = FolderCheck(rows, known, reach)
    for indices, tower, doubt, rival in placed:
        for given, group in groupby((rows[i] for i in indices), lambda row: row.folder_tower):
            together, proposal = list(group), Proposal(tower, doubt, rival, 0)
            if given:
                proposal = Proposal(given, *check(together, given, tower), 0)
            proposal = proposal._replace(visit=min(row.id for row in together))
            yield from ((row.id, proposal) for row in together)


def _flight(rows: Sequence[Tagged]) -> Flight:
    def numbers(*names: str) -> np.ndarray:
        values = [[getattr(row, name) for name in names] for row in rows]
        return np.array(values, float).reshape(-1, len(names))

    seconds = [row.taken and (row.taken - datetime.min).total_seconds() for row in rows]
    places, targets = (
        numbers("latitude", "longitude"),
        numbers("target_latitude", "target_longitude"),
    )
    yaws, pitches = numbers("yaw", "pitch").T
    folders: list[object] = [row.path.parent for row in rows]
    return Flight(folders, np.array(seconds, float), places, yaws, pitches, targets)


def _by_list(flight: Flight, listed: Sequence[TowerRow], reach: float) -> Iterator[_Placed]:
    places = np.array([(row.latitude, row.longitude) for row in listed])
    for visit in visits(flight, places, reach):
        doubt, rival = visit.doubt, None if visit.rival is None else listed[visit.rival]
        if doubt and rival:
            doubt = doubt.format(rival.title)
        tower = None if visit.tower is None else listed[visit.tower].id
        yield visit.photos, tower, doubt, rival.id if rival else None


def _by_site(
    flight: Flight, rows: Sequence[Tagged], towers: Sequence[TowerRow], new_site: NewSite
) -> Iterator[_Placed]:
    """Sites keep their numbers when photos are added."""
    known = [row for row in towers if row.source == CLUSTER]
    ids, names = [row.id for row in known], {row.title for row in towers}
    points = in_space(np.array([(r.latitude, r.longitude) for r in known], float).reshape(-1, 2))
    for visit in sites(flight):
        is_named = all(rows[i].folder_tower for i in visit.photos)
        if is_named or np.isnan(flight.places[visit.photos[0], 0]):
            yield visit.photos, None, "the photos have no position", None
            continue
        place = middle(flight.places[visit.photos])
        away = np.linalg.norm(points - in_space(place), axis=1)
        if away.min(initial=np.inf) <= SAME_SITE:
            yield visit.photos, ids[away.argmin()], None, None
            continue
        number = len(ids) + 1
        while (name := f"site {number}") in names:
            number += 1
        names.add(name)
        ids.append(new_site(name, place))
        points = np.vstack([points, in_space(place)])
        yield visit.photos, ids[-1], None, None
