"""Nothing in a tower list is lost or misread without a word."""

import csv
import io
import json
import struct
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyogrio import raw

from linepatrol import InputError
from linepatrol.core import table
from linepatrol.survey.towers.lists import sheets
from linepatrol.survey.towers.lists.coordinates import coordinate
from linepatrol.survey.towers.lists.listing import read_tower_list

HEAD = "tower,lat,lon\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_tower_list(tmp_path / name, **options)

    return read


def titles(listed):
    return [f"{one.line}/{one.name}".lstrip("/") for one in listed.towers]


def workbook(formats=(), **rows):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, some in rows.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "old" else "visible"
        for row in some:
            sheet.append(row)
    for cell, number_format in dict(formats).items():
        book.worksheets[0][cell].number_format = number_format
    book.save(content := io.BytesIO())
    return content.getvalue()


def kml(body):
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document xsi:a="">{body}</Document></kml>'


def placemark(name, shape="<Point><coordinates>9, 44,0</coordinates></Point>"):
    return f"<Placemark><name>{name}</name>{shape}</Placemark>"


FOUR = ["T1", "T2", "T3", "T4"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("multigeometry.kml", FOUR),
        ("sum.csv", ["SUM 1", "SUM 2", "KEL 1"]),
        ("total.csv", ["Total/1", "Total/2", "North/1"]),
        ("ditto.csv", "line 3: a quote"),
        ("quote.csv", "line 2: a quote"),
        ("two-sheets.xlsx", ["North/1", "South/1"]),
        ("cp1252.csv", ["Süd/1"]),
        ("gbk.csv", ["北线/1"]),
        ("utf16.txt", ["1"]),
        ("shapefile-no-cpg.zip", [f"Süd\N{EN DASH}Köln/Pylône {n}" for n in "1234"]),
        ("formatted-ids.xlsx", "cell B2"),
        ("units.csv", ["1", "2"]),
        ("openstreetmap.geojson", ["11", "12", "13", "14"]),
        ("nested-folders.kml", [f"{a} kV/{n}" for a in ("North 110", "South 220") for n in "12"]),
        ("description-table.kmz", [f"North/{name}" for name in FOUR]),
        ("cut3.kmz", "damaged"),
    ],
)
def test_the_cases_of_lists(shared, name, expected):
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            read_tower_list(shared / "cases/lists" / name)
    else:
        assert titles(read_tower_list(shared / "cases/lists" / name)) == expected


def test_the_cases_of_values(shared):
    def case(name):
        return read_tower_list(shared / "cases/lists" / name)

    for name in ("decimal-minutes.csv", "decimal-minutes-one-row.csv"):
        assert case(name).places[1] == pytest.approx((44.31098, -99.71658), abs=1e-5)
    assert case("cp1252-degrees.csv").places[0] == pytest.approx((44.31, -99.72))
    assert [one.expected for one in case("description-table.kmz").towers] == [6] * 4


