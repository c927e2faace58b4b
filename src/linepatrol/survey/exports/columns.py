"""The columns of findings, towers, strings and work orders, for every format."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Generic, TypeVar

from linepatrol.pages.tables import Value
from linepatrol.survey.exports.orders import WorkOrder, action_for, standing_of
from linepatrol.survey.exports.photo_folders import PHOTOS, annotated_path, delivered_paths
from linepatrol.survey.exports.strings import Strings, TowerString
from linepatrol.survey.exports.wording import position
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.naming import check_code
from linepatrol.survey.record.states import Tower
from linepatrol.survey.record.survey import Survey

Row = TypeVar("Row")


@dataclass(frozen=True)
class Source:
    """What a getter may need besides its row: the survey, and the folder that its photos go in."""

    survey: Survey
    photo_folder: str = PHOTOS

    @cached_property
    def status(self) -> str:
        return "draft" if self.survey.is_draft else "final"

    @cached_property
    def strings(self) -> Strings:
        return Strings(self.survey, self._paths)

    def path(self, photo: int) -> str:
        """Relative to the delivery. A carried defect's has none."""
        path = self._paths.get(photo)
        return f"{self.photo_folder}/{path}" if path else ""

    @cached_property
    def _paths(self) -> dict[int, str]:
        return delivered_paths(self.survey)[0]


@dataclass(frozen=True)
class Column(Generic[Row]):
    """`width` is in a workbook's characters. `title` and `short` (a Shapefile's) replace `name`."""

    name: str
    type: type[str | int | float | date]
    getter: Callable[[Row, Source], Value | date]
    width: int = 0
    title: str = ""
    short: str = ""

    def cell(self, row: Row, source: Source) -> Value:
        value = self.getter(row, source)
        return value.isoformat() if isinstance(value, date) else value


def _rounded(value: float | None, digits: int = 7) -> float | None:
    return value and round(value, digits)


def _lines(*texts: str) -> str:
    return "\n".join(dict.fromkeys(filter(None, texts)))


def _other_photos(finding: Finding, source: Source) -> str:
    return "; ".join(source.path(seen.photo_id) for seen in finding.sightings[1:])


def _remarks(order: WorkOrder, source: Source) -> str:
    notes = (finding.note for finding in order.current)
    return _lines("overdue" * order.is_overdue, standing_of(source.survey, order), *notes)


def _where_to_go(order: WorkOrder) -> str:
    """A crew has only the printed columns."""
    return _lines(order.where, order.discs and f"disc {order.discs}", position(order.lead))


def _marked_photo(order: WorkOrder, source: Source) -> str:
    path = source.path(order.lead.sightings[0].photo_id)
    return path and annotated_path(path)


def _finding_numbers(order: WorkOrder, _: Source) -> str:
    return "; ".join(map(str, sorted(finding.id for finding in order.findings)))


