"""A finding names only those who saw its photos, and shows each word that was overruled unseen."""

import pytest
from flown import CHIP

import linepatrol


def seen_again(crew):
    """The survey "new", whose chip is paired with last year's although no one has reviewed it."""
    crew.circle("2026", [(4, 3)], year=2026)
    crew.inspect("2026", "new", count=6)


@pytest.fixture
def circled(crew):
    """The survey "old", with an unreviewed chip on a located string."""
    crew.circle("2025", [(4, 3)])
    crew.inspect(count=6)


def test_last_years_reviewer_is_not_named_for_this_years_photos(crew, circled):
    crew.confirm(who="ann")
    assert [defect.decided_by for defect in crew.carry().defects] == ["ann"]
    seen_again(crew)
    (defect,) = crew.read("new").defects
    assert (defect.status, defect.is_carried, defect.decided_by) == ("confirmed", False, None)
    assert "confirmed in an earlier survey" in crew.report("new").casefold()
    with crew.open("new", "bo") as survey:
        survey.confirm(survey.findings())
    assert [row["decided_by"] for row in crew.rows("new")] == ["bo"]


def test_a_confirmed_finding_does_not_bear_the_name_of_one_who_rejected_it_later(crew):
    crew.shoot("2025/a", CHIP)
    crew.inspect(survey="ann")
    crew.copy("ann", "bo")
    crew.confirm("ann")
    with crew.open("bo", "bo") as bo:
        bo.reject(bo.findings())
    crew.merge("ann", "bo")
    (finding,) = crew.read("ann").findings
    assert (finding.status, finding.decided_by) == ("confirmed", "ann")


def test_a_removal_that_a_confirmation_overrules_is_a_clash_until_someone_decides_again(crew):
    crew.shoot("2025/a", CHIP)
    crew.inspect(survey="ann")
    crew.copy("ann", "bo")
    crew.confirm("ann")
    with crew.open("bo", "bo") as bo:
        bo.remove(bo.photos())
    (clash,) = crew.merge("ann", "bo").clashes
    assert "ann: confirmed; bo: took its photo out" in clash
    with crew.open("ann") as ann:
        assert ann.confirm(ann.findings()).step
    assert crew.merge("bo", "ann").clashes == []
    assert crew.read("bo").towers[0].state == "needs a crew"


def test_this_years_word_settles_last_years_clash(crew, circled):
    crew.copy("old", "bo")
    crew.confirm(severity="critical")
    crew.confirm("bo", severity="low", who="bo")
    crew.merge("old", "bo")
    seen_again(crew)
    (defect,) = crew.carry().defects
    assert [clash.about for clash in defect.clashes] == ["severity"]
    with crew.open("new", "cy") as survey:
        survey.decide(survey.findings(), severity="high")
    (defect,) = crew.carry().defects
    assert (defect.severity, defect.clashes) == ("high", [])


def test_a_rejected_findings_number_does_not_find_its_strings_order(crew):
    crew.shoot("2025/a", CHIP, ("broken", (600, 240, 640, 280)))
    crew.inspect()
    kept, rejected = crew.confirm().findings
    with crew.open() as survey:
        survey.reject(survey.finding(rejected.id))
    with pytest.raises(linepatrol.InputError, match="no work order"):
        crew.repair("old", rejected.id)
    assert crew.repair("old", kept.id).changed == [kept.work_order]


@pytest.mark.parametrize("how", ["repaired", "rejected"])
def test_carrying_over_again_names_the_orders_that_it_closes(crew, critical, caplog, how):
    caplog.set_level("INFO", "linepatrol")
    crew.carry()
    if how == "repaired":
        crew.repair("old", critical.work_order, on="2025-07-10")
    else:
        with crew.open() as survey:
            survey.reject(survey.findings())
    for times in (1, 0):
        caplog.clear()
        assert not crew.carry().defects
        assert caplog.text.count(f"since: defects of {critical.work_order}.") == times


def test_the_graver_of_two_years_ratings_stands_even_under_a_graver_suggestion(crew):
    crew.shoot("2025/a", CHIP)
    crew.inspect()
    crew.confirm(severity="low", disc=3)
    with crew.open() as survey:
        survey.draw(survey.photos()[0], (600, 240, 640, 280), "broken")
    crew.shoot("2026/a", CHIP, year=2026)
    crew.inspect("2026", "new")
    crew.confirm("new", severity="medium", disc=3, who="bo")
    (finding,) = crew.carry().findings
    assert (finding.severity, finding.suggested) == ("medium", "high")
    assert finding.remarks == "reviewers differ on its severity (ann: low; bo: medium)"
