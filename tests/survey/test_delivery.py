"""What a client gets: one folder that says the same in every file, and names no disk of ours."""

import csv
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from flown import place, tower_list
from PIL import Image
from pyogrio import raw
from pypdf import PdfReader
from reviewed import survey_in

from linepatrol import InputError, LinepatrolError
from linepatrol.api.surveys.carry_over import carry_over
from linepatrol.api.surveys.deliver import deliver
from linepatrol.api.surveys.details import report_details
from linepatrol.api.surveys.export import export
from linepatrol.photos.photo import Photo
from linepatrol.survey.exports import formats
from linepatrol.survey.exports.annotating import write_annotated
from linepatrol.survey.exports.columns import FINDING_COLUMNS
from linepatrol.survey.exports.report import typesetting
from linepatrol.survey.store.marked import is_marked_copy

pytestmark = pytest.mark.usefixtures("following")
PROFILE = """
client = "Grid & Co"
reference = 4471
paper = "Letter"
file_names = "{reference}_{kind}"
photo_names = "{tower}_{date}_{number}"
[columns]
tower = "Structure ID"
finding = "FID"
photo = "Bild"
Due = "Fällig"
"""


@pytest.fixture
def survey(run_line, act, tmp_path):
    run_line()
    act("decide", [1], status="confirmed", severity="critical", note="it's <b>")
    act("decide", [2], status="confirmed", severity="low")
    act("draw", 3, (200, 240, 260, 280), "nest")
    return tmp_path / "survey"


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def words_in(path):
    if path.suffix == ".pdf":
        return " ".join(pages(path))
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return " ".join(archive.read(name).decode("latin-1") for name in archive.namelist())
    return re.sub('base64,[^"]*', "", path.read_bytes().decode("latin-1"))


def test_a_delivery_names_no_disk_and_is_a_draft_while_a_photo_is_not_inspected(
    survey, line, run_line, tmp_path
):
    def says_draft(files):
        return {"draft" in words_in(file).lower() for file in files}

    final = deliver(survey, tmp_path / "final")
    assert (len(final.files), final.photos, says_draft(final.files)) == (9, 4, {False})
    (line / "bad.jpg").write_text("no photo")
    run_line()
    (line / "2.jpg").unlink()
    draft = deliver(survey, tmp_path / "out")
    assert (draft.is_draft, len(draft.not_copied), says_draft(draft.files)) == (True, 1, {True})
    for file in (*draft.files, draft.folder / "photos/_README.txt", survey / "report.html"):
        assert not re.search(f"{re.escape(tmp_path.name)}|timm|CPLID", words_in(file)), file


def test_delivering_again_keeps_only_what_differs(survey, cli, tmp_path):
    assert "Wrote 9 files and 4 photos" in cli("deliver", survey, "-o", "out").stdout
    out = tmp_path / "out"
    assert deliver(survey, out).earlier is None
    (out / "findings.csv").write_text("worked in")
    assert (deliver(survey, out).earlier / "findings.csv").read_text() == "worked in"
    assert sorted(path.name for path in tmp_path.glob("out*")) == ["out", "out.earlier-1"]
    with pytest.raises(InputError, match="in use"):
        deliver(survey, tmp_path / "line")
    with pytest.raises(InputError, match="holds this survey"):
        deliver(shutil.copytree(survey, out / "survey"), out)


def test_the_profile_names_files_and_columns_and_links_survive_a_move(survey, tmp_path):
    (profile := tmp_path / "p.toml").write_text(PROFILE, "utf-8")
    out = deliver(survey, tmp_path / "out", profile=profile).folder.rename(tmp_path / "moved")
    photo = "photos/007/007_2025-06-01_001.jpg"
    wanted = {"Structure ID": "007", "FID": "1", "Bild": photo, "Fällig": "2025-06-03"}
    assert wanted in rows(out / "4471_findings.csv")
    assert (out / photo).read_bytes() == (tmp_path / "line/1.jpg").read_bytes()
    report = words_in(out / "4471_report.html")
    assert set(re.findall(r"[\w-]+\.jpg", report)) <= {path.name for path in out.rglob("*.jpg")}
    assert "007_2025-06-01_001.jpg" in report
    book = openpyxl.load_workbook(out / "4471_work-orders.xlsx")
    assert next(book["Findings"].values) == tuple(wanted)
    links = [c.hyperlink.target for sheet in book for row in sheet for c in row if c.hyperlink]
    assert [(out / unquote(link).replace("\\", "/")).is_file() for link in links] == [True] * 5
    assert list(raw.read(out / "4471_map.gpkg", layer="findings")[0]["fields"]) == list(wanted)
    shapes = raw.read(out / "4471_map-shapefile.zip", layer="findings")[0]
    assert list(shapes["fields"]) == ["Structure", "FID", "Bild", "Fällig"]
    assert PdfReader(out / "4471_report.pdf").pages[0].mediabox[2:] == [612, 792]
    assert [export(survey, out / "a.csv", profile=profile).earlier for _ in range(2)] == [[], []]
    profile.write_text('columns = {towr = "ID"}')
    with pytest.raises(InputError, match="name 'towr'"):
        export(survey, out / "b.csv", profile=profile)


