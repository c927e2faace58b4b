"""Naming a tower's strings as a lineman would: "left circuit, top arm, towards tower 12".

Left and right are as seen facing the higher numbers. With no list, the compass stands in.
"""

import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from linepatrol.core.boxes import Floats, Mask
from linepatrol.survey.geometry.cameras import unit
from linepatrol.survey.geometry.placing import Structure
from linepatrol.survey.geometry.wording import SIDES

HANGING = 0.55
"""The sine of its slope from which a string hangs, and is not pulled along the line."""
ARMS, PHASES, ASIDE, BROAD = 2.0, 3.0, 2.0, 7.0
"""Metres: between two levels; between two phases of a level; from a list's tower to a string that
is surely to one side of it; and across strings that can't all be on one side."""
TURN = 0.82
"""The cosine of an angle at which the line turns, or a string lies across it."""
ONE_ARM = 14
"""The most metres between the middles of an arm's two tension strings."""
VAGUE = 2.5
"""Strings that may be off by so many metres are only numbered, from the top."""


class Span(NamedTuple):
    """The way (east, north) to a neighbouring tower, and that one's name."""

    way: tuple[float, float]
    tower: str


Spans = tuple[Span | None, Span | None]
"""To the lower number, and to the higher."""


class Named(NamedTuple):
    """`outward` is 1 if the string's `half` leads to its line end, -1 if not, and 0 if unknown."""

    name: str
    outward: int


def compass(way: Floats) -> str:
    """Four winds tell two ways apart, and change less from flight to flight than eight.

    >>> compass(np.array([-1, 1.1]))
    'north'
    """
    return SIDES[round(float(np.degrees(np.arctan2(way[0], way[1]))) / 90) % 4 * 2]


def name_strings(structure: Structure, spans: Spans) -> list[Named]:
    """No two get one name. One that does not count is named after the nearest that does."""
    every = structure.strings
    sure = [string for string in every if string.counted]
    centres, halves = (np.reshape([vars(s)[n] for s in sure], (-1, 3)) for n in ("centre", "half"))
    sets, named = np.array([string.set for string in sure]), list[Named]()
    of_sure = None
    if sure and structure.error <= VAGUE:
        # At a branch, or in a list that is out of order, the next number is not the next tower.
        tries = (_names(centres, halves, sets, structure.tower, s) for s in (spans, (None, None)))
        of_sure = next(filter(None, tries), None)
    if not of_sure:
        ranked = sorted(every, key=lambda string: (not string.counted, -string.centre[2]))
        return [
            Named(f"string {ranked.index(s) + 1}", int(np.sign(-s.half[2]) * _hangs(s.half)))
            for s in every
        ]
    for string in every:
        nearest = int(np.linalg.norm(centres - string.centre, axis=1).argmin())
        name, outward = of_sure[sure.index(string) if string.counted else nearest]
        if not string.counted:
            taken, agreement = (
                {one.name for one in named},
                unit(string.half) @ unit(halves[nearest]),
            )
            free = (f"near {name}" + f" ({n})" * (n > 1) for n in itertools.count(1))
            name = next(name for name in free if name not in taken)
            outward *= int(np.sign(agreement) * (abs(agreement) > 0.8))
        named.append(Named(name, outward))
    return named


def _hangs(halves: Floats) -> Mask:
    return np.asarray(np.abs(unit(halves)[..., 2]) > HANGING)


