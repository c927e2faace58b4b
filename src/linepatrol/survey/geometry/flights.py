"""Recognising one flight's strings in another flight."""

from functools import lru_cache

import numpy as np

from linepatrol.photos.earth import east_and_north
from linepatrol.survey.geometry.poses.cameras import unit
from linepatrol.survey.geometry.space.assembling import pair_up
from linepatrol.survey.geometry.space.rods import Rod

GPS = 8
"""Metres that two flights' positions can differ by."""

Placed = tuple[float, float, float, tuple[float, float, float]]
"""A string's latitude, longitude and height, and the way from its middle to its line end."""


@lru_cache(256)
def pair_strings(ours: tuple[Placed, ...], theirs: tuple[Placed, ...]) -> dict[int, int]:
    """Which of `theirs` each of `ours` is, where that can be told."""

    def rod(string: Placed) -> Rod:
        centre = np.array([*east_and_north(string[:2], ours[0][:2]), string[2]])
        reach = np.array(string[3])
        return Rod(centre, unit(reach), 2 * float(np.linalg.norm(reach)), width=0)

    # Heights count from the take-off point, which may be another, so no height is too far.
    return pair_up(list(map(rod, ours)), list(map(rod, theirs)), GPS, any_height=True)
