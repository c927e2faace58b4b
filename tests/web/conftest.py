import shutil

import pytest
from browsing import Server, Tab
from flown import BURN, CHIP, STRING, shoot, tower_list
from painted import by_colour, paint
from playwright.sync_api import sync_playwright

import linepatrol
from linepatrol.api.review import open_survey
from linepatrol.datasets.drawn.flight import draw_flight
from linepatrol.inference.looks import TwoLooks


@pytest.fixture(scope="session")
def flight(tmp_path_factory):
    """For the real model: a broken disc, a sound photo and a flashover, at T001."""
    draw_flight(folder := tmp_path_factory.mktemp("flight"), photos=3)
    return folder / "photos"


@pytest.fixture(scope="session")
def painted_model():
    model = linepatrol.load_model()
    model.detector = TwoLooks(by_colour, model.classes, model.card.looks)
    return model


@pytest.fixture(scope="session")
def inspected(tmp_path_factory, painted_model):
    """Findings 1 and 2 are in photo 1 and 3 in photo 2, of tower A. Finding 4 is at tower 2."""
    home = tmp_path_factory.mktemp("inspected")
    other = ("insulator", (150, 350, 650, 470)), ("broken", (520, 380, 570, 430))
    shoot(home / "in/1.jpg", [STRING, CHIP, BURN], 0, -12, 0)
    shoot(home / "in/2.jpg", other, 2, -12, 5)
    shoot(home / "in/3.jpg", [STRING, CHIP], 300, -12, 400)
    shoot(home / "in/4.jpg", [STRING], 302, -12, 405)
    shoot(home / "in/5.jpg", [STRING], 600, -12, 800)
    shoot(home / "in/6.jpg", [], 602, -12, 805, pixels=paint([STRING], ground=60) * 2 // 5)
    towers = [("A", 0, 0), ("<b>=1+1", 300, 0), ("C", 600, 0), ("D", 900, 0)]
    listed = tower_list(home / "towers.csv", towers)
    return linepatrol.inspect(home / "in", home / "survey", painted_model, towers=listed).folder


@pytest.fixture
def survey(inspected, tmp_path):
    return shutil.copytree(inspected, tmp_path / "survey")


@pytest.fixture
def reader(survey):
    """Another person, at the same survey."""
    with open_survey(survey, who="bo") as opened:
        yield opened


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One program serves every test's survey. Ctrl-C must end it cleanly."""
    yield (running := Server(tmp_path_factory.mktemp("home")))
    assert running.stop() == 0


@pytest.fixture(scope="module")
def browser():
    """For a file at a time, since its event loop would be in the way of other tests'."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_tab(browser, server):
    """Any script error, or request to another origin, fails the test."""
    tabs = []

    def open_tab(survey=None, touch=False):
        place = f"#survey={server.open(survey)}" if survey else ""
        tabs.append(Tab(browser, server.address + place, touch))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def tab(open_tab, survey):
    return open_tab(survey)
