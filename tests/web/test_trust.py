"""The page's rules, in Chromium, with two tabs and with slow and failed saves."""

import pytest
from playwright.sync_api import expect

UNSAVED = ".unsaved"


def statuses(reader):
    return [reader.finding(number).status[0] for number in (1, 2, 3, 4)]


def test_a_second_press_overrides_nothing_and_the_other_change_is_shown(tab, open_tab, survey):
    other = open_tab(survey)
    other.fill("Reviewer", "cy")
    other.click("critical")
    tab.press("r r r")
    tab.shows("dialog", "Finding 1 is now confirmed, severity critical")
    tab.shows("dialog", "cy, ")
    tab.press("Enter")
    expect(tab.button("critical")).to_have_attribute("aria-pressed", "true")
    other.click("low")
    tab.press("r")
    tab.click("Override with mine")
    other.click("Undo")
    other.shows("dialog", "Finding 1 is now rejected")
    other.click("Keep theirs")
    other.shows(".caption", "rejected")


def test_each_kind_of_decision_is_refused_when_stale(tab, reader):
    def box():
        tab.click("Adjust box")
        tab.drag((20, 80), (90, 150))
        tab.click("Save box")

    def note():
        tab.fill("Note", "mine")
        tab.press("Escape")

    def ticked(action):
        tab.tick("finding", 1, 3)
        tab.click(action)

    attempts = [
        lambda: tab.choose("Label", "nest"),
        lambda: tab.click("Split off"),
        lambda: ticked("Join selected"),
        lambda: ticked("Confirm"),
        box,
        note,
    ]
    for number, attempt in enumerate(attempts):
        step = reader.decide(reader.finding(1), note=f"theirs {number}").step
        attempt()
        tab.shows("dialog", f"theirs {number}")
        tab.click("Keep theirs")
        assert reader.overview().last_step == step
        if attempt in (box, note):
            tab.click("Discard")

    reader.reject(reader.finding(3))
    tab.click("All", "Confirm", "Only the 3 others")
    assert statuses(reader) == ["c", "c", "r", "c"]

    tab.click("Photos")
    reader.move(reader.photos("no finding")[0], "D")
    tab.click("Move…", "A")
    tab.shows("dialog", "Moved to D")
    tab.click("Keep theirs", "Towers")
    reader.count_strings(reader.towers()[0], 9)
    tab.click("Sign off", "I saw every string")
    tab.shows("dialog", "9 strings")


def test_a_note_whose_save_fails_outlasts_clicks_successes_and_a_reload(tab, reader):
    tab.fail()
    tab.fill("Note", "cracked")
    tab.click("Next")
    tab.shows("[role=alert]", "The note of finding 1 is not saved")
    tab.mend()
    tab.click("Confirm")
    tab.shows(UNSAVED, "cracked")
    tab.reload()
    tab.click("Show")
    expect(tab.field("Note")).to_have_value("cracked")
    tab.click("Save now")
    expect(tab.page.locator(UNSAVED)).to_have_count(0)
    assert [reader.finding(number).note for number in (1, 2)] == ["cracked", ""]

    tab.fill("Disc", "third")
    tab.press("Enter")
    tab.shows("[role=alert]", "A disc is a number")
    expect(tab.field("Disc")).to_have_value("third")


def test_a_note_and_a_rating_that_both_fail_are_both_saved_later(tab, reader):
    tab.fail()
    tab.fill("Note", "cracked")
    tab.click("high")
    tab.mend()
    tab.reload()
    tab.shows(UNSAVED, "(and 1 more)")
    tab.click("Save now")
    expect(tab.page.locator(UNSAVED)).to_have_count(0)
    assert (reader.finding(1).note, reader.finding(1).severity) == ("cracked", "high")


def test_each_quick_undo_takes_a_decision_back(tab, reader):
    tab.press("c c c c")
    tab.hold()
    tab.press("u u u")
    tab.mend()
    expect(tab.page.locator(".tally")).to_contain_text("1 of 4 reviewed")
    assert statuses(reader) == ["c", "u", "u", "u"]


