"""Strings in what a client gets: by name, on a plan, as a table and as sheets of strips."""

import csv
import io
import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from flown import tower_list
from painted import painted_model
from PIL import Image, ImageColor
from pypdf import PdfReader
from reviewed import survey_in
from towered import DISCS, orbit, photograph, sighted

import linepatrol
from linepatrol.cli.surveys.inspect import print_summary
from linepatrol.core.visibility import Visibility
from linepatrol.pages.render import FOUND
from linepatrol.photos.photo import Photo
from linepatrol.survey.exports import strings
from linepatrol.survey.exports.report import string_sheets, tower_plan
from linepatrol.survey.exports.report.contents import Report
from linepatrol.survey.exports.report.strip_marks import BAND, UNSEEN, with_marks
from linepatrol.survey.exports.table import Tables

VIEWS = {f"{n}.jpg": view for n, view in enumerate(orbit((60, 90, 120), size=(1600, 1200)))}
DAMAGED, NAME = "right phase, towards tower 8", '=1+1 <b>é</b> #read("x")'


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    """The photos of tower 7, and a function that inspects them with a model that sees so."""
    home, model = tmp_path_factory.mktemp("strings"), painted_model()
    for second, (name, view) in enumerate(VIEWS.items()):
        photograph(home / "in" / name, view, 5 * second)
    towers = tower_list(home / "towers.csv", [("7", 0, 0), ("8", 0, 300)])

    def inspect(survey, defects=(), change=lambda found: found, photos=home / "in"):
        model.detector = lambda photo: change(sighted(VIEWS[Path(photo.name).name], defects)[0])
        return linepatrol.inspect(photos, survey, model, towers=towers, strings=6)

    return home, inspect


@pytest.fixture(scope="module")
def placed(flown):
    return flown[1](flown[0] / "survey", [(5, 3), (5, 9)]).folder


@pytest.fixture
def survey(placed, tmp_path):
    return shutil.copytree(placed, tmp_path / "survey")


def table(survey, which):
    path = linepatrol.export(survey, survey.parent / f"{which}.csv", table=which).file
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def words(survey, suffix):
    path = linepatrol.export(survey, survey.parent / f"report.{suffix}").file
    if suffix == "html":
        return re.sub('base64,[^"]*', "", path.read_text("utf-8"))
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def report_of(survey):
    tables = Tables(survey_in(survey))
    return Report(tables.survey, tables.strings)


def columns_with(colour, jpeg, rows=slice(None)):
    """As shares of its width."""
    pixels = np.asarray(Image.open(io.BytesIO(jpeg)), int)[rows]
    is_near = np.abs(pixels - ImageColor.getrgb(colour)).max(axis=2) < 30
    return np.flatnonzero(is_near.any(axis=0)) / pixels.shape[1]


def test_the_tables_name_each_string(survey, cli):
    assert "Wrote 6 strings" in cli("export", survey, "-o", "a.csv", "--table", "strings").stdout
    rows, findings = (
        {row["name"]: row for row in table(survey, "strings")},
        table(survey, "findings"),
    )
    wanted = {"tower": "7", "discs": "14", "discs_seen": "14", "state": "seen", "missing": ""}
    assert [row.items() >= wanted.items() for row in rows.values()] == [True] * 6
    assert set(rows[DAMAGED]["findings"].split("; ")) == {row["finding"] for row in findings}
    assert {row["where"] for row in findings} == {f"{DAMAGED}, 20 m above take-off"}
    assert list(findings[0])[40:] == [
        "photo_name",
        "report_status",
        "remarks",
        "where",
        "component",
        "code",
    ]


def test_a_work_order_says_and_shows_where_to_go(survey):
    path = linepatrol.export(survey, survey.parent / "a.xlsx").file
    book = openpyxl.load_workbook(path)
    place, discs, position = dict(zip(*book.active.values, strict=True))["Where"].split("\n")
    assert (place, discs) == (f"{DAMAGED}, 20 m above take-off", "disc no. 3, 9 from the tower end")
    assert book["Strings"].max_row == 7
    ((order,),) = (tower.orders for tower in report_of(survey).sheets())
    assert dict(order.facts).items() >= {("Where", place), ("Position", position)}
    assert order.widest.size() == (800, 600)
    *others, own = ElementTree.fromstring(order.plan.svg).findall("{*}line")
    assert (len(others), own.get("stroke")) == (5, tower_plan.PICKED)
    # It is the north-eastern one, and leads north from the tower.
    assert float(own.get("x1")) > tower_plan.PLAN / 2
    assert float(own.get("y2")) < float(own.get("y1")) < tower_plan.HEIGHT / 2


def test_a_strip_marks_findings_and_unseen_discs_from_the_tower_end(survey):
    report = report_of(survey)
    ((string, *_), (sheet,)) = report.strings.listed[::-1], report.string_sheets()
    (strip,), row = string.view.strips, sheet.rows[-1]
    assert (row.name, len(row.findings)) == (DAMAGED, 2)
    boxed = columns_with(FOUND, row.strips[0].read(), slice(60, 70))
    for cell in strip.cells[2], strip.cells[8]:
        assert np.abs(boxed - (cell.start + cell.end) / 2).min() < 0.08
    assert boxed.max() < 0.7
    cells = [replace(cell, state="covered") if cell.number < 5 else cell for cell in strip.cells]
    marked = with_marks(
        report.string_sheets().pictures.strips([strip])[0].read(), replace(strip, cells=cells)
    )
    unseen = columns_with(UNSEEN, marked, slice(-BAND, None))
    assert (unseen.min(), unseen.max()) == pytest.approx((cells[0].start, cells[3].end), abs=0.01)


