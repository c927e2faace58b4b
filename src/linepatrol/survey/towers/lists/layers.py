"""The layers of a map file that GDAL reads: GeoJSON, GeoPackage, GPX and Shapefile."""

import json
import struct
import warnings
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from linepatrol.core.cells import cell_text
from linepatrol.core.errors import InputError
from linepatrol.core.table import Limit, Row, Table
from linepatrol.core.text import decode, encoding_of, is_unicode
from linepatrol.survey.towers.lists.geometry import Shape, from_wkb

DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
_LISTS = (".csv", ".xlsx", ".geojson", ".kml", ".kmz", ".gpkg", ".gpx", ".zip")
_UNSTATED = (b"\x00", b"\x57")
"""A dBASE file's code page byte when it says nothing, or only "this computer's"."""


@dataclass
class Sheet:
    """A map's layer has its header first, and `shapes` by the number of each other row."""

    table: Table
    shapes: dict[int, Shape | None] = field(default_factory=dict)
    crs: str | None = None


def read_layers(path: Path, limit: Limit, encoding: str | None, left_out: list[str]) -> list[Sheet]:
    import pyogrio

    sheets = []
    try:
        with warnings.catch_warnings(action="ignore"):
            for source, read_as in _sources(path, encoding, left_out).items():
                for index, (name, _) in enumerate(pyogrio.list_layers(source)):
                    sheets.append(sheet := _layer(source, index, name, limit, read_as))
                    if read_as and not (encoding or is_unicode(read_as)):
                        sheet.table.guessed = read_as
        if path.suffix.lower().endswith("json"):
            _check_features(path, sum(len(sheet.shapes) for sheet in sheets))
    except (*DAMAGED_ARCHIVE, struct.error) as error:
        raise InputError(f"{path} can't be read as a map file: {error}") from None
    sheets = [sheet for sheet in sheets if sheet.shapes]
    return _waypoints(sheets, left_out) if path.suffix.lower() == ".gpx" else sheets


def _sources(path: Path, encoding: str | None, left_out: list[str]) -> dict[str, str | None]:
    """What GDAL is to open, each with its encoding unless GDAL knows that."""
    if path.suffix.lower() == ".shp":
        beside = {p.suffix.lower(): p for p in path.parent.iterdir() if p.stem == path.stem}
        records = beside[".dbf"].read_bytes() if ".dbf" in beside else b""
        return {str(path.absolute()): _encoding(records, ".cpg" in beside, encoding)}
    if path.suffix.lower() != ".zip":
        return {str(path.absolute()): None}
    sources = {}
    with zipfile.ZipFile(path) as archive:
        names = {n.lower(): n for n in archive.namelist() if PurePosixPath(n).name[:2] != "._"}
        for lower, name in names.items():
            if lower.endswith(_LISTS):
                left_out.append(f"'{name}' (of a ZIP file, only Shapefiles are read)")
            if lower.endswith(".shp"):
                dbf, cpg = (names.get(lower[:-3] + suffix) for suffix in ("dbf", "cpg"))
                read_as = _encoding(archive.read(dbf) if dbf else b"", bool(cpg), encoding)
                sources[f"/vsizip/{{{path.absolute()}}}/{name}"] = read_as
    return sources


def _encoding(dbf: bytes, has_cpg: bool, given: str | None) -> str | None:
    if given:
        decode(b" " * 4, given, "")  # refuses a name that is no encoding
        return given
    if has_cpg or dbf[29:30] not in _UNSTATED:
        return None
    start = int.from_bytes(dbf[8:10], "little")
    titles = [dbf[at : at + 11].strip(b"\0") for at in range(32, start - 1, 32)]
    guess = encoding_of(
        b" ".join([*titles, *dbf[start:].strip(b"\x1a").replace(b"\0", b" ").split()])
    )
    return "utf-8" if is_unicode(guess) else guess


def _layer(source: str, index: int, name: str, limit: Limit, encoding: str | None) -> Sheet:
    from pyogrio import raw, read_info

    # Otherwise an id such as 2024-01-02 would be rewritten as a date.
    options = {"DATE_AS_STRING": "YES"} if source.lower().endswith("json") else {}
    about = read_info(source, index, encoding, force_feature_count=True, **options)
    titles = 1 if source.lower().endswith(".gpx") else len(about["fields"])  # most are empty
    limit.count(about["features"], about["features"] * titles)
    meta, _, shapes, columns = raw.read(
        source, index, encoding, force_2d=True, datetime_as_string=True, **options
    )
    count = len(shapes) if shapes is not None else len(columns[0]) if len(columns) else 0
    if count < about["features"]:
        raise ValueError(f"only {count} of the {about['features']} features of '{name}' are whole")
    texts = [list(map(cell_text, column.tolist())) for column in columns]
    used = [i for i, column in enumerate(texts) if any(column)]
    rows = [Row(0, [str(meta["fields"][i]) for i in used])]
    rows += [Row(at + 1, [texts[i][at] for i in used]) for at in range(count)]
    wkbs = [None] * count if shapes is None else shapes
    by_row = {at: from_wkb(wkb) if wkb else None for at, wkb in enumerate(wkbs, 1)}
    return Sheet(Table(name, rows, 0), by_row, meta["crs"])


def _check_features(path: Path, read: int) -> None:
    """GDAL passes over a GeoJSON feature whose type is missing or misspelt."""

    def count(members: dict[str, object]) -> int:
        return len(features) if isinstance(features := members.get("features"), list) else 0

    listed = json.loads(path.read_bytes(), object_hook=count)
    if isinstance(listed, int) and listed > read:
        raise ValueError(f'{listed - read} of its {listed} features lack "type": "Feature"')


def _waypoints(sheets: list[Sheet], left_out: list[str]) -> list[Sheet]:
    """Or with none, the points of its routes. A track is where somebody went."""
    by_name = {sheet.table.name: sheet for sheet in sheets}
    chosen = by_name.get("waypoints") or by_name.get("route_points")
    for name in ("route_points", "track_points"):
        if (sheet := by_name.get(name)) and sheet is not chosen:
            left_out.append(f"{len(sheet.shapes)} {name.replace('_', ' ')} (not waypoints)")
    return [chosen] if chosen else []