def test_an_unsaved_box_is_kept_when_left_and_saved_by_a_decision(tab, reader):
    tab.click("Draw missed")
    tab.drag((40, 80), (140, 160))
    tab.row("#3")
    tab.shows(UNSAVED, "The box drawn on in/1.jpg")
    tab.fail()
    tab.click("Save now")
    tab.shows("[role=alert]", "is not saved")
    tab.mend()
    tab.reload()
    tab.click("Show", "Save box")
    assert reader.finding(5).sightings[0].photo.id == 1

    tab.row("#3")
    before = reader.finding(3).sightings[0].box
    tab.click("Adjust box")
    tab.drag((40, 80), (140, 160))
    tab.click("Confirm")
    assert (reader.finding(3).status, reader.finding(3).sightings[0].box != before) == (
        "confirmed",
        True,
    )


@pytest.mark.parametrize("is_slow", [False, True], ids=["quick", "slow"])
def test_clicks_from_top_to_bottom_go_to_one_finding(tab, reader, is_slow):
    if is_slow:
        tab.hold()
    tab.click("Confirm", "high")
    tab.fill("Note", "cracked")
    tab.click("Next")
    tab.fill("Note", "a bird")
    tab.click("Reject")
    tab.mend()
    assert [(f.status, f.severity, f.note) for f in reader.findings()][:3] == [
        ("confirmed", "high", "cracked"),
        ("rejected", "", "a bird"),
        ("unreviewed", "", ""),
    ]


def test_keys_during_a_slow_save_go_to_the_finding_on_show_and_a_failed_one_stays(tab, reader):
    tab.hold()
    tab.press("c c 1")
    tab.shows(".said", "Saving")
    tab.mend()
    tab.shows(".caption", "Finding 2")
    assert (statuses(reader), reader.finding(1).severity) == (["c", "u", "u", "u"], "critical")
    tab.fail()
    tab.press("r")
    tab.shows("[role=alert]", "Not saved")
    tab.shows(".caption", "Finding 2")
    tab.mend()
    tab.click("Save now")
    assert statuses(reader) == ["c", "r", "u", "u"]


def test_a_slow_save_does_not_take_the_field_from_under_a_note(tab, reader):
    tab.hold()
    tab.press("c n")
    tab.page.keyboard.type("half ")
    tab.mend()
    tab.type("cracked", "Escape")
    assert (statuses(reader), reader.finding(1).note) == (["c", "u", "u", "u"], "half cracked")


def test_a_double_click_decides_once_and_no_button_moves(tab, reader):
    def places():
        script = "all => all.map(it => JSON.stringify(it.getBoundingClientRect()))"
        fixed = "nav button, .tools button, .buttons button, .panel .pairs button, textarea, .row"
        return tab.page.locator(f"{fixed}, footer > button").evaluate_all(script)

    before = places()
    tab.button("Confirm").dblclick(delay=60)
    tab.settle()
    tab.tick("finding", 2, 3)
    assert places() == before
    tab.button("Reject").dblclick(delay=60)
    tab.settle()
    assert statuses(reader) == ["c", "r", "r", "u"]
    tab.button("Undo").dblclick(delay=60)
    tab.settle()
    assert statuses(reader) == ["c", "u", "u", "u"]
    tab.fail()
    tab.fill("Note", "long " * 60)
    tab.row("#4")
    tab.shows(UNSAVED, "long")
    assert places() == before


def test_a_selection_is_counted_and_cleared_and_a_move_takes_what_it_names(tab, reader):
    tab.click("Photos")
    tab.choose("Which photos", "all")
    tab.tick("photo", 3)
    tab.row("5.jpg")
    tab.click("Range")
    tab.shows(".count", "3 selected")
    tab.shows(".caption", "go to the 3 selected photos")
    tab.click("Move…")
    tab.shows("dialog h2", "Move 3 selected photos to")
    tab.click("D")
    tab.shows(".count", "6 photos")
    tab.row("6.jpg")
    tab.click("Move…")
    tab.shows("dialog h2", "Move this photo to")
    tab.click("A")
    assert [photo.tower for photo in reader.photos()] == ["A", "A", "D", "D", "D", "A"]


def test_no_rating_goes_to_the_finding_on_show_after_a_bulk_decision_or_a_drawing(tab, reader):
    tab.click("critical")
    tab.tick("finding", 2)
    tab.tick("finding", 3)
    tab.click("Confirm")
    low = tab.page.get_by_role("button", name="low").first
    expect(low).to_be_disabled()
    tab.click("Go on with finding 1")
    expect(low).to_be_enabled()
    tab.click("Draw missed")
    tab.drag((40, 80), (140, 160))
    expect(low).to_be_disabled()
    tab.click("Save box", "low")
    assert [reader.finding(n).severity for n in (1, 2, 5)] == ["critical", "", "low"]


