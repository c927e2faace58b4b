"""What the survey's record knows, as the page shows it: over years, copies and removals."""

import csv
import shutil

import pytest
from flown import CHIP, STRING, shoot
from playwright.sync_api import expect

import linepatrol

NOTES = ".notes"
PLACE = {"circuit": "I", "phase": "L1", "position": "top"}


@pytest.fixture
def next_year(survey, reader, painted_model, tmp_path):
    """It carries finding 1 as critical, at disc 4. Its own finding has no place named yet."""
    reader.decide(reader.finding(1), status="confirmed", severity="critical", disc=4, **PLACE)
    linepatrol.carry_over(survey, later := tmp_path / "later")
    shoot(tmp_path / "again/1.jpg", [STRING, CHIP], 1, -12, 365 * 86_400)
    return linepatrol.inspect(tmp_path / "again", later, painted_model)


def test_photos_are_taken_out_after_a_word_on_their_confirmed_findings_and_put_back(tab, reader):
    def out():
        return [photo.id for photo in reader.photos("removed")]

    reader.confirm(reader.finding(1), severity="critical")
    tab.click("Photos", "Take out")
    tab.shows(NOTES, "This photo is taken out")
    expect(tab.button("Checked")).to_be_disabled()
    assert out() == [4]
    tab.click("Undo")
    tab.choose("Which photos", "all")
    tab.tick("photo", 1, 5)
    tab.click("Take out")
    tab.shows("dialog", "1 confirmed finding, and 1 still to review")
    tab.shows("dialog", "Finding 1: broken at tower A")
    assert out() == []
    tab.click("Take out anyway")
    assert (out(), [finding.id for finding in reader.findings()]) == ([1, 5], [3, 4])
    tab.choose("Which photos", "removed")
    tab.shows(".count", "2 photos")
    tab.click("All", "Put back")
    assert (out(), reader.finding(1).severity) == ([], "critical")


def test_a_dropped_file_that_cannot_be_read_is_taken_out_and_the_survey_is_final(
    open_tab, server, survey, reader, painted_model
):
    api, client = f"/api/surveys/{server.open(survey)}", server.client
    reader.reject(reader.findings())
    drop = client.post(f"{api}/drops", json={"files": [["cut.jpg", 4, 0]]}).json()
    client.put(f"{api}/drops/{drop['numbers'][0]}", content=b"\xff\xd8\xff\xe0")
    assert linepatrol.inspect(drop["folders"], survey, painted_model).is_draft
    for path in (*drop["folders"], "cut.jpg", str(reader.photos()[0].path)):
        asked = {"who": "ann", "paths": [path], "removed": True}
        assert client.post(f"{api}/files/removal", json=asked).status_code == 400
    tab = open_tab(survey)
    tab.click("1 file not inspected", "1 could not be read", "Take out cut.jpg")
    tab.shows(".outcomes", "Inspected 6 of 6 photos")
    assert not reader.contents().is_draft
    tab.click("Put back cut.jpg")
    tab.shows(".standing", "1 file not inspected")
    tab.click("Undo")
    tab.shows(".outcomes tr:has-text('cut.jpg')", "taken out")
    assert not reader.contents().is_draft


def test_a_finding_pairs_with_a_carried_defect_and_parts_from_it(open_tab, next_year, reader):
    order, (own,) = reader.finding(1).string, next_year.findings
    with linepatrol.open_survey(next_year.folder) as later:
        later.decide(later.finding(own.id), **PLACE)
    linepatrol.repair(next_year.folder, order, on="2025-07-01")
    tab = open_tab(next_year.folder)
    tab.shows(NOTES, "Seen again after repair on 1 Jul 2025")
    expect(tab.page.locator(".row .flag")).to_have_count(1)
    tab.fill("Disc", "4")
    tab.press("Enter")
    tab.shows(".said", f"Finding {own.id} is the defect of survey, work order {order}")
    tab.shows(NOTES, f"Seen again: the defect of survey, work order {order}")
    tab.click("Unreview")
    tab.shows(".said", "stays confirmed")
    tab.shows(".caption", "confirmed, critical")
    tab.click("Split off")
    tab.shows(".said", f"Work order {order} of survey is on its own again")
    expect(tab.page.locator(".row")).to_have_count(1)
    expect(tab.page.locator(".again")).to_have_count(0)
    tab.click("See all strings of tower A")
    tab.shows(".strings", "Left open by survey")


