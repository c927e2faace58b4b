"""Nothing is decided that the user did not mean."""

from playwright.sync_api import expect


def test_typing_decides_nothing_in_a_field_or_just_after_it(tab, reader):
    tab.click("Confirm")
    tab.hit(tab.field("Note"))
    tab.page.keyboard.type("Cracked.\nReplace soon")
    tab.hit(tab.field("Circuit"))
    tab.page.keyboard.type("II\n or r")
    tab.page.keyboard.press("Escape")
    tab.page.keyboard.type("r")
    tab.settle()
    finding = reader.finding(1)
    assert (finding.status, finding.note) == ("confirmed", "Cracked.\nReplace soon")
    assert finding.circuit == "II or r"
    tab.pause()
    tab.press("r")
    assert reader.finding(1).status == "rejected"


def test_all_selects_only_what_the_filter_lists_and_text_waits_meanwhile(tab, reader):
    tab.choose("Filter by label", "flashover")
    tab.click("Finding 1")
    tab.row("#2")
    tab.click("All")
    expect(tab.field("Note")).to_be_disabled()
    tab.click("Reject")
    assert [reader.finding(n).status for n in (1, 2)] == ["unreviewed", "rejected"]


def test_a_label_goes_to_the_new_box_which_is_saved_only_once_it_is_drawn(tab, reader):
    before = reader.overview().last_step
    tab.click("Draw missed")
    tab.choose("Label", "nest")
    expect(tab.button("Save box")).to_be_disabled()
    tab.press("Enter")
    assert reader.overview().last_step == before
    tab.drag((40, 80), (140, 160))
    tab.click("Save box")
    assert [reader.finding(n).label for n in (1, 5)] == ["broken", "nest"]

    tab.click("Photos", "Draw missed")
    tab.choose("Label of the box", "nest")
    tab.click("Checked")
    assert len(reader.findings()) == 5


def test_the_key_for_a_sign_off_gives_the_facts_first(tab, reader):
    reader.judge(reader.photos_by_id([5]), False)
    before = reader.overview().last_step
    tab.click("Towers")
    tab.hit(tab.page.locator(".entry b").get_by_text("C", exact=True))
    tab.press("s")
    tab.shows("dialog", "No photo can be judged at C.")
    assert reader.overview().last_step == before