def test_a_strings_name_stays_text(survey):
    with linepatrol.open_survey(survey, who="ann") as opened:
        tower = opened.towers()[0]
        key = next(one.view.key for one in report_of(survey).strings.listed if one.name == DAMAGED)
        opened.name_string(tower, key, NAME)
    assert f"'{NAME}" in {row["name"] for row in table(survey, "strings")}
    assert words(survey, "pdf").count(NAME) == 3
    page = words(survey, "html")
    assert ("<b>é" in page, page.count("&lt;b&gt;é")) == (False, 3)
    book = openpyxl.load_workbook(linepatrol.export(survey, survey.parent / "a.xlsx").file)
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]


def test_strips_are_drawn_once_and_never_for_the_surveys_own_report(flown, tmp_path, monkeypatch):
    photos = shutil.copytree(flown[0] / "in", tmp_path / "in")
    survey = flown[1](tmp_path / "survey", [(5, 3)], photos=photos).folder
    assert "<h2>String sheets" not in (survey / "report.html").read_text("utf-8")
    lacking = shutil.copytree(survey, tmp_path / "lacking" / "survey")
    first = words(survey, "html").partition("Towers with defects")[2]
    assert "not at hand" not in first
    with monkeypatch.context() as patch:
        patch.setattr(Photo, "level", None)
        assert words(survey, "html").endswith(first)
    shutil.rmtree(photos)
    assert words(survey, "html").endswith(first)
    for suffix in ("pdf", "html"):
        sheets = words(lacking, suffix).partition("String sheets")[2]
        assert (sheets.count("the photo is not at hand"), DAMAGED in sheets) == (6, True)


def test_a_long_line_says_which_sheets_are_left_out(run_line, monkeypatch):
    survey = run_line().folder
    names = [(row["tower"], row["name"]) for row in table(survey, "strings")]
    assert names == [
        ("007", "string in 1.jpg"),
        ("007", "string in 2.jpg"),
        ("<b>8", "string in 3.jpg"),
    ]
    monkeypatch.setattr(strings, "SHEETS", 2)
    monkeypatch.setattr(string_sheets, "ON_SHEET", 1)
    sheets = words(survey, "html").partition("String sheets")[2]
    assert re.findall(r"string in \d|Left out: [\w ]+", sheets) == [
        *("Left out: the strings of 1 tower", "Left out: 1 more string", "string in 1")
    ]


def test_the_fly_again_list_says_what_is_missing(flown, tmp_path):
    def hidden(axis):
        """The three discs at its northern end, since the photos look west."""
        points = axis.at((np.arange(DISCS) + 0.5) * axis.length / DISCS)
        return replace(axis, visibility=Visibility(points, ("shown",) * 11 + ("covered",) * 3))

    def covered(found):
        return found.with_axes([hidden(axis) for axis in found.axes])

    survey = flown[1](tmp_path / "survey", change=covered).folder
    said = f"{DAMAGED}: discs 12 to 14 are behind steel"
    assert said in table(survey, "refly")[0]["remarks"]
    assert said in words(survey, "html").partition("Towers to fly again")[2]


def test_the_report_says_which_strings_wait_for_a_look_and_who_has_looked(flown, tmp_path, capsys):
    def composite(found):
        return replace(found, kind=np.full(len(found), "composite"))

    waiting = flown[1](tmp_path / "survey", change=composite)
    print_summary(waiting)
    summary, survey = capsys.readouterr().out, waiting.folder
    assert ("look along those in review" in summary, "--strings" in summary) == (True, False)
    said = "on composite insulators, so 1 tower can&#39;t be cleared until a person has looked"
    for page in words(survey, "html"), waiting.report.read_text("utf-8"):
        assert (said in page, "not every string is known" in page) == (True, False)
    assert {row["state"] for row in table(survey, "strings")} == {"waits for a look"}
    with linepatrol.open_survey(survey, who="ann") as opened:
        opened.look_along(opened.towers()[0])
    page = words(survey, "html")
    assert (said in page, page.count("6 strings looked along by ann")) == (False, 2)
    assert {(row["state"], row["looked_by"]) for row in table(survey, "strings")} == {
        ("seen", "ann")
    }


def test_a_comparison_names_the_string_and_shows_it_in_the_other_flight(flown, survey, tmp_path):
    for second, (name, view) in enumerate(VIEWS.items()):
        photograph(tmp_path / "in" / name, view, 9000 + 5 * second)
    later = flown[1](tmp_path / "later", photos=tmp_path / "in").folder
    page = linepatrol.compare(survey, later, tmp_path / "a.html").file.read_text("utf-8")
    assert (page.count(DAMAGED), page.count("<figcaption>The same string")) == (4, 2)
