"""From the rows of a returned workbook to the statements that `repair` would make of them."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from linepatrol.core.errors import InputError
from linepatrol.core.wording import first_few
from linepatrol.survey.exports.returned import Returned
from linepatrol.survey.record import deciding
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.naming import check_code
from linepatrol.survey.record.statements import Statement
from linepatrol.survey.store import orders
from linepatrol.survey.store.database import Db

log = logging.getLogger(__name__)


def returned_repairs(db: Db, rows: Iterable[Returned]) -> list[Statement]:
    """A row never takes a repair back, and never makes one again that a person has taken back."""
    statements, read, notes = [], set[int](), dict[str, None]()
    for row in rows:
        try:
            # A workbook has a defect on two sheets, and the first is the one to fill in.
            whole = _meant(db, row)
            meant = [finding for finding in whole if finding.id not in read]
            read |= {finding.id for finding in meant}
            reasons = {finding.id: _passed_over(db, row, finding) for finding in meant}
            notes |= dict.fromkeys(f"{row.place}: {why}" for why in reasons.values() if why)
            due = [
                finding
                for finding in meant
                if row.is_repaired and not reasons[finding.id]
                if not finding.repaired_on or row.day not in (None, finding.repaired_on)
            ]
            day = row.day or date.today()
            if due and not deciding.shown_by(due, day) and deciding.shown_by(whole, day):
                notes[
                    f"{row.place}: {_about(due[0])} stays open, since a later photo shows damage."
                ] = None
            elif due:
                statements += deciding.repair(due, day, row.note, date.today())
        except InputError as error:
            raise InputError(f"{row.place}: {error} Nothing was changed.") from None
    for note in first_few(list(notes)):
        log.warning(note)
    return statements


def _meant(db: Db, row: Returned) -> list[Finding]:
    """Where a row lists its findings, those that joined the work order later stay open."""
    if not row.is_repaired:
        with suppress(InputError):  # it changes nothing, so it may be at fault
            return _findings(db, row)
        return []
    return _findings(db, row)


def _findings(db: Db, row: Returned) -> list[Finding]:
    if not (name := row.order or "".join(map(str, row.findings[:1]))):
        raise InputError("the row says repaired, but does not give one work order's name.")
    candidates = orders.orders_called(db, name, is_finding=not row.order)
    if not candidates:
        raise InputError(
            f"the survey has no work order {name}. If it was rejected since, empty the row."
        )

    def is_ours(order: orders.Order) -> bool:
        """A name is in no other survey, but a number may be."""
        if not name.isdigit():
            return True
        if row.check:
            return row.check in map(check_code, orders.photos_of(db, order))
        return row.is_at(order[0].tower)

    if not (candidates := list(filter(is_ours, candidates))):
        raise InputError(f"this is not the survey's work order {name}. Is it another's file?")
    if not row.findings:
        return orders.the_one(name, candidates)
    # An order that has come apart since it was delivered is still known by its findings.
    parts = [part for order in candidates if (part := orders.numbered(db, order, row.findings))]
    if not parts:
        raise InputError(f"none of its findings is in work order {name} any more.")
    listed = [finding for part in parts for finding in part]
    return listed if len(listed) <= len(row.findings) else orders.the_one(name, parts)


def _passed_over(db: Db, row: Returned, finding: Finding) -> str:
    """Why the row does not hold for this finding, if the person who imports it should know."""
    about = _about(finding)
    if finding.repaired_on:
        stays = f"{about} stays repaired, although the file says no. To open it, use `reopen=`."
        return "" if row.is_repaired else stays
    for repair, reopening in orders.reopenings(db, finding):
        day = date.fromisoformat(repair.values["repaired"])
        if not row.day or row.day <= day:
            when = in_words(date.fromisoformat(reopening.at[:10]))
            return (
                f"{about} stays open: {reopening.who} reopened it on {when}. If it has been"
                f" repaired since {in_words(day)}, give that day."
            )
    if not row.day and finding.seen_after_repair:
        return f"{about} stays open: it was {finding.remarks}. Give the day of its new repair."
    return ""


def _about(finding: Finding) -> str:
    return f"work order {finding.work_order} at {finding.tower.title}"
