"""The review page in Chromium. Any console error, or request to another origin, fails a test."""

import csv
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import linepatrol
from linepatrol.survey.results.contents import read_survey

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


class Tab:
    def __init__(self, browser, address):
        self.page, self.faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
        own = (address.split("?")[0], "data:", "blob:")
        self.page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", lambda one: one.url.startswith(own) or self.faults.append(one.url))
        self.page.goto(address)
        self.settle()

    def settle(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)
            self.settle()

    def type(self, text, then="Enter"):
        self.page.keyboard.type(text)
        self.press(then)

    def shows(self, where, text):
        expect(self.page.locator(where)).to_contain_text(text)


@pytest.fixture
def open_tab(browser, review):
    tabs = []
    yield lambda address: tabs.append(Tab(browser, address)) or tabs[-1]
    for tab in tabs:
        tab.page.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


def test_from_a_folder_of_photos_to_work_orders_by_keyboard(
    review, open_tab, flight, inspected, tmp_path
):
    tab = open_tab(review())
    tab.press("/")
    tab.type(str(flight), "Shift+Tab " * 8)
    tab.type(str(inspected.parent / "towers.csv"))
    tab.shows("#sheet", "Inspected 8 of 8 photos")
    tab.shows("#sheet", "8 of 8 photos with a position are within")
    (survey,) = tmp_path.glob("survey-*")
    first, second, third, *rest = read_survey(survey).findings

    tab.press("q n")
    tab.type("=1+1 <b>cracked</b>")
    tab.press("w")
    tab.type("II", "Tab")
    tab.type("L3")
    tab.press("2 c u r l b ArrowRight Shift+ArrowDown Enter c")
    tab.shows("#tally", f"3 of {3 + len(rest)} reviewed")
    now = {one.id: one for one in read_survey(survey).findings}
    rated = now[first.id]
    assert (rated.status, rated.severity, rated.decided_by) == ("confirmed", "high", "ann")
    assert (rated.note, rated.place) == ("=1+1 <b>cracked</b>", "circuit II, phase L3")
    assert second.id not in now
    moved = now[third.id]
    assert (
        moved.label != third.label,
        moved.box[0] > third.box[0],
        moved.box[3] > third.box[3],
    ) == (True,) * 3

    tab.press("* c")
    tab.shows("#said", "1 had another decision")
    assert (read_survey(survey).unreviewed, read_survey(survey).rejected) == (0, 1)

    tab.press("a d Enter c c")
    tab.shows("#right", "In a random 2 of")
    tab.shows("#right", "missed defect in 1")
    tab.press("t j")
    tab.shows("#right h2", "<b>=1+1")
    tab.press("m")
    tab.type("T003")
    assert read_survey(survey).towers[1].state == "not photographed"
    tab.press("u v c")
    assert [(t.photos, t.checked > 0) for t in read_survey(survey).towers][1] == (3, True)

    tab.press("o")
    with tab.page.expect_download() as download:
        tab.press("3")
    with download.value.path().open(encoding="utf-8-sig") as file:
        rows = {int(row["finding"]): row for row in csv.DictReader(file)}
    assert (len(rows), rows[first.id]["note"]) == (3 + len(rest), "'=1+1 <b>cracked</b>")
    assert not tab.page.locator("b:text-matches('^(cracked|=1)')").count()


