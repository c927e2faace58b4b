"""A workbook: work orders to print, then findings, towers, the re-fly list and what to know."""

import io
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any

from linepatrol.core.parallel import in_parallel
from linepatrol.pages.tables import Value, encodable
from linepatrol.survey.exports import statements
from linepatrol.survey.exports.photo_folders import annotated_path
from linepatrol.survey.exports.report.contents import severity_colour, standing_of
from linepatrol.survey.exports.report.figure import Figure
from linepatrol.survey.exports.report.pictures import Pictures
from linepatrol.survey.exports.table import (
    Table,
    Tables,
    WorkOrder,
    check_code,
    gravest_first,
    iso,
)
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.store.profile import Profile

ORDER_COLUMNS = {
    "work_order": ("Work order", 8),
    "severity": ("Severity", 12),
    "due": ("Due", 11),
    "line": ("Line", 13),
    "tower": ("Tower", 9),
    "where": ("Where", 16),
    "damage": ("Damage", 18),
    "picture": ("Picture", 20),
    "action": ("Action", 14),
    "remarks": ("Remarks", 18),
    "repaired_on": ("Repaired on", 11),
    "repair_note": ("Repair note", 13),
    "photo": ("Photo", 40),
    "latitude": ("Latitude", 12),
    "longitude": ("Longitude", 12),
    "finding": ("Findings", 12),
    "check": ("Check", 9),
}
"""Each one's title, and its width in characters. Those from the photo on are not printed."""
TOWER_WIDTHS = {"tower": 10, "line": 24, "state": 13, "coverage": 13, "remarks": 28}
TOWER_WIDTHS |= dict.fromkeys(("confirmed", "unreviewed", "photos", "photos_judged"), 4)
TOWER_WIDTHS |= dict.fromkeys(("photos_checked", "strings_seen", "strings_expected"), 4)
TOWER_WIDTHS |= {"latitude": 12, "longitude": 12}
"""Of the towers' columns that are printed, which are the first."""
NARROW, UPRIGHT_TITLE = 5, 125
"""A column of up to so many characters has its title upright, in a row of so many pixels."""
WIDE = {"note": 36, "action": 26, "remarks": 30, "photo": 40, "state": 16, "coverage": 16}
WIDE |= {"taken_at": 18, "decided_at": 26, "photo_name": 20, "line": 18}
DAYS = ("due", "repaired_on", "first_seen")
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

    def sheet(
        self, name: str, table: Table, widths: Mapping[str, int] | None = None, least: int = 0
    ) -> Any:
        """With `widths` it is a sheet to read, all of which wraps. No row is under `least` high."""
        sheet = self._printable(self.book.add_worksheet(name), name)
        head = {"bold": True, "font_color": "white", "bg_color": "#1f3a5f", "text_wrap": True}
        styles, sizes, wrapping = [], [], []
        for column, (key, title) in enumerate(table.titles.items()):
            sizes.append(widths[key] if widths else _usual_width(key, title))
            turn = 90 if sizes[-1] <= NARROW else 0
            sheet.write_string(0, column, encodable(title), self.style(**head, rotation=turn))
            sheet.set_column(column, column, sizes[-1])
            form = "yyyy-mm-dd" if key in DAYS else "yyyy-mm-dd hh:mm" if key == "taken_at" else ""
            wraps = not form and key != "photo" and bool(widths or key in WIDE)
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
        if widths:
            sheet.hide_gridlines(2)
        if widths or len(table.titles) < 20:
            sheet.fit_to_pages(1, 0)
        return sheet

    def about(self, title: str, lines: Sequence[str]) -> None:
        self.sheet("About", Table.of([title], [[line] for line in lines]), {title: 120})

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


def _usual_width(column: str, title: str) -> int:
    return WIDE.get(column, max(len(title) + 3, 11))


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
        book.set_properties({"comments": statements.MARK, "status": status, "created": created})
        yield Book(book, survey, is_draft)
    path.write_bytes(content.getbuffer())