def test_a_likely_pair_is_asked_about_before_it_becomes_a_second_order(open_tab, next_year, reader):
    def standing():
        with linepatrol.open_survey(next_year.folder) as later:
            (finding,) = later.findings()
            is_new = bool(later.findings(new=True))
            return finding.status, finding.severity, finding.string == order, is_new

    order, tab = reader.finding(1).string, open_tab(next_year.folder)
    tab.shows(NOTES, f"Is this the defect that survey found?Work order {order}")
    tab.click("All", "Confirm")
    tab.shows(".said", "left out, since an earlier survey may have the same defect")
    tab.row("broken")
    tab.press("2")
    assert standing() == ("unreviewed", "", False, True)
    tab.click("Another defect", within="dialog")
    assert standing() == ("confirmed", "high", False, True)
    tab.press("u u r c")
    tab.click("Same defect", within="dialog")
    assert standing() == ("confirmed", "critical", True, False)
    tab.choose("Filter by age", "new")
    tab.shows(".count", "0 findings")


def test_two_surveys_are_compared_with_pictures_and_links(open_tab, next_year, survey):
    tab = open_tab(next_year.folder)
    for folder, words in ((next_year.folder, "That is this survey"), (survey, "Tower A")):
        tab.click("Compare", "Choose the earlier survey…")
        tab.fill("Path", str(folder))
        tab.click("Go", "Open this survey")
        tab.shows("main", words)
    tab.hit(tab.page.locator(".tile", has_text="unmatched"))
    expect(tab.page.locator(".card", has_text="not seen again")).to_have_count(0)
    tab.page.locator(".card img").evaluate_all("all => Promise.all(all.map(it => it.decode()))")
    tab.click(f"Open finding {next_year.findings[0].id}")
    tab.shows(".caption", f"Finding {next_year.findings[0].id}")


def test_a_clash_shows_and_a_box_moved_onto_another_leads_to_that_finding(
    open_tab, survey, reader, tmp_path
):
    with linepatrol.open_survey(shutil.copytree(survey, tmp_path / "copy"), who="cy") as copy:
        copy.reject(copy.finding(1))
    reader.confirm(reader.finding(1))
    linepatrol.merge(survey, tmp_path / "copy")
    first = reader.finding(1).sightings[0]
    x1, y1, x2, y2 = first.box
    (drawn,) = reader.draw(first.photo, (x1 - 14, y1, x2 - 14, y2), "broken").findings
    tab = open_tab(survey)
    tab.choose("Filter by status", "any")
    tab.row(f"#{drawn}")
    tab.press("b ArrowRight ArrowRight ArrowRight Enter")
    tab.shows(".said", f"Finding {drawn} is now part of finding 1")
    tab.shows(NOTES, "Reviewers differ on its status (bo: confirmed; cy: rejected)")
    tab.shows(".count", "4 findings")
    tab.click("Undo")
    tab.shows(".count", "5 findings")


def test_a_sign_off_beside_photos_marked_unfit_is_a_conflict_and_a_lapse_says_why(tab, reader):
    tab.click("Towers")
    marked = reader.judge(reader.photos(tower=reader.towers()[0].id), False)
    tab.click("Sign off", "I saw every string")
    tab.shows("dialog", "2 photos marked unfit")
    tab.click("Keep theirs")
    assert reader.towers()[0].signed_by is None
    reader.undo(marked)
    tab.click("Towers", "Sign off", "I saw every string", "Its photos", "Can't be judged", "Towers")
    tab.shows(NOTES, "The sign-off by ann has lapsed: a photo has been marked unfit since")


