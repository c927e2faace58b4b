"""Which spots are one defect, and which defects are on one string.

People's words come first. Matching's proposals are then taken wherever they contradict none.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import combinations, product

import numpy as np

from linepatrol.core.boxes import iou
from linepatrol.survey.geometry.flights import pair_strings
from linepatrol.survey.record.facts import Facts, SpotNow
from linepatrol.survey.record.observations import LocatedString, OnDisc
from linepatrol.survey.record.statements import CONFIRMED, PLACE, REJECTED, Kind, Said
from linepatrol.survey.record.strings import String, Twins
from linepatrol.survey.record.whereabouts import meeting_pairs

SAME_BOX = 0.5
"""The IoU at which two boxes of one label, from two people or models, are one defect."""
SAME, OTHER = 0.1, 0.35
"""Metres along a string, where discs are about 0.15 apart. In between, it can't be told."""
SAME_DISC = 0.7
"""In discs, or in the stretches of a string that has no count."""

Defect = list[SpotNow]


class _Groups:
    """Disjoint lists of spots, by the key of any of them."""

    def __init__(self, groups: Iterable[Sequence[SpotNow]]) -> None:
        self.of: dict[str, Defect] = {}
        for group in map(list, groups):
            self.of |= dict.fromkeys((one.spot.key for one in group), group)

    def join(self, keys: Iterable[str], may: Callable[[Defect, Defect], bool]) -> None:
        """Each goes with the first of the others that it `may`."""
        homes: list[str] = []
        for key in (key for key in keys if key in self.of):
            own = self.of[key]
            for home in map(self.of.__getitem__, homes):
                if home is own:
                    break
                if may(home, own):
                    home += own
                    self.of |= dict.fromkeys((one.spot.key for one in own), home)
                    break
            else:
                homes.append(key)

    @property
    def all(self) -> list[Defect]:
        distinct = {id(group): group for group in self.of.values()}.values()
        return [sorted(group, key=_key) for group in distinct]


def group(
    spots: Sequence[SpotNow], facts: Facts, said: Said, twins: Twins, hosts: Mapping[str, String]
) -> list[list[Defect]]:
    """The defects of each string. Spots that are not shown stay with theirs, to keep its names."""
    spots = sorted(spots, key=_key)
    defects, parted = _Groups([one] for one in spots), _parted(said)

    def agree(ours: Defect, theirs: Defect) -> bool:
        both = [*ours, *theirs]
        if {one.status for one in both} >= {CONFIRMED, REJECTED} or _differ(both, "label", *PLACE):
            return False
        return not parted or parted.isdisjoint(product(map(_key, ours), map(_key, theirs)))

    def may_match(ours: Defect, theirs: Defect) -> bool:
        """Two boxes that one photo shows side by side are two defects."""
        here, there = ({one.photo.id for one in side if one.is_shown} for side in (ours, theirs))
        is_wrong = bool(here & there) or _differ([*ours, *theirs], "disc")
        return not is_wrong and agree(ours, theirs)

    def may_share_disc(ours: Defect, theirs: Defect) -> bool:
        """One disc is one defect, even if a photo has two boxes on it."""
        here, there = (
            {one.on[:3:2] for one in s if one.on and one.on.is_exact} for s in (ours, theirs)
        )
        if here and there:
            return here == there and not _differ([*ours, *theirs], "disc") and agree(ours, theirs)
        return may_match(ours, theirs)

    for statement in said.of_kind(Kind.SAME, Kind.DECIDE):
        defects.join((seen.spot for seen in statement.spots), agree)
    for pair in _on_top_of_each_other(spots):
        defects.join(pair, agree)
    # A sighting between a confirmed finding and a rejected one goes to the confirmed.
    rejected = {one.spot.key for one in spots if one.status == REJECTED}
    links = [(link.a, link.b) for link in facts.links if link.is_defect]
    links += meeting_pairs(spots, facts)
    for pair in sorted(links, key=lambda pair: (not rejected.isdisjoint(pair), pair)):
        defects.join(pair, may_match)
    for pair in sorted(_on_one_disc(spots, facts, hosts), key=lambda p: not rejected.isdisjoint(p)):
        defects.join(pair, may_share_disc)

    strings = _strings(defects.all, facts, twins)
    for string in (string for string in strings if len({one.photo.flight for one in string}) > 1):
        for ours, theirs in combinations(_defects_in(string, defects), 2):
            if _persists(ours, theirs, facts.strings):
                defects.join((_key(ours[0]), _key(theirs[0])), may_match)
    return [_defects_in(string, defects) for string in strings]