def write_workbook(tables: Tables, path: Path) -> None:
    survey = tables.survey
    with new_book(path, survey, survey.is_draft) as book:
        if tables.which == "findings":
            _add_orders(book, tables, path.parent)
            sheet = book.sheet("Findings", findings := tables["findings"])
            if "photo" in findings.titles:
                column, place = (
                    list(findings.titles).index("photo"),
                    findings.columns.index("photo"),
                )
                photos = [str(row[place]) for row in findings.rows]
                _add_links(book, sheet, column, photos, path.parent)
        if tables.which != "refly":
            _add_towers(book, "Towers", tables["towers"])
        _add_towers(book, "Re-fly", tables["refly"])
        book.about(statements.subject(survey), statements.everything(survey))


def order_title(profile: Profile, column: str) -> str:
    """Of a column of the sheet of work orders."""
    usual, _ = ORDER_COLUMNS[column]
    # The client's title for one finding's number does not fit a list of them.
    return usual if column == "finding" else profile.title(column, usual)


def _add_towers(book: Book, name: str, table: Table) -> None:
    widths = {key: _usual_width(key, title) for key, title in table.titles.items()} | TOWER_WIDTHS
    sheet = book.sheet(name, table, widths)
    sheet.print_area(0, 0, max(1, len(table.rows)), len(TOWER_WIDTHS) - 1)


def _add_orders(book: Book, tables: Tables, home: Path) -> None:
    survey, orders = tables.survey, gravest_first(tables.survey)
    titles = {name: order_title(survey.profile, name) for name in ORDER_COLUMNS}
    if len({tower.line for tower in survey.towers if tower.id}) < 2:
        del titles["line"]
    widths = {name: ORDER_COLUMNS[name][1] for name in titles}
    photos = [tables.photo_paths.get(order.lead.sightings[0].photo_id, "") for order in orders]
    photos = [photo and annotated_path(photo) for photo in photos]
    rows = [_order(survey, order, photo) for order, photo in zip(orders, photos, strict=True)]
    table, columns = Table(list(ORDER_COLUMNS), rows, titles), list(titles)
    name = "Work orders (draft)" if survey.is_draft else "Work orders"
    sheet = book.sheet(name, table, widths, PICTURED)
    printed = columns.index("photo")
    sheet.print_area(0, 0, max(1, len(rows)), printed - 1)
    _add_links(book, sheet, printed, photos, home)
    pictures = Pictures(survey)
    figures = in_parallel(lambda order: pictures.close_up(order.lead), orders)
    for row, (order, figure) in enumerate(zip(orders, figures, strict=True), 1):
        colour = severity_colour(survey.profile, order)
        style = book.style(bold=True, text_wrap=True, font_color=colour)
        sheet.write_string(row, columns.index("severity"), order.lead.rating_in_words, style)
        book.add_pictures(sheet, row, {columns.index("picture"): figure} if figure else {})


def _order(survey: Survey, order: WorkOrder, photo: str) -> list[Value]:
    lead = order.lead
    notes = dict.fromkeys([standing_of(survey, order), *(row.note for row in order.current)])
    first = min(order.findings, key=lambda finding: finding.id)
    return [
        *(order.number, lead.rating_in_words, iso(order.due), lead.tower.line),
        *(lead.tower.name or lead.tower.title, order.where),
        *("\n".join(filter(None, [lead.damage, order.labels])), None),
        *(survey.profile.severity(lead.rating).action, "\n".join(filter(None, notes))),
        *(iso(lead.repaired_on), lead.repair_note, photo),
        *(lead.latitude and round(lead.latitude, 6), lead.longitude and round(lead.longitude, 6)),
        "; ".join(map(str, sorted(finding.id for finding in order.findings))),
        check_code(first, first.id),
    ]


def _add_links(book: Book, sheet: Any, column: int, paths: Sequence[str], home: Path) -> None:
    """Only to files that are there, relative to the workbook."""
    style = book.style(font_color="#0b5cad", underline=1)
    for row, path in enumerate(paths[:MOST_LINKS], 1):
        if path and (home / path).is_file():
            sheet.write_url(row, column, f"external:{path}", style, path)
