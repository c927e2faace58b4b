"""Reading the repairs that a utility has entered in a workbook or table that it was sent."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path

from dateutil import parser  # type: ignore[import-untyped, unused-ignore]

from linepatrol.core.errors import InputError
from linepatrol.core.table import MAX_CELLS, read_tables, tidy
from linepatrol.survey.exports.table import check_code
from linepatrol.survey.exports.workbook import order_title
from linepatrol.survey.repairs.marking import Repair, check_day
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.results.details import in_words
from linepatrol.survey.results.findings import Finding

TITLES = {
    "work_order": ("work order", "work order no", "work order number"),
    "repaired_on": ("repaired on", "repaired", "date repaired", "repair date"),
    "repair_note": ("repair note",),
    "finding": ("finding", "findings"),
    "tower": ("tower",),
    "check": ("check",),
}
YES = {"yes", "y", "x", "done", "repaired", "fixed", "replaced", "true", "1", "✓", "✔"}
NO = {"", "no", "n", "false", "0", "-", "open", "pending", "not yet", "n/a"}
_EXCEL_EPOCH = date(1899, 12, 30)


def read_returned(path: Path, survey: Survey) -> list[Repair]:
    """The repairs that the survey does not have yet. An empty cell never takes one back."""
    defects, repairs, read = _Defects(survey), [], set()
    for place, cells in _rows(path, survey):
        try:
            if (said := tidy(cells.get("repaired_on", "")).casefold()) in NO:
                continue
            meant = defects.named_by(cells)
            day = date.today() if said in YES else _day(said)
            check_day(day)
            for defect in meant:
                # A workbook has a defect on two sheets, and the first is the one to fill in.
                if defect.id in read:
                    continue
                read.add(defect.id)
                if defect.repaired_on and (said in YES or defect.repaired_on == day):
                    continue
                if defect.taken_at and day < defect.taken_at.date():
                    raise InputError(
                        f"it was repaired on {in_words(day)}, but a photo of"
                        f" {in_words(defect.taken_at)} shows the defect."
                    )
                repairs.append(Repair(defect.id, day, cells.get("repair_note", "")))
        except InputError as error:
            raise InputError(f"{place}: {error} Nothing was changed.") from None
    return repairs


def _plain(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", tidy(title).casefold()))


def _rows(path: Path, survey: Survey) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place in words, and its cells by our names for the columns."""
    known = {title: name for name, titles in TITLES.items() for title in titles}
    known |= {_plain(title): name.lower() for name, title in survey.profile.columns.items()}

    def names(cells: list[str]) -> list[str]:
        return [known.get(_plain(cell), "") for cell in cells]

    def is_header(cells: list[str]) -> bool:
        return "repaired_on" in (row := names(cells)) and bool({"work_order", "finding"} & {*row})

    tables = [table for table in read_tables(path, is_header, MAX_CELLS) if not table.is_hidden]
    if all(table.top is None for table in tables):
        order, day = (order_title(survey.profile, name) for name in ("work_order", "repaired_on"))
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


class _Defects:
    """Findings may have been joined since the export, so each answers to all its spots."""

    def __init__(self, survey: Survey) -> None:
        self.by_number: dict[int, Finding] = {}
        self.by_order = defaultdict(list)
        for defect in survey.defects:
            self.by_order[defect.work_order].append(defect)
            self.by_number |= {seen.spot or defect.id: defect for seen in defect.sightings}

    def named_by(self, cells: dict[str, str]) -> list[Finding]:
        """Where a row lists its findings, those that joined the work order later stay open."""
        order, listed = _numbers(cells.get("work_order", "")), _numbers(cells.get("finding", ""))
        if len(order) > 1 or not (order or listed):
            raise InputError("the row says repaired, but does not give one work order's number.")
        if (first := self.by_number.get(number := (order or listed)[0])) is None:
            raise InputError(
                f"the survey has no work order {number}. If it was rejected since, empty the row."
            )
        if "check" in cells:
            known = (n for n in (number, *listed) if n in self.by_number)
            is_ours = cells["check"].upper() in {check_code(self.by_number[n], n) for n in known}
        else:
            is_ours = _same_tower(cells.get("tower", first.tower.name), first)
        if not is_ours:
            raise InputError(f"this is not the survey's work order {number}. Is it another's file?")
        whole = self.by_order[first.work_order]
        meant = [self.by_number[number] for number in listed if number in self.by_number]
        if any(defect.tower.id != first.tower.id for defect in meant):
            raise InputError(f"its findings are not all at the tower of work order {number}.")
        return meant if listed else whole


def _numbers(cell: str) -> list[int]:
    parts = re.split(r"[\s,;]+", re.sub(r"[.,]0+$", "", tidy(cell).lstrip("'#")))
    if not all(re.fullmatch(r"\d{0,12}", part) for part in parts):
        raise InputError(f"'{cell}' is not a work order's or a finding's number.")
    return [int(part) for part in parts if part]


def _same_tower(cell: str, defect: Finding) -> bool:
    """A spreadsheet drops the zeros of 007 from a CSV file, and may make a date of 3-1."""
    name = _plain(defect.tower.name)
    if re.fullmatch(r"\d+ \d+", name):
        return True
    return _plain(cell).lstrip("0") in (name.lstrip("0"), _plain(defect.tower.title).lstrip("0"))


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
