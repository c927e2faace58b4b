"""Findings, towers and strings as points on a map, in WGS 84.

A row with no position has no geometry.
"""

import html
import json
import struct
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from linepatrol.core.errors import LinepatrolError
from linepatrol.pages.render import write_page
from linepatrol.pages.tables import Value, encodable, xml_text
from linepatrol.survey.exports import wording
from linepatrol.survey.exports.report.pictures import Pictures
from linepatrol.survey.exports.report.tower_map import COLOURS
from linepatrol.survey.exports.table import Table, Tables, Which
from linepatrol.survey.record.coverage import UNVERIFIED
from linepatrol.survey.record.statements import CONFIRMED
from linepatrol.survey.record.states import STATES, TO_REVIEW, work_state

Point = tuple[float, float]
PICTURED = 2000
"""The most findings whose pictures a KMZ file holds."""
NAME_BYTES, TEXT_BYTES = 10, 254
"""A Shapefile's limits."""


def write_geojson(tables: Tables, path: Path) -> None:
    table = tables[tables.which]
    features = [
        {
            "type": "Feature",
            "geometry": point and {"type": "Point", "coordinates": point},
            "properties": {title: cells[name] for name, title in table.titles.items()},
        }
        for cells, point in _features(table)
    ]
    head = {"type": "FeatureCollection", "name": tables.which, "generator": wording.MARK}
    about = {"description": " ".join(wording.everything(tables.survey))}
    path.write_text(
        json.dumps(head | about | {"features": features}, ensure_ascii=False),
        "utf-8",
        "backslashreplace",
    )


def write_kml(tables: Tables, path: Path, pictures: Mapping[int, str] | None = None) -> None:
    """`pictures` are the findings', by number."""
    survey = tables.survey

    def state(cells: dict[str, Any]) -> str:
        if tables.which == "strings":  # one that is seen may be damaged, so none is green
            return UNVERIFIED
        if "finding" not in cells:
            return str(cells["state"])
        if cells["status"] != CONFIRMED:
            return TO_REVIEW
        return work_state(survey.profile, cells["severity"], bool(cells["repaired_on"]))

    write_page(
        path,
        "survey/map.kml",
        name=wording.subject(survey) + " (draft)" * survey.is_draft,
        mark=wording.MARK,
        about=wording.everything(survey),
        layers=[(name, table, _features(table)) for name, table in _layers(tables)],
        colours=[COLOURS[code] for code in STATES],
        style=lambda cells: STATES.index(state(cells)),
        pictures=pictures or {},
        kind=lambda column: {int: "int", float: "double"}.get(column.type, "string"),
        # Quotes mean nothing between tags, and readers that show no HTML would print their codes.
        as_html=lambda text: html.escape(str(text), quote=False),
        printable=lambda text: xml_text(str(text)),
    )


def write_kmz(tables: Tables, path: Path) -> None:
    defects = tables.survey.defects if tables.which == "findings" else []
    pictures = Pictures(tables.survey)
    figures = {
        defect.id: figure
        for defect in (defects if len(defects) <= PICTURED else ())
        if (figure := pictures.close_up(defect))
    }
    names = {number: f"pictures/{number}.jpg" for number in figures}
    with tempfile.TemporaryDirectory() as scratch:
        write_kml(tables, kml := Path(scratch, "doc.kml"), names)
        members = [(names[number], figure.read()) for number, figure in figures.items()]
        _write_archive(path, [(kml.name, kml.read_bytes()), *members])


def write_geopackage(tables: Tables, path: Path) -> None:
    from pyogrio import set_gdal_config_options

    about = encodable(" ".join([*wording.everything(tables.survey), wording.MARK]))
    # GDAL would stamp the file with the time, and so no two exports would be the same.
    set_gdal_config_options({"OGR_CURRENT_DATE": f"{tables.survey.changed}T00:00:00.000Z"})
    try:
        with _gdal_scratch("GeoPackage") as scratch:
            draft = scratch / "draft.gpkg"  # GDAL insists on the suffix
            for name, table in _layers(tables):
                options = {"DESCRIPTION": about}
                titles = {title.casefold() for title in table.titles.values()}
                for option, usual in (("FID", "fid"), ("GEOMETRY_NAME", "geom")):
                    options[option] = f"linepatrol_{usual}" if usual in titles else usual
                # Older readers warn about later versions.
                info = _write_layer(draft, name, table, options, dataset_options={"VERSION": "1.2"})
                if not info["capabilities"]["fast_spatial_filter"]:
                    raise RuntimeError(f"the layer {name} has no index")
            path.write_bytes(draft.read_bytes())
    finally:
        set_gdal_config_options({"OGR_CURRENT_DATE": None})


