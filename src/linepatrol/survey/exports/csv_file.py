"""One table as CSV that a spreadsheet opens as it is."""

from pathlib import Path

from linepatrol.pages import tables as plain
from linepatrol.survey.exports.columns import FINDINGS, REPORT_STATUS, STRINGS, TOWERS
from linepatrol.survey.exports.table import Table, Tables


def write_csv(tables: Tables, path: Path) -> None:
    write_table(tables[tables.which], path)


def write_table(table: Table, path: Path) -> None:
    plain.write_csv(path, list(table.titles.values()), table.shown_rows())


def is_export(earlier: Path, fresh: Path) -> bool:
    """By its header: a usual one, or the `fresh` file's."""
    usual = (",".join(c.name for c in table[:4]) for table in (FINDINGS, TOWERS, STRINGS))
    return _header(earlier).startswith(tuple(usual)) or _header(earlier) == _header(fresh)


def _header(path: Path) -> str:
    """Without the column that only a draft may have."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(10_000).rstrip("\n").removesuffix(f",{REPORT_STATUS}")