SPELLINGS = [
    "{h}{d} {m:.0f} {s:.3f}",
    "{h}{d} {dm:06.3f}",
    "{sign}{d} {dm:.3f}",
    "{d}° {dm:.5f}' {h}",
    "{d}\u00ba{m:02.0f}\u2032{s:.3f}\u2033{h}",
    "{d}°{m:.0f}'{s:.3f}''{h}",
    "{sign}{d}:{m:02.0f}:{s:06.3f}",
    "{d}-{m:.0f}-{s:.2f} {h}",
    "{d} deg {m:.0f}' {s:.2f}\" {h}",
    "{d:03}{m:02.0f}{s:05.2f}{h}",
    "{d:03}{dm:07.4f}{h}",
    "{h} {size:.6f}°",
    "{size:.6f}{h}",
    "{sign}{size:.8E}",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
@given(st.integers(0, 179), st.integers(0, 59), st.floats(0, 59.9), st.booleans(), st.booleans())
def test_every_usual_spelling_reads_back(spelling, d, m, s, is_west, has_comma):
    size, sign = d + m / 60 + s / 3600, "-" * is_west
    text = spelling.format(d=d, m=m, s=s, dm=m + s / 60, size=size, sign=sign, h="EW"[is_west])
    read = coordinate(text.replace(".", "," if has_comma else "."), "x")
    assert read == pytest.approx(-size if is_west else size, abs=2e-5)


@pytest.mark.parametrize(
    "text", ["44 61.5", "44 18 60", "44.5 18", "N44 S", "-44 N", "44 W", "44,3,1", "4 4 4 4", "inf"]
)
def test_what_is_no_latitude_is_refused(text):
    with pytest.raises(ValueError, match=text):
        coordinate(text, "y")


CELLS = st.sampled_from(
    ["", "Total", "SUM 1", "T1", '"', '"6 in', "a, b", "Source: our GIS", "44.5", "deg", "tower"]
)


@given(st.lists(st.tuples(CELLS, CELLS, st.booleans()), min_size=1, max_size=6), st.booleans())
def test_every_row_is_read_or_named_or_stops_the_reading(tmp_path_factory, rows, is_quoted):
    path = tmp_path_factory.getbasetemp() / "counted.csv"
    cells = [
        [name, *((f"44.{n}1", "9.5") if is_placed else ("", "")), note]
        for n, (name, note, is_placed) in enumerate([("first", "", True), *rows])
    ]
    text = io.StringIO()
    csv.writer(text).writerows(cells)
    body = text.getvalue() if is_quoted else "\n".join(map(",".join, cells))
    path.write_text("tower,lat,lon,note\n" + body, newline="")
    try:
        listed, refusal = read_tower_list(path), ""
    except InputError as error:
        listed, refusal = None, str(error)
    if listed:
        assert len(listed.towers) + len(listed.left_out) == sum(map(any, cells))
        assert (~np.isnan(listed.places[:, 0])).sum() == sum(bool(row[1]) for row in cells)
    else:
        assert "row " in refusal or "line " in refusal


@given(st.lists(st.sampled_from(range(7)), max_size=6))
def test_every_feature_is_read_or_named(tmp_path_factory, kinds):
    point, route = {"type": "Point", "coordinates": [9, 44]}, [[9, 44], [9.1, 44], [9.1, 44.1]]
    outline = [[9 + x / 1e4, 44 + y / 1e4] for x, y in ((-1, -1), (1, -1), (1, 1), (-1, -1))]
    line = {"type": "LineString", "coordinates": route}
    shapes = [
        point,
        {"type": "GeometryCollection", "geometries": [line, point]},
        {"type": "MultiPoint", "coordinates": outline},
        {"type": "MultiPolygon", "coordinates": [[outline]]},
        None,
        line,
        {"type": "Polygon", "coordinates": [[*route, route[0]]]},
    ]
    features = [
        {"type": "Feature", "properties": {"tower": n}, "geometry": shapes[kind]}
        for n, kind in enumerate([0, *kinds])
    ]
    path = tmp_path_factory.getbasetemp() / "counted.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    listed = read_tower_list(path)
    assert titles(listed) == [str(n) for n, kind in enumerate([0, *kinds]) if kind < 5]
    assert len(listed.left_out) == sum(kind >= 5 for kind in kinds)
    assert np.nanmax(np.abs(listed.places - (44, 9))) < 1e-9


def test_a_feature_that_gdal_would_pass_over_stops_the_reading(read):
    point = {"type": "Point", "coordinates": [9, 44]}
    features = [{"type": t, "properties": {"id": t}, "geometry": point} for t in ("Feature", "")]
    with pytest.raises(InputError, match="1 of its 2 features"):
        read(json.dumps({"type": "FeatureCollection", "features": features}), "t.geojson")


def test_remarks_are_named_and_a_second_header_is_followed(read):
    listed = read(
        'tower,lat,lon,note\n1,44.1,9.1,"By the gate, left,\nthen up"\n'
        "Total,132.3,27.3\nSource: our own GIS\nlon,lat,tower\n9.2,44.2,2\n,,SUM 3"
    )
    assert titles(listed) == ["1", "2", "SUM 3"]
    assert listed.places[1] == pytest.approx((44.2, 9.2))
    assert "row 4, 'Total' (a total); row 5, 'Source: our own GIS' (a note)" in listed.notes[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0,44.0,9.0\n" + HEAD + "1,44.1,9.1", "row 1: it has a position"),
        ("tower,lat,lon,tower,lat,lon\n1,44,9,2,45,9", "two columns are titled 'lat'"),
        (HEAD + '1,44.1,9.1\n"2,44.123,9.123"', "row 3: it is all one cell"),
        (HEAD + "1,44.1,9.1\n2;44.123;9.123", "row 3: it is all one cell"),
        ("tower,lat,lon,,\n1,44,3,9,7", "more cells"),
        ('tower, lat, lon, note\n1, 44, 9, "\n2, 45, 9, "', "line 2: a quote"),
        (HEAD + "1,9.7E,44.3N", "swapped"),
        ("tower,wkt\n1,POINT (9)", "not a shape in WKT"),
        ('tower,wkt\n1,"MULTIPOINT (9 44, 9 45)"', "several points"),
    ],
)
def test_a_tower_that_may_be_lost_stops_the_reading(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Pylône Süd", "cp1252"), ("Север", "cp1251"), ("北线", "gbk"), ("Süd", "utf-16")],
)
def test_encodings_as_excel_saves_them(read, name, encoding):
    listed = read(f"line;tower;lat;lon\r\n{name};1;44,31;9,72\r\n".encode(encoding))
    assert titles(listed) == [f"{name}/1"]
    assert any(f"If '{name}'" in note for note in listed.notes) == (encoding != "utf-16")


