"""The report's string sheets: each tower's strings as strips, one under another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from linepatrol.core.parallel import in_parallel
from linepatrol.core.wording import counted
from linepatrol.survey.exports.report.figure import Figure
from linepatrol.survey.exports.report.pictures import Pictures
from linepatrol.survey.exports.report.strip_marks import LEGEND, with_marks
from linepatrol.survey.exports.report.tower_map import COLOURS
from linepatrol.survey.exports.strings import SHEETS, Strings, TowerString
from linepatrol.survey.record.coverage import SEEN, UNVERIFIED
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.statements import CONFIRMED
from linepatrol.survey.record.states import NO_DEFECT
from linepatrol.survey.record.strings import WAITING

ON_SHEET = 36
"""The most strings of one tower. With no places, each sighting is listed as one."""
_IN_TABLE = "The table of strings lists them all."


@dataclass(frozen=True)
class StringRow:
    """`strips` lacks those whose photos are gone."""

    name: str
    facts: str
    state: str
    colour: str
    findings: list[str]
    strips: list[Figure]


@dataclass(frozen=True)
class StringSheet:
    title: str
    state: str
    colour: str
    rows: list[StringRow]
    notes: list[str]


@dataclass(frozen=True)
class StringSheets:
    strings: Strings
    pictures: Pictures

    def preface(self) -> list[str]:
        """Empty if no tower has a string."""
        every = self.strings.structures
        said = [LEGEND] if self._sheeted else []
        if left := len(every) - len(self._sheeted):
            said.append(
                f"On a line of over {SHEETS} towers, only those with defects or with strings that"
                f" wait for a look have a sheet, the gravest {SHEETS} at most. Left out: the"
                f" strings of {counted(left, 'tower')}. {_IN_TABLE}"
            )
        return said

    def __iter__(self) -> Iterator[StringSheet]:
        """One at a time, so that memory stays flat."""
        return in_parallel(self._sheet, self._sheeted)

    @cached_property
    def _sheeted(self) -> list[list[TowerString]]:
        return [strings for strings in self.strings.structures if strings[0].view.strips]

    @cached_property
    def _findings(self) -> dict[int, Finding]:
        survey = self.strings.survey
        return {finding.id: finding for finding in (*survey.defects, *survey.left_out)}

    def _sheet(self, strings: Sequence[TowerString]) -> StringSheet:
        tower, notes = strings[0].tower, []
        wanted = sorted(strings, key=lambda one: (not one.view.findings, one.view.state != WAITING))
        keys = {one.view.key for one in wanted[:ON_SHEET]}
        shown = [one for one in strings if one.view.key in keys]
        if not all(one.view.name for one in shown):
            notes.append("A string with no place is told by its photo, and may be here twice.")
        if left := len(strings) - len(shown):
            notes.append(f"Left out: {counted(left, 'more string')}. {_IN_TABLE}")
        bare = iter(self.pictures.strips([strip for one in shown for strip in one.view.strips]))
        rows = [
            self._row(
                one,
                [
                    replace(figure, source=with_marks(figure.read(), strip))
                    for strip in one.view.strips
                    if (figure := next(bare))
                ],
            )
            for one in shown
        ]
        title = ", ".join([tower.title, *tower.shared_with])
        return StringSheet(title, tower.state, COLOURS[tower.state], rows, notes)

    def _row(self, string: TowerString, strips: list[Figure]) -> StringRow:
        view = string.view
        facts = [
            view.where.removeprefix(view.name).lstrip(", "),
            view.kind if view.kind != "disc" else "",
            f"{view.seen} of {view.discs} discs seen" if view.discs else "",
            "" if view.is_oriented else "tower end not known",
            f"looked along by {view.looked_by}" if view.looked_by else "",
        ]
        findings = filter(None, map(self._findings.get, view.findings))
        return StringRow(
            name=string.name,
            facts="; ".join(filter(None, facts)),
            state="" if view.state == SEEN else ": ".join(filter(None, [view.state, view.missing])),
            colour=COLOURS[{SEEN: NO_DEFECT, WAITING: UNVERIFIED}.get(view.state, view.state)],
            findings=list(map(_in_words, findings)),
            strips=strips,
        )


def _in_words(finding: Finding) -> str:
    parts = [f"Finding {finding.id}: {finding.label}", finding.disc and f"disc {finding.disc}"]
    parts.append("repaired" if finding.repaired_on else "")
    parts.append("" if finding.status == CONFIRMED else finding.status)
    return ", ".join(map(str, filter(None, parts)))
