"""Telling which sightings are one string, photo by photo, with a Kalman filter.

Errors that photos share cancel between their strings. So the filter knows how far the gap between
any two strings can be off, which is what says whether they are one or surely two.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from linepatrol.core.boxes import Floats, Mask
from linepatrol.survey.geometry import directions, tags
from linepatrol.survey.geometry.belief import Belief, log_density, sigmas
from linepatrol.survey.geometry.shots import Shot
from linepatrol.survey.geometry.tags import FIRST_STRING, TOWER, Trust

SPREAD = np.diag(np.square([8.0, 8.0, 9.0]))
"""Of a tower's strings around its middle, in square metres."""
ELSEWHERE = 4
"""Standard errors from the tower at which a string is another structure's."""
FAR_OFF = -15
"""The log density of a string that far from its tower."""
ONE = np.eye(3) * 1e-4
"""Of the gap between a string and itself."""
AGAIN = -3.0
"""The log odds that a sighting is of one given string that is known, and not of a new one."""
CLEAR = 2.0
"""The log odds by which a sighting must prefer its string to any other."""
AT_ONCE = 5.0
"""A photo's pairings wait until all photos are in, unless they have these log odds."""
STARTS, FIRM = 5, 12.0
"""So many first pairings are tried in a photo, unless one explains it by these log odds."""
JUMP = 16.0
"""The log odds against a new take-off point that no tag shows."""
MISJUDGED = 0.1
"""Before strings are counted as two, the range of a lone sighting may be off by this much more."""
Pairs = dict[int, int]


@dataclass(eq=False)
class Track:
    """A string or a double, so far. Its `sightings` give its set in each photo, by number.

    `reach` is the way to it from a camera, along which its range may be misjudged.
    """

    sightings: dict[int, int]
    ways: Floats
    reach: Floats
    discs: Counter[int] = field(default_factory=Counter)

    def take(self, other: "Track") -> None:
        self.sightings |= other.sightings
        self.ways = directions.updated(self.ways, other.ways / directions.USUAL)
        self.discs += other.discs
        self.reach = min(self.reach, other.reach, key=lambda reach: reach @ reach)


class Tracker:
    """`support` is the log odds of all its pairings, against each sighting being another string.

    `is_new_height` marks the photos before which the drone may have taken off from another height.
    """

    def __init__(
        self, shots: Sequence[Shot], tower: Floats | None, trust: Trust, fixed: Floats
    ) -> None:
        self.belief, self.trust = tags.at_first(trust, tower, fixed), trust
        self.tracks: list[Track] = []
        self.support, self.is_new_height, cameras = 0.0, np.zeros(len(shots), bool), []
        for number, shot in enumerate(shots):
            last = shots[number - 1] if number else None
            self.is_new_height[number] = tags.step(self.belief, last, shot, trust)
            self._see(number, shot)
            cameras.append(tags.camera_of(shot, self.belief))
        self._merge()
        self.cameras = np.array(cameras)

    @property
    def places(self) -> Floats:
        return self.belief.vectors[FIRST_STRING:]

    def error(self, tracks: Collection[int]) -> float:
        """In metres: how far these are usually off, each against their middle."""
        if len(tracks) < 2:
            return 0
        every = FIRST_STRING + np.array(sorted(tracks))
        largest = np.linalg.eigvalsh(self.belief.gaps(every, every)[1])[..., -1]
        return float(np.sqrt(np.median(largest[np.triu_indices(len(every), 1)]) / 2))

    @property
    def unlike(self) -> Mask:
        """(tracks, tracks): which point different ways."""
        return _likeness(self.tracks, self.tracks) < AGAIN - 3

    def apart(self, axes: int = 3) -> Mask:
        """(tracks, tracks): which are distinct beyond the error of their places.

        With two `axes`, heights don't count.
        """
        every = FIRST_STRING + np.arange(len(self.tracks))
        gaps, spread = self.belief.gaps(every, every)
        doubt = np.array([t.reach * MISJUDGED / len(t.sightings) for t in self.tracks])
        extra = doubt[:, :, None] * doubt[:, None] + 0.1 * np.eye(3)
        spread = (spread + extra + extra[:, None])[..., :axes, :axes]
        return sigmas(gaps[..., :axes], spread) > self.trust.distinct

    def _see(self, number: int, shot: Shot) -> None:
        seen, known = shot.sets, len(self.tracks)
        tilt = float(np.hypot(*tags.own_errors(shot, self.trust)[3:5]))
        fits = directions.fits(tags.camera_of(shot, self.belief), seen, tilt)
        reach = tags.add_strings(self.belief, shot)
        reach[tags.use_laser(self.belief, shot, reach)] = 0
        first = FIRST_STRING + known
        fresh = [
            Track({number: i}, directions.updated(directions.USUAL, fits[i]), reach[i], +counted)
            for i, discs in enumerate(seen.discs.tolist())
            for counted in [Counter({discs: int(discs > 0)})]
        ]
        likeness = _likeness(fresh, self.tracks)
        odds, pairs = _pairing(self.belief, likeness)
        if not pairs and min(len(fresh), known) > 2:
            jumped = self._jumped(first)
            if (other := _pairing(jumped, likeness))[0] > odds + JUMP:
                self.belief, odds, pairs = jumped, other[0] - JUMP, other[1]
                self.is_new_height[number] = True
        self.support += odds
        for i, j in pairs.items():
            self.belief.tie(first + i, FIRST_STRING + j, ONE)
            self.tracks[j].take(fresh[i])
        kept = list(range(first))
        for i in (i for i in range(len(fresh)) if i not in pairs):
            gap, spread = self.belief.gaps([first + i], [TOWER])
            if sigmas(gap, spread + SPREAD).item() < ELSEWHERE:
                self.belief.tie(first + i, TOWER, SPREAD)
                self.tracks.append(fresh[i])
                kept.append(first + i)
        self.belief = self.belief.only(kept)

    def _jumped(self, first: int) -> Belief:
        """As if the drone had taken off from another height before this photo."""
        rises = np.zeros(len(self.belief.mean))
        rises[tags.FIXED_UP] = rises[3 * first + 2 :: 3] = tags.HILL
        return Belief(self.belief.mean, self.belief.covariance + np.outer(rises, rises))

    def _merge(self) -> None:
        """Later photos may show that two tracks are one."""
        while len(self.tracks) > 1:
            every = FIRST_STRING + np.arange(len(self.tracks))
            photos = [track.sightings.keys() for track in self.tracks]
            is_free = np.array([[ours.isdisjoint(theirs) for theirs in photos] for ours in photos])
            odds = _odds(self.belief, every, every) + _likeness(self.tracks, self.tracks)
            odds = np.where(is_free, odds, -np.inf)
            # A third track is a rival only if it can't be the same string as both.
            is_rival = (odds < -CLEAR) & ~np.eye(len(odds), dtype=bool)
            rivals = (
                np.where(is_rival[None], odds[:, None], -CLEAR / 2).max(axis=2).clip(-CLEAR / 2)
            )
            is_clear = odds > np.maximum(rivals, rivals.T) + CLEAR
            if not is_clear.any():
                return
            i, j = sorted(divmod(int(np.where(is_clear, odds, 0).argmax()), len(odds)))
            self.belief.tie(every[i], every[j], ONE)
            self.belief = self.belief.only(np.delete(np.arange(every[-1] + 1), every[j]))
            self.tracks[i].take(self.tracks.pop(j))
            self.support += odds[i, j]


