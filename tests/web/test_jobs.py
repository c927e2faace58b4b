"""Whole jobs in Chromium: by mouse, by touch and by keyboard, and the screens along the way."""

import csv
import itertools
import shutil

import pytest
from flown import CHIP, STRING, shoot, tower_list
from painted import save
from PIL import Image
from playwright.sync_api import expect

import linepatrol
from linepatrol.datasets.drawn.flight import draw_flight
from linepatrol.survey.store.contents import read_survey


def browse_to(tab, path):
    tab.fill("Path", str(path))
    tab.click("Go")


@pytest.mark.parametrize("touch", [False, True], ids=["mouse", "touch"])
def test_from_nothing_to_a_delivery_with_no_key(open_tab, tmp_path_factory, tmp_path, touch):
    draw_flight(card := tmp_path_factory.mktemp("plain"), photos=3, seed=3)  # two plain defects
    tab = open_tab(touch=touch)
    tab.click("New survey")
    tab.fill("Name", "north")
    tab.click("Browse for the folder")
    browse_to(tab, tmp_path)
    tab.click("Choose this folder", "Make the survey", "Choose the tower list")
    browse_to(tab, card)
    tab.click("towers.csv", "Choose the folder of photos", "photos", "Choose this folder", "Start")
    tab.shows("#standing", "Finished")
    tab.shows("#standing", "3 of 3 photos with a position are within")
    tab.shows(".outcomes", "Inspected 3 of 3 photos")
    tab.shows(".outcomes tr:has-text('_annotations.coco.json')", "not a photo")

    tab.click("Review the findings")
    if touch:
        viewer = tab.page.locator("#viewer").bounding_box()
        assert (viewer["width"], viewer["height"] > 600) == (768, True)
        tab.click("Details")
    tab.click("Confirm", "critical")
    tab.fill("Note", "shattered")
    tab.click("Next", "Reject", "Undo", "Accept suggested")
    tab.click("Audit", "Draw missed")
    tab.drag((300, 150), (420, 210))
    tab.click("Save box", "Checked")
    tab.shows(".panel", "found a missed defect in 1")
    tab.click("Uncheck", "Move…", "T002", "Undo", "Checked")
    tab.click("Towers", "Strings", "Count of strings…")
    tab.fill("Strings that it has", "6")
    tab.click("Save the count", "Sign off", "I saw every string")
    tab.click("Mark repaired…", "Mark as repaired", "Export")
    tab.fill("Client", "Example Grid")
    tab.click("Write the delivery")
    tab.shows("main", "The delivery is in")

    survey = read_survey(tmp_path / "north")
    drawn, first, second = survey.findings[:3]
    x1, y1, x2, y2 = drawn.box
    assert (drawn.score, (x2 - x1) / (y2 - y1)) == (None, pytest.approx(2, abs=0.05))
    assert (first.severity, first.note, first.decided_by) == ("critical", "shattered", "ann")
    assert (second.status, second.suggested, second.note) == ("confirmed", "", "")
    tower = survey.towers[0]
    assert (tower.expected, tower.coverage, tower.photos) == (6, "seen", 3)
    assert any(finding.repaired_on for finding in survey.findings)
    assert survey.details.client == "Example Grid"
    assert list((tmp_path / "north-delivery").glob("*.pdf"))


def test_from_findings_to_work_orders_by_keyboard(tab, survey):
    first, second, third, _ = read_survey(survey).findings
    tab.press("n")
    tab.type("=1+1 <b>cracked</b>", "Escape")
    tab.press("w")
    tab.type("II", "Tab")
    tab.type("L3", "Escape")
    tab.press("2 c u r l")
    tab.type("flash", "Enter")
    tab.press("b ArrowRight Shift+ArrowDown Enter c")
    tab.shows(".tally", "3 of 4 reviewed")
    now = {finding.id: finding for finding in read_survey(survey).findings}
    rated, moved = now[first.id], now[third.id]
    assert (rated.status, rated.severity, rated.decided_by) == ("confirmed", "high", "ann")
    assert (rated.note, rated.place) == ("=1+1 <b>cracked</b>", "circuit II, phase L3")
    assert second.id not in now
    assert (third.label, moved.label) == ("broken", "flashover")
    assert (moved.box[0] > third.box[0], moved.box[3] > third.box[3]) == (True, True)

    tab.press("* c")
    tab.shows(".said", "3 had another decision")
    assert (read_survey(survey).unreviewed, read_survey(survey).rejected) == (0, 1)

    tab.press("a d ArrowRight Enter c c")
    tab.shows(".panel", "searched 2 of 2 photos, and found a missed defect in 1")
    tab.press("t j")
    tab.shows(".panel h2", "<b>=1+1")
    tab.press("m")
    tab.type("c")
    assert read_survey(survey).towers[1].state == "not photographed"
    tab.press("u n")
    tab.type("4", "Enter Escape")
    tab.press("s Enter v c")
    tower = read_survey(survey).towers[1]
    assert (tower.photos, tower.checked > 0, tower.expected, tower.coverage) == (2, True, 4, "seen")

    tab.press("o")
    with tab.page.expect_download() as download:
        tab.press("3")
    with download.value.path().open(encoding="utf-8-sig") as file:
        rows = {int(row["finding"]): row for row in csv.DictReader(file)}
    assert (len(rows), rows[first.id]["note"]) == (4, "'=1+1 <b>cracked</b>")
    assert not tab.page.locator("b:text-matches('^(cracked|=1)')").count()


