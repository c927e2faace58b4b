import json
import struct
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyogrio import raw

from linepatrol import InputError
from linepatrol.survey.towers.lists.listing import read_tower_list

NAMES = [("North", "007"), ("South", "007")]
PLACES = np.array([[-33.5, -70.25], [-33.75, -70.5]])
# The CN Tower, as Wikipedia's article on UTM gives it in both systems.
UTM, DEGREES = (630084, 4833438), (43.642567, -79.387139)


def check(path, **options):
    listed = read_tower_list(path, **options)
    assert [(one.line, one.name) for one in listed.towers] == NAMES
    assert listed.places == pytest.approx(PLACES)
    assert [(one.expected, one.extra) for one in listed.towers] == [(6, {"Owner": "é"}), (None, {})]


@pytest.mark.parametrize(
    "text",
    [
        "line,tower,latitude,longitude,strings,Owner\n,,deg,deg,,\nNorth,007,-33.5,-70.25,6,é\nSouth,007,-33.75,-70.5,,",
        "\ufeffList 2025\r\n\r\nLINE;Tower No.;Lat (deg);LONG;Strings;Owner\r\nNorth;007;-33,5;-70,25;6,0;é\r\n;;;;;\r\nSouth; 007 ;-33,75;-70,5\r\nTotal;2;;;6",  # noqa: E501
        "Owner\tx\ty\tStructure_ID\tLine Name\tstrings\né\t70°15'W\t33° 30' 0\" S\t007\tNorth\t6\n\tW70.5\tS33.75\t007\tSouth\n",  # noqa: E501
    ],
)
def test_tables_as_people_save_them(text, tmp_path):
    (path := tmp_path / "TOWERS.CSV").write_bytes(text.encode())
    check(path)


def test_a_workbook_keeps_ids_as_shown_and_takes_sheets_for_lines(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["A cover sheet"])
    for name, row in (("North", [7, -33.5, -70.25, 6, "é"]), ("South", ["007", -33.75, -70.5])):
        sheet = book.create_sheet(name)
        sheet.append(["Mast", "N", "E", "Strings", "Owner"])
        sheet.append(row)
        sheet["A2"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    check(tmp_path / "t.xlsx", columns="lat=N, lon=E")


@pytest.mark.parametrize("suffix", ["geojson", "gpkg", "zip", "kml", "kmz"])
@pytest.mark.filterwarnings("ignore:Layer name")
def test_map_files(suffix, tmp_path):
    path, inner = tmp_path / f"塔 1.{suffix}", tmp_path / "in"
    inner.mkdir()
    cells = [["North", "South"], ["007", "007"], ["6", None], ["é", None]]
    raw.write(
        {"zip": inner / "t.shp", "kmz": inner / "doc.kml"}.get(suffix, path),
        np.array([struct.pack("<BIdd", 1, 1, x, y) for y, x in PLACES], object),
        [np.array(column, object) for column in cells],
        ["line", "Name", "strings", "Owner"],
        driver="KML" if suffix.startswith("km") else None,
        geometry_type="Point",
        crs="EPSG:4326",
    )
    if not path.exists():
        with zipfile.ZipFile(path, "w") as archive:
            for one in inner.iterdir():
                archive.write(one, ("folder/" if suffix == "zip" else "") + one.name)
    check(path)


def test_every_folder_of_a_kml_is_read_and_its_route_is_no_tower(tmp_path):
    route = "<LineString><coordinates>0,0 1,1</coordinates></LineString>"
    folders = "".join(
        f"<Folder><name>{line}</name><Placemark><name>route</name>{route}</Placemark><Placemark>"
        f"<name>{name}</name><Point><coordinates>{x},{y},9</coordinates></Point></Placemark></Folder>"
        for (line, name), (y, x) in zip(NAMES, PLACES, strict=True)
    )
    (path := tmp_path / "t.kml").write_text(
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{folders}</Document></kml>'
    )
    assert [(one.line, one.name) for one in read_tower_list(path).towers] == NAMES


def test_projected_coordinates(tmp_path):
    (table := tmp_path / "t.csv").write_text('id,easting,northing\n1,"630,084.0",4 833 438')
    assert read_tower_list(table, crs="EPSG:32617").places[0] == pytest.approx(DEGREES, abs=1e-5)
    point = {"type": "Point", "coordinates": UTM}
    values = {
        "type": "FeatureCollection",
        "crs": {"type": "name", "properties": {"name": "EPSG:32617"}},
    }
    values["features"] = [{"type": "Feature", "properties": {"tower": 1}, "geometry": point}]
    (layer := tmp_path / "t.geojson").write_text(json.dumps(values))
    assert read_tower_list(layer).places[0] == pytest.approx(DEGREES, abs=1e-5)


@given(st.floats(-89, 89), st.floats(1, 179), st.sampled_from([".", ","]), st.booleans())
def test_any_position_reads_back(tmp_path_factory, latitude, longitude, mark, in_parts):
    def written(value, letters):
        minutes, seconds = divmod(abs(value) * 3600, 60)
        parts = f"{minutes // 60:.0f} {minutes % 60:.0f} {seconds:.4f} {letters[value < 0]}"
        return (parts if in_parts else f"{value:.7f}").replace(".", mark)

    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(f"tower;lat;lon\n1;{written(latitude, 'NS')};{written(longitude, 'EW')}")
    assert read_tower_list(path).places[0] == pytest.approx((latitude, longitude), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("tower,x,y\n1,630084,4833438", "`crs="),
        ("tower,lat,lon\n1,-99.7,44.3", "swapped"),
        ("tower,lat,lon\n1,44,9\n1,45,9", "row 2 and on row 3"),
        ("tower,lat,lon\n1,44,3,9,7", "row 2: it has more cells"),
        ("tower,lat,lon\n\n1,44x,9", "row 3: '44x' is not a coordinate"),
        ("tower,lat,lon\n,44,9", "no id"),
        ("a,b,c\n1,44,9", "It has: a, b, c"),
    ],
)
def test_a_fault_is_named(text, words, tmp_path):
    (path := tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        read_tower_list(path)


@pytest.mark.parametrize("suffix", ["xlsx", "geojson", "kmz", "gpkg", "zip", "pdf"])
def test_a_damaged_file_is_refused(suffix, tmp_path):
    (path := tmp_path / f"t.{suffix}").write_bytes(b"PK\x03\x04 nothing")
    with pytest.raises(InputError, match=r"can't be read|must be"):
        read_tower_list(path)