def _names(
    centres: Floats, halves: Floats, sets: np.ndarray, tower: Floats | None, spans: Spans
) -> list[Named] | None:
    """For strings (N, 3) that are all distinct. None if they don't make the shape of a tower."""
    hangs, flat = _hangs(halves), unit(halves[:, :2])
    ahead = _line(centres, flat[~hangs], spans)
    signed = zip((-1, 1), spans, strict=True)
    leading = unit(np.array([s.way if s else sign * ahead for sign, s in signed]))
    if not all(spans) and (turn := _turn(centres[~hangs], flat[~hangs])) is not None:
        leading = turn[np.argsort(turn @ ahead)]
        ahead = unit(leading[1] - leading[0])
    right, ways = np.array([ahead[1], -ahead[0]]), None
    if -leading[0] @ leading[1] < TURN:
        # Each string lies along its own span, and only its tower end says which arm it is on.
        ways = (agreement := np.abs(flat @ leading.T)).argmax(axis=1) * 2 - 1
        if agreement[~hangs].max(axis=1).min(initial=1) < TURN:
            return None
        reach = (np.linalg.norm(halves, axis=1) + 1) * ~hangs
        centres = centres - np.pad(leading[ways.clip(0)] * reach[:, None], ((0, 0), (0, 1)))
    elif np.abs(flat[~hangs] @ ahead).min(initial=1) < TURN:
        return None
    hands = ("left", "right") if any(spans) else (compass(-right), compass(right))
    towards = [
        f"towards tower {span.tower}" if span else f"towards the {compass(way)}"
        for way, span in zip(leading, spans, strict=True)
    ]
    along, across = centres[:, :2] @ ahead, centres[:, :2] @ right
    is_with = np.equal.outer(sets, sets)
    tops = is_with @ (centres[:, 2] + np.abs(halves[:, 2])) / is_with.sum(axis=1)
    listed = (None, None) if tower is None else (float(tower @ ahead), float(tower @ right))
    sides = _sides(is_with @ across / is_with.sum(axis=1), _groups(tops, ARMS), listed[1])
    levels = {side: _groups(tops[sides == side], ARMS) for side in set(sides.tolist())}
    level = np.zeros(len(sides), int)
    for side, ranks in levels.items():
        level[sides == side] = ranks
    if level.any() and 0 in levels:
        return None
    noun = "circuit" if level.any() else "phase" if 0 in levels else "side"
    if ways is None:
        lengths = 2 * np.linalg.norm(halves, axis=1)
        ways = _spans(along, across, lengths, ~hangs, sides * 100 + level, listed[0])

    alike, outward = defaultdict(list), []
    for i, side in enumerate(sides.tolist()):
        where = {-1: f"{hands[0]} {noun}", 0: "middle phase", 1: f"{hands[1]} {noun}"}.get(side)
        if hangs[i]:
            role = "suspension string" if hangs.all() else "jumper string"
        else:
            role = towards[int(ways[i] > 0)] if ways[i] else "tension string"
        alike[where, _arm(level[i], levels[side].max() + 1), role].append(i)
        pull = abs(ways[i]) * flat[i] @ leading[int(ways[i] > 0)]
        outward.append(int(np.sign(-halves[i, 2] if hangs[i] else pull)))
    names = {}
    for parts, own in alike.items():
        side = sides[own[0]]
        if np.ptp(centres[own], axis=0).max() > ARMS and not hangs[own[0]]:
            order, words = across[own], ["no. 1", "no. 2"]
        elif hangs[own[0]] and np.ptp(along[own]) > np.ptp(across[own]):
            order, words = along[own], towards
        else:
            is_flank = abs(side) == 1
            order = across[own] * (side if is_flank else 1)
            words = ["inner", "outer"] if is_flank else [f"{hand} one" for hand in hands]
        for rank, i in enumerate(np.array(own)[order.argsort()].tolist()):
            last = words[rank] if len(own) == 2 else f"no. {rank + 1}" * (len(own) > 2)
            names[i] = ", ".join(filter(None, [*parts, last]))
    return [Named(names[i], way) for i, way in enumerate(outward)]


def _line(centres: Floats, pulled: Floats, spans: Spans) -> Floats:
    """The way that the line runs. Without a list it is along the strings, or across the arms."""
    listed = [sign * unit(np.array(s.way)) for sign, s in zip((-1, 1), spans, strict=True) if s]
    if listed and np.linalg.norm(both := np.sum(listed, axis=0)) > 0.1:
        return unit(both)
    if len(pulled):
        ahead = np.linalg.svd(pulled)[2][0]
    else:
        ahead = np.linalg.svd(centres[:, :2] - centres[:, :2].mean(axis=0))[2][1]
    return np.asarray(ahead if ahead @ [0.3, 1] >= 0 else -ahead)


