"""A workbook: work orders to print, then findings, towers, the re-fly list, strings and notes."""

import io
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from linepatrol.core.parallel import in_parallel
from linepatrol.pages.tables import Value, encodable
from linepatrol.survey.exports import wording
from linepatrol.survey.exports.columns import ORDERS, Column, Source
from linepatrol.survey.exports.orders import gravest_first
from linepatrol.survey.exports.report.figure import Figure
from linepatrol.survey.exports.report.order_sheets import severity_colour
from linepatrol.survey.exports.report.pictures import Pictures
from linepatrol.survey.exports.table import Table, Tables
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.record.survey import Survey

NARROW, UPRIGHT_TITLE = 5, 125
"""A column of up to so many characters has its title upright, in a row of so many pixels."""
FORMS: dict[type, str] = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm"}
PICTURE = (136, 102)
LINE_HEIGHT, PICTURED, TALLEST = 17, PICTURE[1] + 6, 540
"""In pixels: a line of text, a row with a picture, and any row."""
MOST_LINKS = 65_530
"""Excel's limit for a sheet."""
PAPERS = {"letter": 1, "a4": 9}


class Book:
    """Sheets in one look, in which text stays text."""

    def __init__(self, book: Any, survey: Survey, is_draft: bool) -> None:
        self.book, self.survey, self.is_draft = book, survey, is_draft
        self._styles: dict[str, Any] = {}

    def style(self, **more: object) -> Any:
        if (key := repr(more)) not in self._styles:
            usual = {"valign": "top", "align": "left", "bottom": 1, "bottom_color": "#d9dee4"}
            self._styles[key] = self.book.add_format(usual | more)
        return self._styles[key]

    def sheet(self, name: str, table: Table, is_to_read: bool = True, least: int = 0) -> Any:
        """In a sheet that `is_to_read`, all text wraps. No row is under `least` pixels high."""
        sheet = self._printable(self.book.add_worksheet(name), name)
        head = {"bold": True, "font_color": "white", "bg_color": "#1f3a5f", "text_wrap": True}
        styles, sizes, wrapping = [], [], []
        for column, (key, title) in enumerate(table.titles.items()):
            sizes.append(table.columns[key].width or max(len(title) + 3, 11))
            turn = 90 if sizes[-1] <= NARROW else 0
            sheet.write_string(0, column, encodable(title), self.style(**head, rotation=turn))
            sheet.set_column(column, column, sizes[-1])
            form = FORMS.get(table.columns[key].type, "")
            wraps = not form and key != "photo" and bool(is_to_read or table.columns[key].width)
            wrapping += [column] if wraps else []
            styles.append((self.style(text_wrap=wraps, num_format=form), bool(form)))
        level = _height(zip(table.titles.values(), sizes, strict=True))
        sheet.set_row_pixels(0, UPRIGHT_TITLE if min(sizes) <= NARROW else level)
        for row, cells in enumerate(table.shown_rows(), 1):
            # Not every spreadsheet fits a row to its text.
            sheet.set_row_pixels(row, max(least, _height((cells[i], sizes[i]) for i in wrapping)))
            for column, (cell, (style, is_day)) in enumerate(zip(cells, styles, strict=True)):
                # Its plain `write` would make formulas and links of text.
                if is_day and cell:
                    sheet.write_datetime(row, column, datetime.fromisoformat(str(cell)), style)
                elif isinstance(cell, int | float):
                    sheet.write_number(row, column, cell, style)
                elif cell:
                    sheet.write_string(row, column, encodable(cell), style)
                else:
                    sheet.write_blank(row, column, None, style)
        sheet.freeze_panes(1, 0)
        if len(table.titles) > 1:
            sheet.autofilter(0, 0, len(table.rows), len(table.titles) - 1)
        if is_to_read:
            sheet.hide_gridlines(2)
        if is_to_read or len(table.titles) < 20:
            sheet.fit_to_pages(1, 0)
        return sheet

    def about(self, title: str, lines: Sequence[str]) -> None:
        column = Column[str](title, str, lambda line, _: line, 120)
        self.sheet("About", Table.of([column], lines, Source(self.survey)))

    def add_pictures(self, sheet: Any, row: int, figures: Mapping[int, Figure]) -> None:
        """`figures` are by column."""
        for column, figure in figures.items():
            scale = min(side / own for side, own in zip(PICTURE, figure.size(), strict=True))
            place = {"x_offset": 3, "y_offset": 3, "x_scale": scale, "y_scale": scale}
            image = {"image_data": io.BytesIO(figure.read()), "description": figure.caption}
            sheet.insert_image(row, column, "picture.jpg", place | image | {"object_position": 1})

    def _printable(self, sheet: Any, name: str) -> Any:
        def plain(text: str) -> str:
            """In a header, & starts a command, and all of it can have 255 characters."""
            brief = text if len(text) <= 50 else f"{text[:49]}…"
            return encodable(brief).replace("&", "&&")

        details = self.survey.details
        sheet.set_landscape()
        sheet.set_paper(PAPERS[self.survey.profile.paper])
        sheet.set_margins(0.4, 0.4, 0.75, 0.65)
        sheet.repeat_rows(0)
        title = f"DRAFT: {name.removesuffix(' (draft)')}" if self.is_draft else name
        sheet.set_header(f"&L{plain(details.client)}&C&B{title}&R{plain(details.reference)}")
        sheet.set_footer(f"&L{plain(details.line)}&CPage &P of &N&R{plain(details.flown)}")
        return sheet


