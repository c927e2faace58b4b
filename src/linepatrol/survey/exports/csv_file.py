"""Findings as CSV that a spreadsheet opens as it is."""

import csv
from pathlib import Path

from linepatrol.survey.contents import Survey
from linepatrol.survey.exports.table import COLUMNS, Cell, row


def write_csv(survey: Survey, path: Path) -> None:
    # Without the byte-order mark, Excel misreads names that are not ASCII.
    with path.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        table.writerows(map(_inert, row(finding)) for finding in survey.findings)


def _inert(cell: Cell) -> Cell:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def is_findings_csv(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(100).startswith(",".join(COLUMNS[:4]))
