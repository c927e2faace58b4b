"""`repair` and `reopen`: which of a survey's work orders are done."""

import getpass
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from linepatrol.core.errors import InputError
from linepatrol.model.loading import Place
from linepatrol.survey.exports.html_file import write_report
from linepatrol.survey.repairs.marking import mark_orders, store_repairs
from linepatrol.survey.repairs.returned import read_returned
from linepatrol.survey.results.contents import read_survey
from linepatrol.survey.store.database import open_database, writing
from linepatrol.survey.store.profile import read_profile


@dataclass(frozen=True)
class Repairs:
    """The work orders that were `changed`, and how many are now `open` and `repaired`."""

    changed: list[int]
    open: int
    repaired: int


def repair(
    survey: Place,
    work_orders: int | Iterable[int] = (),
    *,
    returned: Place | None = None,
    profile: Place | None = None,
    on: date | str | None = None,
    note: str = "",
    name: str | None = None,
) -> Repairs:
    """Mark work orders as repaired: those given, or those that a `returned` workbook says are.

    If any number or row is at fault, nothing is changed.

    Args:
        returned: The exported .xlsx or .csv, with a date or "yes" under "Repaired on".
        profile: The TOML file that it was exported with, if that was not the survey's own.
        on: The day of the repair, such as "2025-06-30". Default: today.
        name: Who says so. Default: the user's name.

    Example:
        linepatrol.repair("survey", [12, 31], on="2025-06-30", note="string replaced")
        linepatrol.repair("survey", returned="work-orders.xlsx")
    """
    numbers, folder = _as_numbers(work_orders), Path(survey)
    if bool(numbers) == bool(returned):
        raise InputError("Give either the numbers of work orders, or `returned=`.")
    if returned and (on or note):
        raise InputError("With `returned=`, the file gives the days and notes.")
    if profile and not returned:
        raise InputError("`profile=` goes with `returned=`.")
    with open_database(folder) as engine:
        if returned:
            contents = read_survey(folder, read_profile(Path(profile)) if profile else None)
            repairs = read_returned(Path(returned), contents)
            orders = {defect.id: defect.work_order for defect in contents.defects}
            changed = sorted({orders[change.defect] for change in repairs})
            with writing(engine) as db:
                store_repairs(db, repairs, _who(name))
        else:
            with writing(engine) as db:
                changed = mark_orders(db, numbers, _as_day(on), _who(name), note)
    return _reported(folder, changed)


def reopen(survey: Place, work_orders: int | Iterable[int], *, name: str | None = None) -> Repairs:
    """Take back the repair of work orders. The survey's log keeps both.

    Example:
        linepatrol.reopen("survey", 12)
    """
    if not (numbers := _as_numbers(work_orders)):
        raise InputError("Give the numbers of the work orders to reopen.")
    with open_database(folder := Path(survey)) as engine, writing(engine) as db:
        changed = mark_orders(db, numbers, None, _who(name))
    return _reported(folder, changed)


def _as_numbers(given: int | Iterable[int]) -> list[int]:
    numbers = [given] if isinstance(given, int) else list(given)
    if wrong := [number for number in numbers if not 0 < number < 2**63]:
        raise InputError(f"The survey has no work order {wrong[0]}.")
    return numbers


def _as_day(given: date | str | None) -> date:
    if isinstance(given, datetime):
        return given.date()
    try:
        return date.fromisoformat(given) if isinstance(given, str) else given or date.today()
    except ValueError:
        raise InputError(f"`on=` takes year-month-day, as in 2025-06-30, not '{given}'.") from None


def _who(name: str | None) -> str:
    with suppress(KeyError, OSError):
        return name or getpass.getuser()
    return "unknown"


def _reported(folder: Path, changed: list[int]) -> Repairs:
    write_report(contents := read_survey(folder))
    every = {defect.work_order for defect in contents.defects}
    still_open = {defect.work_order for defect in contents.defects if not defect.repaired_on}
    return Repairs(changed, len(still_open), len(every - still_open))