def find_twins(strings: Mapping[str, LocatedString]) -> Twins:
    batches = defaultdict(list)
    for string in sorted(strings.values()):
        if string.counted and string.reach and string.height is not None:
            batches[string.batch].append(string)
    twins: dict[str, dict[str, str]] = defaultdict(dict)
    for ours, theirs in combinations(batches.values(), 2):
        places = (
            tuple((s.latitude, s.longitude, s.height, s.reach, s.beside) for s in batch)
            for batch in (ours, theirs)
        )
        for i, j in pair_strings(*places).items():
            twins[ours[i].key][theirs[j].batch] = theirs[j].key
            twins[theirs[j].key][ours[i].batch] = ours[i].key
    return dict(twins)


def latest_first(spots: Iterable[SpotNow]) -> Defect:
    return sorted(spots, key=lambda one: (one.is_own, one.photo.day, _key(one)), reverse=True)


def vouched(spots: Iterable[SpotNow], name: str) -> str:
    giving = latest_first(one for one in spots if name in one.vouched)
    return giving[0].vouched[name] if giving else ""


def label_of(defect: Defect) -> str:
    return vouched(defect, "label") or max(defect, key=lambda one: one.is_shown).label


def located(defect: Defect) -> OnDisc | None:
    """In the latest flight that has located it."""
    places = [(one.is_own, one.photo.day, on) for one in defect if (on := one.located)]
    votes = Counter(on[:3] for _, _, on in places)

    def merit(place: tuple[bool, date, OnDisc]) -> tuple[object, ...]:
        *when, on = place
        return on.along is not None, *when, on.is_exact, votes[on[:3]], on.views or 0

    best = max(places, key=merit, default=None)
    return best and best[2]


def disc_of(defect: Defect) -> int | None:
    """From the tower end: a person's number, or else the program's."""
    if given := vouched(defect, "disc"):
        return int(given)
    return on.disc if (on := located(defect)) else None


def is_on_string(defect: Defect, facts: Facts) -> bool:
    """Rust on the steel behind a string is not on it, unless a person gives it a disc."""
    return facts.setting.is_of_strings(label_of(defect)) or bool(vouched(defect, "disc"))


def is_same_disc(ours: int | None, theirs: int | None) -> bool | None:
    """A count can be one off, so the next disc is neither surely the same nor surely another."""
    if not ours or not theirs or abs(ours - theirs) == 1:
        return None
    return ours == theirs


def _key(one: SpotNow) -> str:
    return one.spot.key


def _differ(spots: Sequence[SpotNow], *names: str) -> bool:
    given = [one.vouched for one in spots if one.vouched]
    return len(given) > 1 and any(
        len({values[name].casefold() for values in given if name in values}) > 1 for name in names
    )


def _parted(said: Said) -> set[tuple[str, str]]:
    """The pairs that a person has split, and that no one has knowingly joined again."""
    parted = set()
    for split in said.of_kind(Kind.DIFFERENT):
        later = (join for join in said.of_kind(Kind.SAME) if split.id in join.seen)
        joined = [{seen.spot for seen in join.spots} for join in later]
        for ours, theirs in product((seen.spot for seen in split.spots), split.values["from"]):
            if not any({ours, theirs} <= spots for spots in joined):
                parted |= {(ours, theirs), (theirs, ours)}
    return parted