def test_zooming_joining_splitting_and_explaining(review, open_tab, survey):
    tab, count = open_tab(review(survey)), len(read_survey(survey).findings)
    tab.press("f")
    with tab.page.expect_request(lambda one: "/view?" in one.url and "x1=0&" not in one.url):
        tab.press("+ + Shift+ArrowRight")
    tab.press("d")
    tab.page.mouse.move(400, 200)
    tab.page.mouse.down()
    tab.page.mouse.move(520, 260)
    tab.page.mouse.up()
    tab.press("Enter")
    x1, y1, x2, y2 = (drawn := read_survey(survey).findings[0]).box
    assert (drawn.score, (x2 - x1) / (y2 - y1)) == (None, pytest.approx(2, abs=0.05))

    tab.press("d Enter x j x g")
    tab.shows("#right", "Seen in 2 views")
    assert len(read_survey(survey).findings) == count + 1
    tab.press("] s")
    assert len(read_survey(survey).findings) == count + 2

    tab.press("j j e")
    tab.shows("#dialog", "height is brightness, not depth")
    expect(tab.page.get_by_alt_text("Heat map")).to_be_visible()
    cloud = tab.page.locator("canvas[data-kind=sor]")
    before = cloud.screenshot()
    tab.page.locator("canvas[data-kind=raw]").press("ArrowLeft")
    assert cloud.screenshot() != before
    tab.press("Escape ?")
    tab.shows("#dialog", "Undo")


def test_a_click_straight_after_typing_a_note_counts(review, open_tab, survey):
    tab = open_tab(review(survey))
    tab.page.get_by_label("Note").fill("chipped")
    tab.page.get_by_role("button", name="Confirm").click(delay=400)
    tab.shows("#said", "confirmed")
    first = read_survey(survey).findings[0]
    assert (first.note, first.status) == ("chipped", "confirmed")


def test_a_second_tab_is_told_before_it_overrides_the_first(review, open_tab, survey):
    address = review(survey)
    one, other = open_tab(address), open_tab(address)
    one.press("c")
    other.press("r")
    other.shows("#said", "the status is now 'confirmed'")
    assert "409" in other.faults.pop()
    assert read_survey(survey).findings[0].status == "confirmed"
    other.press("r")
    assert read_survey(survey).rejected == 1


def test_dropped_photos_are_inspected_and_a_run_can_be_cancelled(
    review, open_tab, survey, flight, tmp_path
):
    (tmp_path / "many").mkdir()
    content = (flight / "DJI_0001.JPG").read_bytes()
    for n in range(400):
        (tmp_path / f"many/{n}.jpg").write_bytes(content + str(n).encode())
    tab = open_tab(review(survey))
    tab.press("i")
    tab.page.get_by_label("Choose photos").set_input_files(tmp_path / "many/0.jpg")
    tab.shows("#sheet", "Inspected 9 of 9 photos")
    tab.press("/")
    tab.type("many")
    tab.shows("#banner", "Inspecting")
    tab.press("q c i x")
    tab.shows("#sheet", "Cancelled")
    tab.shows("#banner", "not inspected")
    assert [one.status for one in read_survey(survey).findings].count("confirmed") == 1


def test_a_tower_is_counted_and_signed_off_by_mouse(review, open_tab, survey):
    def first():
        return read_survey(survey).towers[0]

    tab = open_tab(review(survey))
    tab.page.get_by_role("button", name="Towers").click()
    tab.shows("#right", "not verified")
    tab.page.get_by_label("Strings that it has").fill("12")
    tab.page.locator("#right h2").click()
    tab.shows("#right", "of 12 strings seen")
    assert (first().expected, first().coverage) == (12, "partly seen")
    tab.page.get_by_role("button", name="Sign off").click()
    tab.shows("#right", "signed off by ann")
    assert first().coverage == "seen"
    tab.press("u u")
    assert (first().expected, first().coverage) == (None, "not verified")


def test_a_thermal_frame_shows_beside_its_photo(review, open_tab, flight, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(flight / "DJI_0001.JPG", tmp_path / "in/DJI_0001_V.JPG")
    Image.new("RGB", (640, 512), "orange").save(tmp_path / "in/DJI_0001_T.JPG")
    tab = open_tab(review(linepatrol.inspect(tmp_path / "in", tmp_path / "heat").folder))
    tab.press("t v")
    expect(tab.page.get_by_alt_text("The thermal frame")).to_have_js_property("naturalWidth", 640)
