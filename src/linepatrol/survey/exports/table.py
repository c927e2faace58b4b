"""The tables that every export shares: findings, work orders and towers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal

from linepatrol.core.errors import InputError
from linepatrol.pages.tables import Value
from linepatrol.survey.exports.photo_folders import PHOTOS, delivered_paths
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.results.findings import Finding
from linepatrol.survey.store.profile import Profile
from linepatrol.survey.store.schema import CONFIRMED
from linepatrol.survey.towers.states import NEEDS_CREW, REPAIRED, TO_WATCH, Tower, work_state

Which = Literal["findings", "towers", "refly"]
REPORT_STATUS = "report_status"
FINDING_COLUMNS = (
    *("finding", "tower", "label", "score", "status", "severity", "note", "photo"),
    *("latitude", "longitude", "x1", "y1", "x2", "y2", "position_of", "line", "work_order"),
    *("circuit", "phase", "position", "action", "sightings", "other_photos"),
    *("camera_latitude", "camera_longitude", "decided_by", "decided_at"),
    *("views", "disc", "side", "height", "taken_at", "discs", "damaged_discs", "due"),
    *("suggested_severity", "repaired_on", "repair_note", "first_seen", "carried_from"),
    *("photo_name", REPORT_STATUS),
)
TOWER_COLUMNS = (
    *("tower", "line", "state", "coverage", "remarks", "confirmed", "unreviewed", "photos"),
    *("photos_judged", "photos_checked", "strings_seen", "strings_expected"),
    *("latitude", "longitude", "position_of", REPORT_STATUS),
)


@dataclass(frozen=True)
class Table:
    """`titles` has those of its `columns` that a file shows, in order, each with its title."""

    columns: Sequence[str]
    rows: list[list[Value]]
    titles: Mapping[str, str]

    @classmethod
    def of(cls, columns: Sequence[str], rows: list[list[Value]]) -> "Table":
        return cls(columns, rows, {name: name for name in columns})

    def shown_rows(self) -> Iterator[list[Value]]:
        places = [self.columns.index(name) for name in self.titles]
        return ([row[place] for place in places] for row in self.rows)


@dataclass(frozen=True)
class WorkOrder:
    """The findings on one string: the open ones first, and of those the gravest."""

    number: int
    findings: list[Finding]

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
    def labels(self) -> str:
        counts = Counter(finding.label for finding in self.current)
        return ", ".join(f"{label} ({n})" if n > 1 else label for label, n in counts.items())

    @property
    def where(self) -> str:
        """Where its string hangs, in words."""
        place = max((finding.place for finding in self.findings), key=len)
        located = max((str(finding.located or "") for finding in self.findings), key=len)
        return "; ".join(filter(None, [place, located]))

    @property
    def unreviewed(self) -> int:
        return sum(finding.status != CONFIRMED for finding in self.current)

    def state(self, profile: Profile) -> str:
        """What it calls for, taking its unreviewed findings to be as suggested."""
        states = {
            work_state(
                profile,
                finding.severity if finding.is_vouched_for else finding.rating,
                is_repaired=bool(finding.repaired_on),
                suggested=finding.suggested,
            )
            for finding in self.findings
        }
        return min(states, key=(NEEDS_CREW, TO_WATCH, REPAIRED).index)


def work_orders(survey: Survey) -> dict[int | None, list[WorkOrder]]:
    """By tower's id, in the towers' order, and at each tower the gravest first."""

    def gravity(finding: Finding) -> tuple[bool, int, bool]:
        rank = survey.profile.rank(finding.rating)
        return bool(finding.repaired_on), rank, bool(finding.suggested)

    by_number = defaultdict(list)
    for finding in sorted(survey.defects, key=gravity):
        by_number[finding.work_order].append(finding)
    orders: dict[int | None, list[WorkOrder]] = {tower.id: [] for tower in survey.towers}
    for number, findings in by_number.items():
        orders[findings[0].tower.id].append(WorkOrder(number, findings))
    return orders


def gravest_first(survey: Survey) -> list[WorkOrder]:
    """Those that need a crew, then those to watch, then the repaired. Equals go along the line."""
    profile = survey.profile
    return sorted(
        (order for orders in work_orders(survey).values() for order in orders),
        key=lambda order: (
            (NEEDS_CREW, TO_WATCH, REPAIRED).index(order.state(profile)),
            profile.rank(order.lead.rating),
        ),
    )


def check_code(defect: Finding, number: int) -> str:
    """Tells a returned row from another survey's that has the same `number`, one of its spots'."""
    seen = next((seen for seen in defect.sightings if seen.spot == number), defect.sightings[0])
    return f"K{seen.digest[:5].upper()}"


def report_status(*surveys: Survey) -> str:
    return "draft" if any(survey.is_draft for survey in surveys) else "final"


@dataclass(frozen=True)
class Tables:
    """A survey's tables, `which` of them is asked for, and the folder that its photos go in."""

    survey: Survey
    which: Which = "findings"
    photo_folder: str = PHOTOS

    def __getitem__(self, which: Which) -> Table:
        if which == "findings":
            return self._findings
        status = report_status(self.survey)
        rows = (([*_tower(tower), status], tower) for tower in self.towers(which))
        return self._with_extras(TOWER_COLUMNS, rows)

    def towers(self, which: Which) -> list[Tower]:
        if which == "refly":
            return self.survey.refly
        if not self.survey.least_severity:
            return self.survey.towers
        urgent = {defect.tower.id for defect in self.survey.defects}
        return [tower for tower in self.survey.towers if tower.id in urgent]

    @cached_property
    def photo_paths(self) -> dict[int, str]:
        """By photo's id, relative to the delivery."""
        paths, _ = delivered_paths(self.survey)
        return {photo: f"{self.photo_folder}/{path}" for photo, path in paths.items()}

    @cached_property
    def _findings(self) -> Table:
        status = report_status(self.survey)
        rows = (([*self._finding(row), status], row.tower) for row in self.survey.defects)
        whole = self._with_extras(FINDING_COLUMNS, rows)
        if not (wanted := self.survey.profile.columns):
            return whole
        known = {name.casefold(): name for name in whole.columns}
        if unknown := [name for name in wanted if name.casefold() not in known]:
            raise InputError(
                f"The profile's columns name '{unknown[0]}', but the findings table has"
                f" {', '.join(whole.columns)}."
            )
        titles = {known[name.casefold()]: title for name, title in wanted.items()}
        # Without its column, a suggestion would leave a due date with no severity to explain it.
        if "suggested_severity" not in titles:
            place = whole.columns.index("severity")
            for row, defect in zip(whole.rows, self.survey.defects, strict=True):
                row[place] = defect.rating_in_words
        # Without its column, a draft would pass for final.
        if self.survey.is_draft:
            titles.setdefault(REPORT_STATUS, REPORT_STATUS)
        return replace(whole, titles=titles)

    def _with_extras(
        self, columns: Sequence[str], rows: Iterable[tuple[list[Value], Tower]]
    ) -> Table:
        """The list's other columns follow. One that is named like ours starts with `tower_`."""
        extras = list(dict.fromkeys(name for tower in self.survey.towers for name in tower.extra))
        names, taken = list(columns), {*columns, "crop", "fid", "geom", "name", "description"}
        for name in extras:
            while name.casefold() in taken:
                name = f"tower_{name}"
            names.append(name)
            taken.add(name.casefold())
        return Table.of(names, [row + [tower.extra.get(n) for n in extras] for row, tower in rows])

    def _finding(self, finding: Finding) -> list[Value]:
        best, located, tower = finding.sightings[0], finding.located, finding.tower
        photo, *others = (self.photo_paths.get(seen.photo_id, "") for seen in finding.sightings)
        return [
            *(finding.id, tower.name, finding.label, _rounded(finding.score, 3), finding.status),
            *(finding.severity, finding.note, photo),
            *(_rounded(finding.latitude), _rounded(finding.longitude), *map(round, finding.box)),
            *(finding.position_of, tower.line, finding.work_order),
            *(finding.circuit, finding.phase, finding.position),
            self.survey.profile.severity(finding.rating).action,
            *(len(finding.sightings), "; ".join(others)),
            *(_rounded(best.latitude), _rounded(best.longitude)),
            *(finding.decided_by, finding.decided_at, finding.views, finding.disc),
            *((located.side, _rounded(located.height, 1)) if located else ("", None)),
            *(iso(best.taken), finding.discs, finding.damaged_discs, iso(finding.due)),
            *(finding.suggested, iso(finding.repaired_on), finding.repair_note),
            *(iso(finding.first_seen), finding.carried_from, finding.photo.name),
        ]


def iso(day: date | None) -> str | None:
    return day.isoformat() if day else None


def _tower(tower: Tower) -> list[Value]:
    return [
        *(tower.name, tower.line, tower.state, tower.coverage, tower.remarks),
        *(tower.confirmed, tower.unreviewed, tower.photos, tower.judged, tower.checked),
        *(tower.strings, tower.expected),
        *(_rounded(tower.latitude), _rounded(tower.longitude), tower.position_of),
    ]


def _rounded(value: float | None, digits: int = 7) -> float | None:
    return value and round(value, digits)
