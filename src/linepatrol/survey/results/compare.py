"""Two surveys of one line, tower by tower: what is new, what persists and what has gone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from linepatrol.survey.matching.flights import Recogniser
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.results.details import in_words
from linepatrol.survey.results.findings import Finding
from linepatrol.survey.results.recognising import Counterparts
from linepatrol.survey.towers.coverage import SEEN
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

    @property
    def finding(self) -> Finding:
        """The later one, if there is one."""
        finding = self.new or self.old
        assert finding
        return finding


def compare(old: Survey, new: Survey) -> list[Change]:
    """Findings pair up within a tower, by label, string and disc."""
    later: dict[int | None, list[Finding]] = defaultdict(list)
    structures = {tower.id: min([tower.title, *tower.shared_with]) for tower in new.towers}
    first = {structure: key for key, structure in structures.items()}
    for finding in new.findings:
        later[first[structures[finding.tower.id]]].append(finding)
    earlier: dict[int | None, list[Finding]] = defaultdict(list)
    for finding in old.defects:
        earlier[finding.tower.id].append(finding)
    changes, counterpart, is_same = [], Counterparts(new.towers), Recogniser.between(old, new)
    persisting, may_be = set(), defaultdict(list)
    for tower in (tower for tower in old.towers if earlier[tower.id]):
        now = counterpart.of(tower)
        name = (now or tower).title
        # Findings that have no tower can only be told by their photos.
        candidates = [*(later[first[structures[now.id]]] if now else ()), *later[None]]
        for was in earlier[tower.id]:
            verdicts = [(finding, is_same(was, finding)) for finding in candidates]
            unsure = [
                finding
                for finding, same in verdicts
                if same is None and (finding.tower.id or not now)
            ]
            if same := [finding for finding, same in verdicts if same]:
                # One defect can be two findings in one flight, so several may persist as one.
                match = next((finding for finding in same if finding.id not in persisting), same[0])
                persisting.add(match.id)
                changes.append(Change(name, PERSISTING, was, match, _repair(was)))
            elif unsure:
                changes.append(Change(name, UNMATCHED, was, None, _may_be("new", unsure)))
                for finding in unsure:
                    may_be[finding.id].append(was)
            else:
                why = _unproven(now)
                said = "; ".join(filter(None, [why, _repair(was)]))
                changes.append(Change(name, UNSEEN if why else GONE, was, None, said))
    for finding in (finding for finding in new.findings if finding.id not in persisting):
        kind, why = (
            (UNMATCHED, _may_be("old", may_be[finding.id])) if may_be[finding.id] else (NEW, "")
        )
        changes.append(Change(finding.tower.title, kind, None, finding, why))
    order = {tower.title: i for i, tower in enumerate([*old.towers, *new.towers])}
    return sorted(changes, key=lambda change: (order[change.tower], KINDS.index(change.kind)))


def _repair(was: Finding) -> str:
    return f"marked as repaired on {in_words(was.repaired_on)}" if was.repaired_on else ""


def _may_be(which: str, findings: Sequence[Finding]) -> str:
    numbers = [str(finding.id) for finding in findings]
    return f"it may be {which} finding {' or '.join(numbers[:5])}{' ...' * (len(numbers) > 5)}"


def _unproven(tower: Tower | None) -> str:
    if not tower:
        return "the new survey has no such tower"
    if tower.coverage != SEEN:
        return tower.coverage
    if unchecked := tower.photos - tower.checked:
        return f"no person has fully checked {unchecked} of the tower's {tower.photos} new photos"
    return ""
