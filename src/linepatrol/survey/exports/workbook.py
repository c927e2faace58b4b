"""A workbook: work orders with crops, towers, the re-fly list, and what the reader must know."""

import io
import zipfile
from pathlib import Path
from typing import Any

from linepatrol.pages.tables import encodable
from linepatrol.survey.exports import statements
from linepatrol.survey.exports.pictures import each_preview
from linepatrol.survey.exports.table import Table, Which, finding_table, table, work_orders
from linepatrol.survey.results.contents import Survey

FIRST = (
    *("work_order", "line", "tower", "circuit", "phase", "position", "finding", "crop", "label"),
    *("severity", "action", "status", "note"),
)
WIDE = {"note": 36, "action": 26, "remarks": 40, "photo": 40, "state": 18, "coverage": 18}
CROP = (200, 150)


def write_workbook(survey: Survey, path: Path, which: Which) -> None:
    import xlsxwriter

    orders = (order for some in work_orders(survey).values() for order in some)
    findings = [one for order in orders for one in order.findings]
    draft = " (draft)" * bool(survey.unreviewed)
    # In memory, since XlsxWriter meets a full disk with errors of its own and a half-closed file.
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"comments": statements.MARK, "status": draft.strip(" ()")})
        if which == "findings":
            sheet = _sheet(book, f"Work orders{draft}", _arranged(finding_table(survey, findings)))
            sheet.set_column_pixels(column := FIRST.index("crop"), column, CROP[0] + 4)
            for row, pictures in enumerate(each_preview(survey, findings), 1):
                if pictures:
                    sheet.set_row_pixels(row, CROP[1] + 4)
                    place = {"x_offset": 2, "y_offset": 2, "x_scale": 0.5, "y_scale": 0.5}
                    image = {"image_data": io.BytesIO(pictures[0]), "object_position": 1}
                    sheet.insert_image(row, column, "crop.jpg", place | image)
        if which != "refly":
            _sheet(book, "Towers", table(survey, "towers"))
        _sheet(book, "Re-fly", table(survey, "refly"))
        lines = filter(None, [survey.profile.client, *statements.everything(survey)])
        about = _sheet(book, "About", Table([f"Survey: {survey.name}"], [[line] for line in lines]))
        about.set_column(0, 0, 120)
    path.write_bytes(content.getbuffer())


def is_export(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return statements.MARK.encode() in archive.read("docProps/core.xml")
    except (zipfile.BadZipFile, KeyError):
        return False


def _arranged(findings: Table) -> Table:
    """What a crew reads comes first."""
    columns = list(dict.fromkeys([*FIRST, *findings.columns]))
    cells = (dict(zip(findings.columns, row, strict=True)) for row in findings.rows)
    return Table(columns, [[row.get(name) for name in columns] for row in cells])


def _sheet(book: Any, name: str, contents: Table) -> Any:
    sheet, head = book.add_worksheet(name), book.add_format({"bold": True, "bg_color": "#e4e7eb"})
    plain = book.add_format({"valign": "top"})
    prose = book.add_format({"valign": "top", "text_wrap": True})
    for column, title in enumerate(contents.columns):
        sheet.write_string(0, column, encodable(title), head)
        sheet.set_column(column, column, WIDE.get(title, max(len(title) + 3, 11)))
        style = prose if title in WIDE or len(contents.columns) == 1 else plain
        for row, cells in enumerate(contents.rows, 1):
            # Its plain `write` would make formulas and links of text.
            if isinstance(cell := cells[column], str):
                sheet.write_string(row, column, encodable(cell), style)
            elif cell is not None:
                sheet.write_number(row, column, cell, style)
    sheet.freeze_panes(1, 0)
    if len(contents.columns) > 1:
        sheet.autofilter(0, 0, len(contents.rows), len(contents.columns) - 1)
    return sheet