def test_undoing_a_bulk_decision_fills_the_list_again(tab):
    tab.click("All", "Reject", "Towers", "Findings", "Undo")
    tab.shows(".count", "4 findings")


def test_joining_splitting_and_undoing_by_button(tab, reader):
    def survey():
        return [(f.id, f.string, f.phase, f.status, f.severity) for f in reader.findings()]

    first = survey()
    tab.row("#3")
    tab.fill("Phase", "L2")
    tab.click("critical")
    tab.tick("finding", 1, 3)
    tab.click("Join selected")
    tab.shows(".panel", "Seen in 2 views")
    tab.click("Split off")
    assert [reader.finding(number).phase for number in (1, 2, 3)] == ["", "", "L2"]
    tab.click("Undo")
    tab.shows(".said", "Undone: Finding 1: split into 1 and 3")
    tab.click("Undo")
    expect(tab.page.locator(".row")).to_have_count(4)
    tab.click("Draw missed")
    tab.drag((40, 80), (140, 160))
    tab.click("Save box", "Undo")
    tab.row("#1")
    tab.fill("Circuit", "II")
    tab.row("#4")
    tab.click("Confirm")
    tab.tick("finding", 3, 4)
    tab.click("low")
    assert [reader.finding(number).severity for number in (3, 4)] == ["critical", "low"]
    tab.reload()
    tab.click(*["Undo"] * 5)
    assert survey() == first
    expect(tab.button("Undo")).to_be_disabled()


def test_a_photo_moved_away_and_back_doubles_no_finding(tab, reader):
    tab.tick("finding", 1, 3)
    tab.click("Join selected", "Open photo", "Move…", "D", "Move…", "A")
    assert [len(finding.sightings) for finding in reader.findings()] == [2, 1, 1]


def test_back_and_reload_keep_the_place(tab):
    tab.choose("Filter by label", "broken")
    tab.click("Next", "Confirm")
    tab.reload()
    tab.shows(".caption", "Finding 3")
    tab.click("See all strings of tower A", "Its photos", "Next")
    tab.reload()
    tab.shows(".caption", "2.jpg")
    for place in ("A string with no place", "Finding 3"):
        tab.page.go_back()
        tab.shows(".desk", place)
    expect(tab.page.get_by_label("Filter by label")).to_have_value("broken")
    tab.click("Refresh")
    tab.shows(".count", "2 findings")


def test_overruling_a_verdict_leaves_photos_and_audit_whole(tab, reader):
    for screen in ("Photos", "Audit"):
        tab.click(screen, "Can't be judged")
        tab.shows(".panel", "marked as unfit")
        tab.click("Can be judged")
        expect(tab.page.locator("#viewer img").first).to_be_visible()
        assert sum(photo.judgeable is True for photo in reader.photos()) == 1
        tab.click("Use the program's verdict")
    assert {photo.judgeable for photo in reader.photos()} == {None}


def test_a_tower_shows_its_findings_and_many_are_counted_and_signed_off_at_once(tab, reader):
    tab.click("Towers", "Strings")
    expect(tab.page.locator(".string")).to_have_count(2)
    tab.click("Confirm", within="[aria-label='Finding 2']")
    tab.shows(".caption", "needs a crew")
    tab.click("Mark repaired…", "Mark as repaired")
    assert reader.finding(2).repair.day
    tab.click("Undo")
    assert (reader.finding(2).repair.day, statuses(reader)) == (None, ["u", "c", "u", "u"])

    tab.click("All", "Count of strings…")
    tab.fill("Strings that it has", "1000")
    tab.click("Save the count")
    tab.shows("dialog [role=alert]", "from 0 to 999")
    tab.fill("Strings that it has", "12")
    tab.click("Save the count", "All", "Sign off")
    tab.shows("dialog", "off the list to fly again: A")
    tab.click("I saw every string")
    tab.shows(".said", "3 towers: signed off for insulator (1 with no photo")
    assert [(t.expected, t.signed_by) for t in reader.towers()] == [*[(12, "ann")] * 3, (12, None)]
    tab.click("Undo", "Undo")
    assert {(tower.expected, tower.signed_by) for tower in reader.towers()} == {(None, None)}
