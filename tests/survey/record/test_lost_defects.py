"""A confirmed defect is open until a statement that covers it closes it."""

from datetime import date

import pytest
from flown import BURN, CHIP

import linepatrol
from linepatrol.api.review import Handover, Seen

PLACE = {"circuit": "I", "phase": "L1", "position": "top"}
OTHER_CHIP = ("broken", (600, 240, 640, 280))


def by_id(survey):
    return sorted(survey.defects, key=lambda finding: finding.id)


@pytest.fixture
def paired(crew, critical):
    """The survey "new", whose one finding stands for the critical one."""
    crew.shoot("2026/again", CHIP, year=2026)
    crew.inspect("2026", "new")
    crew.carry()
    with crew.open("new") as survey:
        survey.decide(survey.findings(), **PLACE, disc=3)
    (finding,) = crew.read("new").defects
    assert (finding.status, finding.severity) == ("confirmed", "critical")
    assert (finding.work_order, finding.is_carried) == (critical.work_order, False)
    return finding


@pytest.mark.parametrize("order", [("ann", "bo"), ("bo", "ann", "bo")])
def test_carrying_over_two_reviewers_copies_keeps_both_sets(crew, order):
    crew.shoot("2025/a", CHIP)
    crew.shoot("2025/b", BURN, at=300)
    crew.inspect()
    crew.copy("old", "ann", "bo")
    work = {"ann": ("broken", "nest", 10), "bo": ("flashover", "corrosion", 400)}
    for who, (label, drawn, left) in work.items():
        with crew.open(who, who) as survey:
            survey.confirm(survey.findings(label=label), severity="high")
            survey.draw(survey.photos()[0], (left, 10, left + 80, 90), drawn)
    for who in order:
        new = crew.carry(who)
    assert sorted((d.tower.title, d.label, d.decided_by) for d in new.defects) == [
        ("A", "broken", "ann"),
        ("A", "corrosion", "bo"),
        ("A", "nest", "ann"),
        ("B", "flashover", "bo"),
    ]
    assert len({defect.work_order for defect in new.defects}) == 4


@pytest.mark.parametrize("order", [("ann", "bo"), ("bo", "ann")])
def test_one_copys_rejection_does_not_undo_the_others_confirmation_next_year(crew, order):
    crew.shoot("2025/a", CHIP)
    crew.inspect(survey="ann")
    crew.inspect(survey="bo")
    crew.confirm("ann")
    with crew.open("bo", "bo") as survey:
        survey.reject(survey.findings())
    for who in order:
        new = crew.carry(who)
    (defect,) = new.defects
    assert (defect.severity, defect.tower.state) == ("critical", "needs a crew")
    assert "ann: confirmed; bo: rejected" in defect.remarks


@pytest.mark.parametrize(
    "change",
    [
        {"label": "flashover"},
        {"phase": "L2"},
        {"disc": 8},
        {"status": "rejected"},
        "move",
        "remove",
    ],
    ids=str,
)
def test_a_carried_defect_is_open_where_it_was_once_nothing_stands_for_it(
    crew, critical, paired, change
):
    with crew.open("new") as survey:
        survey.confirm(survey.finding(paired.id), severity="low")
        if change == "move":
            survey.move(survey.photos(), "B")
        elif change == "remove":
            survey.remove(survey.photos())
        else:
            survey.decide(survey.finding(paired.id), **change)
    (old,) = crew.read("new").carried
    assert (old.label, old.severity, old.place, old.disc) == (
        "broken",
        "critical",
        critical.place,
        3,
    )
    assert (old.work_order, old.due) == (critical.work_order, critical.due)
    assert (old.tower.title, old.tower.state) == ("A", "needs a crew")


@pytest.mark.parametrize("change", [{"label": "flashover"}, {"phase": "L2"}], ids=str)
def test_so_it_is_if_a_person_had_joined_the_two(crew, critical, change):
    crew.shoot("2026/again", CHIP, year=2026)
    crew.inspect("2026", "new")
    own, carried = crew.carry().defects
    with crew.open("new") as survey:
        (number,) = survey.join([survey.finding(own.id), survey.finding(carried.id)]).findings
        assert not survey.contents().carried
        survey.decide(survey.finding(number), **change)
    (old,) = crew.read("new").carried
    assert (old.label, old.severity, old.place) == ("broken", "critical", critical.place)
    assert old.work_order == critical.work_order