def test_photos_beside_a_file_are_where_it_says(survey, tmp_path):
    for _ in range(2):
        written = export(survey, tmp_path / "out/a.csv", photos=True)
    assert written.earlier == []
    assert [(tmp_path / "out" / row["photo"]).is_file() for row in rows(written.file)] == [True] * 3


def test_only_the_urgent_and_the_unrated_are_exported_and_the_file_says_so(survey, tmp_path):
    (profile := tmp_path / "p.toml").write_text("rules = []")  # so that the nest has no suggestion
    urgent = deliver(survey, tmp_path / "out", severity="High", profile=profile)
    assert [row["finding"] for row in rows(urgent.folder / "findings.csv")] == ["3", "1"]
    assert sorted(path.name for path in urgent.folder.glob("photos/*/")) == ["007", "b_8"]
    assert "and unrated ones, are listed. Left out: 1." in pages(urgent.folder / "report.pdf")[0]
    with pytest.raises(InputError, match="one of critical, high, medium, low"):
        export(survey, tmp_path / "a.csv", severity="grave")


def test_an_empty_selection_is_no_all_clear(survey, act, tmp_path):
    for number in (1, 3):
        act("decide", number, severity="medium")
    export(survey, tmp_path / "a.pdf", severity="high")
    front = pages(tmp_path / "a.pdf")[0]
    assert "No open defect is high or graver." in front
    assert "Work orders that need a crew and are left out: 2." in front
    assert "None of the defects" not in front


@pytest.mark.parametrize("path", ["given", "stored", "carried"])
def test_another_profiles_codes_count_as_the_gravest(survey, run_line, tmp_path, caplog, path):
    (profile := tmp_path / "p.toml").write_text(
        'severities = [{code = "P1", days = 1}, {code = "P2", days = 90, crew = false}]'
    )
    dues = {"critical": "2025-06-02", "low": "2025-06-02", "unrated": ""}
    if path == "stored":
        run_line(profile=profile)
    elif path == "carried":
        carry_over(survey, survey := run_line("next", profile=profile).folder)
    given = profile if path == "given" else None
    out = deliver(survey, tmp_path / "out", severity="P1", profile=given).folder
    assert {row["severity"]: row["due"] for row in rows(out / "findings.csv")} == dues
    said = "the profile lacks (critical, low) count as P1, the gravest: 2."
    assert all(said in words_in(out / n) for n in ("report.pdf", "work-orders.xlsx", "README.txt"))
    assert "Rate them again" in caplog.text


def test_a_suggestion_is_shown_where_its_column_is_left_out(run_line, tmp_path):
    (profile := tmp_path / "p.toml").write_text('columns = {severity = "Priority", due = "Due"}')
    export(run_line().folder, tmp_path / "a.csv", profile=profile)
    assert {(row["Priority"], row["Due"]) for row in rows(tmp_path / "a.csv")} == {
        ("medium (suggested)", "2025-11-28"),
        ("low (suggested)", "2026-06-01"),
    }


def test_the_manual_lists_the_columns_in_their_order():
    manual = (Path(__file__).parents[2] / "docs/exporting.md").read_text("utf-8")
    cells = re.findall(r"(?m)^\| (`.*?) \|", manual.partition("## The findings table")[2])
    assert tuple(re.findall(r"\w+", " ".join(cells))) == FINDING_COLUMNS


def test_no_file_is_titled_by_the_surveys_folder(run_line, tmp_path):
    files = deliver(run_line("scratch-3").folder, tmp_path / "out").files
    assert [file.name for file in files if "scratch-3" in words_in(file)] == []
    assert "Flight of 1 Jun 2025, as of" in pages(files[0])[0]


@pytest.mark.parametrize("part", [typesetting.PART, 200])
def test_the_page_column_gives_each_work_orders_own_page(survey, tmp_path, monkeypatch, part):
    contents = survey_in(survey)
    chip = next(finding for finding in contents.findings if finding.id == 1)
    findings = [replace(chip, id=n, work_order=str(n)) for n in range(101, 110)]
    monkeypatch.setattr(typesetting, "PART", part)
    formats.export(replace(contents, findings=findings), tmp_path / "a.pdf")
    texts = pages(tmp_path / "a.pdf")
    listed = dict(re.findall(r"007 (10\d) .*? 2025 (\d+)", " ".join(texts[:2])))
    assert (len(listed), len(set(listed.values())) > 1) == (9, True)
    assert all(f"Work order {n}" in texts[int(page) - 1] for n, page in listed.items())


