import csv
import json
import struct

import openpyxl
import pyogrio
import pytest
from flown import CHIP, STRING, place, shoot, tower_list
from PIL import Image
from pyogrio import raw
from pypdf import PdfReader
from reviewed import survey_in

import linepatrol
from linepatrol import InputError
from linepatrol.datasets.load import load_dataset
from linepatrol.survey.exports.formats import FORMATS, export

pytestmark = pytest.mark.usefixtures("following")
NOTE = '=1+1 <b>é</b> & #read("x") $a$ \x07'


@pytest.fixture
def reviewed(run_line, act, tmp_path):
    """One finding is confirmed, one rejected, and one is drawn on the tower named <b>8."""
    Image.new("RGBA", (90, 30), "red").save(tmp_path / "logo.png")
    (tmp_path / "p.toml").write_text(
        'client = "A & B"\nlogo = "logo.png"\nseverities = [{code = 1, action = "Go now"}]'
    )
    run_line(profile=tmp_path / "p.toml")
    act("decide", [1], status="confirmed", severity="1", note=NOTE, phase="L1")
    act("decide", [2], status="rejected")
    act("draw", 3, (200, 240, 260, 280), "nest")
    return survey_in(tmp_path / "survey")


def test_the_table_has_the_tower_its_columns_and_the_decision(reviewed, tmp_path):
    export(reviewed, tmp_path / "f.csv")
    with (tmp_path / "f.csv").open(encoding="utf-8-sig", newline="") as file:
        drawn, chip = csv.DictReader(file)
    wanted = {"tower": "007", "severity": "1", "action": "Go now", "phase": "L1", "label": "broken"}
    wanted |= {
        "note": f"'{NOTE}",
        "tower_Label": "'=1+1",
        "position_of": "tower",
        "decided_by": "ann",
    }
    assert wanted.items() <= chip.items()
    assert (drawn["score"], drawn["severity"], drawn["tower"]) == ("", "unrated", "<b>8")
    assert float(chip["camera_latitude"]) == pytest.approx(place(0, -12)[0], abs=1e-7)


def test_the_workbook_has_crops_and_no_formula(reviewed, tmp_path):
    export(reviewed, tmp_path / "f.xlsx")
    book = openpyxl.load_workbook(tmp_path / "f.xlsx")
    assert book.sheetnames == ["Work orders", "Findings", "Towers", "Re-fly", "Strings", "About"]
    header, chip, _ = book.active.values
    wanted = {
        "Work order": reviewed.findings[1].work_order,
        "Tower": "007",
        "Severity": "1",
        "Action": "Go now",
    }
    assert wanted.items() <= dict(zip(header, chip, strict=True)).items()
    setup = book.active.page_setup
    assert (setup.orientation, setup.paperSize, book.active.print_title_rows) == (
        "landscape",
        9,
        "$1:$1",
    )
    assert book.active.oddHeader.left.text == "A && B"
    assert [image.anchor._from.row for image in book["Work orders"]._images] == [1, 2]
    assert not [c for sheet in book for row in sheet for c in row if c.data_type == "f"]
    assert [row[0] for row in book["Re-fly"].values] == ["tower", "9", "10"]
    for sheet in (book["Towers"], book["Re-fly"]):
        # A4 takes about 150 characters across at full size.
        printed = [size for size in sheet.column_dimensions.values() if size.max <= 14]
        assert "$A$1:$N$" in sheet.print_area
        assert sum(size.width * (size.max - size.min + 1) for size in printed) < 160
    assert "looks only for: broken, flashover" in str(list(book["About"].values))


@pytest.mark.parametrize("suffix", ["geojson", "kml", "kmz", "gpkg", "zip"])
def test_map_files_read_back_in_gdal_in_the_south_and_west(reviewed, tmp_path, suffix):
    export(reviewed, path := tmp_path / f"f.{suffix}")
    meta, _, shapes, columns = raw.read(path, layer="findings", force_2d=True)
    cells = dict(zip(meta["fields"], columns, strict=True))
    places = [x for shape in shapes for x in struct.unpack("<BIdd", shape)[:1:-1]]
    assert places == pytest.approx([*place(300, 0), *place(0, 0)], abs=1e-7)
    assert (meta["crs"], list(cells["tower"]), list(cells["finding"])) == (
        "EPSG:4326",
        ["<b>8", "007"],
        [3, 1],
    )
    assert cells["note"][1].startswith(NOTE[:-2])
    assert suffix not in ("kml", "kmz") or "<b>" not in cells["description"][1]
    export(reviewed, path := tmp_path / f"refly.{suffix}", "refly")
    assert pyogrio.read_info(path)["features"] == 2


