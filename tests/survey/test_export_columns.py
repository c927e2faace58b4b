"""Every format has the same columns, of the same types, and a work order's name is text."""

import csv
import json
import re
from dataclasses import replace

import openpyxl
import pytest
from flown import tower_list
from pyogrio import raw
from pypdf import PdfReader

import linepatrol
from linepatrol.survey.exports.formats import export

MAPS = ("geojson", "gpkg", "zip", "kml")


def layer(path, name):
    meta, _, _, columns = raw.read(path, layer=name, force_2d=True)
    return dict(zip(meta["fields"], columns, strict=True))


@pytest.mark.parametrize("table", ["findings", "towers", "strings"])
def test_every_format_has_the_same_columns_and_types(run_line, tmp_path, table):
    survey = run_line().folder
    for suffix in ("csv", "xlsx", *MAPS):
        linepatrol.export(survey, tmp_path / f"a.{suffix}", table=table)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        names = next(csv.reader(file))
    first = json.loads((tmp_path / "a.geojson").read_text("utf-8"))["features"][0]["properties"]
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx")[table.title()]
    package, shapes = (layer(tmp_path / f"a.{suffix}", table) for suffix in ("gpkg", "zip"))
    assert list(first) == list(next(sheet.values)) == list(package) == names
    declared = dict(
        re.findall(r'name="(\w+)" type="(\w+)"', (tmp_path / "a.kml").read_text("utf-8"))
    )
    for (name, value), shape in zip(first.items(), shapes.values(), strict=True):
        if value is not None:
            kind = {int: "int", float: "double", str: "string"}[type(value)]
            assert (declared[name], package[name][0], shape[0] or value) == (kind, value, value)


@pytest.mark.parametrize("name", ["K7QF-3MXD", "MWMW-WMWM", "60"])
def test_a_work_orders_name_is_text_on_one_line(run_line, tmp_path, name):
    survey = run_line()
    survey = replace(survey, findings=[replace(f, work_order=name) for f in survey.findings])
    for suffix in ("pdf", "html", "xlsx", *MAPS):
        export(survey, tmp_path / f"a.{suffix}")
    for suffix in MAPS:
        assert list(layer(tmp_path / f"a.{suffix}", "findings")["work_order"]) == [name] * 2
    orders = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert (orders["A2"].value, orders.column_dimensions["A"].width > 14) == (name, True)
    page = (tmp_path / "a.html").read_text("utf-8")
    assert (f'href="#order-{name}"' in page, f'id="order-{name}"' in page) == (True, True)
    front, sheet, *_ = (page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages)
    assert (name in front, f"Work order {name}" in sheet) == (True, True)


def test_a_lists_column_is_text_even_if_findings_have_one_of_its_name(run_line, tmp_path):
    listed = [("007", 0, 0, "32 m", "soon"), ("8", 300, 0, "", "")]
    survey = run_line(towers=tower_list(tmp_path / "t.csv", listed, "tower,lat,lon,views,due"))
    out = linepatrol.deliver(survey.folder, tmp_path / "out").folder
    assert layer(out / "map.gpkg", "towers")["views"][0] == "32 m"
    assert list(openpyxl.load_workbook(out / "work-orders.xlsx")["Towers"].values)[1][-1] == "soon"
