"""A tower list's sheets, layers or folders as rows of text, whatever its format."""

from pathlib import Path

from linepatrol.core.errors import InputError
from linepatrol.core.table import WORKBOOKS, IsHeader, Limit, check_size, read_tables
from linepatrol.survey.towers.lists.kml import read_kml
from linepatrol.survey.towers.lists.layers import Sheet, read_layers

MAX_TOWERS = 200_000
"""At the limits, the whole of an inspection, with its report, stays under 2 GB of memory."""
TABLES = (".csv", ".tsv", ".txt", *WORKBOOKS)
MAPS = (".geojson", ".json", ".gpkg", ".gpx", ".zip", ".shp")


def read_sheets(
    path: Path, is_header: IsHeader, encoding: str | None, left_out: list[str]
) -> list[Sheet]:
    """Adds to `left_out` each part of the file that it doesn't give, with the reason."""
    suffix = path.suffix.lower()
    check_size(path)
    if suffix in TABLES:
        tables = read_tables(path, is_header, MAX_TOWERS, encoding)
        left_out += [
            f"sheet '{table.name}' (hidden)" for table in tables if table.is_hidden and table.rows
        ]
        return [Sheet(table) for table in tables if not table.is_hidden]
    if suffix in (".kml", ".kmz"):
        return read_kml(path, Limit(path, MAX_TOWERS), encoding)
    if suffix in MAPS:
        return read_layers(path, Limit(path, MAX_TOWERS), encoding, left_out)
    raise InputError(
        f"{path}: a tower list must be CSV, XLSX, GeoJSON, KML, KMZ, GPX, GeoPackage or a zipped"
        " Shapefile."
    )
