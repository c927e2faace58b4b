"""One table as CSV that a spreadsheet opens as it is."""

from pathlib import Path

from linepatrol.pages import tables
from linepatrol.survey.exports.table import FINDING_COLUMNS, TOWER_COLUMNS, Which, table
from linepatrol.survey.results.contents import Survey


def write_csv(survey: Survey, path: Path, which: Which) -> None:
    chosen = table(survey, which)
    tables.write_csv(path, chosen.columns, chosen.rows)


def is_export(path: Path) -> bool:
    starts = tuple(",".join(columns[:4]) for columns in (FINDING_COLUMNS, TOWER_COLUMNS))
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(100).startswith(starts)