@pytest.mark.parametrize("where", ["old", "new"])
def test_a_repair_does_not_close_a_disc_that_was_photographed_after_it(crew, critical, where):
    crew.shoot("2026/later", OTHER_CHIP, year=2026)
    crew.inspect("2026", "new")
    crew.carry()
    assert {d.work_order for d in crew.confirm("new", disc=8).defects} == {critical.work_order}
    crew.repair(where, critical.work_order, on="2025-07-10")
    new = crew.carry()
    assert [(d.disc, d.repaired_on) for d in new.findings] == [(8, None)]
    assert all(d.repaired_on == date(2025, 7, 10) for d in new.carried)
    assert new.towers[0].state == "needs a crew"


def test_a_repair_does_not_close_what_a_reflight_shows_later(crew):
    crew.shoot("2025/a", CHIP, ground=1)
    crew.inspect()
    crew.repair("old", crew.confirm().findings[0].work_order, on="2025-07-10")
    assert crew.read().towers[0].state == "repaired"
    crew.shoot("2025/b", CHIP, ground=1, year=2026)
    (finding,) = crew.inspect().findings
    assert (finding.repaired_on, finding.seen_after_repair) == (None, date(2025, 7, 10))
    assert finding.tower.state == "needs a crew"


def test_a_repair_before_its_photo_is_refused_by_every_way_in(crew, critical, command):
    refusal = "a photo of 1 Jun 2025 shows the defect"
    with pytest.raises(linepatrol.InputError, match=refusal):
        command("repair", "old", critical.work_order, "--on", "2025-05-31")
    with pytest.raises(linepatrol.InputError, match=refusal):
        crew.repair("old", returned=crew.returned("old", "2025-05-31"))
    seen = Seen(critical.id, critical.repair_version)
    with crew.open() as survey, pytest.raises(linepatrol.InputError, match=refusal):
        Handover(survey).mark_repaired(seen, date(2025, 5, 31))
    assert crew.read().findings[0].repaired_on is None
    assert crew.repair("old", critical.work_order, on="2025-06-01").repaired == 1


@pytest.mark.parametrize("answer", ["2025-07-10", "yes"])
def test_a_reopened_order_stays_open_when_the_workbook_comes_again(crew, critical, caplog, answer):
    running, denial = crew.returned("old", answer), crew.returned("old", "no")
    assert crew.repair("old", returned=running).repaired == 1
    linepatrol.reopen(crew.home / "old", critical.work_order, name="bo")
    crew.carry()
    for survey, workbook in (("old", running), ("old", denial), ("new", running)):
        caplog.clear()
        repairs = crew.repair(survey, returned=workbook)
        assert (repairs.changed, repairs.open) == ([], 1)
        assert f"{critical.work_order} at A stays open: bo reopened it" in caplog.text


def test_a_repair_that_was_undone_and_made_again_stays_reopened_too(crew, critical):
    seen = Seen(critical.id, critical.repair_version)
    with crew.open() as survey:
        survey.undo(survey.undo(Handover(survey).mark_repaired(seen, date(2025, 7, 10))))
    assert crew.read().findings[0].repaired_on == date(2025, 7, 10)
    linepatrol.reopen(crew.home / "old", critical.work_order)
    repairs = crew.repair("old", returned=crew.returned("old", "2025-07-10"))
    assert (repairs.changed, repairs.open) == ([], 1)


def test_a_workbook_closes_a_reopened_order_with_a_later_day_and_reopens_none(
    crew, critical, caplog
):
    crew.repair("old", critical.work_order, on="2025-07-10")
    linepatrol.reopen(crew.home / "old", critical.work_order)
    assert crew.repair("old", returned=crew.returned("old", "2025-08-01")).repaired == 1
    assert crew.repair("old", returned=crew.returned("old", "no")).repaired == 1
    assert "stays repaired, although the file says no" in caplog.text


def test_a_workbook_does_not_close_an_order_that_was_reopened_after_a_second_repair(crew, critical):
    running = crew.returned("old", "2025-08-01")
    crew.repair("old", returned=running)
    crew.repair("old", critical.work_order, on="2025-07-10", note="the day was wrong")
    linepatrol.reopen(crew.home / "old", critical.work_order)
    assert crew.repair("old", returned=running).open == 1


@pytest.mark.parametrize("leaving", [0, 1])
def test_joining_and_splitting_gives_the_findings_back_as_they_were(crew, leaving):
    crew.shoot("2025/a", CHIP)
    crew.shoot("2025/b", OTHER_CHIP)
    crew.inspect()
    with crew.open() as survey:
        survey.confirm(survey.finding(1), severity="low", note="small")
        survey.confirm(survey.finding(2), severity="critical", note="cracked through")
        before = by_id(survey.contents())
        joined = survey.finding(*survey.join(survey.findings()).findings)
        assert (joined.severity, joined.note) == ("critical", "small\ncracked through")
        survey.split(joined, joined.sightings[leaving].spot)
        for was, now in zip(before, by_id(survey.contents()), strict=True):
            for name in ("id", "status", "severity", "note", "work_order", "due"):
                assert getattr(now, name) == getattr(was, name)


