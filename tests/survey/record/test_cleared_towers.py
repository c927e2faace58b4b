"""No order of events clears a tower without evidence."""

import pytest
from flown import BURN, CHIP, STRING

import linepatrol
from linepatrol.api.review import Conflict

CLEARED = "no defect seen"


def states(survey):
    return {tower.title: tower.state for tower in survey.towers}


def sign_off(crew, survey="old"):
    with crew.open(survey) as opened:
        opened.sign_off(opened.towers()[0])
        assert opened.towers()[0].state == CLEARED


def assert_lapsed(survey, why):
    tower = survey.towers[0]
    assert tower.state != CLEARED
    assert "the sign-off by ann has lapsed" in tower.remarks
    assert why in tower.remarks


def test_a_rejection_does_not_cover_a_reflight(crew):
    crew.circle("first", [(4, 3)], views=6, shown_in=1)
    crew.inspect("first", count=6)
    with crew.open() as survey:
        (alarm,) = survey.findings()
        assert alarm.seen == "seen in 1 of 6 views"
        survey.reject(alarm)
        assert survey.towers()[0].state == CLEARED
    crew.circle("second", [(4, 3)])
    again = crew.inspect("second", count=6)
    (finding,) = again.findings
    assert (finding.status, len(finding.sightings), finding.decided_by) == ("unreviewed", 5, None)
    assert "rejected by ann" in finding.remarks
    assert (again.towers[0].state, again.is_draft) == ("to review", True)
    with crew.open(who="bo") as survey:
        second = survey.reject(survey.findings())
        assert survey.towers()[0].state == CLEARED
        survey.undo(second)
        assert survey.towers()[0].state == "to review"


def test_a_rejection_does_not_cover_what_another_model_finds_in_an_overlapping_photo(crew):
    crew.shoot("2025/a", CHIP, ground=1)
    crew.shoot("2025/b", CHIP, ground=1)
    crew.see("b", STRING)
    crew.inspect()
    with crew.open() as survey:
        survey.reject(survey.findings())
    crew.change_model()
    crew.see("a", STRING)
    crew.see("b", STRING, CHIP)
    again = crew.inspect()
    assert [(f.status, f.rejected_by) for f in again.findings] == [("unreviewed", ["ann"])]
    assert again.towers[0].state == "to review"


def test_a_rejection_is_refused_if_a_sighting_came_after_the_reviewer_looked(crew):
    crew.shoot("2025/a", CHIP, ground=1)
    crew.inspect()
    with crew.open() as survey:
        seen = survey.findings()
        crew.shoot("2025/b", CHIP, ground=1)
        crew.inspect()
        with pytest.raises(Conflict):
            survey.reject(seen)
        assert survey.towers()[0].state == "to review"


def test_last_years_rejection_does_not_cover_this_years_photos(crew):
    crew.circle("2025", [(4, 3), (4, 9)])
    crew.inspect(count=6)
    with crew.open() as survey:
        by_disc = {finding.at_disc: finding for finding in survey.findings()}
        survey.reject(by_disc[3])
        survey.confirm(by_disc[9], severity="low")
    crew.circle("2026", [(4, 3)], year=2026)
    crew.inspect("2026", "new", count=6)
    new = crew.carry()
    assert [(f.disc, f.status, f.decided_by) for f in new.findings] == [(3, "unreviewed", None)]
    assert new.towers[0].state == "to review"


@pytest.mark.parametrize("status", ["rejected", "confirmed"])
def test_another_label_on_a_decided_box_is_a_new_finding(crew, status):
    crew.shoot("2025/a", BURN)
    (burn,) = crew.inspect().findings
    with crew.open() as survey:
        survey.decide(survey.findings(), status=status, severity="low")
    crew.change_model()
    crew.see("a", STRING, ("broken", (502, 242, 542, 282)), score=0.99)
    again = crew.inspect()
    (new,) = (finding for finding in again.findings if finding.id != burn.id)
    assert (new.label, new.status, new.decided_by) == ("broken", "unreviewed", None)
    assert again.towers[0].state == "to review"