def test_towers_to_fly_again_name_each_line_once(run_line, tmp_path):
    listed = [(f"T{n}", 5000 + 300 * n, 0, "Northern" if n < 3 else "Southern") for n in range(6)]
    towers = tower_list(tmp_path / "t.csv", [("A", 0, 0, "Own"), *listed], "tower,lat,lon,line")
    export(run_line(towers=towers).folder, tmp_path / "a.pdf")
    table = " ".join(pages(tmp_path / "a.pdf")).partition("Towers to fly again")[2]
    assert re.findall(r"Northern|Southern|T\d", table) == [
        *("Northern", "T0", "T1", "T2", "Southern", "T3", "T4", "T5")
    ]


def test_kml_escapes_an_apostrophe_once(survey, tmp_path):
    export(survey, tmp_path / "a.kml")
    texts = [node.text or "" for node in ElementTree.parse(tmp_path / "a.kml").iter()]
    assert "it's <b>" in texts
    assert any("note: it's &lt;b&gt;<br>" in text for text in texts)


def test_an_annotated_copy_keeps_position_and_time_and_writes_other_scripts(survey, tmp_path):
    finding = next(finding for finding in survey_in(survey).findings if finding.id == 1)

    def drawn(label):
        marks = [(replace(finding, label=label), finding.sightings[0])]
        write_annotated(Photo(finding.photo), marks, path := tmp_path / "copy.jpg")
        with Image.open(path) as image:
            return np.asarray(image).tobytes()

    # Letters that a font lacks all look alike.
    assert len({drawn(label) for label in ("скол", "трещ", "كسر", "صدأ")}) == 4
    tags = Photo(tmp_path / "copy.jpg").tags
    assert (tags.position, tags.taken) == (pytest.approx(place(0, -12), abs=1e-7), finding.taken_at)
    assert is_marked_copy(tmp_path / "copy.jpg")


def test_a_pdf_is_refused_rather_than_printed_with_boxes(survey, tmp_path):
    report_details(survey, client="\N{TANGUT COMPONENT-001}")
    if not typesetting.missing_letters("\N{TANGUT COMPONENT-001}"):
        pytest.skip("this computer has a Tangut font")
    with pytest.raises(LinepatrolError, match="No font on this computer"):
        deliver(survey, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_details_come_from_a_person_then_the_profile_then_the_photos(run_line, tmp_path):
    (tmp_path / "p.toml").write_text('client = "Grid"\npilot = "Crew 2"')
    folder = run_line(profile=tmp_path / "p.toml").folder
    typed = report_details(folder, pilot="#emph[x]", aircraft="M350")
    assert (typed.client, typed.pilot, typed.flown) == ("Grid", "#emph[x]", "1 Jun 2025")
    assert "#emph[x]" in (folder / "report.html").read_text("utf-8")
    again = report_details(folder, pilot="", aircraft="")
    assert (again.pilot, again.aircraft) == ("Crew 2", "linepatrol drawn flight")


def test_every_critical_tower_is_on_the_first_two_pages_of_a_report_set_in_parts(
    survey, tmp_path, monkeypatch
):
    contents = survey_in(survey)
    chip = next(finding for finding in contents.findings if finding.id == 1)
    towers = [replace(chip.tower, id=n, name=f"T{n}x", line="L" * 70) for n in range(1, 61)]
    findings = [replace(chip, id=t.id, work_order=str(t.id), tower=t) for t in towers]
    monkeypatch.setattr(typesetting, "PART", 700)
    for _ in range(2):
        assert not formats.export(
            replace(contents, towers=towers, findings=findings), tmp_path / "a.pdf"
        )
    texts = pages(tmp_path / "a.pdf")
    assert all(tower.name in texts[0] + texts[1] for tower in towers)
    assert all(text.endswith(f"Page {number}") for number, text in enumerate(texts, 1))
    (last,) = re.findall(r"T60x 60 .*? 2025 (\d+)", " ".join(texts))
    assert "Work order 60" in texts[int(last) - 1]


def test_a_long_name_wraps_within_the_page(run_line, tmp_path):
    header = "tower,latitude,longitude,line"
    listed = [("T1", 0, 0, "W" * 150), ("T2", 300, 0, "Short")]
    export(
        run_line(towers=tower_list(tmp_path / "t.csv", listed, header)).folder, tmp_path / "a.pdf"
    )
    for page in PdfReader(tmp_path / "a.pdf").pages:
        lines = page.extract_text().replace("\u200b", "").splitlines()
        assert max(text.count("W") for text in lines) <= 66
    assert "W" * 150 in re.sub("[ \u200b]", "", pages(tmp_path / "a.pdf")[0])
