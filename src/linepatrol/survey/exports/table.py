"""The tables that every export shares: findings, work orders and towers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from linepatrol.pages.tables import Value
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.results.findings import Finding
from linepatrol.survey.towers.states import Tower

Which = Literal["findings", "towers", "refly"]
FINDING_COLUMNS = (
    *("finding", "tower", "label", "score", "status", "severity", "note", "photo"),
    *("latitude", "longitude", "x1", "y1", "x2", "y2", "position_of", "line", "work_order"),
    *("circuit", "phase", "position", "action", "sightings", "other_photos"),
    *("camera_latitude", "camera_longitude", "decided_by", "decided_at"),
    *("views", "disc", "side", "height"),
)
TOWER_COLUMNS = (
    *("tower", "line", "state", "coverage", "remarks", "confirmed", "unreviewed", "photos"),
    *("photos_judged", "photos_checked", "strings_seen", "strings_expected"),
    *("latitude", "longitude", "position_of"),
)


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Value]]


@dataclass(frozen=True)
class WorkOrder:
    """The findings on one string, gravest first. Its number is the lowest of theirs."""

    number: int
    findings: list[Finding]


def work_orders(survey: Survey) -> dict[int | None, list[WorkOrder]]:
    """By tower's id, in the towers' order. Strings with one circuit, phase and position are one."""
    strings: dict[object, list[Finding]] = {}
    for one in sorted(survey.findings, key=lambda one: survey.profile.rank(one.severity)):
        is_named = one.tower.id and one.circuit and one.phase and one.position
        key = one.tower.id, one.place.casefold() if is_named else one.string
        strings.setdefault(key, []).append(one)
    orders: dict[int | None, list[WorkOrder]] = {tower.id: [] for tower in survey.towers}
    for some in strings.values():
        orders[some[0].tower.id].append(WorkOrder(min(one.id for one in some), some))
    return orders


def check_code(defect: Finding, number: int) -> str:
    """Tells a returned row from another survey's that has the same `number`, one of its spots'."""
    seen = next((seen for seen in defect.sightings if seen.spot == number), defect.sightings[0])
    return f"K{seen.digest[:5].upper()}"


def table(survey: Survey, which: Which) -> Table:
    if which == "findings":
        return finding_table(survey, survey.findings)
    towers = survey.refly if which == "refly" else survey.towers
    return _with_extras(survey, TOWER_COLUMNS, ((_tower(one), one) for one in towers))


def finding_table(survey: Survey, findings: Sequence[Finding]) -> Table:
    orders = (order for some in work_orders(survey).values() for order in some)
    numbers = {one.id: order.number for order in orders for one in order.findings}
    rows = ((_finding(one, numbers[one.id], survey), one.tower) for one in findings)
    return _with_extras(survey, FINDING_COLUMNS, rows)


def _with_extras(
    survey: Survey, columns: Sequence[str], rows: Iterable[tuple[list[Value], Tower]]
) -> Table:
    """The list's other columns follow. One that is named like ours starts with `tower_`."""
    extras = list(dict.fromkeys(name for tower in survey.towers for name in tower.extra))
    titles, taken = list(columns), {*columns, "crop", "fid", "geom", "name", "description"}
    for name in extras:
        while name.casefold() in taken:
            name = f"tower_{name}"
        titles.append(name)
        taken.add(name.casefold())
    return Table(titles, [row + [tower.extra.get(n) for n in extras] for row, tower in rows])


def _finding(one: Finding, order: int, survey: Survey) -> list[Value]:
    (best, *others), located = one.sightings, one.located
    return [
        *(one.id, one.tower.name, one.label, _rounded(one.score, 3), one.status, one.severity),
        *(one.note, str(one.photo), _rounded(one.latitude), _rounded(one.longitude)),
        *(round(edge) for edge in one.box),
        *(one.position_of, one.tower.line, order, one.circuit, one.phase, one.position),
        *(survey.profile.severity(one.severity).action, len(one.sightings)),
        "; ".join(str(other.photo) for other in others),
        *(_rounded(best.latitude), _rounded(best.longitude), one.decided_by, one.decided_at),
        *(
            one.views,
            one.disc,
            located.side if located else "",
            _rounded(located.height, 1) if located else None,
        ),
    ]


def _tower(one: Tower) -> list[Value]:
    return [
        *(one.name, one.line, one.state, one.coverage, one.remarks, one.confirmed, one.unreviewed),
        *(one.photos, one.judged, one.checked, one.strings, one.expected),
        *(_rounded(one.latitude), _rounded(one.longitude), one.position_of),
    ]


def _rounded(value: float | None, digits: int = 7) -> float | None:
    return value and round(value, digits)