def write_shapefiles(tables: Tables, path: Path) -> None:
    """A zip file of one for each layer, and a note of what the format has no room for."""
    lines = [*wording.everything(tables.survey), f"Text is cut at {TEXT_BYTES} bytes."]
    options = {"DBF_DATE_LAST_UPDATE": str(tables.survey.changed), "RESIZE": "YES"}
    with _gdal_scratch("Shapefile") as scratch:
        for name, table in _layers(tables):
            own = {key: column.short for key, column in table.columns.items() if column.short}
            short = _short_titles(
                {key: own.get(title, title) for key, title in table.titles.items()}
            )
            lines += [
                f"In {name}, the column {short[column]} is {title}."
                for column, title in table.titles.items()
                if short[column] != title
            ]
            rows = [{key: _fitted(cell) for key, cell in row.items()} for row in table.rows]
            fitted = replace(table, rows=rows, titles=short)
            _write_layer(scratch / f"{name}.shp", name, fitted, options, encoding="UTF-8")
        members = [(file.name, file.read_bytes()) for file in sorted(scratch.iterdir())]
    _write_archive(path, [*members, ("README.txt", encodable("\n".join(lines) + "\n").encode())])


@contextmanager
def _gdal_scratch(kind: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            yield Path(scratch)
        except RuntimeError as error:  # as all of pyogrio's are
            raise LinepatrolError(
                f"The {kind} could not be written in {Path(scratch).parent}. Is that disk full?"
                f" GDAL says: {str(error)[-200:]}"
            ) from None


def _write_layer(
    path: Path, name: str, table: Table, options: dict[str, str], **more: object
) -> dict[str, Any]:
    """Gives what GDAL says of it afterwards."""
    from pyogrio import raw, read_info

    shapes = [point and struct.pack("<BIdd", 1, 1, *point) for _, point in _features(table)]
    columns = {column: [row[column] for row in table.rows] for column in table.titles}
    raw.write(
        path,
        np.array(shapes, object),
        [_array(table.columns[key].type, cells) for key, cells in columns.items()],
        list(map(encodable, table.titles.values())),
        [np.array([cell is None for cell in cells], bool) for cells in columns.values()],
        layer=name,
        geometry_type="Point",
        crs="EPSG:4326",
        layer_options=options,
        **more,
    )
    # What fails while the file is being closed raises nothing.
    written: dict[str, Any] = read_info(path, name, force_feature_count=True)
    if written["features"] != len(table.rows):
        raise RuntimeError(f"the layer {name} is incomplete")
    return written


def _write_archive(path: Path, members: Iterable[tuple[str, bytes]]) -> None:
    """Its members bear no time, so that the same survey gives the same file."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = wording.MARK.encode()
        for name, content in members:
            (member := zipfile.ZipInfo(name)).external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def _short_titles(titles: Mapping[str, str]) -> dict[str, str]:
    """
    >>> _short_titles({"a": "Structure ID", "b": "structure kind", "c": "damaged"})
    {'a': 'Structure', 'b': 'structur_2', 'c': 'damaged'}
    """
    short, taken = {}, set()
    for column, title in titles.items():
        stem = title.replace(" ", "_").replace(":", "_")
        endings = ("" if number == 1 else f"_{number}" for number in count(1))
        names = (_cut(stem, NAME_BYTES - len(end)).rstrip("_") + end for end in endings)
        short[column] = next(name for name in names if name and name.casefold() not in taken)
        taken.add(short[column].casefold())
    return short


def _fitted(cell: Value) -> Value:
    return _cut(cell, TEXT_BYTES) if isinstance(cell, str) else cell


def _cut(text: str, most_bytes: int) -> str:
    return encodable(text).encode()[:most_bytes].decode(errors="ignore")


def _layers(tables: Tables) -> list[tuple[Which, Table]]:
    names: list[Which] = ["findings", "towers"] if tables.which == "findings" else [tables.which]
    return [(name, tables[name]) for name in names]


def _features(table: Table) -> Iterator[tuple[dict[str, Any], Point | None]]:
    rows: list[dict[str, Any]] = table.rows
    for cells in rows:
        yield cells, None if cells["latitude"] is None else (cells["longitude"], cells["latitude"])


def _array(kind: type, cells: list[Value]) -> np.ndarray:
    if kind in (int, float):
        return np.array([cell or 0 for cell in cells], np.int64 if kind is int else np.float64)
    return np.array([encodable(str(cell or "")) for cell in cells], object)