def test_the_pdf_leads_with_the_work_and_is_a_draft_until_all_is_reviewed(reviewed, act, tmp_path):
    export(reviewed, tmp_path / "f.pdf")
    pages = PdfReader(tmp_path / "f.pdf").pages
    front, towers, _, appendix = (" ".join(page.extract_text().split()) for page in pages)
    for words in ("A & B", "1 Jun 2025", "drawn flight", "2 of 4 towers must be flown again"):
        assert words in front
    nest, chip = (finding.work_order for finding in reviewed.findings)
    assert front.index(f"1 007 {chip} 1 of 14 discs damaged") < front.index(f"unrated <b>8 {nest}")
    assert "10 not photographed" in front
    assert all(words in towers for words in ("007", NOTE[:-2], "Go now", "phase L1", "<b>8"))
    assert "flashover" not in towers
    assert all(words in appendix for words in ("Signature", "default, version"))
    # The logo; and for each of two towers its visit, its string and a close-up; three strips.
    assert [len(page.images) for page in pages] == [1, 6, 3, 0]
    assert "DRAFT" not in front
    act("decide", [2], status="unreviewed")
    export(survey_in(tmp_path / "survey"), tmp_path / "f.pdf")
    assert all("DRAFT" in page.extract_text() for page in PdfReader(tmp_path / "f.pdf").pages)


def test_the_page_is_self_contained_and_text_stays_text(reviewed, tmp_path):
    export(reviewed, tmp_path / "f.html")
    page = (tmp_path / "f.html").read_text("utf-8")
    assert page.count('src="') == page.count('src="data:') == 11
    assert ("<b>8" in page, "<b>é" in page, "file:" in page, "Draft" in page) == (False,) * 4


@pytest.mark.parametrize("suffix", FORMATS)
def test_no_format_replaces_a_users_file_or_fails_on_no_findings(run_line, line, tmp_path, suffix):
    (line / "1.jpg").unlink()
    survey, path = run_line(), tmp_path / f"out{suffix}"
    assert [export(survey, path) for _ in range(2)] == [None, None]
    path.write_text("mine")
    with pytest.raises(InputError, match="not an earlier export"):
        export(survey, path)


def test_photos_are_copied_by_tower(reviewed, line, cli, tmp_path):
    cli("export", "survey", "--photos", "-o", "out")
    names = sorted(
        p.relative_to(tmp_path / "out").as_posix() for p in tmp_path.glob("out/**/*.jpg")
    )
    assert names == [
        "007/1.jpg",
        "007/2.jpg",
        "007/annotated/1.jpg",
        "9/4.jpg",
        "b_8/3.jpg",
        "b_8/annotated/3.jpg",
    ]
    assert (tmp_path / "out/007/1.jpg").read_bytes() == (line / "1.jpg").read_bytes()
    marked = Image.open(tmp_path / "out/007/annotated/1.jpg")
    assert marked.getpixel((320, 238))[:2] == pytest.approx((255, 230), abs=70)
    (line / "2.jpg").unlink()
    assert "2.jpg" in cli("export", "survey", "--photos", "-o", "again", code=3).stderr


@pytest.mark.parametrize("kind", ["coco", "yolo", "voc", "cvat"])
def test_labels_are_only_of_fully_checked_photos(reviewed, act, cli, tmp_path, kind):
    assert (
        "No photo is fully" in cli("export", "survey", "--labels", kind, "-o", "set", code=2).stderr
    )
    act("check", [1, 2, 3])
    act("decide", [3], status="unreviewed")
    cli("export", "survey", "--labels", kind, "-o", "set")
    (samples,) = load_dataset(tmp_path / "set").splits.values()
    written = [(s.path.name, s.group, sorted(s.truth.objects.labels)) for s in samples]
    assert written == [("1.jpg", "007", ["broken", "insulator"]), ("2.jpg", "007", ["insulator"])]


def test_labels_hold_whole_towers_out(run_line, line, act, cli, tmp_path):
    for n in range(10):
        shoot(line / f"t{n}.jpg", [STRING, CHIP], 2000 + n // 2 * 300, -12, 1000 + 9 * n)
    survey = run_line(towers=tower_list(line / "t.csv", [(n, 2000 + n * 300, 0) for n in range(5)]))
    act("decide", [finding.id for finding in survey.findings], status="confirmed")
    act("check", [photo.id for photo in survey.outcomes[4:]])
    cli("export", "survey", "--labels", "coco", "-o", "set")
    splits = load_dataset(tmp_path / "set").splits
    counts = {name: (len(part), len({s.group for s in part})) for name, part in splits.items()}
    assert counts == {"train": (6, 3), "val": (2, 1), "test": (2, 1)}
    changes = json.loads(cli("compare", "survey", "survey", "--json").stdout)
    assert (changes["persisting"], changes["new"]) == (12, 0)


def test_a_review_fine_tunes_the_default_model_which_keeps_all_its_classes(
    flight, act, cli, tmp_path
):
    survey = linepatrol.inspect(flight, tmp_path / "survey", towers=flight.parent / "towers.csv")
    for label, status in (("broken", "confirmed"), ("flashover", "rejected")):
        act(
            "decide",
            [f.id for f in survey.findings if f.label == label],
            status=status,
        )
    for photo in survey.outcomes:  # so that whichever tower is held out has a defect
        act("draw", photo.id, (10, 10, 50, 50), "broken")
    act("check", [photo.id for photo in survey.outcomes])
    cli("export", "survey", "--labels", "coco", "-o", "checked")
    done = cli("train", "checked", "-o", "mine", "--from", "default", "--epochs", 1)
    assert "default goes on finding flashover" in done.stderr
    assert "Held-out towers: 1," in done.stdout
    kept = linepatrol.load_model(tmp_path / "mine").classes.defects
    assert sorted(kept) == sorted(linepatrol.load_model().classes.defects)