def _height(texts: Iterable[tuple[Value, int]]) -> int:
    """In pixels, of a row that has these texts in columns of these widths."""
    counts = (
        sum(len(textwrap.wrap(line, width)) or 1 for line in str(text).split("\n"))
        for text, width in texts
        if text
    )
    return min(max(counts, default=1) * LINE_HEIGHT + 5, TALLEST)


@contextmanager
def new_book(path: Path, survey: Survey, is_draft: bool) -> Iterator[Book]:
    import xlsxwriter

    # In memory, since XlsxWriter meets a full disk with errors of its own and a half-closed file.
    font = {"font_name": "Arial", "font_size": 10}
    options = {"in_memory": True, "default_format_properties": font}
    with xlsxwriter.Workbook(content := io.BytesIO(), options) as book:
        created = datetime.combine(survey.changed, time())
        status = "draft" if is_draft else ""
        book.set_properties({"comments": wording.MARK, "status": status, "created": created})
        yield Book(book, survey, is_draft)
    path.write_bytes(content.getbuffer())


def write_workbook(tables: Tables, path: Path) -> None:
    survey = tables.survey
    with new_book(path, survey, survey.is_draft) as book:
        if tables.which == "findings":
            _add_orders(book, tables, path.parent)
            sheet = book.sheet("Findings", findings := tables["findings"], is_to_read=False)
            if "photo" in findings.titles:
                _add_links(book, sheet, findings, path.parent)
        if tables.which in ("findings", "towers"):
            _add_printed(book, "Towers", tables["towers"])
        if tables.which != "strings":
            _add_printed(book, "Re-fly", tables["refly"])
        if tables.which in ("findings", "strings"):
            _add_printed(book, "Strings", tables["strings"])
        book.about(wording.subject(survey), wording.everything(survey))


def order_title(profile: Profile, column: str) -> str:
    """Of a column of the sheet of work orders."""
    usual = next(each.title for each in ORDERS if each.name == column)
    # The client's title for one finding's number does not fit a list of them.
    return usual if column == "finding" else profile.title(column, usual)


def _add_printed(book: Book, name: str, table: Table) -> None:
    printed = sum(column.width > 0 for column in table.columns.values())
    book.sheet(name, table).print_area(0, 0, max(1, len(table.rows)), printed - 1)


def _add_orders(book: Book, tables: Tables, home: Path) -> None:
    survey, orders = tables.survey, gravest_first(tables.survey)
    titles = {column.name: order_title(survey.profile, column.name) for column in ORDERS}
    if len({tower.line for tower in survey.towers if tower.id}) < 2:
        del titles["line"]
    table, columns = replace(Table.of(ORDERS, orders, tables), titles=titles), list(titles)
    name = "Work orders (draft)" if survey.is_draft else "Work orders"
    sheet = book.sheet(name, table, least=PICTURED)
    sheet.print_area(0, 0, max(1, len(orders)), columns.index("photo") - 1)
    _add_links(book, sheet, table, home)
    pictures = Pictures(survey)
    figures = in_parallel(lambda order: pictures.close_up(order.lead), orders)
    for row, (order, figure) in enumerate(zip(orders, figures, strict=True), 1):
        colour = severity_colour(survey.profile, order)
        style = book.style(bold=True, text_wrap=True, font_color=colour)
        sheet.write_string(row, columns.index("severity"), order.lead.rating_in_words, style)
        book.add_pictures(sheet, row, {columns.index("picture"): figure} if figure else {})


def _add_links(book: Book, sheet: Any, table: Table, home: Path) -> None:
    """Only to photos that are there, relative to the workbook."""
    style = book.style(font_color="#0b5cad", underline=1)
    column = list(table.titles).index("photo")
    for row, cells in enumerate(table.rows[:MOST_LINKS], 1):
        if (path := str(cells["photo"])) and (home / path).is_file():
            sheet.write_url(row, column, f"external:{path}", style, path)