def _likeness(ours: Sequence[Track], theirs: Sequence[Track]) -> Floats:
    """The log odds that each pair is one string, by all but their places."""
    if not theirs:
        return np.zeros((len(ours), 0))
    fits = np.array([track.ways for track in ours]) / directions.USUAL
    by_way = directions.agreement(np.array([track.ways for track in theirs]), fits)
    a, b = (np.array([usual_count(track.discs) for track in side]) for side in (ours, theirs))
    off = np.abs(a[:, None] - b)
    by_count = np.where(np.outer(a, b) > 0, np.select([off == 0, off == 1], [0.5, 0], -1.5), 0)
    return np.asarray(by_way.clip(max=1.5) + by_count + AGAIN)


def usual_count(counts: Counter[int]) -> int:
    """Of a string's discs. Steel hides some more often than the model adds one, so ties go up."""
    return max(counts, key=lambda count: (counts[count], count), default=0)


def _odds(belief: Belief, ours: ArrayLike, theirs: ArrayLike) -> Floats:
    """The log odds that each of `ours` is at one of `theirs`, and not just somewhere on a tower."""
    gaps, spread = belief.gaps(ours, np.append(theirs, TOWER))
    spread[:, -1] += SPREAD
    density = log_density(gaps, spread + ONE)
    return np.asarray(density[:, :-1] - density[:, -1:].clip(FAR_OFF))


def _pairing(belief: Belief, likeness: Floats) -> tuple[float, Pairs]:
    """Which track each of a photo's sightings is of, and the log odds of all that.

    Each pairing fixes the camera further, so the first is the one to get right.
    """
    count, known = likeness.shape
    if not known:
        return 0, {}
    theirs = FIRST_STRING + np.arange(known)
    ours = theirs[-1] + 1 + np.arange(count)
    at_first = _odds(belief, ours, theirs) + likeness
    tried: list[tuple[float, Pairs, Pairs]] = []
    for start in np.argsort(-at_first, None)[: 3 * STARTS].tolist():
        i, j = divmod(start, known)
        if len(tried) == STARTS or at_first[i, j] < -3:
            break
        if any(pairs.get(i) == j for _, pairs, _ in tried):
            continue
        trial, odds, total = Belief(belief.mean, belief.covariance), at_first.copy(), 0.0
        pairs, rivals = Pairs(), {}
        while not pairs or odds[i, j] > 0:
            pairs[i], total = j, total + odds[i, j]
            rivals[i] = set(np.flatnonzero(odds[i] > odds[i, j] - CLEAR).tolist())
            trial.tie(ours[i], theirs[j], ONE)
            if len(pairs) == min(count, known):
                break
            odds = _odds(trial, ours, theirs) + likeness
            odds[list(pairs)] = odds[:, list(pairs.values())] = -np.inf
            i, j = divmod(int(odds.argmax()), known)
        # With several strings in a photo, the rest settle the first.
        is_firm = [len(pairs) > 2 and not order for order in range(len(pairs))]
        sure = {
            i: j
            for (i, j), firm in zip(pairs.items(), is_firm, strict=True)
            if firm or rivals[i] <= set(pairs.values())
        }
        tried.append((total, pairs, sure))
        if total > FIRM and len(pairs) == count:
            break
    best, _, sure = max(tried, key=lambda entry: entry[0], default=(0, {}, {}))
    if best < AT_ONCE:
        return 0, {}
    close = [pairs for total, pairs, _ in tried if total > best - CLEAR / 2]
    return best, {i: j for i, j in sure.items() if all(pairs.get(i) == j for pairs in close)}
