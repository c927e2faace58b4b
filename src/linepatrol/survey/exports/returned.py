"""Reading the repairs that a utility has entered in a workbook or table that it was sent."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

from dateutil import parser  # type: ignore[import-untyped, unused-ignore]

from linepatrol.core.errors import InputError
from linepatrol.core.table import MAX_CELLS, read_tables, tidy
from linepatrol.survey.exports.workbook import order_title
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.record.states import Tower

TITLES = {
    "work_order": ("work order", "work order no", "work order number"),
    "repaired_on": ("repaired on", "repaired", "date repaired", "repair date"),
    "repair_note": ("repair note",),
    "finding": ("finding", "findings"),
    "tower": ("tower",),
    "check": ("check",),
}
YES = {"yes", "y", "x", "done", "repaired", "fixed", "replaced", "true", "1", "✓", "✔"}
NO = {"no", "n", "false", "0", "-", "open", "pending", "not yet", "n/a"}
_EXCEL_EPOCH = date(1899, 12, 30)


@dataclass(frozen=True)
class Returned:
    """One row, at its `place` in the file. It says no, or yes, or gives a `day`."""

    place: str
    order: str
    findings: list[int]
    tower: str | None
    check: str
    is_repaired: bool
    day: date | None
    note: str

    def is_at(self, tower: Tower) -> bool:
        """A spreadsheet drops the zeros of 007 from a CSV file, and may make a date of 3-1."""
        if self.tower is None or re.fullmatch(r"\d+ \d+", name := _plain(tower.name)):
            return True
        return _plain(self.tower).lstrip("0") in (name.lstrip("0"), _plain(tower.title).lstrip("0"))


def read_returned(path: Path, profile: Profile) -> Iterator[Returned]:
    """The rows that say anything under "Repaired on"."""
    for place, cells in _rows(path, profile):
        if not (said := tidy(cells.get("repaired_on", "")).casefold()):
            continue
        try:
            day = None if said in YES | NO else _day(said)
            order = re.sub(r"[.,]0+$", "", tidy(cells.get("work_order", "")).lstrip("'#"))
            findings = _numbers(cells.get("finding", ""))
        except InputError as error:
            raise InputError(f"{place}: {error} Nothing was changed.") from None
        about = order, findings, cells.get("tower"), cells.get("check", "").upper()
        yield Returned(place, *about, said not in NO, day, cells.get("repair_note", ""))


def _plain(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", tidy(title).casefold()))


def _rows(path: Path, profile: Profile) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place in words, and its cells by our names for the columns."""
    known = {title: name for name, titles in TITLES.items() for title in titles}
    known |= {_plain(title): name.lower() for name, title in profile.columns.items()}

    def names(cells: list[str]) -> list[str]:
        return [known.get(_plain(cell), "") for cell in cells]

    def is_header(cells: list[str]) -> bool:
        return "repaired_on" in (row := names(cells)) and bool({"work_order", "finding"} & {*row})

    tables = [table for table in read_tables(path, is_header, MAX_CELLS) if not table.is_hidden]
    if all(table.top is None for table in tables):
        order, day = (order_title(profile, name) for name in ("work_order", "repaired_on"))
        raise InputError(
            f"{path} needs a header row with the columns {order} and {day}. If it was exported with"
            " a profile that gives them other titles, give that as `profile=`."
        )
    for table in tables:
        if table.top is None:
            continue
        source = f"{path}, sheet '{table.name}'" if table.name else str(path)
        header = names(table.rows[table.top].cells)
        for number, cells in table.rows[table.top + 1 :]:
            if table.width and len(cells) > table.width:
                raise InputError(f"{source}, line {number} has more cells than the header.")
            if not is_header(cells):
                # Of two columns with one meaning, such as an added "Repaired", the filled counts.
                filled = zip(header, map(str.strip, cells), strict=False)
                yield f"{source}, line {number}", {name: cell for name, cell in filled if cell}


def _numbers(cell: str) -> list[int]:
    parts = re.split(r"[\s,;]+", re.sub(r"[.,]0+$", "", tidy(cell).lstrip("'#")))
    if not all(re.fullmatch(r"\d{0,12}", part) for part in parts):
        raise InputError(f"'{cell}' is not a finding's number.")
    return [int(part) for part in parts if part]


def _day(text: str) -> date:
    """
    >>> {_day(text) for text in ("2025-06-03 00:00:00", "3 june 2025", "03.06.2025", "45811")}
    {datetime.date(2025, 6, 3)}
    """
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):  # a date whose cell has lost its format
        return _EXCEL_EPOCH + timedelta(int(text[:5]))
    # Year first is never followed by the day, and where dots are used, the day comes first.
    is_year_first, is_dotted = re.match(r"\d{4}", text), re.match(r"\d\d?\. ?\d\d?\.", text)
    orders = [False] if is_year_first else [True] if is_dotted else [True, False]
    readings = set[date]()
    for is_day_first in orders:
        with suppress(ValueError, OverflowError):
            # Two defaults, so that a date with a part missing is not filled in.
            first, second = (
                parser.parse(text, default=default, dayfirst=is_day_first, ignoretz=True).date()
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
            readings |= {first} if first == second else set()
    if len(readings) > 1:
        raise InputError(
            f"'{text}' may be {' or '.join(map(in_words, sorted(readings)))}. Write it as"
            " year-month-day."
        )
    if not readings:
        raise InputError(f"'{text}' is neither a date, such as 2025-06-30, nor yes or no.")
    return readings.pop()
