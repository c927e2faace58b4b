"""Two surveys of one line, tower by tower: what is new, what persists and what has gone.

It matches nothing itself. It reads what would be concluded if all of the old were carried over.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from linepatrol.survey.record.coverage import SEEN
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.grouping import is_same_disc
from linepatrol.survey.record.statements import PLACE
from linepatrol.survey.record.states import Tower
from linepatrol.survey.record.survey import Survey

NAMED = 5
KINDS = NEW, PERSISTING, UNMATCHED, GONE, UNSEEN = (
    *("new", "persisting", "unmatched", "gone", "not seen again"),
)


@dataclass(frozen=True)
class Change:
    """`why` says what keeps an old finding from being gone, or what an unmatched one may be.

    `twins` are the keys of the finding's located string in the other survey, if it is recognised.
    """

    tower: str
    kind: str
    old: Finding | None
    new: Finding | None
    why: str = ""
    twins: tuple[str, ...] = ()

    @property
    def finding(self) -> Finding:
        """The later one, if there is one."""
        finding = self.new or self.old
        assert finding
        return finding


def compare(old: Survey, new: Survey, united: Iterable[Finding]) -> list[Change]:
    """`united` are all the findings of the two surveys' union, with the later one's towers."""
    both = {seen.key: finding for finding in united for seen in finding.every_sighting}
    later = {seen.key: finding for finding in new.findings for seen in finding.sightings}
    towers = {tower.id: tower for tower in new.towers}

    def in_union(finding: Finding) -> Finding:
        return next((both[s.key] for s in finding.sightings if s.key in both), finding)

    def where(finding: Finding) -> tuple[str, str]:
        tower = in_union(finding).tower
        return min([tower.title, *tower.shared_with]), finding.label

    def twins(finding: Finding) -> tuple[str, ...]:
        located = in_union(finding).located
        return tuple(located.twins.values()) if located else ()

    def may_be(finding: Finding, others: Sequence[Finding]) -> list[Finding]:
        alike = (other for other in others if may_be_one(in_union(finding), in_union(other)))
        return list(islice(alike, NAMED + 1))

    candidates, unpaired = defaultdict(list), defaultdict(list)
    for finding in new.findings:
        candidates[where(finding)].append(finding)
    changes, persisting = [], set()
    for was in old.defects:
        own = in_union(was)
        name, keys = own.tower.title, (seen.key for seen in own.every_sighting)
        if now := next((later[key] for key in keys if key in later), None):
            persisting.add(now.id)
            changes.append(Change(name, PERSISTING, was, now, _repair(was)))
        elif unsure := may_be(was, candidates[where(was)]):
            unpaired[where(was)].append(was)
            said = "; ".join(filter(None, [_may_be("new", unsure), _repair(was)]))
            changes.append(Change(name, UNMATCHED, was, None, said, twins(was)))
        else:
            why = _unproven(towers.get(own.tower.id) if own.tower.id else None)
            said = "; ".join(filter(None, [why, _repair(was)]))
            changes.append(Change(name, UNSEEN if why else GONE, was, None, said, twins(was)))
    for now in (finding for finding in new.findings if finding.id not in persisting):
        unsure = may_be(now, unpaired[where(now)])
        kind, why = (UNMATCHED, _may_be("old", unsure)) if unsure else (NEW, "")
        changes.append(Change(now.tower.title, kind, None, now, why, twins(now)))
    order = {tower.title: i for i, tower in enumerate([*old.towers, *new.towers])}
    return sorted(changes, key=lambda c: (order.get(c.tower, -1), KINDS.index(c.kind)))


def may_be_one(a: Finding, b: Finding) -> bool:
    """Of two findings of one tower and label that are not concluded to be one."""
    if {seen.digest for seen in a.sightings} & {seen.digest for seen in b.sightings}:
        return False
    for ours, theirs in ((a, b), (b, a)):
        if any(seen.key in ours.apart_from for seen in theirs.every_sighting):
            return False
    if a.work_order == b.work_order:
        return is_same_disc(a.disc, b.disc) is not False
    names = [(getattr(a, part).casefold(), getattr(b, part).casefold()) for part in PLACE]
    if any(here and there and here != there for here, there in names):
        return False
    if not a.located or not b.located:
        return True
    return b.located.batch not in a.located.twins and a.located.batch not in b.located.twins


def _repair(was: Finding) -> str:
    return f"marked as repaired on {in_words(was.repaired_on)}" if was.repaired_on else ""


def _may_be(which: str, findings: Sequence[Finding]) -> str:
    numbers = [str(finding.id) for finding in findings]
    return (
        f"it may be {which} finding {' or '.join(numbers[:NAMED])}{' ...' * (len(numbers) > NAMED)}"
    )


def _unproven(tower: Tower | None) -> str:
    if not tower:
        return "the new survey has no such tower"
    if tower.coverage != SEEN:
        return tower.coverage
    if unchecked := tower.photos - tower.checked:
        return f"no person has fully checked {unchecked} of the tower's {tower.photos} new photos"
    return ""