def test_a_sign_off_lapses_when_other_photos_take_the_place_of_its_own(crew):
    crew.shoot("2025/good")
    crew.shoot("2025/dark", at=300, dark=True)
    crew.inspect(count=2)
    sign_off(crew)
    with crew.open() as survey:
        good, dark = survey.photos()
        survey.move(good, "B")
        survey.move(dark, "A")
    assert_lapsed(after := crew.read(), "have left the tower")
    assert states(after) == {"A": "could not judge", "B": "partly seen"}
    assert "has lapsed" in crew.report()


def test_a_sign_off_lapses_when_one_of_its_photos_is_removed_and_holds_when_that_is_back(crew):
    crew.shoot("2025/a")
    path = crew.shoot("2025/b")
    crew.inspect(count=2)
    sign_off(crew)
    linepatrol.remove(crew.home / "old", path)
    assert_lapsed(crew.read(), "have left the tower")
    linepatrol.remove(crew.home / "old", path, undo=True)
    assert crew.read().towers[0].state == CLEARED


def test_a_sign_off_does_not_cover_a_later_photos_defect_or_a_later_year(crew):
    crew.shoot("2025/a")
    crew.inspect(count=2)
    sign_off(crew)
    crew.shoot("2025/b", CHIP)
    assert crew.inspect(count=2).towers[0].state == "to review"
    crew.shoot("2026/c", year=2026)
    crew.inspect("2026", "new", count=2)
    assert crew.carry().towers[0].state == "partly seen"


@pytest.mark.parametrize("other", ["c", "b"], ids=["another file", "the same file name"])
def test_a_sign_off_beside_an_unread_file_does_not_cover_another(crew, other):
    crew.shoot("2025/a")
    crew.spoil("2025/b")
    crew.inspect()
    sign_off(crew)
    crew.shoot("2025/b")
    assert crew.inspect().towers[0].state == CLEARED
    crew.spoil("elsewhere/c").replace(crew.home / f"2025/{other}.jpg")
    assert_lapsed(crew.inspect(), "unknown")


@pytest.mark.parametrize("by", ["person", "list", "option"])
def test_a_sign_off_lapses_when_the_count_is_raised(crew, by):
    crew.shoot("2025/a", strings=2)
    crew.inspect(count=None, strings=2)
    sign_off(crew)
    if by == "person":
        with crew.open() as survey:
            survey.count_strings(survey.towers()[0], 12)
    else:
        crew.inspect(**{"list": {"count": 12}, "option": {"count": None, "strings": 12}}[by])
    assert_lapsed(after := crew.read(), "raised")
    assert "2 of 12 strings seen" in after.towers[0].remarks


def test_signing_off_photos_that_another_tab_has_marked_unfit_is_a_conflict(crew):
    crew.shoot("2025/a")
    crew.inspect(count=2)
    with crew.open() as ann, crew.open(who="bo") as bo:
        seen = ann.towers()[0]
        bo.judge(bo.photos(), False)
        with pytest.raises(Conflict, match="marked unfit"):
            ann.sign_off(seen)
        assert ann.towers()[0].state == "could not judge"


def test_marking_photos_unfit_after_another_tab_has_signed_them_off_ends_the_sign_off(crew):
    crew.shoot("2025/a")
    crew.inspect(count=2)
    with crew.open(who="bo") as bo:
        seen = bo.photos()
        sign_off(crew)
        bo.judge(seen, False)
    assert_lapsed(crew.read(), "marked unfit")


def test_a_sites_count_follows_its_photos_to_a_listed_tower(crew):
    crew.shoot("2025/a")
    crew.inspect(towers=None)
    with crew.open() as survey:
        survey.count_strings(survey.towers(), 6)
    tower = crew.inspect().towers[0]
    assert (tower.title, tower.photos, tower.expected, tower.state) == ("A", 1, 6, "partly seen")
    with crew.open() as survey:
        survey.count_strings(survey.towers()[0], 1)
        assert survey.towers()[0].state == CLEARED


def test_a_towers_count_stays_at_its_position_when_the_list_is_renumbered(crew):
    crew.shoot("2025/a")
    crew.shoot("2025/b", at=300)
    crew.inspect(towers="12")
    with crew.open() as survey:
        survey.count_strings(survey.towers()[0], 6)
    after = crew.inspect(towers="23", replace_towers=True)
    assert states(after) == {"2": "partly seen", "3": CLEARED}