def test_a_named_encoding_overrules_the_guess(read):
    content = f"{HEAD}北幹線1,44,9".encode("cp932")
    assert titles(read(content, encoding="cp932")) == ["北幹線1"]
    for encoding, words in (("utf-8", "not text in utf-8"), ("hex", "not an encoding")):
        with pytest.raises(InputError, match=words):
            read(content, encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_a_shapefile_that_does_not_state_its_encoding(tmp_path, encoding):
    shapes = np.array([struct.pack("<BIdd", 1, 1, 9, 44)], object)
    path, names = tmp_path / "t.shp", [np.array(["Опора северная 1"], object)]
    raw.write(
        path, shapes, names, ["id"], geometry_type="Point", crs="EPSG:4326", encoding=encoding
    )
    path.with_suffix(".cpg").unlink()
    assert titles(read_tower_list(path)) == ["Опора северная 1"]


def test_ids_are_as_cells_show_them_but_positions_keep_every_digit(read):
    rows = [["tower", "lat", "lon"], [1.1, 44.3125, 9], [7, 44, 9], [12, 44, 9]]
    formats = {"A2": "0.00", "B2": "0.0", "A3": '"T"000', "A4": r"0\-\A"}
    listed = read(workbook(formats, a=rows), "t.xlsx")
    assert (titles(listed), listed.places[0, 0]) == (["1.10", "T007", "12-A"], 44.3125)
    with pytest.raises(InputError, match="cell A5"):
        read(workbook(a=[*rows, [date(2026, 12, 1), 44, 9]]), "t.xlsx")


def test_every_sheet_is_read_or_named_or_stops_the_reading(read):
    good = [["tower", "lat", "lon"], [1, 44.3, 9.1]]
    listed = read(workbook(a=good, old=good, spans=[["from", "m"], [1, 310.5]]), "t.xlsx")
    assert listed.left_out == ["sheet 'old' (hidden)", "'spans' (no columns of towers)"]
    for other in ([["Mast", "Hoch", "Rechts"], [1, 44.4, 9.2]], [["tower", "lat", "?"], [1, 2, 3]]):
        with pytest.raises(InputError, match="'b' seems to list towers"):
            read(workbook(a=good, b=other), "t.xlsx")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tower (type),No.,lat,lon\nSusp,1,44,9\nAngle,2,44,9", ["1", "2"]),
        ("structure,ref,lat,lon\nlattice,11,44,9\ntubular,12,44,9", ["11", "12"]),
        ("id,tower,lat,lon\n1,Hill,44,9\n2,Ford,44,9", ["Hill", "Ford"]),
        ("id,line,tower,lat,lon\n1,N,A,44,9\n2,S,A,44,9", ["N/A", "S/A"]),
    ],
)
def test_a_column_of_types_is_not_taken_for_ids(read, text, expected):
    assert titles(read(text)) == expected


def test_waypoints_and_wkt(read):
    gpx = (
        '<?xml version="1.0"?><gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">'
        '<wpt lat="44.5" lon="9.25"><name>007</name></wpt>'
        '<trk><trkseg><trkpt lat="1" lon="2"/><trkpt lat="1" lon="3"/></trkseg></trk></gpx>'
    )
    wkt = 'WKT,name\nPOINT Z (9.25 44.5 300),007\n"LINESTRING (9 44, 10 44)",route'
    for listed in (read(gpx, "t.gpx"), read(wkt)):
        assert (titles(listed), listed.places.tolist()) == (["007"], [[44.5, 9.25]])
        assert len(listed.left_out) == 1
    projected = read("id,geom\n1,SRID=32617;POINT(630084 4833438)")  # the CN Tower
    assert projected.places[0] == pytest.approx((43.642567, -79.387139), abs=1e-5)


