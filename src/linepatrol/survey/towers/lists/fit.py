"""Checking, before any time is spent, that a tower list is where the photos are."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.core.errors import InputError, PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.wording import counted
from linepatrol.photos.earth import nearest
from linepatrol.photos.files import PhotoFile, Problem
from linepatrol.photos.photo import Photo
from linepatrol.photos.subtitles import track_of
from linepatrol.photos.tags import Tags, directions_missing
from linepatrol.survey.towers.lists.listing import TowerList

ENOUGH = 0.2
"""With a smaller share of the photos near a tower, the list is taken to be wrong."""


def check_fit(listed: TowerList, files: Sequence[PhotoFile], reach: float) -> str:
    """Says how well they match, or raises if they don't."""
    tags = _all_tags(files)
    places = [tagged.position for tagged in tags]
    cameras = np.array([place for place in places if place])
    unplaced = [
        t.name for t, place in zip(listed.towers, listed.places, strict=True) if np.isnan(place[0])
    ]
    start = f"{listed.path.name} lists {counted(len(listed.towers), 'tower')} ({listed.columns})"
    start += f"; no position for {', '.join(unplaced[:10])}{', ...' * (len(unplaced) > 10)}" * bool(
        unplaced
    )
    if not len(cameras):
        return f"{start}. No photo has a position, so none can be matched to them by it."
    away, swapped = (_away(cameras, places) for places in (listed.places, listed.swapped))
    near = away[away <= reach]
    counts = f"{len(near)} of {len(cameras)} photos with a position are within {reach:g} m of one"
    if (swapped <= reach).sum() > len(near):
        raise InputError(
            f"{start}, and {counts}, but {(swapped <= reach).sum()} would be with the axes swapped."
            " Exchange the two columns' titles, or name them with `tower_columns=`."
        )
    if len(near) < ENOUGH * len(cameras):
        raise InputError(
            f"{start}, but only {counts}: the median is {_median(away)}. Check that it is this"
            " line's list, its signs, and its coordinate system (`crs=`). If the drone did stand so"
            " far off, raise `tower_reach=`."
        )
    rest = f" {len(places) - len(cameras)} more have no position." * (len(places) > len(cameras))
    rest = directions_missing(tags) + rest
    return f"{start}. {counts}: median {np.median(near):.0f} m, at most {near.max():.0f} m.{rest}"


def check_near(places: Floats, files: Sequence[PhotoFile], reach: float) -> None:
    """The same check, for more photos and the lists that a survey already has."""
    cameras = np.array([tags.position for tags in _all_tags(files) if tags.position])
    away = _away(cameras, places) if len(cameras) else np.empty(0)
    if (near := (away <= reach).sum()) < ENOUGH * len(away):
        raise InputError(
            f"Only {near} of {len(away)} new photos with a position are within {reach:g} m of one"
            f" of this survey's towers: the median is {_median(away)}. Nothing was changed. If they"
            " are of another line, make another survey, or add its list with `towers=`."
        )


def _all_tags(files: Sequence[PhotoFile]) -> list[Tags]:
    tags = list(in_parallel(_tags, [file.path for file in files if not file.problem]))
    for track in (track_of(file.path) for file in files if file.problem == Problem.VIDEO):
        # A video counts as a photo every ten seconds.
        tags += [track.at(at) for at in range(0, int(max(track.seconds, default=0)) + 1, 10)]
    return tags


def _median(away: Floats) -> str:
    usual = float(np.median(away))
    return f"{usual:.0f} m" if usual < 2000 else f"{usual / 1000:,.0f} km"


def _away(cameras: Floats, places: Floats) -> Floats:
    known = places[~np.isnan(places[:, 0])]
    return nearest(cameras, known, 1)[0][:, 0] if len(known) else np.full(len(cameras), np.inf)


def _tags(path: Path) -> Tags:
    try:
        return Photo(path).tags
    except PhotoError:
        return Tags()  # the inspection reports it
