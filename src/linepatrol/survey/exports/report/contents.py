"""What the report says, in words, so that the PDF and the page say the same."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from itertools import groupby

from linepatrol.core.parallel import in_parallel
from linepatrol.core.wording import counted
from linepatrol.survey.exports import wording
from linepatrol.survey.exports.orders import WorkOrder, gravest_first, work_orders
from linepatrol.survey.exports.report.figure import Figure
from linepatrol.survey.exports.report.order_sheets import OrderRow, OrderSheet, OrderSheets, Pair
from linepatrol.survey.exports.report.pictures import Pictures
from linepatrol.survey.exports.report.string_sheets import StringSheets
from linepatrol.survey.exports.report.tower_map import COLOURS, SHAPES, draw_map
from linepatrol.survey.exports.strings import Strings, TowerString, looked_by
from linepatrol.survey.record.coverage import NOT_PHOTOGRAPHED
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.looked_for import components
from linepatrol.survey.record.profile import Rule
from linepatrol.survey.record.states import NEEDS_CREW, REPAIRED, TO_REVIEW, TO_WATCH, Tower
from linepatrol.survey.record.survey import Survey
from linepatrol.survey.towers.register import title as title_of

THUMBNAILS = 400
"""With more sound towers than this, each takes a line."""
LISTED = 200
"""Of the files that were not inspected."""
TABLE_LINES = 60
"""Lines of text in the table of urgent work that surely fit on the first two pages."""
_PLAIN = "#1f3a5f"


@dataclass(frozen=True)
class Cover:
    """What stands at the top, and on every page. `logo` is a PNG in base 64."""

    title: str
    subject: str
    client: str
    reference: str
    as_of: str
    paper: str
    logo: str
    is_draft: bool
    notices: list[str]
    details: list[Pair]


@dataclass(frozen=True)
class Tile:
    number: str
    words: str
    colour: str


@dataclass(frozen=True)
class Front:
    """`legend` has each state's words, colour and shape. `map` is SVG, or empty.

    If the gravest work orders are too many for two pages of the table, `gravest` lists them all
    briefly, by line.
    """

    headline: str
    tiles: list[Tile]
    map: bytes
    legend: list[tuple[str, str, str]]
    not_covered: list[str]
    gravest: list[Pair]
    no_work: str


@dataclass(frozen=True)
class TowerSheet:
    id: int
    title: str
    state: str
    colour: str
    visit: Figure | None
    facts: list[Pair]
    orders: list[OrderSheet]


@dataclass(frozen=True)
class TowerRow:
    """`line` is empty if the survey has only one."""

    name: str
    line: str
    state: str
    colour: str
    seen: str
    remarks: str
    position: str
    visit: Figure | None = None

    @property
    def title(self) -> str:
        return title_of(self.line, self.name)


@dataclass(frozen=True)
class Appendix:
    """`severities` has each one's code, action, period and rules."""

    severities: list[tuple[str, str, str, str]]
    method: list[Pair]
    not_inspected: list[Pair]


def cover_of(survey: Survey, title: str) -> Cover:
    notices = [survey.notice, survey.is_draft and wording.standing(survey)]
    notices += [wording.selection(survey), wording.unknown_codes(survey)]
    details = survey.details
    return Cover(
        title=title,
        subject=wording.subject(survey),
        client=details.client,
        reference=details.reference,
        as_of=in_words(survey.changed),
        paper=survey.profile.paper,
        logo=survey.profile.logo,
        is_draft=survey.is_draft,
        notices=[text for text in notices if text],
        details=[pair for pair in wording.details(survey) if pair[0] != "Line" and pair[1]],
    )


