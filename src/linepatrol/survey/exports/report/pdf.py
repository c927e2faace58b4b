"""The report as a PDF: the urgent work, then the towers, their strings, and an appendix."""

from collections.abc import Iterator
from pathlib import Path

from linepatrol.survey.exports.report.contents import Report, TowerSheet
from linepatrol.survey.exports.report.typesetting import PICTURE, Block, in_pieces, typeset
from linepatrol.survey.exports.table import Tables


def write_pdf(tables: Tables, path: Path) -> None:
    report = Report(tables.survey, tables.strings)
    typeset(path, report.cover(), _blocks(report))


def _blocks(report: Report) -> Iterator[Block]:
    yield Block("front", report.front())
    for title, day, rows in report.lists():
        yield from in_pieces("orders", title, rows, row_weight=3, day=day)
    if components := report.components():
        yield Block("components", components, len(components))
    yield from in_pieces("refly", "Towers to fly again", report.refly())
    for sheet in report.sheets():
        yield Block("tower", sheet, _weight(sheet), [order.row.name for order in sheet.orders])
    sound = report.sound()
    if any(row.visit for row in sound):
        yield from in_pieces("thumbnails", "Other towers", sound, row_weight=PICTURE)
    else:
        yield from in_pieces("lines", "Other towers", sound)
    if (sheets := report.string_sheets()) and (preface := sheets.preface()):
        yield Block("preface", preface)
        for own in sheets:
            yield Block("strings", own, sum(1 + PICTURE * len(row.strips) for row in own.rows))
    yield Block("appendix", appendix := report.appendix(), len(appendix.not_inspected))


def _weight(sheet: TowerSheet) -> int:
    """A string's picture is as large as five small ones, and so is its widest view."""
    own = (6 + 5 * bool(order.widest) + len(order.close_ups) for order in sheet.orders)
    return PICTURE * (2 + sum(own))
