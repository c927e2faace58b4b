"""The rows of a table or a map file, as text, whatever its format."""

import csv
import re
import struct
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from linepatrol.datasets.entries import read_lines
from linepatrol.errors import InputError

MAX_BYTES = 200_000_000
MAPS = (".geojson", ".json", ".kml", ".kmz", ".gpkg", ".zip", ".shp")
_KML_OWN = {"timestamp", "begin", "end", "altitudemode", "tessellate", "extrude", "visibility"}
_KML_OWN |= {"draworder", "icon", "id", "snippet"}
_POINT, _MULTIPOINT = 1, 4


@dataclass
class Sheet:
    """A map's layer has its header first, and `points` (x, y) for its other rows."""

    name: str
    rows: list[list[str]]
    points: list[tuple[float, float] | None] = field(default_factory=list)
    crs: str | None = None


def read_sheets(path: Path) -> list[Sheet]:
    """A CSV file gives one for each separator that it might have."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if _size(path) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a tower list.")
    if suffix in (".csv", ".tsv", ".txt"):
        return _text(path)
    if suffix in (".xlsx", ".xlsm"):
        return _workbook(path)
    if suffix in MAPS:
        return _layers(path)
    raise InputError(
        f"{path}: a tower list must be CSV, XLSX, GeoJSON, KML, KMZ, GeoPackage or a zipped"
        " Shapefile."
    )


def _size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _text(path: Path) -> list[Sheet]:
    lines = [f"{line}\n" for line in read_lines(path)]
    try:
        return [
            Sheet("", list(csv.reader(lines, delimiter=separator, skipinitialspace=True)))
            for separator in ",;\t|"
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}") from None


def _workbook(path: Path) -> list[Sheet]:
    import openpyxl

    def text(cell: Any) -> str:
        """As it is shown, if the number 7 is formatted as 007."""
        is_padded = isinstance(cell.value, int) and re.fullmatch("0+", cell.number_format or "")
        return _plain(cell.value).zfill(len(cell.number_format) if is_padded else 0)

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book, sheets = openpyxl.load_workbook(file, read_only=True, data_only=True), []
            for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs get them wrong
                sheets.append(Sheet(sheet.title, [list(map(text, row)) for row in sheet.rows]))
            return sheets
    except Exception as error:  # a damaged workbook raises any kind
        raise InputError(f"{path} can't be read as a workbook: {error}") from None


def _layers(path: Path) -> list[Sheet]:
    import pyogrio

    try:
        with warnings.catch_warnings(action="ignore"):
            return [
                sheet
                for source in _sources(path)
                for i, (name, _) in enumerate(pyogrio.list_layers(source))
                if any((sheet := _layer(source, i, name, path.suffix.lower())).points)
            ]
    except (RuntimeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} can't be read as a map file: {error}") from None


def _sources(path: Path) -> Iterator[str]:
    """GDAL can open a KMZ whole, but then it drops the columns that a schema declares."""
    if not (wanted := {".zip": ".shp", ".kmz": ".kml"}.get(path.suffix.lower())):
        yield str(path.absolute())
        return
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.lower().endswith(wanted) and not Path(name).name.startswith("._"):
                yield f"/vsizip/{{{path.absolute()}}}/{name}"


def _layer(source: str, index: int, name: str, suffix: str) -> Sheet:
    from pyogrio import raw

    meta, _, shapes, columns = raw.read(source, index, force_2d=True, datetime_as_string=True)
    own = _KML_OWN if suffix.startswith(".km") else ()
    kept = [i for i, title in enumerate(meta["fields"]) if title.lower() not in own]
    rows, points = [[str(meta["fields"][i]) for i in kept]], []
    for at, shape in enumerate(() if shapes is None else shapes):
        # Lines and areas are the route and its corridor, not towers.
        if (point := shape and _point(shape)) or not shape:
            rows.append([_plain(columns[i][at]) for i in kept])
            points.append(point)
    return Sheet(name, rows, points, meta["crs"])


def _point(wkb: bytes) -> tuple[float, float] | None:
    order = "<" if wkb[0] else ">"
    kind, count = struct.unpack_from(f"{order}II", wkb, 1)
    if kind == _MULTIPOINT and count == 1:
        return _point(wkb[9:])
    return struct.unpack_from(f"{order}dd", wkb, 5) if kind == _POINT else None


def _plain(value: object) -> str:
    """
    >>> [_plain(x) for x in (7.0, 7.25, None, float("nan"), "7.0")]
    ['7', '7.25', '', '', '7.0']
    """
    if value is None or value != value:
        return ""
    return value if isinstance(value, str) else str(value).removesuffix(".0")
