"""The one reader of tables that people keep: CSV and workbooks, with a header somewhere on top."""

import csv
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from linepatrol.core.cells import cell_text
from linepatrol.core.errors import InputError
from linepatrol.core.text import decode, encoding_of, is_unicode

MAX_BYTES, MAX_CELLS = 100_000_000, 2_000_000
TITLE_ROWS = 50
WORKBOOKS = (".xlsx", ".xlsm")
IsHeader = Callable[[list[str]], bool]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FILLED_ROW = re.compile(rb"</(?:v|is)></c>(?:<c [^<>]*/>)*</row>")


class Row(NamedTuple):
    """`number` is as an editor shows it. Empty cells at the end are cut off."""

    number: int
    cells: list[str]


@dataclass
class Table:
    """The rows that are not empty. `top` is the header's index among them, if there is one.

    In a text file, `width` is the header's number of cells, and `guessed` names the encoding if
    that could be wrong.
    """

    name: str
    rows: list[Row]
    top: int | None
    width: int | None = None
    guessed: str = ""
    is_hidden: bool = False


@dataclass
class Limit:
    """Counts a file's rows and cells, and refuses it once it has too many."""

    path: Path
    max_rows: int
    rows: int = 0
    cells: int = 0

    def count(self, rows: int, cells: int) -> None:
        self.rows, self.cells = self.rows + rows, self.cells + cells
        # Headers and titles come on top of the stated limit.
        if self.rows > self.max_rows + TITLE_ROWS or self.cells > MAX_CELLS + 1000:
            raise InputError(
                f"{self.path} is over the limit of {self.max_rows:,} rows or {MAX_CELLS:,} cells."
                " Keep only the part that you need."
            )


def read_tables(
    path: Path, is_header: IsHeader, max_rows: int, encoding: str | None = None
) -> list[Table]:
    """A workbook's sheets, or a text file's one table."""
    check_size(path)
    if path.suffix.lower() in WORKBOOKS:
        return _sheets(path, is_header, max_rows)
    return [_text(path, is_header, Limit(path, max_rows), encoding)]


def read_records(path: Path, titles: Collection[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place in words and its cells by lower-case title, under a header with `titles`."""

    def is_header(cells: list[str]) -> bool:
        return set(titles) <= {tidy(cell).lower() for cell in cells}

    tables = [t for t in read_tables(path, is_header, MAX_CELLS // 2) if t.rows and not t.is_hidden]
    for table in tables or [Table("", [], None)]:
        source = f"{path}, sheet '{table.name}'" if table.name else str(path)
        if table.top is None:
            raise InputError(
                f"{source} needs a header row with the columns {' and '.join(titles)}."
            )
        header = [tidy(cell).lower() for cell in table.rows[table.top].cells]
        for number, cells in table.rows[table.top + 1 :]:
            if not is_header(cells):
                named = dict(zip(header, map(str.strip, cells), strict=False))
                yield f"{source}, line {number}", named


def check_size(path: Path) -> None:
    """Of an archive, what it unpacks to counts."""
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    size = path.stat().st_size
    if size <= MAX_BYTES and zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise InputError(f"{path} can't be read: the archive is damaged ({error}).") from None
    if size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB, unpacked.")


def tidy(cell: str) -> str:
    """Without the spaces and marks that can't be seen."""
    if not cell.isascii() or "\0" in cell:
        cell = re.sub("[\0\ufeff\u200b\u200e\u200f]", "", unicodedata.normalize("NFC", cell))
    return " ".join(cell.split())


def _filled(rows: Iterable[Row], limit: Limit) -> Iterator[Row]:
    for row in rows:
        while row.cells and not row.cells[-1].strip(" \t\n\r\0\x1a\xa0"):
            row.cells.pop()
        if row.cells:
            limit.count(1, len(row.cells))
            yield row


def _top(rows: Iterable[Row], is_header: IsHeader) -> int | None:
    return next((i for i, row in enumerate(islice(rows, TITLE_ROWS)) if is_header(row.cells)), None)


def _text(path: Path, is_header: IsHeader, limit: Limit, encoding: str | None) -> Table:
    content = path.read_bytes()
    read_as = encoding or encoding_of(content)
    text = decode(content, read_as, path)
    guessed = "" if encoding or is_unicode(read_as) else read_as
    del content

    def start(separator: str) -> list[Row]:
        rows = (row for row in _split(path, text[:100_000], separator) if any(row.cells))
        return list(islice(rows, TITLE_ROWS))

    # The header shows the separator.
    starts = {separator: start(separator) for separator in ",;\t|"}
    for separator, first in starts.items():
        if (top := _top(first, is_header)) is not None:
            header = first[top]
            rows = list(_filled(_split(path, text, separator), limit))
            _check_quotes(path, rows, header, separator, text[:100_000])
            return Table("", rows, _top(rows, is_header), len(header.cells), guessed)
    widest = max(starts.values(), key=lambda rows: max((len(r.cells) for r in rows[:5]), default=0))
    return Table("", widest, None, guessed=guessed)


def _split(path: Path, text: str, separator: str) -> Iterator[Row]:
    lines = (line[0].rstrip("\r\n") + "\n" for line in _LINE.finditer(text))
    reader, number = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield Row(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}. Is a quote left open?") from None


def _check_quotes(path: Path, rows: list[Row], header: Row, separator: str, start: str) -> None:
    """A quote that is left open, or a ditto mark, makes one cell of the rows that follow it.

    A note of several lines is told from those by the space that prose has after a comma.
    """
    is_spaced = f"{separator} " in _LINE.findall(start)[header.number - 1]
    joint = re.compile(re.escape(separator) + ("" if is_spaced else "(?! )"))
    most = 1 if len(header.cells) > 2 else 0
    for row in rows:
        for cell in row.cells:
            if "\n" in cell and len(joint.findall(cell)) > most:
                raise InputError(
                    f'{path}, line {row.number}: a quote (") opens a cell that takes in the next'
                    " rows. Close it, or remove it."
                )


def _sheets(path: Path, is_header: IsHeader, max_rows: int) -> list[Table]:
    import openpyxl

    limit, tables = Limit(path, max_rows), []
    try:
        _check_count(path, Limit(path, max_rows))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs get them wrong
                texts = ([cell_text(c.value, c.number_format) for c in row] for row in sheet.rows)
                rows = list(_filled((Row(*row) for row in enumerate(texts, 1)), limit))
                is_hidden = sheet.sheet_state != "visible"
                tables.append(Table(sheet.title, rows, _top(rows, is_header), is_hidden=is_hidden))
    except InputError:
        raise
    except Exception as error:  # a damaged workbook raises any kind
        raise InputError(f"{path} can't be read as a workbook: {error}") from None
    return tables


def _check_count(path: Path, limit: Limit) -> None:
    """Counting tags takes a second, where parsing up to the limit would take a minute."""
    with zipfile.ZipFile(path) as archive:
        for xml in (archive.read(name) for name in archive.namelist() if "worksheets/" in name):
            limit.count(len(_FILLED_ROW.findall(xml)), xml.count(b"</v>") + xml.count(b"</is>"))
