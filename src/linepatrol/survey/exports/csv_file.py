"""Findings as CSV that a spreadsheet opens as it is."""

from pathlib import Path

from linepatrol.pages import tables
from linepatrol.survey.contents import Survey
from linepatrol.survey.exports.table import COLUMNS, row


def write_csv(survey: Survey, path: Path) -> None:
    tables.write_csv(path, COLUMNS, map(row, survey.findings))


def is_findings_csv(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(100).startswith(",".join(COLUMNS[:4]))
