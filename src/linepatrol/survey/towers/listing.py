"""The utility's list of towers."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from linepatrol.boxes import Floats
from linepatrol.errors import InputError
from linepatrol.survey.towers.columns import find_columns, parse_columns
from linepatrol.survey.towers.sheets import Sheet, read_sheets

TITLE_ROWS = 50
BLANK = ("", "-", "?", "NA", "N/A", "NULL", "NAN", "UNKNOWN")
_PART = r"(\d+(?:\.\d+)?)"
_MARK = r"['\"\u2019\u201d\u2032\u2033 ]"
_ANGLE = re.compile(rf"([-+NSEW]?) ?{_PART}[° ]*(?:{_PART}{_MARK}+(?:{_PART}{_MARK}*)?)?([NSEW]?)")


@dataclass(frozen=True)
class Listed:
    """`point` is (x, y) as the file gives it. `extra` holds the columns that have no role."""

    line: str
    name: str
    point: tuple[float, float]
    crs: str | None
    expected: int | None
    extra: dict[str, str]
    where: str = field(compare=False)


@dataclass(frozen=True)
class TowerList:
    """`places` are latitudes and longitudes, NaN if unknown; `swapped`, those of (y, x)."""

    path: Path
    columns: str
    """Which were used for what."""
    towers: list[Listed]
    places: Floats
    swapped: Floats


def read_tower_list(path: Path, columns: str = "", crs: str | None = None) -> TowerList:
    chosen, sheets = parse_columns(columns), read_sheets(path)
    read = [(sheet, *_towers(path, sheet, chosen, crs)) for sheet in sheets]
    if not (filled := [one for one in read if one[1]]):
        wanted = ", ".join(chosen.values()) or "tower, latitude and longitude"
        first = next((row for sheet in sheets for row in sheet.rows if len(row) > 1), [])
        has = f" It has: {', '.join(first[:20])[:300]}." if first else ""
        raise InputError(
            f"{path} has no towers under columns such as {wanted}.{has} Name them with"
            " --tower-columns tower=...,latitude=...,longitude=..."
        )
    known: dict[tuple[str, str], Listed] = {}
    for sheet, some, used in filled:
        for one in some:
            # With no column for the line, each sheet or layer is one.
            named = replace(one, line=one.line or sheet.name * (len(filled) > 1))
            if (first_seen := known.setdefault((named.line, named.name), named)) != named:
                raise InputError(
                    f"{path}: tower '{one.name}' is on {first_seen.where} and on {one.where}."
                    f" It was read as {used}. Name the column of ids, or of lines, with"
                    " --tower-columns tower=...,line=..."
                )
    towers = list(known.values())
    points = np.array([one.point for one in towers])
    places, swapped = (_on_earth(towers, one) for one in (points, points[:, ::-1]))
    for one, place, other in zip(towers, places, swapped, strict=True):
        if np.isnan(place).any() and not np.isnan(one.point).any():
            fix = "Are the axes swapped?" if not np.isnan(other).any() else _CRS
            x, y = one.point
            raise InputError(f"{path}, {one.where}: x {x}, y {y} is no place on Earth. {fix}")
    if np.isnan(places).all():
        raise InputError(f"{path} gives no tower a position.")
    return TowerList(path, filled[0][2], towers, places, swapped)


_CRS = "For projected coordinates, give their system, such as --crs EPSG:32633."


def _towers(
    path: Path, sheet: Sheet, chosen: Mapping[str, str], crs: str | None
) -> tuple[list[Listed], str]:
    needed = {"tower", *chosen, *(() if sheet.points else "xy")}
    heads = enumerate(sheet.rows[: 1 if sheet.points else TITLE_ROWS])
    top = next((i for i, row in heads if needed <= find_columns(row, chosen).keys()), None)
    if top is None:
        return [], ""
    header, towers = [_tidy(title) for title in sheet.rows[top]], []
    columns, line = find_columns(header, chosen, projected=bool(crs)), ""
    others = [i for i, title in enumerate(header) if title and i not in columns.values()]
    for number, row in enumerate(sheet.rows[top + 1 :], top + 2):
        row = [_tidy(cell) for cell in row] + [""] * len(header)
        cells = {role: row[i] for role, i in columns.items()}
        where = f"{'feature' if sheet.points else 'row'} {number - bool(sheet.points)}"
        where += f" of '{sheet.name}'" * bool(sheet.name)
        if not sheet.points and (row[: len(header)] == header or _is_remark(row, cells)):
            continue
        try:
            if any(row[len(header) :]):
                raise ValueError("it has more cells than the header; is a comma out of place?")
            if not cells["tower"]:
                raise ValueError("the tower has no id")
            point = sheet.points[number - 2] if sheet.points else None
            point = point or (_number(cells.get("x", "")), _number(cells.get("y", "")))
            expected = _count(cells.get("strings", ""))
        except ValueError as error:
            raise InputError(f"{path}, {where}: {error}.".replace("?.", "?")) from None
        point = (math.nan, math.nan) if point == (0, 0) else point
        extra = {header[i]: row[i] for i in others if row[i]}
        # In a table, merged cells leave the line's name only in their first row.
        line, system = cells.get("line") or line * (not sheet.points), crs or sheet.crs
        towers.append(Listed(line, cells["tower"], point, system, expected, extra, where))
    return towers, ", ".join(f"{role}={header[i]}" for role, i in columns.items())


def _is_remark(row: list[str], cells: Mapping[str, str]) -> bool:
    """An empty row, a row of units, a footnote or a total."""
    is_total = re.match(r"(?i)(totals?|sum)(:|$| \d)", next(filter(None, row), ""))
    return bool(is_total) or not (cells["tower"] or re.search(r"\d", cells["x"] + cells["y"]))


def _tidy(cell: str) -> str:
    return " ".join(re.sub("[\0\ufeff]", "", unicodedata.normalize("NFC", cell)).split())


def _number(text: str) -> float:
    """With a decimal point or comma, or as degrees, minutes and seconds.

    >>> _number("-99,72"), _number("44°18'36\\" S"), _number("5 432 100,5"), _number("")
    (-99.72, -44.31, 5432100.5, nan)
    """
    plain = unicodedata.normalize("NFKC", text.replace("º", "°")).upper()
    plain = plain.replace("\N{MINUS SIGN}", "-").removeprefix("'")
    if plain in BLANK:
        return math.nan
    if grouped := re.fullmatch(
        r"-?\d{1,3}([ ,.'])\d{3}(\1\d{3})+|.*?\d([ ,.'])\d{3}(?!\3)[.,]\d+", plain
    ):
        plain = plain.replace(grouped[1] or grouped[3], "")
    if re.fullmatch(r"[-+]?\d*\.?\d+E[-+]?\d\d?", plain := plain.replace(",", ".")):
        return float(plain)
    if not (angle := _ANGLE.fullmatch(plain)):
        raise ValueError(f"'{text[:40]}' is not a coordinate")
    size = sum(float(part or 0) / 60**i for i, part in enumerate(angle.groups()[1:4]))
    return round(-size if {angle[1], angle[5]} & set("-SW") else size, 10)


def _count(text: str) -> int | None:
    if text.upper() in BLANK:
        return None
    if not (whole := re.fullmatch(r"(\d{1,3})([.,]0+)?", text)):
        raise ValueError(f"'{text[:40]}' is not a number of strings; give one, or leave it empty")
    return int(whole[1])


def _on_earth(towers: list[Listed], points: Floats) -> Floats:
    places = points[:, ::-1].copy()
    for system in {one.crs for one in towers if one.crs} - {"EPSG:4326", "EPSG:4979"}:
        import pyproj

        pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
        try:
            change = pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True)
        except pyproj.exceptions.ProjError:
            raise InputError(f"'{system[:60]}' is not a coordinate system. {_CRS}") from None
        rows = np.array([one.crs == system for one in towers])
        places[rows] = np.column_stack(change.transform(*points[rows].T.tolist())[::-1])
    places[~(np.abs(places) <= (90, 180)).all(axis=1)] = np.nan
    return places
