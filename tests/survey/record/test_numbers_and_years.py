"""Work orders keep their names from year to year, and no name is used again."""

from datetime import date

import pytest
from flown import CHIP, tower_list
from pypdf import PdfReader

import linepatrol

OTHER_CHIP = ("broken", (600, 240, 640, 280))
FAR = 2_700_000


def orders(survey):
    return sorted((d.tower.title, d.work_order) for d in survey.defects)


@pytest.mark.parametrize("is_carried_first", [True, False])
def test_a_carried_order_keeps_its_name_and_no_other_gets_it(crew, critical, is_carried_first):
    crew.shoot("2026/chip", CHIP, at=300, year=2026)
    if is_carried_first:
        crew.carry()
    crew.inspect("2026", "new")
    if not is_carried_first:
        crew.carry()
    (a, carried), (b, own) = orders(crew.confirm("new"))
    assert (a, b, carried) == ("A", "B", critical.work_order)
    assert own != carried
    assert crew.repair("new", carried, on="2026-07-01").towers == {carried: "A"}
    with pytest.raises(linepatrol.InputError, match="no work order"):
        crew.repair("old", own)


def test_a_confirmed_finding_takes_last_years_name_and_its_own_still_finds_it(crew, critical):
    crew.shoot("2026/again", CHIP, year=2026)
    crew.inspect("2026", "new")
    (own,) = crew.confirm("new", disc=3).findings
    assert orders(crew.carry()) == [("A", critical.work_order)]
    assert crew.repair("new", own.work_order).changed == [critical.work_order]


def test_the_command_says_which_tower_it_closed(crew, critical, command):
    crew.carry()
    said = command("repair", "new", critical.work_order.lower(), "--on", "2025-07-01")
    assert f"Work order {critical.work_order} at A: repaired." in said


def test_an_order_lasts_through_three_years_of_renamed_towers(crew, critical):
    for year, names, before in ((2026, "12", "old"), (2027, "BA", "2026 survey")):
        crew.shoot(f"{year}/sound", year=year)
        crew.inspect(str(year), f"{year} survey", towers=names)
        (defect,) = crew.carry(before, f"{year} survey").defects
        assert (defect.tower.title, defect.tower.state) == (names[0], "needs a crew")
        assert (defect.work_order, defect.due) == (critical.work_order, critical.due)
        assert (defect.carried_from, defect.first_seen) == ("old", date(2025, 6, 1))
    assert orders(crew.carry("old", "2027 survey")) == [("B", critical.work_order)]


def test_a_repair_in_the_second_year_holds_when_the_first_is_carried_into_the_third(crew, critical):
    crew.carry("old", "second")
    crew.repair("second", critical.work_order, on="2025-07-10")
    assert orders(crew.carry("old", "third")) == [("A", critical.work_order)]
    assert not crew.carry("second", "third").defects
    assert not crew.carry("old", "third").defects
    linepatrol.reopen(crew.home / "third", critical.work_order)
    assert orders(crew.carry("second", "third")) == [("A", critical.work_order)]


def test_a_defect_outlasts_a_year_whose_list_lacks_its_tower(crew, critical):
    crew.shoot("2026/b", at=300, year=2026)
    crew.inspect("2026", "second", towers=crew.listing("B", first=300))
    assert orders(crew.carry("old", "second")) == [("A", critical.work_order)]
    crew.shoot("2027/c", year=2027)
    crew.inspect("2027", "third", towers="12")
    third = crew.carry("second", "third")
    assert orders(third) == [("1", critical.work_order)]
    assert [tower.title for tower in third.towers] == ["1", "2"]


@pytest.mark.parametrize("is_carried_first", [True, False])
@pytest.mark.parametrize("names", ["BA", "BC"])
def test_a_defect_stays_at_its_position_when_towers_are_renumbered(
    crew, critical, names, is_carried_first
):
    crew.shoot("2026/a", year=2026)
    crew.shoot("2026/b", at=300, year=2026)
    if is_carried_first:
        crew.carry()
    inspected = crew.inspect("2026", "new", towers=names)
    new = inspected if is_carried_first else crew.carry()
    assert orders(new) == [("B", critical.work_order)]
    assert {t.title: t.state for t in new.towers} == {
        "B": "needs a crew",
        names[1]: "no defect seen",
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [("site", "list"), ("list", "site"), ("site", "site"), ("folder", "list"), ("list", "folder")],
)
def test_a_tower_is_reached_by_position_however_it_is_named(crew, before, after):
    given = {
        "list": {},
        "site": {"towers": None},
        "folder": {"towers": None, "towers_from_folders": True},
    }
    crew.shoot("2025/mast 7/a", CHIP, at=300)
    crew.inspect(**given[before])
    (was,) = crew.confirm().findings
    crew.shoot("2026/mast 1/b", year=2026)
    here = crew.shoot("2026/mast 2/c", at=305, year=2026)
    crew.inspect("2026", "new", **given[after])
    new = crew.carry()
    (defect,), (photo,) = new.defects, (one for one in new.outcomes if one.path == here)
    assert (defect.work_order, defect.tower_id) == (was.work_order, photo.tower_id)
    assert len(new.towers) == 2