def _on_top_of_each_other(spots: Sequence[SpotNow]) -> Iterator[tuple[str, str]]:
    alike = defaultdict(list)
    for one in (one for one in spots if one.is_shown):
        alike[one.photo.id, one.label].append(one)
    for some in alike.values():
        for a, b in combinations(some, 2):
            is_one_models = a.reported and b.reported
            if not is_one_models and iou(np.array([a.box]), np.array([b.box]))[0, 0] >= SAME_BOX:
                yield _key(a), _key(b)


def _on_one_disc(
    spots: Sequence[SpotNow], facts: Facts, hosts: Mapping[str, String]
) -> list[tuple[str, str]]:
    """Nearest first. They go by the model's label, so one that is relabelled finds its views."""
    alike = defaultdict(list)
    for one in (one for one in spots if one.is_shown and not one.is_apart):
        if one.on and one.on.along is not None and facts.setting.is_of_strings(one.spot.label):
            alike[one.on.string, one.spot.label].append((one.on.along, _key(one)))
    gaps = [
        (gap, a, b)
        for (string, _), some in alike.items()
        for (here, a), (there, b) in combinations(sorted(some), 2)
        if (gap := (there - here) * len(hosts[string or ""].cells)) < SAME_DISC
    ]
    return [(a, b) for _, a, b in sorted(gaps)]


def _strings(defects: Sequence[Defect], facts: Facts, twins: Twins) -> list[list[SpotNow]]:
    strings = _Groups(defects)

    def agree(ours: Defect, theirs: Defect) -> bool:
        return not _differ([*ours, *theirs], *PLACE)

    on: dict[Hashable, list[str]] = defaultdict(list)
    free = [one for d in defects if is_on_string(d, facts) for one in d if not one.is_apart]
    for one in free:
        for host in one.hosts:
            on[one.photo.id, host].append(_key(one))
        if (place := one.located) and place.string:
            for same in (place.string, *twins.get(place.string, {}).values()):
                on[same].append(_key(one))
    keys = set(map(_key, free))
    links = [(a, b) for is_defect, a, b in facts.links if not is_defect and {a, b} <= keys]
    for together in sorted([*on.values(), *map(list, links)]):
        strings.join(together, agree)

    named = defaultdict(list)
    for string in strings.all if facts.towers else ():
        if all(name := tuple(vouched(string, part).casefold() for part in PLACE)):
            named[name].append(_key(string[0]))
    for together in named.values():
        strings.join(together, agree)
    return strings.all


def _defects_in(string: Sequence[SpotNow], defects: _Groups) -> list[Defect]:
    return _Groups(defects.of[_key(one)] for one in string).all


def _persists(ours: Defect, theirs: Defect, strings: Mapping[str, LocatedString]) -> bool:
    """Whether two flights' defects of one string are surely one."""
    flights = [{one.photo.flight for one in side if one.is_shown} for side in (ours, theirs)]
    if not all(flights) or flights[0] & flights[1] or label_of(ours) != label_of(theirs):
        return False
    if any(one.status == REJECTED for one in (*ours, *theirs)):
        return False
    discs = disc_of(ours), disc_of(theirs)
    gap = _gap(located(ours), located(theirs), strings)
    is_given = bool(vouched(ours, "disc") and vouched(theirs, "disc"))
    is_numbered = bool(vouched(ours, "disc") or vouched(theirs, "disc"))
    # Two flights may take different ends for the tower's, so the place comes before the numbers.
    if not all(discs) or (gap is not None and gap <= SAME and not is_numbered):
        return gap is not None and gap <= SAME
    return bool(is_same_disc(*discs)) and (is_given or gap is None or gap < OTHER)


def _gap(a: OnDisc | None, b: OnDisc | None, strings: Mapping[str, LocatedString]) -> float | None:
    """In metres, as if both flights had found the string equally long."""
    places = [
        (2 * on.along - 1, np.array(reach))
        for on in (a, b)
        if on and on.string and on.along is not None and (reach := strings[on.string].reach)
    ]
    if len(places) < 2:
        return None
    (ours, way), (theirs, other) = places
    half = np.mean(np.linalg.norm([way, other], axis=1))
    return float(abs(ours - theirs * np.sign(way @ other)) * half)
