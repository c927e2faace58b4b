"""Recognising one flight's strings in another flight."""

from functools import lru_cache

import numpy as np

from linepatrol.photos.earth import east_and_north
from linepatrol.survey.geometry.cameras import unit

GPS = 8
"""Metres that two flights' positions can differ by. Their heights can differ by any amount."""
REACH, AGREEING = 0.75, 3
"""Strings pair up within this many of their lengths, if so many do."""

Placed = tuple[float, float, float, tuple[float, float, float], tuple[float, float]]
"""A string's latitude, longitude and height, the way from its middle to an end, and for one of a
double, the way to it from their middle."""


@lru_cache(256)
def pair_strings(ours: tuple[Placed, ...], theirs: tuple[Placed, ...]) -> dict[int, int]:
    """Which of `theirs` each of `ours` is, after the shift that pairs up the most.

    It is empty if too few pair up, or if another pairing does as well, as phases in a row can.
    """
    centres, halves, besides = [], [], []
    for side in (ours, theirs):
        besides.append(np.array([(*string[4], 0) for string in side]))
        places = [(*east_and_north(s[:2], ours[0][:2]), s[2]) for s in side]
        centres.append(places - besides[-1])
        halves.append(np.array([string[3] for string in side]))
    shifts = centres[1] - centres[0][:, None]
    # The two of a double are too close for GPS, but each keeps its side of the other.
    is_single = [np.abs(beside).sum(axis=1) == 0 for beside in besides]
    is_alike = (unit(besides[0]) @ unit(besides[1]).T > 0.5) | np.outer(*is_single)
    is_alike &= np.abs(unit(halves[0]) @ unit(halves[1]).T) > 0.75
    reach = REACH * 2 * np.median(np.linalg.norm(halves[1], axis=1))
    pairings = []
    for shift in shifts[is_alike & (np.linalg.norm(shifts[..., :2], axis=2) <= GPS)]:
        for _ in range(2):
            gaps = np.where(is_alike, np.linalg.norm(shifts - shift, axis=2), np.inf)
            nearest = enumerate(gaps.argmin(axis=1).tolist())
            pairs = {i: j for i, j in nearest if gaps[i, j] < reach and gaps[:, j].argmin() == i}
            shift = np.mean([shifts[i, j] for i, j in pairs.items()] or [shift], axis=0)
        pairings.append(pairs)
    best = max(pairings, key=len, default={})
    rivals = (p for p in pairings if any(best.get(i, j) != j for i, j in p.items()))
    sets = len({tuple(centres[0][i].round(1)) for i in best})
    return best if sets >= AGREEING and all(len(rival) < len(best) for rival in rivals) else {}
