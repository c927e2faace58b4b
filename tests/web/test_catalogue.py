"""Choosing a defect from the catalogue, and signing off components."""

from playwright.sync_api import expect


def test_a_few_letters_or_a_code_choose_an_entry_and_decide_nothing_else(tab, reader):
    first = reader.findings()[0].id
    for typed, label in (("sli", "slipped damper"), ("stl1", "rusty member"), ("bird n", "nest")):
        tab.press("l")
        tab.type(typed)
        assert (reader.finding(first).label, reader.finding(first).status) == (label, "unreviewed")
    tab.press("l Enter")
    tab.type("zzz")
    tab.shows("dialog", "The catalogue has no such defect")
    tab.type("", "Escape")
    tab.press("d l")
    tab.type("missing bo")
    tab.press("ArrowRight Enter")
    (drawn,) = reader.findings(status="confirmed")
    assert (drawn.label, drawn.suggested) == ("missing bolt", "high")


def test_a_pole_is_signed_off_by_its_components(tab, reader):
    tab.click("Towers", "Count of strings…")
    tab.type("0")
    tab.press("s")
    expect(tab.button("I looked these over")).to_be_disabled()
    for name in ("Pole", "Vegetation"):
        tab.hit(tab.page.get_by_role("checkbox", name=name, exact=True))
    tab.click("I looked these over")
    tower = reader.towers()[0]
    assert (tower.coverage, tower.signed_for) == ("seen", {"pole": "ann", "vegetation": "ann"})
