"""Two surveys of one line, tower by tower: what is new, what persists and what has gone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linepatrol.photos.earth import metres
from linepatrol.survey.contents import Survey
from linepatrol.survey.coverage import SEEN, Tower
from linepatrol.survey.findings import Finding
from linepatrol.survey.towers.placing import SAME_SITE
from linepatrol.survey.towers.register import CLUSTER

KINDS = NEW, PERSISTING, GONE, UNSEEN = "new", "persisting", "gone", "not seen again"


@dataclass(frozen=True)
class Change:
    """`why` says what keeps an old finding from counting as gone."""

    tower: str
    kind: str
    old: Finding | None
    new: Finding | None
    why: str = ""


def compare(old: Survey, new: Survey) -> list[Change]:
    """Findings pair up within a tower by label and string. Two flights' discs are not matched."""
    waiting: dict[int | None, list[Finding]] = defaultdict(list)
    for finding in new.findings:
        waiting[finding.tower.id].append(finding)
    earlier: dict[int | None, list[Finding]] = defaultdict(list)
    for finding in old.findings:
        earlier[finding.tower.id].append(finding)
    changes, counterpart = [], _Counterparts(new.towers)
    for tower in (tower for tower in old.towers if earlier[tower.id]):
        now = counterpart.of(tower)
        name, candidates = (now or tower).title, waiting[now.id] if now else waiting[None]
        there = list(candidates)
        # Those whose string is named choose first.
        for was in sorted(earlier[tower.id], key=lambda one: not one.place):
            # One defect can be two findings in one flight, so several may persist as one.
            if alike := [one for one in there if _could_be(was, one)]:
                same = max(alike, key=lambda one: (one in candidates, one.place == was.place))
                candidates[:] = [one for one in candidates if one is not same]
                changes.append(Change(name, PERSISTING, was, same))
            else:
                why = _unproven(now)
                changes.append(Change(name, UNSEEN if why else GONE, was, None, why))
    changes += [
        Change(one.tower.title, NEW, None, one) for some in waiting.values() for one in some
    ]
    order = {tower.title: i for i, tower in enumerate([*old.towers, *new.towers])}
    return sorted(changes, key=lambda one: (order[one.tower], KINDS.index(one.kind)))


class _Counterparts:
    """A site's number means nothing in another survey, so sites go by position."""

    def __init__(self, towers: Sequence[Tower]) -> None:
        self.named = {(t.line, t.name): t for t in towers if t.id and t.source != CLUSTER}
        self.placed = [tower for tower in towers if tower.latitude is not None]
        self.places = np.array([(t.latitude, t.longitude) for t in self.placed]).reshape(-1, 2)

    def of(self, tower: Tower) -> Tower | None:
        if tower.source != CLUSTER and (same := self.named.get((tower.line, tower.name))):
            return same
        if tower.latitude is None or tower.longitude is None:
            return None
        away = metres(self.places, (tower.latitude, tower.longitude))
        near = [self.placed[i] for i in np.flatnonzero(away <= SAME_SITE)]
        near = [t for t in near if t.name == tower.name or CLUSTER in (tower.source, t.source)]
        return near[0] if len(near) == 1 else None


def _could_be(old: Finding, new: Finding) -> bool:
    if new.tower.id is None and old.sightings[0].digest != new.sightings[0].digest:
        return False
    parts = ((getattr(old, key), getattr(new, key)) for key in ("circuit", "phase", "position"))
    return old.label == new.label and all(a.casefold() == b.casefold() for a, b in parts if a and b)


def _unproven(tower: Tower | None) -> str:
    if not tower:
        return "the new survey has no such tower"
    if tower.coverage != SEEN:
        return tower.coverage
    if unchecked := tower.photos - tower.checked:
        return f"no person has fully checked {unchecked} of the tower's {tower.photos} new photos"
    return ""
