"""Distances and bearings over a few hundred metres. Places are (..., 2): latitude, longitude."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linepatrol.core.boxes import Floats

RADIUS = 6_371_000


def in_space(places: ArrayLike) -> Floats:
    """(..., 3), in metres from the Earth's centre, so that the date line is nothing special."""
    latitude, longitude = np.moveaxis(np.radians(np.asarray(places, float)), -1, 0)
    ring = np.cos(latitude)
    points: Floats = RADIUS * np.stack(
        [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], -1
    )
    return points


def metres(a: ArrayLike, b: ArrayLike) -> Floats:
    return np.asarray(np.linalg.norm(in_space(a) - in_space(b), axis=-1))


def bearing(start: Floats, end: Floats) -> Floats:
    """Degrees from north."""
    east = turn(end[..., 1], start[..., 1]) * np.cos(np.radians(start[..., 0]))
    return np.asarray(np.degrees(np.arctan2(east, end[..., 0] - start[..., 0])))


def turn(to: Floats, start: Floats) -> Floats:
    """The shorter way from one angle to another, from -180 to 180."""
    return (to - start + 180) % 360 - 180


def east_and_north(place: tuple[float, float], origin: tuple[float, float]) -> tuple[float, float]:
    """In metres."""
    east = turn(np.array(place[1]), np.array(origin[1])) * np.cos(np.radians(origin[0]))
    return float(np.radians(east) * RADIUS), float(np.radians(place[0] - origin[0]) * RADIUS)


def middle(places: ArrayLike) -> tuple[float, float]:
    x, y, z = in_space(places).mean(axis=0)
    return float(np.degrees(np.arctan2(z, np.hypot(x, y)))), float(np.degrees(np.arctan2(y, x)))


def nearest(places: Floats, among: Floats, count: int) -> tuple[Floats, NDArray[np.intp]]:
    """(places, at most `count`): the metres to the nearest of `among`, and their indices."""
    from scipy.spatial import KDTree  # slow to import, and needed only with a list

    ranks = list(range(1, min(count, len(among)) + 1))
    distances, indices = KDTree(in_space(among)).query(in_space(places), ranks)
    return distances, indices