def _turn(centres: Floats, pulled: Floats) -> Floats | None:
    """(2, 2): the ways of both spans, if one arm's strings show that the line turns sharply."""
    offsets = centres - centres[:, None]
    is_pair = (np.abs(pulled @ pulled.T) < TURN - 0.1) & (np.abs(offsets[..., 2]) < ARMS)
    gaps = np.where(is_pair, np.linalg.norm(offsets, axis=2), np.inf)
    if gaps.min(initial=np.inf) > ONE_ARM:
        return None
    i, j = divmod(int(gaps.argmin()), len(gaps))
    away = np.array([offsets[j, i, :2], offsets[i, j, :2]])
    return np.asarray(pulled[[i, j]] * np.sign((pulled[[i, j]] * away).sum(axis=1))[:, None])


def _groups(values: Floats, gap: float) -> np.ndarray:
    """Each value's rank among the bunches that gaps part, from 0 for the highest."""
    ordered = np.sort(values)
    return np.asarray((ordered[1:][np.diff(ordered) > gap] > values[:, None]).sum(axis=1))


def _sides(across: Floats, levels: np.ndarray, listed: float | None) -> np.ndarray:
    """-1, 0 and 1 for left, middle and right, and 2 where it can't be told.

    A list can be metres off, so strings on both sides of a level say better where the middle is.
    """
    rows = [across[levels == level] for level in range(levels.max() + 1)]
    widest = max(rows, key=np.ptp)
    phases, middle = _groups(widest, PHASES).max() + 1, (widest.max() + widest.min()) / 2
    if phases < 2:
        is_broad = np.ptp(across) > BROAD
        widest, middle, phases = across, (across.max() + across.min()) / 2, 1 + is_broad
    is_around = listed is None or abs(listed - middle) < np.ptp(widest) / 3
    if phases > 2 or (phases == 2 and is_around):
        return np.asarray(
            np.sign(across - middle) * (abs(across - middle) > np.ptp(widest) / 6), int
        )
    if listed is None:
        return np.full(len(across), 2)
    if phases < 2:
        offset = across.mean() - listed
        return np.full(len(across), int(np.sign(offset)) if abs(offset) > ASIDE else 2)
    return np.asarray(np.sign(across - listed) * (abs(across - listed) > np.ptp(widest) / 2), int)


def _spans(
    along: Floats,
    across: Floats,
    lengths: Floats,
    is_pulled: Mask,
    arms: np.ndarray,
    listed: float | None,
) -> np.ndarray:
    """1 for a string on the span ahead, -1 for one behind, and 0 where it can't be told."""

    def between(some: Mask, room: float) -> float | None:
        """The tower is between strings that lie end to end."""
        is_both = some.any() and np.ptp(along[some]) > np.median(lengths[some]) + room
        return (along[some].max() + along[some].min()) / 2 if is_both else None

    each = [is_pulled & (arms == arm) for arm in np.unique(arms)]
    known = [(own, middle) for own in each if (middle := between(own, 0.5)) is not None]
    common = np.median([middle for _, middle in known]) if known else between(is_pulled, 2.5)
    if common is None:
        offset = along[is_pulled].mean() - listed if listed is not None and is_pulled.any() else 0
        return np.full(len(along), np.sign(offset) * (abs(offset) > ASIDE))
    middles, places = np.full(len(along), common), [across[own].mean() for own, _ in known]
    if known and np.ptp(places) > PHASES:  # the cross-arm may not be square to the line
        middles = np.polyval(np.polyfit(places, [middle for _, middle in known], 1), across)
    for own, middle in known:
        middles[own] = middle
    return np.asarray(np.sign(along - middles) * (np.abs(along - middles) > lengths / 4))


def _arm(level: int, count: int) -> str:
    """Of two, a third may not have been photographed, so neither is called the top one."""
    words = {1: [""], 2: ["upper arm", "lower arm"], 3: ["top arm", "middle arm", "bottom arm"]}
    return words[count][level] if count in words else f"arm {level + 1} from the top"