@pytest.mark.parametrize("is_carried_first", [True, False])
@pytest.mark.parametrize("by", ["person", "option", "list"])
def test_last_years_lower_count_does_not_overrule_this_years_list(crew, by, is_carried_first):
    crew.shoot("2025/a", strings=2)
    crew.inspect(count=2 if by == "list" else None, strings=2 if by == "option" else None)
    if by == "person":
        with crew.open() as survey:
            survey.count_strings(survey.towers()[0], 2)
    assert crew.read().towers[0].state == CLEARED
    crew.shoot("2026/b", strings=2, year=2026)
    if is_carried_first:
        crew.carry()
    inspected = crew.inspect("2026", "new", count=6)
    tower = (inspected if is_carried_first else crew.carry()).towers[0]
    assert (tower.state, tower.remarks) == ("partly seen", "2 of 6 strings seen")


@pytest.mark.parametrize("by", ["person", "list"])
def test_carrying_over_does_not_clear_a_tower_that_is_short_of_this_years_usual_count(crew, by):
    crew.shoot("2025/a", strings=2)
    crew.inspect(count=2)
    if by == "person":
        with crew.open() as survey:
            survey.count_strings(survey.towers()[0], 2)
    crew.shoot("2026/b", strings=2, year=2026)
    assert crew.inspect("2026", "new", count=None, strings=6).towers[0].state == "partly seen"
    assert crew.carry().towers[0].state == "partly seen"


@pytest.mark.parametrize("is_carried_first", [True, False])
def test_tower_001_and_tower_1_at_one_position_are_one(crew, is_carried_first):
    crew.shoot("2025/a", CHIP)
    crew.inspect(towers=["001", "002"])
    crew.confirm()
    crew.shoot("2026/b", year=2026)
    if is_carried_first:
        crew.carry()
    inspected = crew.inspect("2026", "new", towers="12")
    new = inspected if is_carried_first else crew.carry()
    assert states(new) == {"1": "needs a crew", "2": "not photographed"}
    assert [(d.tower.title, d.severity) for d in new.defects] == [("1", "critical")]


def cancel(progress):
    if progress.stage == "matching":
        raise KeyboardInterrupt


def orders(survey):
    by_name = {}
    for finding in survey.defects:
        by_name.setdefault(finding.work_order, []).append((finding.disc, len(finding.sightings)))
    return sorted(map(sorted, by_name.values()))


def test_a_run_that_was_cancelled_while_matching_is_a_draft_until_it_is_resumed(crew):
    crew.circle("2025", [(4, 3), (4, 9), (1, 5)])
    with pytest.raises(KeyboardInterrupt):
        crew.inspect(on_progress=cancel)
    apart = crew.confirm()
    assert (len(apart.findings), apart.unreviewed) == (12, 0)
    assert linepatrol.deliver(apart.folder, crew.home / "out").is_draft
    assert "Draft." in (crew.home / "out/README.txt").read_text("utf-8")
    resumed = crew.inspect()
    assert orders(resumed) == orders(crew.inspect(survey="unbroken"))
    assert orders(resumed) == [[(3, 4), (9, 4)], [(5, 4)]]
    assert {(f.status, f.severity) for f in resumed.findings} == {("confirmed", "critical")}
    assert not resumed.is_draft
    # A name on the draft still finds its order.
    repairs = crew.repair("old", *(f.work_order for f in apart.findings), on="2025-07-01")
    assert (repairs.open, repairs.repaired) == (0, 2)


def test_a_cancelled_run_clears_no_tower_in_a_copy_that_it_is_merged_into(crew):
    crew.shoot("2025/a")
    crew.inspect()
    crew.copy("old", "copy")
    crew.shoot("more/b")
    crew.shoot("more/c", at=300)
    with pytest.raises(KeyboardInterrupt):
        crew.inspect("more", "copy", on_progress=cancel)
    assert crew.read("copy").is_draft
    crew.merge("old", "copy")
    assert crew.read().is_draft
    assert not crew.inspect("more").is_draft


def test_a_cancelled_run_is_not_ended_by_a_run_on_other_photos(crew):
    def stop(progress):
        if progress.stage == "inspecting":
            raise KeyboardInterrupt

    crew.shoot("2025/a", CHIP)
    crew.shoot("more/b")
    with pytest.raises(KeyboardInterrupt):
        crew.inspect(on_progress=stop)
    after = crew.inspect("more")
    assert after.is_draft
    assert after.towers[0].state != CLEARED
