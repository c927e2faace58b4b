"""A work order in the report: its row in a list, and its sheet."""

from dataclasses import dataclass
from pathlib import Path

from linepatrol.core.boxes import Detections
from linepatrol.survey.exports import wording
from linepatrol.survey.exports.orders import WorkOrder, gravest_first, standing_of
from linepatrol.survey.exports.report.figure import Figure
from linepatrol.survey.exports.report.pictures import Pictures, best_view
from linepatrol.survey.exports.report.tower_map import COLOURS
from linepatrol.survey.exports.report.tower_plan import CAPTION, draw_plan
from linepatrol.survey.exports.strings import TowerString, string_of
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.record.statements import CONFIRMED
from linepatrol.survey.record.states import NEEDS_CREW
from linepatrol.survey.store.contents import strings_in

DETAILED = 1000
"""With more work orders than this, the stored previews stand for their pictures."""
_TONES = ("#b42318", "#c2500a", "#8a6500")
"""Of the gravest severities. The last is for the rest too."""
Pair = tuple[str, str]


@dataclass(frozen=True)
class OrderRow:
    """`day` is when it is due, or was repaired."""

    name: str
    tower_id: int
    tower: str
    line: str
    severity: str
    colour: str
    is_suggested: bool
    damage: str
    labels: str
    where: str
    day: str
    is_overdue: bool
    standing: str


@dataclass(frozen=True)
class Plan:
    svg: bytes
    caption: str


@dataclass(frozen=True)
class OrderSheet:
    row: OrderRow
    deadline: str
    facts: list[Pair]
    picture: Figure | None
    widest: Figure | None
    plan: Plan | None
    thermal: Figure | None
    close_ups: list[Figure]
    notes: list[str]
    photos: list[Path]


def severity_colour(profile: Profile, order: WorkOrder) -> str:
    if (state := order.state) != NEEDS_CREW:
        return COLOURS[state]
    return _TONES[min(profile.rank(order.lead.rating), len(_TONES) - 1)]


class OrderSheets:
    """Only if it `is_detailed` does it cut pictures of strings from the original photos."""

    def __init__(self, pictures: Pictures, has_lines: bool, is_detailed: bool) -> None:
        self.survey, self.pictures, self.has_lines = pictures.survey, pictures, has_lines
        orders = gravest_first(self.survey) if is_detailed else []
        self._is_detailed = 0 < len(orders) <= DETAILED
        self._boxes: dict[int, Detections] = {}
        if self._is_detailed:
            photos = {best_view(order.current)[0][1].photo_id for order in orders}
            found = strings_in(self.survey.folder, photos & pictures.photos.keys())
            self._boxes = {photo: sure for photo, (sure, _) in found.items()}

    def row(self, order: WorkOrder) -> OrderRow:
        lead, tower = order.lead, order.lead.tower
        day = lead.repaired_on or order.due
        return OrderRow(
            name=order.name,
            tower_id=tower.id or 0,
            tower=tower.name or tower.title,
            line=tower.line if self.has_lines else "",
            severity=lead.rating,
            colour=severity_colour(self.survey.profile, order),
            is_suggested=bool(lead.suggested),
            damage=lead.damage,
            labels=order.labels,
            where=order.where,
            day=in_words(day) if day else "",
            is_overdue=order.is_overdue,
            standing=standing_of(self.survey, order),
        )

    def sheet(self, order: WorkOrder, strings: list[TowerString]) -> OrderSheet:
        """`strings` are its tower's."""
        lead, row, pictures = order.lead, self.row(order), self.pictures
        view = best_view(order.current)
        around, string = self._boxes.get(view[0][1].photo_id), string_of(order, strings)
        # Where a string has no place, its own picture has all that is known.
        placed = string.view if string and string.view.plan and not lead.on_tower else None
        widest, plan = None, None
        if place := placed or (None if lead.is_carried else lead.on_tower):
            widest = pictures.widest(*place.overview, order.name) if self._is_detailed else None
        if place and place.plan and (beside := [s.view for s in strings if s.view.plan]):
            caption = CAPTION.format("This one" if placed else "The defect")
            plan = Plan(draw_plan(place, beside).encode(), caption)
        others = [(finding, seen) for finding in order.findings for seen in finding.sightings]
        reviewed = [f for f in order.current if f.status == CONFIRMED and f.decided_by]
        facts = [
            ("Where", order.where or "as the photo shows"),
            ("Discs", order.discs),
            ("Position", wording.position(lead)),
            ("Defects", order.labels),
            (
                "Action",
                "" if lead.repaired_on else order.action,
            ),
            ("Status", row.standing),
            ("Checked by", ", ".join(dict.fromkeys(str(f.decided_by) for f in reviewed))),
        ]
        close_ups = (
            pictures.close_up(finding, _caption(finding, order.profile))
            for finding in order.findings
        )
        return OrderSheet(
            row=row,
            deadline=row.day and f"{'Repaired on' if lead.repaired_on else 'Due by'} {row.day}",
            facts=[(title, text) for title, text in facts if text],
            picture=(around is not None and pictures.string(view, around)) or pictures.whole(lead),
            widest=widest,
            plan=plan,
            thermal=pictures.thermal([*view, *others]),
            close_ups=[figure for figure in close_ups if figure],
            notes=[
                *(f"Finding {f.id}: {f.note}" for f in order.findings if f.note),
                *dict.fromkeys(f"Repair: {f.repair_note}" for f in order.findings if f.repair_note),
            ],
            photos=list(dict.fromkeys(seen.photo for _, seen in others)),
        )


def _caption(finding: Finding, profile: Profile) -> str:
    title = profile.entry(finding.label).title
    parts = [f"{finding.id}: {title}", f"disc {finding.disc}" if finding.disc else ""]
    if finding.is_carried:
        parts.append(f"as on {in_words(finding.taken_at or finding.first_seen)}")
    else:
        parts.append(finding.seen)
    parts.append("repaired" if finding.repaired_on else "")
    parts.append("" if finding.status == CONFIRMED else finding.status)
    return ", ".join(filter(None, parts))