def test_a_defect_goes_along_to_the_tower_that_a_person_moved_its_photo_to(crew, critical):
    crew.carry()
    with crew.open() as survey:
        survey.move(survey.photos(), "B")
    crew.shoot("2026/a", year=2026)
    crew.inspect("2026", "new", towers="12")
    assert orders(crew.carry()) == [("2", critical.work_order)]


@pytest.mark.parametrize("leaving", [0, 1])
def test_an_orders_name_stays_at_its_tower_when_a_part_of_it_is_moved(crew, leaving):
    crew.shoot("2025/a", CHIP, ground=1)
    crew.shoot("2025/b", OTHER_CHIP, ground=1)
    crew.inspect()
    (name,) = {finding.work_order for finding in crew.confirm().findings}
    with crew.open() as survey:
        move = survey.move(survey.photos()[leaving], "B")
        (a, stayed), (b, left) = apart = orders(survey.contents())
        assert (a, b, stayed) == ("A", "B", name)
        assert left != name
        assert orders(crew.carry()) == apart
        survey.undo(move)
        assert orders(survey.contents()) == [("A", name)] * 2


@pytest.mark.parametrize("rejected", [1, 2])
def test_an_order_keeps_its_name_when_one_of_its_findings_is_rejected(crew, rejected):
    crew.shoot("2025/a", CHIP, OTHER_CHIP)
    crew.inspect()
    (name,) = {finding.work_order for finding in crew.confirm().findings}
    with crew.open() as survey:
        survey.reject(survey.finding(rejected))
    assert orders(crew.read()) == orders(crew.carry()) == [("A", name)]


@pytest.mark.parametrize("sent_from", ["old", "new"])
def test_a_workbook_is_taken_after_its_carried_order_has_been_paired(crew, critical, sent_from):
    crew.shoot("2026/again", CHIP, year=2026)
    crew.carry()
    workbook = crew.returned(sent_from, "2026-07-01")
    crew.inspect("2026", "new")
    assert not crew.confirm("new", disc=3).carried
    assert crew.repair("new", returned=workbook).towers == {critical.work_order: "A"}
    assert [one.repaired_on for one in crew.read("new").defects] == [date(2026, 7, 1)]


def test_every_report_says_that_a_replaced_string_is_still_broken(crew):
    crew.circle("2025", [(4, 3)])
    crew.inspect(count=6)
    (was,) = crew.confirm().findings
    crew.repair("old", was.work_order, on="2025-07-10", note="string replaced")
    crew.circle("2026", [(4, 3)], year=2026)
    crew.inspect("2026", "new", count=6)
    new, words = crew.carry(), "seen again after repair on 10 Jul 2025"
    (now,) = new.defects
    assert (now.work_order, now.tower.state) == (was.work_order, "needs a crew")
    assert words.casefold() in crew.report("new").casefold()
    assert words in crew.rows("new")[0]["remarks"]
    linepatrol.export(new.folder, pdf := crew.home / "report.pdf")
    printed = " ".join(
        word for page in PdfReader(pdf).pages for word in page.extract_text().split()
    )
    assert words.casefold() in printed.casefold()
    (change,) = linepatrol.compare(crew.home / "old", new.folder).changes
    assert (change.kind, change.why) == ("persisting", "marked as repaired on 10 Jul 2025")


def test_an_old_workbook_does_not_close_what_was_seen_again_after_its_repair(crew, critical):
    workbook = crew.returned("old", "2025-07-10")
    crew.shoot("2026/again", CHIP, year=2026)
    crew.inspect("2026", "new")
    crew.confirm("new", disc=3)
    crew.carry()
    assert crew.repair("new", returned=workbook).still_open == [critical.work_order]
    (finding,) = crew.carry("new", "third").defects
    assert (finding.repaired_on, finding.seen_after_repair) == (None, date(2025, 7, 10))