def test_joining_a_repaired_finding_does_not_close_an_open_one(crew):
    crew.shoot("2025/a", CHIP)
    crew.shoot("2025/b", OTHER_CHIP)
    crew.inspect()
    crew.confirm()
    crew.repair("old", 1, on="2025-07-10")
    with crew.open() as survey:
        survey.join(survey.findings())
        assert survey.towers()[0].state == "needs a crew"


@pytest.mark.parametrize(("profile", "gravest"), [("", "medium"), ("rules = []", "critical")])
def test_an_unrated_nest_is_in_a_selection_by_severity(crew, profile, gravest):
    """With no suggestion to go by, it is in every one."""
    crew.shoot("2025/a")
    (path := crew.home / "client.toml").write_text(profile)
    crew.inspect(profile=path)
    with crew.open() as survey:
        survey.draw(survey.photos()[0], (10, 10, 90, 90), "nest")
        assert survey.towers()[0].state == "needs a crew"
    crew.carry()
    for name, severity in (("old", "low"), ("new", gravest)):
        assert [row["label"] for row in crew.rows(name, severity=severity)] == ["nest"]


def test_rust_behind_a_string_has_its_own_order(crew):
    crew.circle("2025", [(4, 3)])
    crew.inspect(count=6)
    (chip,) = crew.confirm().findings
    with crew.open() as survey:
        survey.draw(survey.finding(chip.id).sightings[0].photo, chip.box, "corrosion")
    _, rust = by_id(crew.inspect(count=6))
    assert rust.work_order != chip.work_order
    crew.repair("old", chip.work_order, on="2025-07-10")
    after = crew.read()
    assert [bool(one.repaired_on) for one in by_id(after)] == [True, False]
    assert after.towers[0].state == "needs a crew"


@pytest.mark.parametrize("relabelled", [1, 2])
def test_a_delivered_order_still_means_the_string_when_a_finding_turns_out_to_be_rust(
    crew, relabelled
):
    crew.shoot("2025/a", CHIP, OTHER_CHIP)
    crew.inspect()
    (name,) = {finding.work_order for finding in crew.confirm().findings}
    with crew.open() as survey:
        survey.decide(survey.finding(relabelled), label="corrosion")
    crew.repair("old", name, on="2025-07-10", note="string replaced")
    closed = {finding.label: bool(finding.repaired_on) for finding in crew.read().findings}
    assert closed == {"broken": True, "corrosion": False}


def test_a_miss_that_is_drawn_in_two_views_of_a_located_string_is_one_order(crew):
    crew.circle("2025", [(4, 3)])
    boxes = {}
    for name, shown in crew.shows.items():
        (boxes[name],) = shown[shown.among(["broken"])].boxes.tolist()
        crew.shows[name] = shown[shown.among(["insulator"])]
    crew.inspect(count=6)
    with crew.open() as survey:
        for photo in survey.photos()[:2]:
            survey.draw(photo, boxes[photo.path.stem], "broken")
        drawn = survey.findings()
        assert len({one.repair.work_order for one in drawn}) == 1
        Handover(survey).mark_repaired(Seen(drawn[0].id, drawn[0].repair.version), date(2025, 7, 1))
        assert survey.towers()[0].state == "repaired"
    (finding,) = crew.inspect(count=6).findings
    assert (finding.work_order, len(finding.sightings)) == (drawn[0].repair.work_order, 2)
    assert finding.repaired_on == date(2025, 7, 1)


def test_an_unreviewed_alarm_does_not_raise_a_suggestion(crew):
    crew.shoot("2025/a", CHIP, OTHER_CHIP)
    crew.inspect()
    with crew.open() as survey:
        survey.accept(survey.finding(1))
        assert survey.finding(2).suggested == "high"
        survey.reject(survey.finding(2))
        assert (survey.finding(1).severity, survey.finding(1).suggested) == ("medium", "")


def test_accepting_two_discs_of_a_string_at_once_suggests_what_both_call_for(crew):
    crew.shoot("2025/a", CHIP, OTHER_CHIP)
    crew.inspect()
    with crew.open() as survey:
        survey.accept(survey.findings())
        assert [one.rating for one in survey.contents().findings] == ["high", "high"]