@dataclass(frozen=True)
class Report:
    """Only with `strings` does it show them, in pictures that are cut from the original photos."""

    survey: Survey
    strings: Strings | None = None

    def cover(self) -> Cover:
        return cover_of(self.survey, wording.title(self.survey))

    def front(self) -> Front:
        survey, urgent = self.survey, self._orders[NEEDS_CREW]
        states = survey.states
        return Front(
            headline=self._headline(),
            tiles=self._tiles(),
            map=draw_map(survey.towers).encode(),
            legend=[
                (f"{state}: {n:,}", COLOURS[state], SHAPES[state]) for state, n in states.items()
            ],
            not_covered=wording.not_covered(survey),
            gravest=self._gravest(),
            no_work="" if urgent else self._no_work(),
        )

    def lists(self) -> Iterator[tuple[str, str, list[OrderRow]]]:
        """The work orders by what they call for: each list's title, its day's title, its rows."""
        for state, title, day in (
            (NEEDS_CREW, "", "Due by"),
            (TO_WATCH, "To watch: no crew is needed", "Look by"),
            (REPAIRED, "Repaired", "Repaired"),
        ):
            yield title, day, [self._order_sheets.row(order) for order in self._orders[state]]

    def components(self) -> list[tuple[str, str, str]]:
        """Each that was looked for or has a defect: its name, by whom, and its open work orders."""
        return [
            (one.name, "; ".join(one.looked_for) or "No one, but it was noticed", f"{one.orders:,}")
            for one in components(self.survey)
            if one.looked_for or one.orders
        ]

    @property
    def damaged(self) -> list[Tower]:
        return [tower for tower in self.survey.towers if self._at_tower[tower.id]]

    def sheets(self) -> Iterator[TowerSheet]:
        """One at a time, so that memory stays flat."""
        orders, strings = self._order_sheets, self._strings
        return in_parallel(lambda t: self._sheet(t, orders, strings.get(t.id, [])), self.damaged)

    def string_sheets(self) -> StringSheets | None:
        return StringSheets(self.strings, self._pictures) if self.strings else None

    def refly(self) -> list[TowerRow]:
        """A stretch of towers with no photo takes one line."""
        rows = []
        for (_, is_unflown), group in groupby(
            self.survey.towers, lambda tower: (tower.line, tower.coverage == NOT_PHOTOGRAPHED)
        ):
            towers = [tower for tower in group if tower.needs_flying]
            if is_unflown and len(towers) > 3:
                stretch = replace(
                    self._tower_row(towers[0], NOT_PHOTOGRAPHED),
                    name=f"{towers[0].name} to {towers[-1].name}",
                    remarks=f"{len(towers):,} towers, in the order of the list",
                    position="",
                )
                rows.append(stretch)
            else:
                rows += [self._tower_row(tower, tower.coverage) for tower in towers]
        return rows

    def sound(self) -> list[TowerRow]:
        """The towers that have no work order and need no other flight."""
        if self.survey.least_severity:
            return []
        towers = [
            tower
            for tower in self.survey.towers
            if tower.id and not tower.needs_flying and not self._at_tower[tower.id]
        ]
        if len(towers) > THUMBNAILS:
            return [self._tower_row(tower, tower.state) for tower in towers]
        visits = in_parallel(lambda tower: self._pictures.visit(tower.id), towers)
        return [self._tower_row(t, t.state, visit) for t, visit in zip(towers, visits, strict=True)]

    def appendix(self) -> Appendix:
        survey, profile = self.survey, self.survey.profile
        reviewers = sorted(
            {finding.decided_by for finding in survey.findings if finding.decided_by}
        )
        promise = survey.promise and (
            "Set for a recall of at least {:.4g}% with {:.4g}% confidence, on photos like those"
            " that the model was calibrated on.".format(*(100 * x for x in survey.promise))
        )
        method = {
            "Photos": " ".join(
                [f"{survey.inspected:,} of {survey.photos:,} inspected.", *wording.gaps(survey)]
            ),
            "Review": wording.standing(survey),
            "Reviewed by": ", ".join(reviewers),
            "Strings": looked_by(self.strings.listed) if self.strings else "",
            "Sample check": str(survey.audit or ""),
            "Model": wording.model_names(survey),
            "Sensitivity": promise or "",
            "Program": f"linepatrol {version('linepatrol')}",
        }
        unread = [(file.photo.name, file.reason) for file in survey.not_inspected]
        if len(unread) > LISTED:
            unread[LISTED:] = [(f"and {len(unread) - LISTED:,} more", "")]
        return Appendix(
            severities=[
                (
                    severity.code,
                    severity.action if severity.crew else f"{severity.action} (no crew)".strip(),
                    "" if severity.days is None else counted(severity.days, "day"),
                    "; ".join(
                        _in_words(rule)
                        for rule in profile.rules_in_force
                        if rule.severity == severity.code
                    ),
                )
                for severity in profile.severities
            ],
            method=[(title, text) for title, text in method.items() if text],
            not_inspected=unread,
        )

    @cached_property
    def _pictures(self) -> Pictures:
        return Pictures(self.survey)

    @cached_property
    def _order_sheets(self) -> OrderSheets:
        return OrderSheets(self._pictures, self._has_lines, is_detailed=bool(self.strings))

    @cached_property
    def _strings(self) -> dict[int | None, list[TowerString]]:
        return self.strings.at_tower if self.strings else {}

    @cached_property
    def _at_tower(self) -> dict[int | None, list[WorkOrder]]:
        return work_orders(self.survey)

    @cached_property
    def _orders(self) -> dict[str, list[WorkOrder]]:
        orders: dict[str, list[WorkOrder]] = {NEEDS_CREW: [], TO_WATCH: [], REPAIRED: []}
        for order in gravest_first(self.survey):
            orders[order.state].append(order)
        return orders

    @cached_property
    def _has_lines(self) -> bool:
        return len({tower.line for tower in self.survey.towers if tower.id}) > 1

    def _tiles(self) -> list[Tile]:
        survey, states = self.survey, self.survey.states
        crew, waiting = states.get(NEEDS_CREW, 0), states.get(TO_REVIEW, 0)
        tiles = [
            (towers := sum(states.values()), "tower" if towers == 1 else "towers", _PLAIN),
            (crew, "needs a crew" if crew == 1 else "need a crew", COLOURS[NEEDS_CREW]),
            (waiting, "to review", COLOURS[TO_REVIEW]),
            (len(survey.refly), "to fly again", COLOURS[NOT_PHOTOGRAPHED]),
            (survey.judged, f"of {counted(survey.photos, 'photo')} judged", _PLAIN),
        ]
        # Until the review is done, that none needs a crew is not known.
        if not waiting or not crew:
            del tiles[1 if waiting else 2]
        return [Tile(f"{count:,}", words, colour) for count, words, colour in tiles]

    def _headline(self) -> str:
        if not (urgent := self._orders[NEEDS_CREW]):
            return ""
        counts = Counter(order.lead.rating for order in urgent)
        said = f"{counted(len(urgent), 'work order')}: "
        said += ", ".join(f"{count:,} {code}" for code, count in counts.items()) + "."
        if dues := [order.due for order in urgent if order.due]:
            if late := sum(order.is_overdue for order in urgent):
                said += f" {late:,} {'is' if late == 1 else 'are'} overdue."
            said += f" The first {'was' if late else 'is'} due by {in_words(min(dues))}."
        if suggested := sum(bool(order.lead.suggested) for order in urgent):
            said += f" For {suggested:,} of them the severity is only suggested."
        return said

    def _no_work(self) -> str:
        survey = self.survey
        none = "None of the defects in this report needs a crew."
        if survey.left_out:
            said = (
                none if survey.defects else f"No open defect is {survey.least_severity} or graver."
            )
            others = gravest_first(replace(survey, findings=survey.left_out, carried=[]))
            count = sum(order.state == NEEDS_CREW for order in others)
            return (
                f"{said} Work orders that need a crew and are left out: {count:,}."
                if count
                else said
            )
        if survey.defects:
            return none
        if survey.judged:
            return "No defect seen in the photos that could be judged."
        return "None, but no photo could be judged."

    def _gravest(self) -> list[Pair]:
        profile = self.survey.profile
        gravest = [o for o in self._orders[NEEDS_CREW] if not profile.rank(o.lead.rating)]
        if sum(_lines(self._order_sheets.row(order)) for order in gravest) <= TABLE_LINES:
            return []
        return [
            (
                f"{profile.codes[0]}, {line}" if self._has_lines else profile.codes[0],
                ", ".join(f"{o.lead.tower.name or o.lead.tower.title} ({o.name})" for o in orders),
            )
            for line, orders in groupby(gravest, lambda order: order.lead.tower.line)
        ]

    def _tower_row(self, tower: Tower, state: str, visit: Figure | None = None) -> TowerRow:
        looked = "" if tower.needs_flying else looked_by(self._strings.get(tower.id, []))
        remarks = "; ".join(filter(None, [tower.remarks, looked]))
        return TowerRow(
            *(tower.name, tower.line if self._has_lines else "", state, COLOURS[state]),
            *(_seen(tower), remarks, wording.position(tower), visit),
        )

    def _sheet(self, tower: Tower, orders: OrderSheets, strings: list[TowerString]) -> TowerSheet:
        coverage = "; ".join(filter(None, [tower.coverage, tower.remarks]))
        facts = [
            ("Position", wording.position(tower)),
            ("Coverage", coverage if tower.id else ""),
            ("Strings", "; ".join(filter(None, [_seen(tower), looked_by(strings)]))),
            ("Photos", f"{tower.photos}, of which {tower.judged} judged" if tower.id else ""),
            *tower.extra.items(),
        ]
        return TowerSheet(
            id=tower.id or 0,
            title=tower.title,
            state=tower.state,
            colour=COLOURS[tower.state],
            visit=self._pictures.visit(tower.id),
            facts=[fact for fact in facts if fact[1]],
            orders=[orders.sheet(order, strings) for order in self._at_tower[tower.id]],
        )


def _lines(row: OrderRow) -> int:
    """At most so many lines of the table, its padding too."""
    cells = ((row.tower, row.line), (row.damage, f"{row.labels}; {row.standing}"), (row.where,))
    return 1 + max(sum(1 + len(text) // 20 for text in cell) for cell in cells)


def _seen(tower: Tower) -> str:
    if tower.strings is None or tower.strings == tower.expected == 0:
        return ""
    return (
        f"{tower.strings} of {tower.expected} seen" if tower.expected else f"{tower.strings} seen"
    )


def _in_words(rule: Rule) -> str:
    """
    >>> _in_words(Rule(severity="high", label="broken", damaged_discs=2))
    'broken, on at least 2 discs'
    """
    least = [
        *([counted(rule.damaged_discs, "disc")] if rule.damaged_discs else []),
        *([f"{rule.damaged_percent:g}% of the string"] if rule.damaged_percent else []),
    ]
    label = rule.label or "any damage"
    return f"{label}, on at least {' and '.join(least)}" if least else label