def test_a_comparison_tells_of_a_repair_although_it_cannot_pair_the_defects(crew, critical):
    crew.repair("old", critical.work_order, on="2025-07-10")
    crew.shoot("2026/again", CHIP, year=2026)
    crew.inspect("2026", "new")
    changes = linepatrol.compare(crew.home / "old", crew.home / "new").changes
    assert {change.kind for change in changes} == {"unmatched"}
    assert any("repaired on 10 Jul 2025" in change.why for change in changes)


@pytest.mark.parametrize("folder", ["far", "2025"], ids=["another folder", "the same card"])
def test_photos_far_from_the_surveys_own_list_are_refused(crew, folder):
    crew.shoot("2025/DJI_0001")
    before = crew.inspect()
    crew.shoot(f"{folder}/DJI_0001", CHIP, at=FAR)
    with pytest.raises(linepatrol.InputError, match=r"the median is 2,6\d\d km"):
        crew.inspect(folder, towers=None)
    assert crew.read().summary() == before.summary()
    assert before.report.is_file()


def test_far_photos_are_refused_by_a_carried_list_and_taken_with_their_own(crew, critical):
    crew.carry()
    crew.shoot("far/a", at=FAR, year=2026)
    with pytest.raises(linepatrol.InputError, match=r"the median is 2,6\d\d km"):
        crew.inspect("far", "new", towers=None)
    listed = tower_list(crew.home / "far.csv", [("Z", FAR, 0)])
    new = crew.inspect("far", "new", towers=listed)
    assert [(t.title, t.photos) for t in new.towers] == [("A", 0), ("B", 0), ("Z", 1)]


@pytest.mark.parametrize(("before", "after"), [("AB", "BA"), (None, "12"), (None, None)], ids=str)
def test_compare_knows_towers_by_position_and_changes_neither_survey(crew, before, after):
    crew.shoot("2025/a", CHIP, at=300)
    crew.inspect(towers=before)
    crew.confirm(disc=3)
    crew.shoot("2026/other tower", CHIP, year=2026)
    crew.shoot("2026/same tower", CHIP, at=300, year=2026)
    crew.inspect("2026", "new", towers=after)
    crew.confirm("new", disc=3)
    files = [crew.home / name / "survey.sqlite" for name in ("old", "new")]
    contents = [file.read_bytes() for file in files]
    changes = linepatrol.compare(crew.home / "old", crew.home / "new").changes
    kinds = {change.new.photo.stem: change.kind for change in changes}
    assert (len(changes), kinds) == (2, {"other tower": "new", "same tower": "persisting"})
    assert all(change.tower == change.new.tower.title for change in changes)
    assert [file.read_bytes() for file in files] == contents


def test_a_defect_is_gone_only_if_the_tower_at_its_position_is_fully_checked(crew, critical):
    crew.shoot("2026/a", year=2026)
    crew.shoot("2026/b", at=300, year=2026)
    crew.inspect("2026", "new", towers="BA")
    kinds = []
    with crew.open("new") as survey:
        for photo in reversed(survey.photos()):
            survey.check(photo)
            (change,) = linepatrol.compare(crew.home / "old", survey.folder).changes
            kinds.append((change.tower, change.kind))
    assert kinds == [("B", "not seen again"), ("B", "gone")]


def test_far_photos_are_refused_among_known_ones_when_the_list_is_given_again(crew):
    crew.shoot("2025/a")
    crew.inspect()
    crew.shoot("2025/far/b", CHIP, at=FAR)
    with pytest.raises(linepatrol.InputError, match="0 of 1 new photos"):
        crew.inspect()
    assert crew.read().photos == 1


def test_another_lines_survey_is_not_carried_over(crew, critical):
    crew.shoot("2026/b", at=FAR, year=2026)
    crew.inspect("2026", "new", towers=crew.listing(first=FAR))
    with pytest.raises(linepatrol.InputError, match="km"):
        crew.carry()
    assert not crew.read("new").defects


def test_carry_over_warns_of_a_defect_that_it_leaves_beside_a_tower(crew, critical, caplog):
    crew.shoot("2026/b", year=2026)
    crew.inspect("2026", "new", towers=crew.listing("12", first=20))
    caplog.clear()
    assert orders(crew.carry()) == [("A", critical.work_order)]
    assert [record.levelname for record in caplog.records] == ["WARNING"]