def test_kml_as_gis_programs_write_it(read):
    model = "<Model><Location><longitude>9</longitude><latitude>44</latitude></Location></Model>"
    upright = "<LineString><coordinates>9,44,0 9,44,30</coordinates></LineString>"
    rows = "<tr><th>STR_NO</th><td><b>A&amp;B</b></td></tr><tr><td>strings</td><td>6</td></tr>"
    described = f"<description><![CDATA[<table>{rows}</table>]]></description>{model}"
    inner = [
        placemark(1) + placemark(2, upright) + placemark(1, upright),
        placemark("x", described),
    ]
    body = "".join(
        f"<Folder><name>{line}</name><Folder><name>Towers</name>{some}</Folder></Folder>"
        for line, some in zip(("Süd", "Nord"), inner, strict=True)
    )
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + kml(body)
    listed = read(text.encode("latin-1"), "t.kml")
    assert titles(listed) == ["Süd/1", "Süd/2", "Nord/A&B"]
    assert (listed.towers[2].expected, listed.places.tolist()) == (6, [[44, 9]] * 3)
    assert listed.left_out == ["feature 3 of 'Süd' (a drawing of tower '1')"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<NetworkLink><Link><href>south.kml</href></Link></NetworkLink>", "links to 'south.kml'"),
        (placemark("T2", "<Point><coordinates>9,1,44,3</coordinates></Point>"), "'T2' has bad"),
        ("<Folder>" * 5000, "nested"),
    ],
    ids=["link", "decimal commas", "deep"],
)
def test_kml_that_may_hide_towers_is_refused(read, body, words):
    with pytest.raises(InputError, match=words):
        read(kml(placemark(1) + body), "t.kml")


@given(st.integers(0, 400), st.binary(min_size=1, max_size=4), st.booleans())
def test_a_damaged_kmz_is_refused_or_read_whole(tmp_path_factory, at, junk, is_cut):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("doc.kml", kml("".join(map(placemark, FOUR))))
    content, path = packed.getvalue(), tmp_path_factory.getbasetemp() / "damaged.kmz"
    path.write_bytes(content[:at] + junk + content[at + len(junk) + 9 * is_cut :])
    try:
        found = titles(read_tower_list(path))
    except InputError:
        found = None
    assert found in (None, FOUR)


def test_a_stray_tower_is_named(read):
    rows = [f"{line},{n},{y + n / 400},9" for line, y in (("a", 44), ("b", 45)) for n in range(6)]
    assert not read("line," + HEAD + "\n".join(rows)).notes
    (note,) = read("line," + HEAD + "\n".join([*rows, "a,6,45.015,9", "c,7,-44,9"])).notes
    assert "'6' (row 14, 111 km); '7' (row 15" in note


@pytest.mark.parametrize(
    ("crs", "point", "is_named"),
    [
        ("+proj=utm +zone=33 +ellps=bessel", "500000,5000000", True),
        ("EPSG:4610", "114.7,30.3", True),  # Xian 1980
        ("EPSG:27700", "400000,300000", False),
        ("EPSG:32633", "500000,5000000", False),
    ],
)
def test_a_datum_without_a_known_shift_is_named(read, crs, point, is_named):
    notes = read(f"id,x,y\n1,{point}", crs=crs).notes
    assert any("No shift is known" in note for note in notes) == is_named


def test_lists_past_the_limits_are_refused(read, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_TOWERS", 10)
    rows = [["tower", "lat", "lon"], *([n, 44, 9] for n in range(70))]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    features = [{"type": "Feature", "properties": {"id": n}, "geometry": None} for n in range(70)]
    for name, content in {
        "t.csv": text,
        "t.xlsx": workbook(a=rows),
        "t.kml": kml(placemark(1) * 70),
        "t.geojson": json.dumps({"type": "FeatureCollection", "features": features}),
    }.items():
        with pytest.raises(InputError, match="limit of 10 rows"):
            read(content, name)
    monkeypatch.setattr(table, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="MB, unpacked"):
        read(workbook(a=rows), "t.xlsx")
