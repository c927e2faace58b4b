"""`repair` and `reopen`: which of a survey's work orders are done."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from linepatrol.api.surveys.returned import returned_repairs
from linepatrol.api.surveys.signing import user_name
from linepatrol.core.errors import InputError
from linepatrol.model.loading import Place
from linepatrol.survey.exports.own_report import changing, refresh_report
from linepatrol.survey.exports.returned import read_returned
from linepatrol.survey.record import deciding
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.statements import Statement
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.opening import open_database
from linepatrol.survey.store.orders import orders_called, the_one
from linepatrol.survey.store.profiles import read_profile
from linepatrol.survey.store.saying import say
from linepatrol.survey.store.settings import stored_profile

Names = str | int | Iterable[str | int]


@dataclass(frozen=True)
class Repairs:
    """The work orders that were `changed`, and how many are now `open` and `repaired`.

    `towers` gives each changed one's tower. Those `still_open` have damage in a photo that was
    taken after the repair.
    """

    changed: list[str]
    open: int
    repaired: int
    towers: dict[str, str]
    still_open: list[str]


def repair(
    survey: Place,
    work_orders: Names = (),
    *,
    returned: Place | None = None,
    profile: Place | None = None,
    on: date | str | None = None,
    note: str = "",
    name: str | None = None,
) -> Repairs:
    """Mark work orders as repaired: those given, or those that a `returned` workbook says are.

    A repair covers only what was photographed by its day. If any name or row is at fault, nothing
    is changed.

    Args:
        work_orders: Their names, or the number of a finding of each.
        returned: The exported .xlsx or .csv, with a date or "yes" under "Repaired on".
        profile: The TOML file that it was exported with, if that was not the survey's own.
        on: The day of the repair, such as "2025-06-30". Default: today.
        name: Who says so. Default: the user's name.

    Example:
        linepatrol.repair("survey", ["K7QF-3MXD"], on="2025-06-30", note="string replaced")
        linepatrol.repair("survey", returned="work-orders.xlsx")
    """
    names = _as_names(work_orders)
    if bool(names) == bool(returned):
        raise InputError("Give either the names of work orders, or `returned=`.")
    if returned and (on or note):
        raise InputError("With `returned=`, the file gives the days and notes.")
    if profile and not returned:
        raise InputError("`profile=` goes with `returned=`.")

    def statements(db: Db) -> list[Statement]:
        if not returned:
            return _of_orders(db, names, _as_day(on), note)
        titles = read_profile(Path(profile)) if profile else stored_profile(db)
        return returned_repairs(db, read_returned(Path(returned), titles))

    return _saved(Path(survey), name, statements)


def reopen(survey: Place, work_orders: Names, *, name: str | None = None) -> Repairs:
    """Take back the repair of work orders. The survey's history keeps both.

    Example:
        linepatrol.reopen("survey", "K7QF-3MXD")
    """
    if not (names := _as_names(work_orders)):
        raise InputError("Give the names of the work orders to reopen.")
    return _saved(Path(survey), name, lambda db: _of_orders(db, names, None, ""))


def mark(order: Sequence[Finding], day: date | None, note: str) -> list[Statement]:
    """With no `day` it is open again. Earlier repairs of its string stay as they are."""
    current = [finding for finding in order if finding.is_listed] or order
    if not day:
        return deciding.reopen(current)
    due = [finding for finding in current if not finding.repaired_on] or current
    return deciding.repair(due, day, note, date.today())


def _of_orders(db: Db, names: Sequence[str], day: date | None, note: str) -> list[Statement]:
    orders = (the_one(name, orders_called(db, name)) for name in names)
    distinct = {order[0].work_order: order for order in orders}
    return [statement for order in distinct.values() for statement in mark(order, day, note)]


def _as_names(given: Names) -> list[str]:
    return [str(given)] if isinstance(given, str | int) else list(map(str, given))


def _as_day(given: date | str | None) -> date:
    if isinstance(given, datetime):
        return given.date()
    try:
        return date.fromisoformat(given) if isinstance(given, str) else given or date.today()
    except ValueError:
        raise InputError(f"`on=` takes year-month-day, as in 2025-06-30, not '{given}'.") from None


def _saved(folder: Path, who: str | None, statements: Callable[[Db], list[Statement]]) -> Repairs:
    with open_database(folder) as engine:
        with changing(engine, folder) as db:
            say(db, who or user_name(), made := statements(db))
        defects = refresh_report(engine, folder).defects
    spots = {seen.spot for statement in made for seen in statement.spots}
    touched = [d for d in defects if any(seen.key in spots for seen in d.every_sighting)]
    towers = {
        defect.work_order: defect.tower.title for defect in sorted(touched, key=lambda d: d.id)
    }
    still_open = {defect.work_order for defect in defects if not defect.repaired_on}
    repaired = {defect.work_order for defect in defects} - still_open
    seen_again = {defect.work_order for defect in defects if defect.seen_after_repair}
    return Repairs(
        list(towers), len(still_open), len(repaired), towers, [n for n in towers if n in seen_again]
    )