def test_zooming_and_the_heat_map(tab):
    tab.press("f")
    with tab.page.expect_request(lambda to: "/view?" in to.url and "x1=0&" not in to.url):
        tab.press("+ + Shift+ArrowRight")
    tab.press("e")
    tab.shows("dialog", "not temperature")
    expect(tab.page.get_by_alt_text("Heat map")).to_be_visible()
    tab.page.get_by_text("The box as a relief").click()
    tab.shows("dialog", "height is brightness, not depth")
    tab.shows("figure:has([data-kind=sor])", " kept, ")
    cloud = tab.page.locator("canvas[data-kind=sor]")
    before = cloud.screenshot()
    tab.page.locator("canvas[data-kind=raw]").press("ArrowLeft")
    assert cloud.screenshot() != before
    tab.press("Escape ?")
    tab.shows("dialog", "Undo")


def test_a_mistyped_name_makes_nothing_and_each_tab_keeps_its_own_survey(
    tab, open_tab, survey, tmp_path
):
    tab.press("c")
    other = open_tab()
    other.click("Open a survey")
    browse_to(other, tmp_path / "survy")
    other.shows("dialog [role=alert]", "There is no folder")
    expect(other.button("Open this survey")).to_be_disabled()
    other.click("Cancel", "New survey")
    other.fill("Name", "next")
    other.fill("Make it in", str(tmp_path / "typo"))
    other.click("Make the survey")
    other.shows("dialog [role=alert]", "There is no folder")
    assert list(tmp_path.iterdir()) == [survey]
    other.fill("Make it in", str(tmp_path))
    other.fill("Start from last year's survey (optional)", str(survey))
    other.click("Make the survey")
    other.shows("dialog", "3 findings that no one reviewed")
    other.click("Go on", "Towers", "Strings")
    other.shows(".strings", "Left open by survey")
    tab.press("r")
    assert (read_survey(survey).rejected, len(read_survey(tmp_path / "next").carried)) == (1, 1)
    other.click("Surveys")
    other.click("Open survey")
    other.shows(".tally", "2 of 4 reviewed")


def test_a_failed_inspection_says_so_and_a_corrected_list_is_read_afresh(tab, inspected, tmp_path):
    listed = tower_list(tmp_path / "more.csv", [("E", 90_000, 0)])
    tab.click("Inspect")
    tab.fill("Tower list", str(listed))
    tab.click("Start")
    tab.shows("#standing [role=alert]", "Choose a “Folder of photos”")
    tab.fill("Folder of photos", str(inspected.parent / "in"))
    tab.click("Start")
    tab.shows("#standing [role=alert]", "raise “Greatest distance from a tower”")
    tab.reload()
    alert = tab.page.locator("#standing [role=alert]")
    expect(alert).to_be_in_viewport()
    expect(alert).not_to_contain_text("--")
    expect(tab.field("Coordinate system")).to_have_attribute("aria-invalid", "true")
    expect(tab.page.locator("#standing progress")).to_have_count(0)
    tab.shows(".standing", "Inspection failed")
    tower_list(listed, [("A", 0, 0), ("C", 600, 0), ("E", 1200, 0)])
    tab.click("Start")
    tab.shows("#standing", "more.csv lists 3 towers")
    tab.shows("#standing", "Finished")

    tab.fill("Tower list", "")
    tab.fill("Folder of photos", str(shoot(tmp_path / "far/1.jpg", [], 2_700_000, 0, 0).parent))
    tab.click("Start")
    tab.shows("#standing [role=alert]", "km. Nothing was changed. If they are of another line")
    tab.shows(".outcomes", "Inspected 6 of 6 photos")


