"""Each row of a sheet becomes a tower, is left out by name, or stops the reading."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from linepatrol.core.cells import Formatted
from linepatrol.core.errors import InputError
from linepatrol.core.table import Row, tidy
from linepatrol.survey.towers.lists.columns import find_columns, is_header, repeated_position
from linepatrol.survey.towers.lists.coordinates import BLANK, coordinate
from linepatrol.survey.towers.lists.geometry import Point, Shape, from_wkt
from linepatrol.survey.towers.lists.layers import Sheet
from linepatrol.survey.towers.lists.places import is_projected

NOWHERE = (math.nan, math.nan)
SAMPLE = 500
"""Rows that are looked at to tell a column of ids from one of types."""
_TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|sum|summe|gesamt|合计|总计)( ?:.*| \d+ \w+)?")
_NOTE = re.compile(r"\S+ \S+ \S+ \S.*|[^\W\d]+ ?: .*|[*#] ?[^\W\d]+ .*")
_UNSPLIT = re.compile(r"\d[.,]\d+ ?[,;| ] ?-?\d+[.,]\d")
_DITTO = ('"', "''", "\N{DITTO MARK}")


@dataclass(frozen=True, slots=True)
class Listed:
    """`point` is (x, y) as the file gives it. `extra` holds the columns that have no role."""

    line: str
    name: str
    point: Point
    crs: str | None
    expected: int | None
    extra: dict[str, str]
    where: str = field(compare=False)
    is_drawn: bool = field(default=False, compare=False)
    """Whether it is an outline or an upright line, and not a point."""


class SheetReader:
    """Reads the rows of a sheet that has a header into `towers` and `left_out`."""

    def __init__(self, path: Path, sheet: Sheet, chosen: Mapping[str, str], crs: str | None):
        self.towers: list[Listed] = []
        self.left_out: list[str] = []
        self._sheet, self._chosen, self._crs = sheet, chosen, crs or sheet.crs
        self._projected, self._line = is_projected(self._crs), ""
        rows, top = sheet.table.rows, sheet.table.top or 0
        at = top
        try:
            self._take_header(top)
            self.used = ", ".join(f"{role}={self._header[i]}" for role, i in self._columns.items())
            for at in range(top):
                if self._has_position(self._cells(rows[at])):
                    raise ValueError("it has a position, but stands above the header")
            for at in range(top + 1, len(rows)):
                self._read(at)
        except ValueError as error:
            raise InputError(
                f"{path}, {self._where(rows[at])}: {error}.".replace("?.", "?")
            ) from None

    def _take_header(self, at: int) -> None:
        rows = self._sheet.table.rows
        self._header = [tidy(title) for title in rows[at].cells]
        sample = [row.cells for row in rows[at + 1 : at + SAMPLE] if self._is_placed(row)]
        self._columns = find_columns(self._header, self._chosen, self._projected, sample)
        if not self._sheet.shapes and (title := repeated_position(self._header, self._columns)):
            raise ValueError(f"two columns are titled '{title}'. Keep one, or stack the tables")
        self._titles = _distinct(self._header)

    def _is_placed(self, row: Row) -> bool:
        if self._sheet.shapes:
            return bool((shape := self._sheet.shapes[row.number]) and shape.point)
        return sum(bool(re.search(r"\d", cell)) for cell in row.cells) > 1

    def _where(self, row: Row) -> str:
        place = f"{'feature' if self._sheet.shapes else 'row'} {row.number}"
        return f"{place} of '{self._sheet.table.name}'" if self._sheet.table.name else place

    def _cells(self, row: Row) -> dict[str, str]:
        count = len(row.cells)
        return {role: tidy(row.cells[i]) if i < count else "" for role, i in self._columns.items()}

    def _read(self, at: int) -> None:
        row, is_table = self._sheet.table.rows[at], not self._sheet.shapes
        cells = self._cells(row)
        if is_table and not self._has_position(cells):
            # Tables that are pasted one under another each have their own header.
            if is_header(row.cells, self._chosen):
                return self._take_header(at)
            if reason := self._remark(row, cells):
                return self._leave_out(row, reason)
        if is_table:
            self._check_width(row)
        shape = self._shape(row, cells)
        if shape and not shape.point and shape.kind != "point":
            return self._leave_out(row, "a line" if shape.kind == "line" else "an area")
        if shape and not shape.point:
            raise ValueError("it has several points, far apart. Make each tower a feature")
        if not cells.get("tower"):
            raise ValueError("the tower has no id; name the column of ids with `tower_columns=`")
        point = (shape and shape.point) or self._point(cells)
        line = self._id(row, "line")
        # In a table, merged cells leave the line's name only in their first row.
        self._line = self._line if is_table and line in ("", *_DITTO) else line
        self.towers.append(
            Listed(
                self._line,
                self._id(row, "tower"),
                NOWHERE if point == (0, 0) or math.isnan(sum(point)) else point,
                self._crs or _srid(cells.get("wkt", "")),
                _count(cells.get("strings", "")),
                self._extra(row),
                self._where(row),
                is_drawn=bool(shape and shape.kind != "point"),
            )
        )

    def _leave_out(self, row: Row, reason: str) -> None:
        first = next(filter(None, map(tidy, row.cells)), "")
        self.left_out.append(f"{self._where(row)}, '{first[:30]}' ({reason})")

    def _shape(self, row: Row, cells: Mapping[str, str]) -> Shape | None:
        if shape := self._sheet.shapes.get(row.number):
            return shape
        return None if cells.get("wkt", "").upper() in BLANK else from_wkt(cells["wkt"])

    def _point(self, cells: Mapping[str, str]) -> Point:
        x, y = (coordinate(cells.get(axis, ""), axis, self._projected) for axis in "xy")
        return x, y

    def _has_position(self, cells: Mapping[str, str]) -> bool:
        """The sums in a row of totals are no place on Earth."""
        try:
            x, y = self._point(cells)
        except ValueError:
            x, y = NOWHERE
        is_placed = not math.isnan(x + y) if self._projected else abs(x) <= 180 and abs(y) <= 90
        return is_placed or bool(re.search(r"\( ?-?\d", cells.get("wkt", "")))

    def _remark(self, row: Row, cells: Mapping[str, str]) -> str | None:
        """Why a row with no position is no tower either."""
        first, *others = list(filter(None, map(tidy, row.cells))) or [""]
        has_digits = re.search(r"\d", cells.get("x", "") + cells.get("y", ""))
        if _TOTAL.fullmatch(first) and first != self._line:
            is_id = has_digits and cells["tower"] not in ("", first)
            return None if is_id else "a total"
        if not (cells["tower"] or has_digits):
            if not others and first == cells.get("line"):
                self._line = self._line if _NOTE.fullmatch(first) else first
            return "no id and no position"
        if not others and _UNSPLIT.search(first):
            raise ValueError("it is all one cell; are its separator and quotes the header's?")
        if not others and _NOTE.fullmatch(first):
            return "a note"
        units = [cells.get(axis, "") for axis in "xy"]
        if not (self.towers or has_digits) and all(u.upper() not in BLANK for u in units):
            return None if re.search(r"\d", cells["tower"]) else "units"
        return None

    def _check_width(self, row: Row) -> None:
        width, beyond = self._sheet.table.width, row.cells[len(self._header) :]
        if width is None or not beyond:
            return
        if len(row.cells) > width or any(re.match(r"[-+]?\d", cell) for cell in beyond):
            raise ValueError("it has more cells than the header; is a comma out of place?")

    def _id(self, row: Row, role: str) -> str:
        """As the cell shows it, since that is the name that people know."""
        if (i := self._columns.get(role, len(row.cells))) >= len(row.cells):
            return ""
        if not isinstance(cell := row.cells[i], Formatted):
            return tidy(cell)
        if cell.shown is None:
            from openpyxl.utils import get_column_letter

            raise ValueError(
                f"cell {get_column_letter(i + 1)}{row.number} holds {cell}, formatted as a date or"
                " the like. Format the column as text, and type the id again"
            )
        return tidy(cell.shown)

    def _extra(self, row: Row) -> dict[str, str]:
        extra, used = {}, self._columns.values()
        for i, cell in enumerate(row.cells):
            # A whole number loses nothing by its format, and may be a code such as 007.
            shown = cell.shown if isinstance(cell, Formatted) and cell.isdigit() else None
            if i not in used and (text := tidy(shown or cell)):
                extra[self._titles[i] if i < len(self._titles) else f"column {i + 1}"] = text
        return extra


def _distinct(header: Sequence[str]) -> list[str]:
    """
    >>> _distinct(["note", "", "note"])
    ['note', 'column 2', 'note (column 3)']
    """
    first = {title: i for i, title in reversed(list(enumerate(header, 1)))}
    return [
        f"column {i}" if not title else title if first[title] == i else f"{title} (column {i})"
        for i, title in enumerate(header, 1)
    ]


def _srid(wkt: str) -> str | None:
    return f"EPSG:{stated[1]}" if (stated := re.match(r"(?i)SRID=(\d+);", wkt)) else None


def _count(text: str) -> int | None:
    if text.upper() in BLANK:
        return None
    if not (whole := re.fullmatch(r"'?(\d{1,3})([.,]0+)?", text)):
        raise ValueError(f"'{text[:40]}' is not a number of strings; give one, or leave it empty")
    return int(whole[1])
