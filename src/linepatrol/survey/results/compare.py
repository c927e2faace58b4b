"""Two surveys of one line, tower by tower: what is new, what persists and what has gone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linepatrol.photos.earth import metres
from linepatrol.survey.matching.flights import Recogniser
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.results.findings import Finding
from linepatrol.survey.towers.coverage import SEEN
from linepatrol.survey.towers.placing import SAME_SITE
from linepatrol.survey.towers.register import CLUSTER
from linepatrol.survey.towers.states import Tower

KINDS = NEW, PERSISTING, UNMATCHED, GONE, UNSEEN = (
    *("new", "persisting", "unmatched", "gone", "not seen again"),
)


@dataclass(frozen=True)
class Change:
    """`why` says what keeps an old finding from being gone, or what an unmatched one may be."""

    tower: str
    kind: str
    old: Finding | None
    new: Finding | None
    why: str = ""


def compare(old: Survey, new: Survey) -> list[Change]:
    """Findings pair up within a tower, by label, string and disc."""
    later: dict[int | None, list[Finding]] = defaultdict(list)
    structures = {tower.id: min([tower.title, *tower.shared_with]) for tower in new.towers}
    first = {structure: key for key, structure in structures.items()}
    for finding in new.findings:
        later[first[structures[finding.tower.id]]].append(finding)
    earlier: dict[int | None, list[Finding]] = defaultdict(list)
    for finding in old.findings:
        earlier[finding.tower.id].append(finding)
    changes, counterpart, is_same = [], _Counterparts(new.towers), Recogniser(old, new)
    persisting, may_be = set(), defaultdict(list)
    for tower in (tower for tower in old.towers if earlier[tower.id]):
        now = counterpart.of(tower)
        name = (now or tower).title
        # Findings that have no tower can only be told by their photos.
        candidates = [*(later[first[structures[now.id]]] if now else ()), *later[None]]
        for was in earlier[tower.id]:
            verdicts = [(one, is_same(was, one)) for one in candidates]
            unsure = [one for one, same in verdicts if same is None and (one.tower.id or not now)]
            if same := [one for one, same in verdicts if same]:
                # One defect can be two findings in one flight, so several may persist as one.
                match = next((one for one in same if one.id not in persisting), same[0])
                persisting.add(match.id)
                changes.append(Change(name, PERSISTING, was, match))
            elif unsure:
                changes.append(Change(name, UNMATCHED, was, None, _may_be("new", unsure)))
                for one in unsure:
                    may_be[one.id].append(was)
            else:
                why = _unproven(now)
                changes.append(Change(name, UNSEEN if why else GONE, was, None, why))
    for one in (one for one in new.findings if one.id not in persisting):
        kind, why = (UNMATCHED, _may_be("old", may_be[one.id])) if may_be[one.id] else (NEW, "")
        changes.append(Change(one.tower.title, kind, None, one, why))
    order = {tower.title: i for i, tower in enumerate([*old.towers, *new.towers])}
    return sorted(changes, key=lambda one: (order[one.tower], KINDS.index(one.kind)))


def _may_be(which: str, findings: Sequence[Finding]) -> str:
    numbers = [str(finding.id) for finding in findings]
    return f"it may be {which} finding {' or '.join(numbers[:5])}{' ...' * (len(numbers) > 5)}"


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


def _unproven(tower: Tower | None) -> str:
    if not tower:
        return "the new survey has no such tower"
    if tower.coverage != SEEN:
        return tower.coverage
    if unchecked := tower.photos - tower.checked:
        return f"no person has fully checked {unchecked} of the tower's {tower.photos} new photos"
    return ""