@pytest.mark.parametrize("earlier", [("old", "second"), ("second", "old")], ids=" then ".join)
def test_earlier_surveys_sites_at_one_position_are_one_tower(crew, earlier):
    """Both have a site 1, but the first's is the second's site 2."""
    crew.shoot("2025/a", CHIP, at=300)
    crew.shoot("2026/b", CHIP, year=2026)
    crew.shoot("2026/c", CHIP, at=303, year=2026)
    for photos, survey in (("2025", "old"), ("2026", "second")):
        crew.inspect(photos, survey, towers=None)
        crew.confirm(survey)
    for survey in earlier:
        third = crew.carry(survey, "third")
    at = {defect.photo.stem: defect.tower_id for defect in third.defects}
    assert at["a"] == at["c"] != at["b"]
    assert len(third.towers) == 2


def test_a_name_stays_with_what_this_year_confirmed_if_last_year_rejects_the_part_that_had_it(crew):
    crew.shoot("2025/a", CHIP, OTHER_CHIP)
    crew.inspect()
    chip, other = sorted(crew.confirm().findings, key=lambda finding: finding.box)
    crew.carry()
    crew.shoot("2026/again", CHIP, year=2026)
    crew.inspect("2026", "new")
    with crew.open("new") as new:
        carried = min(crew.read("new").carried, key=lambda finding: finding.box)
        new.join([*new.findings(status="unreviewed"), new.finding(carried.id)])
        new.confirm(new.findings())
    with crew.open() as old:
        old.split(old.finding(chip.id), chip.sightings[0].spot)
        old.reject(old.finding(other.id))
    assert orders(crew.carry()) == [("A", chip.work_order)]


def test_an_order_takes_the_older_name_of_its_string_although_that_photo_is_out(crew, critical):
    with crew.open() as survey:
        survey.remove(survey.photos())
    crew.shoot("2025/again", OTHER_CHIP)
    crew.inspect()
    (own,) = crew.confirm().findings
    assert own.work_order != critical.work_order
    with crew.open() as survey:
        survey.decide(survey.findings(), circuit="I", phase="L1", position="top")
    assert crew.repair("old", own.work_order).changed == [critical.work_order]


def test_a_defect_with_no_place_is_known_next_year_by_its_looks(crew):
    chip = ("broken", (300, 240, 340, 280))
    crew.shoot("2025/a", chip, ground=1)
    crew.inspect()
    (was,) = crew.confirm().findings
    crew.shoot("2026/same", chip, year=2026, ground=1)
    crew.shoot("2026/other", chip, year=2026, ground=2)
    crew.inspect("2026", "new")
    (crew.home / "2025/a.jpg").unlink()
    files = sorted(crew.home.rglob("*.jpg"))
    changes = linepatrol.compare(crew.home / "old", crew.home / "new").changes
    assert {(c.kind, c.new.photo.stem) for c in changes} == {
        ("persisting", "same"),
        ("new", "other"),
    }
    assert sorted(crew.home.rglob("*.jpg")) == files
    orders = {one.photo.stem: one.work_order for one in crew.carry().findings}
    assert orders["same"] == was.work_order != orders["other"]


@pytest.mark.parametrize("is_same", [True, False])
def test_a_finding_that_may_be_last_years_is_asked_about_until_someone_answers(crew, is_same):
    for year in (2025, 2026):
        crew.shoot(f"{year}/{year}", ("broken", (300, 240, 340, 280)), year=year)
    crew.inspect()
    (was,) = crew.confirm().findings
    crew.inspect("2026", "new")
    (now,) = crew.carry().findings
    with crew.open("new") as survey:
        (earlier,) = survey.finding_context(now.id).may_be
        both = survey.finding(now.id), survey.finding(earlier.id)
        survey.join(both) if is_same else survey.tell_apart(*both)
        assert survey.finding_context(now.id).may_be == []
    after = crew.read("new")
    assert (after.findings[0].work_order == was.work_order, not after.carried) == (is_same, is_same)
    kinds = {c.kind for c in linepatrol.compare(crew.home / "old", crew.home / "new").changes}
    assert kinds == ({"persisting"} if is_same else {"new", "not seen again"})


def test_a_part_that_leaves_a_joined_order_takes_back_the_name_that_it_brought(crew):
    crew.shoot("2025/a", CHIP)
    crew.shoot("2025/b", CHIP)
    crew.inspect()
    with crew.open() as survey:
        for number in (1, 2):
            survey.confirm(survey.finding(number))
        names = [finding.work_order for finding in survey.contents().findings]
        survey.join(survey.findings())
        survey.move(survey.photos()[1], "B")
    assert orders(crew.read()) == list(zip("AB", names, strict=True))
    assert crew.repair("old", names[1]).towers == {names[1]: "B"}