def test_a_repair_names_its_order_and_a_returned_workbook_is_one_decision(
    tab, survey, reader, tmp_path
):
    def read_workbook():
        tab.click("Read its workbook…")
        tab.fill("Path", str(tmp_path))
        tab.click("Go", "back.csv")

    def standing():
        return [(f.status, bool(f.repair.day)) for f in reader.findings_by_id([1, 3])]

    tab.click("All", "Confirm", "Go on with finding 1", "Mark repaired…")
    first, other = (reader.finding(number).string for number in (1, 3))
    tab.page.get_by_label("Repaired on").fill("2025-05-31")
    tab.click("Mark as repaired")
    tab.shows("dialog [role=alert]", "a photo of 1 Jun 2025 shows the defect")
    assert standing() == [("confirmed", False)] * 2
    tab.page.get_by_label("Repaired on").fill("2025-07-01")
    tab.click("Mark as repaired")
    tab.shows(".said", f"Work order {first} at A: repaired on 1 Jul 2025")
    tab.click("Reopen", "Export")

    linepatrol.export(survey, back := tmp_path / "back.csv")
    rows = list(csv.DictReader(back.read_text("utf-8-sig").splitlines()))
    with back.open("w", newline="", encoding="utf-8") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        writer.writerows(r | {"repaired_on": "2025-07-01"} for r in rows if r["tower"] == "A")
    read_workbook()
    tab.shows("#returned", f"Work order {other} at A: repaired")
    tab.shows("#returned", f"work order {first} at A stays open: ann reopened it")
    assert standing() == [("confirmed", False), ("confirmed", True)]
    tab.click("Undo")
    tab.shows(".said", "Undone: back.csv changed 1 work order")
    expect(tab.page.locator("#returned")).not_to_contain_text(other)
    assert standing() == [("confirmed", False)] * 2

    linepatrol.repair(survey, other, on="2025-07-01")
    read_workbook()
    tab.shows("#returned", "back.csv changed 0 work orders")
    expect(tab.page.locator(".said")).to_be_empty()


def test_an_unfinished_run_is_a_draft_on_every_screen(open_tab, survey, inspected, painted_model):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        linepatrol.inspect(inspected.parent / "in", survey, painted_model, on_progress=stop)
    tab = open_tab(survey)
    tab.click("All", "Reject", "Export")
    tab.shows(".standing", "Draft: inspection unfinished")
    tab.shows("main", "With an inspection unfinished, everything is marked as a draft")


def test_a_survey_made_again_under_a_deleted_ones_name_is_another(
    tab, server, survey, inspected, painted_model, tmp_path
):
    def pictures():
        return set(tab.page.locator("img").evaluate_all("all => all.map(it => it.src)"))

    def delete():
        shutil.rmtree(survey.rename(tmp_path / "bin"))  # the server may be writing its report

    before, old = pictures(), f"/api/surveys/{server.open(survey)}"
    tab.click("Reject")
    delete()
    linepatrol.inspect(inspected.parent / "in/3.jpg", survey, painted_model)
    tab.click("Confirm")
    tab.shows("[role=alert]", "has been moved, deleted or replaced")
    tab.click("Surveys", "Open survey")
    tab.shows(".tally", "0 of 1 reviewed")
    expect(tab.button("Undo")).to_be_disabled()
    assert pictures()
    assert before.isdisjoint(pictures())
    assert server.client.get(f"{old}/overview").status_code == 400
    shutil.copytree(survey, backup := tmp_path / "backup")
    tab.click("Confirm")
    with linepatrol.open_survey(survey) as made:
        assert made.finding(1).status == "confirmed"

    delete()
    backup.rename(survey)  # a copy has the same identity
    tab.click("Surveys", "Open survey")
    tab.shows(".tally", "0 of 1 reviewed")
