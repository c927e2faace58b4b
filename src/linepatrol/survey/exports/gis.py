"""Findings and towers as points on a map, in WGS 84. A row with no position has no geometry."""

import html
import json
import re
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from linepatrol.core.errors import LinepatrolError
from linepatrol.pages.render import write_page
from linepatrol.pages.tables import Value, encodable
from linepatrol.survey.exports import statements
from linepatrol.survey.exports.table import Table, Which, table
from linepatrol.survey.results.contents import Survey

Point = tuple[float, float]
WHOLE = {"finding", "work_order", "sightings", "x1", "y1", "x2", "y2", "confirmed", "unreviewed"}
WHOLE |= {"photos", "photos_judged", "photos_checked", "strings_seen", "strings_expected"}
WHOLE |= {"views", "disc"}
REAL = {"score", "latitude", "longitude", "camera_latitude", "camera_longitude", "height"}
_NOT_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")


def write_geojson(survey: Survey, path: Path, which: Which) -> None:
    features = [
        {
            "type": "Feature",
            "geometry": point and {"type": "Point", "coordinates": point},
            "properties": cells,
        }
        for cells, point in _features(table(survey, which))
    ]
    head = {"type": "FeatureCollection", "name": which, "generator": statements.MARK}
    about = {"description": " ".join(statements.everything(survey))}
    path.write_text(
        json.dumps(head | about | {"features": features}, ensure_ascii=False),
        "utf-8",
        "backslashreplace",
    )


def write_kml(survey: Survey, path: Path, which: Which) -> None:
    layers = [(name, one.columns, _features(one)) for name, one in _layers(survey, which)]
    write_page(
        path,
        "map.kml",
        name=survey.name + " (draft)" * bool(survey.unreviewed),
        mark=statements.MARK,
        about=statements.everything(survey),
        layers=layers,
        kind=lambda column: "int" if column in WHOLE else "double" if column in REAL else "string",
        as_html=lambda text: html.escape(str(text)),
        printable=lambda text: _NOT_XML.sub("", str(text)),
    )


def write_geopackage(survey: Survey, path: Path, which: Which) -> None:
    about = {"DESCRIPTION": encodable(" ".join([*statements.everything(survey), statements.MARK]))}
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "draft.gpkg")  # GDAL insists on the suffix
        try:
            for name, one in _layers(survey, which):
                _write_layer(draft, name, one, about)
        except RuntimeError as error:  # as all of pyogrio's are
            raise LinepatrolError(
                f"The GeoPackage could not be written in {draft.parent.parent}. Is that disk full?"
                f" GDAL says: {str(error)[-200:]}"
            ) from None
        path.write_bytes(draft.read_bytes())


def _write_layer(path: Path, name: str, one: Table, options: dict[str, str]) -> None:
    from pyogrio import raw, read_info

    shapes = [point and struct.pack("<BIdd", 1, 1, *point) for _, point in _features(one)]
    columns = [[row[i] for row in one.rows] for i in range(len(one.columns))]
    raw.write(
        path,
        np.array(shapes, object),
        [_array(title, cells) for title, cells in zip(one.columns, columns, strict=True)],
        one.columns,
        [np.array([cell is None for cell in cells], bool) for cells in columns],
        layer=name,
        geometry_type="Point",
        crs="EPSG:4326",
        dataset_options={"VERSION": "1.2"},  # older readers warn about later ones
        layer_options=options,
    )
    # What fails while the file is being closed raises nothing.
    written = read_info(path, name, force_feature_count=True)
    if written["features"] != len(one.rows) or not written["capabilities"]["fast_spatial_filter"]:
        raise RuntimeError(f"the layer {name} is incomplete")


def _layers(survey: Survey, which: Which) -> list[tuple[Which, Table]]:
    names: list[Which] = ["findings", "towers"] if which == "findings" else [which]
    return [(name, table(survey, name)) for name in names]


def _features(one: Table) -> Iterator[tuple[dict[str, Any], Point | None]]:
    for row in one.rows:
        cells: dict[str, Any] = dict(zip(one.columns, row, strict=True))
        yield cells, None if cells["latitude"] is None else (cells["longitude"], cells["latitude"])


def _array(title: str, cells: list[Value]) -> np.ndarray:
    if title in WHOLE | REAL:
        return np.array([cell or 0 for cell in cells], np.int64 if title in WHOLE else np.float64)
    return np.array([encodable(str(cell or "")) for cell in cells], object)
