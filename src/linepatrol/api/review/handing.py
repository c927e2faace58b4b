"""Handing an open survey's work over: the report's details, and repairs."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from linepatrol.api.review.deciding import Decision, OpenSurvey, Seen
from linepatrol.api.surveys.repair import mark
from linepatrol.api.surveys.returned import returned_repairs
from linepatrol.core.errors import InputError
from linepatrol.core.wording import counted
from linepatrol.survey.exports.returned import read_returned
from linepatrol.survey.record.details import NAMES, in_words
from linepatrol.survey.record.orders import version_of
from linepatrol.survey.record.statements import REJECTED
from linepatrol.survey.store.conclusions import findings_by_id, on_orders
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.details import read_details, store_details
from linepatrol.survey.store.saying import say
from linepatrol.survey.store.settings import stored_profile
from linepatrol.survey.store.versions import Change, Conflict, require, versions_of


@dataclass(frozen=True)
class DetailView:
    """One of the report's details, as it will be printed."""

    id: int
    version: int
    name: str
    text: str


@dataclass(frozen=True)
class RepairedOrder:
    """It `is_open` if a later photo shows damage, or if the repair left some of it out."""

    work_order: str
    tower: str
    is_open: bool


@dataclass(frozen=True)
class Handover:
    """As `linepatrol.report_details` and `repair`, but refused if someone else came first."""

    survey: OpenSurvey

    def details(self) -> list[DetailView]:
        with self.survey.reading() as db:
            return _details(db)

    def set_detail(self, detail: Seen, text: str) -> Decision:
        """An empty text goes back to what the profile or the photos say."""
        with self.survey.changing() as db:
            if not (now := {view.id: view for view in _details(db)}.get(detail.id)):
                raise InputError(f"A report has no detail {detail.id}.")
            if now.version != detail.version:
                about = f"the report's {now.name}", f"“{now.text}”"
                change = Change("detail", now.id, now.version, *about, [])
                raise Conflict([change], {"detail": {now.id: now.version}})
            store_details(db, {now.name: text})
            versions = {now.id: _details(db)[now.id].version}
        return Decision(None, f"The report's {now.name} is saved", versions={"detail": versions})

    def mark_repaired(self, defect: Seen, day: date | None, note: str = "") -> Decision:
        """The whole work order of a defect, given with its repair's version. None reopens it."""
        with self.survey.changing() as db:
            require(
                db,
                {"repair": {defect.id: defect.version}},
                {"repair": versions_of(db, "repair", [defect.id])},
            )
            names = [finding.work_order for finding in findings_by_id(db, [defect.id])]
            if not (order := [one for one in on_orders(db, names) if one.status != REJECTED]):
                raise InputError(f"The survey has no work order {defect.id}.")
            step = say(db, self.survey.author, mark(order, day, note.strip()))
            words = f"repaired on {in_words(day)}" if day else "open again"
            if day and any(
                one.status != REJECTED and not one.repaired_on for one in on_orders(db, names)
            ):
                words += ", but a later photo shows damage, so it stays open"
            summary = f"Work order {names[0]} at {order[0].tower.title}: {words}"
            return self.survey.decision(
                db, step, summary, [], {"repair": [one.id for one in order]}
            )

    def read_returned(self, returned: Path) -> tuple[Decision, list[RepairedOrder]]:
        """A returned workbook's repairs, as one decision. Rows that are passed over are logged."""
        with self.survey.changing() as db:
            made = returned_repairs(db, read_returned(returned, stored_profile(db)))
            decision = self.survey.decision(db, say(db, self.survey.author, made), "", [], {})
            changed = findings_by_id(db, decision.versions.get("repair", {}))
            towers = {one.work_order: one.tower.title for one in changed}
            left = (one for one in on_orders(db, towers) if one.status != REJECTED)
            still_open = {one.work_order for one in left if not one.repaired_on}
        orders = [RepairedOrder(name, at, name in still_open) for name, at in towers.items()]
        summary = f"{returned.name} changed {counted(len(orders), 'work order')}"
        return replace(decision, summary=summary), orders


def _details(db: Db) -> list[DetailView]:
    texts = vars(read_details(db))
    return [
        DetailView(i, version_of(texts[name]), name, texts[name]) for i, name in enumerate(NAMES)
    ]