def test_a_drop_that_is_cut_short_and_repeated_counts_each_photo_once(open_tab, tmp_path):
    card = [save(tmp_path / f"card/{n:02}.jpg", [], ground=n, size=(96, 64)) for n in range(40)]
    (tmp_path / "card/notes.txt").write_text("windy")
    tab = open_tab()
    tab.click("New survey")
    tab.fill("Name", "dropped on")
    tab.fill("Make it in", str(tmp_path))
    tab.click("Make the survey")
    chooser = tab.page.get_by_label("Choose photos")

    tab.hold(r"/drops/11\?")
    chooser.set_input_files(card)
    tab.shows("#standing", "Copying files: 10 of 40")
    tab.click("Cancel")
    tab.shows("#standing", "10 of 40 files are copied")
    tab.mend()
    tab.reload()
    tab.click("Resume")
    tab.shows("#standing", "Finished, but with 30 files not inspected")
    tab.shows(".outcomes", "Inspected 10 of 40 photos")

    tab.fail(r"/drops/21\?")
    chooser.set_input_files(card)
    tab.shows("#standing", "20 of 40 files are copied")
    tab.mend()
    chooser.set_input_files([*card, tmp_path / "card/notes.txt"])
    tab.shows("#standing", "Getting ready")
    tab.click("Cancel")
    tab.shows("#standing", "Cancelled")
    tab.reload()
    tab.click("Resume")
    tab.shows("#standing", "Finished.")
    tab.shows(".outcomes", "Inspected 40 of 40 photos")
    tab.shows(".outcomes", "1 not a photo")
    assert len(list((tmp_path / "dropped on/dropped").rglob("*.jpg"))) == 40


def test_a_thermal_frame_has_an_outcome_and_a_survey_with_no_positions_says_so(
    open_tab, painted_model, tmp_path
):
    save(tmp_path / "in/T1/DJI_0001_V.JPG", [STRING, CHIP], ground=60)
    save(tmp_path / "in/T2/DJI_0002_V.JPG", [STRING], ground=60)
    Image.new("RGB", (640, 512), "orange").save(tmp_path / "in/T1/DJI_0001_T.JPG")
    linepatrol.inspect(tmp_path / "in", tmp_path / "s", painted_model, towers_from_folders=True)
    tab = open_tab(tmp_path / "s")
    expect(tab.page.get_by_alt_text("The thermal frame")).to_have_js_property("naturalWidth", 640)
    tab.click("Inspect")
    tab.shows(".outcomes tr:has-text('_T.JPG')", "thermal")
    tab.click("Towers")
    tab.shows(".scene", "No tower has a position")
    shutil.rmtree(tmp_path / "in/T2")
    tab.click("Photos", "Checked")
    tab.shows(".scene", "This photo can't be read")
    tab.shows("[role=alert]", "Not marked as checked")


def test_the_map_of_120_towers_shows_those_that_need_a_crew(open_tab, painted_model, tmp_path):
    towers = [(f"T{n}", 300 * (n % 60), 150 * (n // 60), "NS"[n // 60]) for n in range(120)]
    listed = tower_list(tmp_path / "towers.csv", towers, "tower,latitude,longitude,line")
    grave = (7, 30, 90)
    for n in {*grave, 6, 8, 29, 31, 89, 91}:
        objects = [STRING, CHIP] if n in grave else [STRING]
        shoot(tmp_path / f"in/{n}.jpg", objects, towers[n][1], towers[n][2] - 12, 400 * n)
    linepatrol.inspect(tmp_path / "in", tmp_path / "s", painted_model, towers=listed, strings=1)
    tab = open_tab(tmp_path / "s")
    tab.click("All", "Confirm", "Towers")

    def boxes(selector):
        script = "all => all.map(it => it.getBoundingClientRect().toJSON())"
        return tab.page.locator(selector).evaluate_all(script)

    def overlap(a, b):
        across, down = (("left", "right"), ("top", "bottom"))
        return all(a[low] < b[high] and b[low] < a[high] for low, high in (across, down))

    states = tab.page.locator(".marker").evaluate_all("all => all.map(it => it.dataset.state)")
    assert (len(states), states[-3:]) == (120, ["needs a crew"] * 3)  # the last are on top
    labels, crews = boxes("#map .label"), boxes(".marker[data-state='needs a crew'] .dot")
    assert not any(itertools.starmap(overlap, itertools.combinations(labels, 2)))
    assert not any(itertools.starmap(overlap, itertools.product(labels, crews)))
    expect(tab.page.locator("#map .label[data-state='needs a crew']")).to_have_count(3)
    expect(tab.page.locator("#map .refly")).to_have_count(111)
    tab.page.mouse.click(crews[-1]["x"] + 8, crews[-1]["y"] + 8)
    tab.shows(".caption", "N / T7")
    tab.click("Only: needs a crew")
    expect(tab.page.locator(".marker")).to_have_count(3)
    tab.choose("Which towers", "fly again")
    expect(tab.page.locator(".marker")).to_have_count(111)
