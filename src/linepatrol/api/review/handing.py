"""Handing an open survey's work over: the report's details, and repairs."""

from dataclasses import dataclass
from datetime import date

from linepatrol.api.review.deciding import Decision, OpenSurvey, Seen
from linepatrol.core.errors import InputError
from linepatrol.survey.repairs.marking import mark_orders
from linepatrol.survey.results.assessing import assess
from linepatrol.survey.results.details import in_words, store_details
from linepatrol.survey.review import handover
from linepatrol.survey.review.handover import DetailView, RepairView
from linepatrol.survey.review.versions import Change, Conflict


@dataclass(frozen=True)
class Handover:
    """As `linepatrol.report_details` and `repair`, but refused if someone else came first."""

    survey: OpenSurvey

    def details(self) -> list[DetailView]:
        with self.survey.reading() as db:
            return handover.detail_views(db)

    def set_detail(self, detail: Seen, text: str) -> Decision:
        """An empty text goes back to what the profile or the photos say."""
        with self.survey.changing() as db:
            now = {view.id: view for view in handover.detail_views(db)}.get(detail.id)
            if not now:
                raise InputError(f"A report has no detail {detail.id}.")
            _require(detail, handover.detail_change(now))
            store_details(db, {now.name: text})
            versions = {now.id: handover.detail_views(db)[now.id].version}
        return Decision(None, f"The report's {now.name} is saved", versions={"detail": versions})

    def mark_repaired(self, defect: Seen, day: date | None, note: str = "") -> Decision:
        """The whole work order of a defect, given with its repair's version. None reopens it."""
        with self.survey.changing() as db:
            if not (assessed := assess(db, only=[defect.id]).get(defect.id)):
                raise InputError(f"The survey has no work order {defect.id}.")
            _require(defect, handover.repair_change(db, defect.id, RepairView.of(assessed)))
            mark_orders(db, [defect.id], day, self.survey.author, note.strip())
            now = RepairView.of(assess(db, only=[defect.id])[defect.id])
        words = f"repaired on {in_words(day)}" if day else "open again"
        versions = {defect.id: now.version}
        return Decision(None, f"Work order {now.work_order}: {words}", [], {"repair": versions})


def _require(seen: Seen, now: Change) -> None:
    if seen.version != now.version:
        raise Conflict([now], {now.kind: {now.id: now.version}})
