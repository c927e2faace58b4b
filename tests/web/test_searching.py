"""Finding more like the confirmed findings of a label, on the page."""

import pytest
from alike import DECOY, NEST, stand_in, with_things
from flown import STRING, shoot
from playwright.sync_api import expect

import linepatrol
from linepatrol.survey.pipeline.describing import Backbone, Features
from linepatrol.survey.store.searches import photos_to_search

BOX = (100, 40, 220, 160)


@pytest.fixture
def survey(tmp_path, painted_model, monkeypatch):
    """A drawn nest, three more and five decoys. It has its features, so it needs no network."""
    for n, colours in enumerate([*[NEST] * 4, *[DECOY] * 5]):
        pixels = with_things([STRING], (colours, (100 + 50 * n, 40, 220 + 50 * n, 160)))
        shoot(tmp_path / f"in/{n}.jpg", [], 300 * n, -12, 400 * n, pixels=pixels)
    monkeypatch.setattr(painted_model, "detector", lambda _: linepatrol.Detections.of())
    folder = linepatrol.inspect(tmp_path / "in", tmp_path / "survey", painted_model).folder
    stand_in(monkeypatch)
    with linepatrol.open_survey(folder) as opened, opened.reading() as db:
        Features(folder, Backbone()).fill(photos_to_search(db), lambda _: None)
    with linepatrol.open_survey(folder) as opened:
        opened.draw(opened.photos_by_id([1])[0], BOX, "nest")
    return folder


def test_a_click_lists_proposals_and_each_decision_sharpens_them(tab, reader):
    tab.click("Find more like these")
    tab.shows(".search", "8 proposals to review")
    rows = tab.page.locator(".entry")
    expect(rows).to_have_count(8)
    tab.click("Confirm")
    tab.shows(".search", "from 2 examples")
    before = reader.findings(status="unreviewed")
    tab.hit(rows.nth(3))
    tab.click("Reject")
    tab.shows(".search", "1 rejected")
    after = reader.findings(status="unreviewed")
    assert [finding.id for finding in after[:2]] == [finding.id for finding in before[:2]]
    assert after[-1].score < before[-1].score - 0.02
    tab.click("Stop searching")
    expect(tab.page.locator(".search")).to_have_count(0)


def test_a_search_with_no_example_says_what_to_do(tab):
    tab.click("Reject", "Find more like these")
    tab.shows(".search", "Draw or confirm one first")