REPORT_STATUS = "report_status"
FINDINGS: tuple[Column[Finding], ...] = (
    Column("finding", int, lambda f, _: f.id),
    Column("tower", str, lambda f, _: f.tower.name),
    Column("label", str, lambda f, _: f.label),
    Column("score", float, lambda f, _: _rounded(f.score, 3)),
    Column("status", str, lambda f, _: f.status),
    Column("severity", str, lambda f, _: f.severity),
    Column("note", str, lambda f, _: f.note, 36),
    Column("photo", str, lambda f, source: source.path(f.sightings[0].photo_id), 40),
    Column("latitude", float, lambda f, _: _rounded(f.latitude)),
    Column("longitude", float, lambda f, _: _rounded(f.longitude)),
    Column("x1", int, lambda f, _: round(f.box[0])),
    Column("y1", int, lambda f, _: round(f.box[1])),
    Column("x2", int, lambda f, _: round(f.box[2])),
    Column("y2", int, lambda f, _: round(f.box[3])),
    Column("position_of", str, lambda f, _: f.position_of, short="pos_of"),
    Column("line", str, lambda f, _: f.tower.line, 18),
    Column("work_order", str, lambda f, _: f.work_order, 14),
    Column("circuit", str, lambda f, _: f.circuit),
    Column("phase", str, lambda f, _: f.phase),
    Column("position", str, lambda f, _: f.position),
    Column("action", str, lambda f, source: action_for([f], source.survey.profile), 26),
    Column("sightings", int, lambda f, _: len(f.sightings)),
    Column("other_photos", str, _other_photos, short="others"),
    Column(
        "camera_latitude", float, lambda f, _: _rounded(f.sightings[0].latitude), short="camera_lat"
    ),
    Column(
        "camera_longitude",
        float,
        lambda f, _: _rounded(f.sightings[0].longitude),
        short="camera_lon",
    ),
    Column("decided_by", str, lambda f, _: f.decided_by),
    Column("decided_at", str, lambda f, _: f.decided_at, 26),
    Column("views", int, lambda f, _: f.views),
    Column("disc", int, lambda f, _: f.disc),
    Column("side", str, lambda f, _: f.in_space.side if f.in_space else ""),
    Column("height", float, lambda f, _: _rounded(f.in_space.height, 1) if f.in_space else None),
    Column("taken_at", datetime, lambda f, _: f.taken_at, 18),
    Column("discs", int, lambda f, _: f.discs),
    Column("damaged_discs", int, lambda f, _: f.damaged_discs, short="damaged"),
    Column("due", date, lambda f, _: f.due),
    Column("suggested_severity", str, lambda f, _: f.suggested, short="suggested"),
    Column("repaired_on", date, lambda f, _: f.repaired_on, short="repaired"),
    Column("repair_note", str, lambda f, _: f.repair_note, short="rep_note"),
    Column("first_seen", date, lambda f, _: f.first_seen),
    Column("carried_from", str, lambda f, _: f.carried_from, short="carried"),
    Column("photo_name", str, lambda f, _: f.photo.name, 20),
    Column(REPORT_STATUS, str, lambda _, source: source.status, short="report"),
    Column("remarks", str, lambda f, _: f.remarks, 28),
    Column("where", str, lambda f, _: f.where, 36),
    Column("component", str, lambda f, source: source.survey.profile.entry(f.label).component, 14),
    Column("code", str, lambda f, source: source.survey.profile.entry(f.label).code),
)
"""A new one goes last, since some programs read them by position."""
TOWERS: tuple[Column[Tower], ...] = (
    Column("tower", str, lambda t, _: t.name, 10),
    Column("line", str, lambda t, _: t.line, 24),
    Column("state", str, lambda t, _: t.state, 13),
    Column("coverage", str, lambda t, _: t.coverage, 13),
    Column("remarks", str, lambda t, _: t.remarks, 28),
    Column("confirmed", int, lambda t, _: t.confirmed, 4),
    Column("unreviewed", int, lambda t, _: t.unreviewed, 4),
    Column("photos", int, lambda t, _: t.photos, 4),
    Column("photos_judged", int, lambda t, _: t.judged, 4, short="judged"),
    Column("photos_checked", int, lambda t, _: t.checked, 4, short="checked"),
    Column("strings_seen", int, lambda t, _: t.strings, 4, short="seen"),
    Column("strings_expected", int, lambda t, _: t.expected, 4, short="expected"),
    Column("latitude", float, lambda t, _: _rounded(t.latitude), 12),
    Column("longitude", float, lambda t, _: _rounded(t.longitude), 12),
    Column("position_of", str, lambda t, _: t.position_of, short="pos_of"),
    Column(REPORT_STATUS, str, lambda _, source: source.status, short="report"),
)
"""Those that have a width come first, and are printed."""
STRINGS: tuple[Column[TowerString], ...] = (
    Column("tower", str, lambda s, _: s.tower.name, 10),
    Column("line", str, lambda s, _: s.tower.line, 18),
    Column("name", str, lambda s, _: s.name, 36),
    Column("kind", str, lambda s, _: s.view.kind, 11),
    Column("discs", int, lambda s, _: s.view.discs, 4),
    Column("discs_seen", int, lambda s, _: s.view.seen, 4),
    Column("state", str, lambda s, _: s.view.state, 16),
    Column("missing", str, lambda s, _: s.view.missing, 28),
    Column("looked_by", str, lambda s, _: s.view.looked_by, 13),
    Column("height", float, lambda s, _: _rounded(s.view.height, 1), 5),
    Column("views", int, lambda s, _: s.view.views, 4),
    Column("findings", str, lambda s, _: "; ".join(map(str, s.view.findings)), 11),
    Column("photo", str, lambda s, source: source.path(s.photo)),
    Column("latitude", float, lambda s, _: _rounded(s.tower.latitude)),
    Column("longitude", float, lambda s, _: _rounded(s.tower.longitude)),
    Column("position_of", str, lambda s, _: s.tower.position_of, short="pos_of"),
    Column(REPORT_STATUS, str, lambda _, source: source.status, short="report"),
)
"""As with the towers' columns."""
ORDERS: tuple[Column[WorkOrder], ...] = (
    Column("work_order", str, lambda o, _: o.name, 14, "Work order"),
    Column("severity", str, lambda o, _: o.lead.rating_in_words, 12, "Severity"),
    Column("due", date, lambda o, _: o.due, 11, "Due"),
    Column("line", str, lambda o, _: o.lead.tower.line, 13, "Line"),
    Column("tower", str, lambda o, _: o.lead.tower.name or o.lead.tower.title, 9, "Tower"),
    Column("where", str, lambda o, _: _where_to_go(o), 28, "Where"),
    Column("damage", str, lambda o, _: _lines(o.lead.damage, o.labels), 18, "Damage"),
    Column("picture", str, lambda o, _: None, 20, "Picture"),
    Column("action", str, lambda o, _: o.action, 18, "Action"),
    Column("remarks", str, _remarks, 18, "Remarks"),
    Column("repaired_on", date, lambda o, _: o.lead.repaired_on, 11, "Repaired on"),
    Column("repair_note", str, lambda o, _: o.lead.repair_note, 13, "Repair note"),
    Column("photo", str, _marked_photo, 40, "Photo"),
    Column("latitude", float, lambda o, _: _rounded(o.lead.latitude, 6), 12, "Latitude"),
    Column("longitude", float, lambda o, _: _rounded(o.lead.longitude, 6), 12, "Longitude"),
    Column("finding", str, _finding_numbers, 12, "Findings"),
    Column("check", str, lambda o, _: check_code(o.lead.sightings[0].digest), 9, "Check"),
)
"""Those from the photo on are not printed."""
FINDING_COLUMNS = tuple(column.name for column in FINDINGS)
