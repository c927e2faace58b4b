"""From a list's coordinates to latitudes and longitudes, and which of those look wrong."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.core.errors import InputError
from linepatrol.photos.earth import in_space

if TYPE_CHECKING:
    from pyproj import Transformer

WGS84 = (None, "EPSG:4326", "EPSG:4979")
GIVE_CRS = "For projected coordinates, give their system, such as `crs=EPSG:32633`."
FAR, FAR_SPANS = 3000, 10
"""A stray tower is further from the next than this many metres, and this many usual spans."""


def is_projected(system: str | None) -> bool:
    if system in WGS84:
        return False
    source = _transformer(system).source_crs
    return not (source and source.is_geographic)


def on_earth(points: Floats, systems: Sequence[str | None]) -> Floats:
    """(towers, 2) as x and y, to latitude and longitude. NaN for what is no place."""
    places = points[:, ::-1].copy()
    for system in set(systems).difference(WGS84):
        rows = np.array([own == system for own in systems])
        places[rows] = np.column_stack(
            _transformer(system).transform(*points[rows].T.tolist())[::-1]
        )
    places[~(np.abs(places) <= (90, 180)).all(axis=1)] = np.nan
    return places


def unshifted(system: str | None, point: Sequence[float]) -> str | None:
    """The system's name, if PROJ knows no shift from its datum to GPS's at this point."""
    from pyproj.exceptions import ProjError

    if system in WGS84:
        return None
    (change := _transformer(system)).transform(point[0], point[1])
    try:
        used = change.get_last_used_operation().description
    except ProjError:  # there was only one to choose from
        used = change.description
    return change.source_crs.name if "Ballpark" in used and change.source_crs else None


def strays(places: Floats, lines: Sequence[str]) -> dict[int, float]:
    """The towers that lie far from all others, or from the rest of their line, with the metres."""
    from scipy.spatial import KDTree

    placed = np.flatnonzero(~np.isnan(places[:, 0]))
    numbers = {line: i for i, line in enumerate(dict.fromkeys(lines))}
    line_of = np.array([numbers[line] for line in lines])[placed]
    distances: dict[int, float] = {}
    for groups in (line_of, np.zeros_like(line_of)):
        # A fourth axis keeps the lines apart. Two circuits on one tower count once.
        points = np.column_stack([in_space(places[placed]).round(), groups * 1e8])
        distinct, inverse = np.unique(points, axis=0, return_inverse=True)
        away = KDTree(distinct).query(distinct, [2, 3])[0][inverse]
        if (has_company := away[:, 1] < 1e8).any():
            limit = max(FAR, FAR_SPANS * np.median(away[has_company, 0]))
            far = has_company & (away[:, 0] > limit)
            distances |= zip(placed[far].tolist(), away[far, 0].tolist(), strict=True)
    return dict(sorted(distances.items()))


@cache
def _transformer(system: str) -> "Transformer":
    import pyproj

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        return pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError(f"'{system[:60]}' is not a coordinate system. {GIVE_CRS}") from None
