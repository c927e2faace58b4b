"""The string sheet: looking along strings, and correcting them."""

from playwright.sync_api import expect

SHOWN = ".string[data-shown=true]"


def strings(reader, tower=0):
    return reader.tower_contents(reader.towers()[tower].id).strings


def looked(reader, tower=0):
    return [string.looked_by for string in strings(reader, tower)]


def test_one_key_vouches_only_for_what_was_shown_and_brings_the_next_tower(tab, reader):
    tab.hold("/strip")
    tab.click("Towers", "Strings")
    expect(tab.page.locator(".string")).to_have_count(2)
    tab.press("y")
    tab.shows(".said", "Nothing was decided. Left out: 2 strings not yet on show")
    tab.page.set_viewport_size({"width": 1366, "height": 540})
    tab.press("f")
    tab.mend()
    expect(tab.page.locator(SHOWN)).to_have_count(1)
    tab.press("y")
    assert looked(reader) == ["ann", ""]
    expect(tab.page.locator(SHOWN)).to_have_count(2)
    tab.hold("/strip")
    tab.press("y")
    tab.shows(".position", "2 of 4")
    tab.shows(".uncleared", "Tower A is still not cleared. No count of its strings is given")
    tab.mend()
    assert (looked(reader), set(looked(reader, 1))) == (["ann", "ann"], {""})
    assert {finding.status for finding in reader.findings()} == {"unreviewed"}
    tab.click("Its count…")
    tab.type("1")
    expect(tab.page.locator(".uncleared")).to_have_count(0)
    assert [tower.expected for tower in reader.towers()[:2]] == [1, None]
    tab.press("u u")
    assert looked(reader) == ["ann", ""]

    reader.count_discs(reader.towers()[0], strings(reader)[1].key, 9)
    tab.page.locator(".string").last.scroll_into_view_if_needed()
    expect(tab.page.locator(".string").last).to_have_attribute("data-shown", "true")
    tab.press("y")
    tab.shows("dialog", "has changed since you saw it")
    expect(tab.button("Override with mine")).to_have_count(0)


def test_a_string_is_named_counted_and_drawn_on(open_tab, survey, reader):
    tab = open_tab(survey, touch=True)
    tab.click("Towers", "Strings")
    first = tab.page.locator(".string").first
    tab.hit(first.locator(".name"))
    tab.type("<b>sunny</b>")
    tab.shows(".string >> nth=0", "<b>sunny</b>")
    tab.click("Correct the count: no count")
    tab.type("0")
    tab.shows("dialog [role=alert]", "from 1 to")
    tab.press("Backspace")
    tab.type("10")
    string = strings(reader)[0]
    assert (string.name, string.discs, string.looked_by) == ("<b>sunny</b>", 10, "")

    tab.hit(first.locator(".cell").first)
    tab.press("Enter")
    assert len(reader.findings()) == 4
    first.locator(".cell").first.focus()
    tab.press("ArrowRight Enter")
    tab.click("flashover", within="dialog")
    (drawn,) = reader.findings(status="confirmed")
    x1, _, x2, _ = drawn.sightings[0].box
    assert x1 < sum(string.strips[0].cells[1].box[::2]) / 2 < x2
    tab.click(f"Finding {drawn.id}: flashover, confirmed")
    tab.shows(".whereabouts", "<b>sunny</b>")
