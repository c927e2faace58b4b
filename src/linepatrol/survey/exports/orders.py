"""Work orders: a survey's defects, by the string that a crew is sent to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.record.statements import CONFIRMED
from linepatrol.survey.record.states import NEEDS_CREW, REPAIRED, TO_WATCH, work_state
from linepatrol.survey.record.survey import Survey


@dataclass(frozen=True)
class WorkOrder:
    """The findings on one string, or one that is on none. The open and gravest come first."""

    name: str
    findings: list[Finding]
    profile: Profile

    @property
    def lead(self) -> Finding:
        return self.findings[0]

    @property
    def current(self) -> list[Finding]:
        """Its open findings, or all once none is."""
        return [finding for finding in self.findings if not finding.repaired_on] or self.findings

    @property
    def due(self) -> date | None:
        return min((finding.due for finding in self.current if finding.due), default=None)

    @property
    def is_overdue(self) -> bool:
        return not self.lead.repaired_on and (self.due or date.max) < date.today()

    @property
    def labels(self) -> str:
        """Its defects, by the catalogue's codes and titles."""
        counts = Counter(self.profile.entry(finding.label).in_words for finding in self.current)
        return ", ".join(f"{title} ({n})" if n > 1 else title for title, n in counts.items())

    @property
    def action(self) -> str:
        return action_for(self.current, self.profile)

    @property
    def where(self) -> str:
        """Where on the tower it is, in words."""
        place = max((finding.place for finding in self.findings), key=len)
        named = max(
            self.findings, key=lambda finding: (bool(finding.located), not finding.is_carried)
        )
        return "; ".join(filter(None, [place, named.where]))

    @property
    def discs(self) -> str:
        """Those that are damaged, in words."""
        discs = sorted({finding.disc for finding in self.current if finding.disc})
        return f"no. {', '.join(map(str, discs))} from the tower end" if discs else ""

    @property
    def unreviewed(self) -> int:
        return sum(finding.status != CONFIRMED for finding in self.current)

    @property
    def state(self) -> str:
        """What it calls for, taking its unreviewed findings to be as suggested."""
        states = {
            work_state(
                self.profile,
                finding.severity if finding.is_vouched_for else finding.rating,
                is_repaired=bool(finding.repaired_on),
                suggested=finding.suggested,
            )
            for finding in self.findings
        }
        return min(states, key=(NEEDS_CREW, TO_WATCH, REPAIRED).index)


def action_for(findings: Sequence[Finding], profile: Profile) -> str:
    """What the catalogue says to do about each, and what the first one's severity says."""
    actions = [profile.entry(finding.label).action for finding in findings]
    actions.append(profile.severity(findings[0].rating).action)
    *first, last = list(dict.fromkeys(filter(None, actions))) or [""]
    return ". ".join([*(action.rstrip(". ") for action in first), last])


def work_orders(survey: Survey) -> dict[int | None, list[WorkOrder]]:
    """By tower's id, in the towers' order, and at each tower the gravest first."""

    def gravity(finding: Finding) -> tuple[bool, int, bool]:
        rank = survey.profile.rank(finding.rating)
        return bool(finding.repaired_on), rank, bool(finding.suggested)

    by_name = defaultdict(list)
    for finding in sorted(survey.defects, key=gravity):
        by_name[finding.work_order].append(finding)
    orders: dict[int | None, list[WorkOrder]] = {tower.id: [] for tower in survey.towers}
    for name, findings in by_name.items():
        orders[findings[0].tower.id].append(WorkOrder(name, findings, survey.profile))
    return orders


def gravest_first(survey: Survey) -> list[WorkOrder]:
    """Those that need a crew, then those to watch, then the repaired. Equals go along the line."""
    profile = survey.profile
    return sorted(
        (order for orders in work_orders(survey).values() for order in orders),
        key=lambda order: (
            (NEEDS_CREW, TO_WATCH, REPAIRED).index(order.state),
            profile.rank(order.lead.rating),
        ),
    )


def standing_of(survey: Survey, order: WorkOrder) -> str:
    """What a reader must know before acting on it."""
    said, carried = [], [finding for finding in order.current if finding.carried_from]
    if order.unreviewed:
        is_all = order.unreviewed == len(order.current)
        said.append("not yet checked by a person" if is_all else "partly checked by a person")
    if carried and not order.lead.repaired_on:
        said.append(f"open since {in_words(min(finding.first_seen for finding in carried))}")
        if any(finding.is_carried for finding in carried) and survey.outcomes:
            said.append("not recognised in this flight")
        elif not any(finding.decided_by for finding in carried):
            said.append("confirmed in an earlier survey")
    said += dict.fromkeys(finding.remarks for finding in order.current if finding.remarks)
    return "; ".join(said)
