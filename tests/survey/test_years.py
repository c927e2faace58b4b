"""Over the years, only a person makes an open defect less grave, due later, or done."""

import random
from datetime import date, timedelta

import pytest
from flown import BURN, CHIP, STRING, shoot, tower_list
from reviewed import survey_in

import linepatrol
from linepatrol.api.surveys.carry_over import carry_over
from linepatrol.api.surveys.export import export
from linepatrol.api.surveys.repair import reopen, repair
from linepatrol.survey.record.profile import Profile

NAMED = {"circuit": "1", "phase": "A", "position": "left"}
SECOND_CHIP = ("broken", (400, 240, 440, 280))
DISCS = {3: "4", 4: "7", 5: "10"}
"""By the hundreds of a box's left edge."""


def day(year):
    return date(2025, 6, 1) + timedelta(60 * (year - 5))


@pytest.fixture
def fly(tmp_path, following):
    """A flight of one string, on `day(year)`, whose findings a person has placed on their discs."""

    def fly(year, defects=(CHIP,)):
        seconds = (day(year) - date(2025, 6, 1)).total_seconds()
        photo = shoot(tmp_path / f"in{year}/1.jpg", [STRING, *defects], 0, -12, seconds)
        towers = tower_list(tmp_path / "towers.csv", [("7", 0, 0)])
        survey = linepatrol.inspect(
            photo, tmp_path / str(year), following, towers=towers, strings=1
        )
        with linepatrol.open_survey(survey.folder) as opened:
            for finding in survey.findings:
                disc = DISCS[round(finding.box[0] / 100)]
                opened.decide(opened.finding(finding.id), disc=disc, **NAMED)
        return survey.folder

    return fly


@pytest.fixture
def decide(act):
    def decide(folder, number=1, **values):
        act("decide", number, **{"status": "confirmed"} | values, survey=folder.name)

    return decide


def standing(defect):
    return defect.severity, defect.suggested, defect.due, defect.first_seen, defect.note


def only(folder):
    (defect,) = survey_in(folder).defects
    return defect


def state(folder):
    with linepatrol.open_survey(folder) as survey:
        (tower,) = survey.towers([1])
        assert tower.state == survey.contents().towers[0].state
    return tower.state


@pytest.mark.parametrize(
    ("severity", "days", "work"), [("critical", 2, "needs a crew"), ("low", 365, "to watch")]
)
def test_a_rating_and_its_note_last(fly, decide, tmp_path, severity, days, work):
    decide(old := fly(0), severity=severity, note="cracked")
    wanted = (severity, "", day(0) + timedelta(days), day(0), "cracked")
    for year in (1, 2):
        carry_over(old, old := fly(year))
        decide(old)
        assert (standing(only(old)), state(old)) == (wanted, work)
    carry_over(old, last := tmp_path / "last")
    assert standing(only(last)) == wanted
    assert export(last, tmp_path / "a.csv", severity="high").rows == (severity == "critical")


def test_new_damage_suggests_a_graver_severity_which_stays_a_suggestion(fly, decide, tmp_path):
    def chip(folder):
        return standing(next(defect for defect in survey_in(folder).defects if defect.disc == 4))

    decide(old := fly(0), severity="low")
    carry_over(old, new := fly(1, [CHIP, SECOND_CHIP]))
    assert (chip(new), state(new)) == (standing(only(old)), "to review")
    decide(new, next(f.id for f in survey_in(new).findings if f.disc == 7), severity="low")
    wanted = ("low", "high", day(1) + timedelta(30), day(0), "")
    assert (chip(new), state(new)) == (wanted, "needs a crew")
    carry_over(new, last := tmp_path / "last")
    assert (chip(last), state(last)) == (wanted, "needs a crew")


def test_a_due_date_that_a_person_put_off_is_carried(fly, decide, tmp_path):
    decide(old := fly(0), severity="critical", note="cracked")
    carry_over(old, new := fly(1))
    decide(new, severity="high", note="no worse")
    carry_over(new, last := tmp_path / "last")
    assert standing(only(last)) == ("high", "", day(1) + timedelta(30), day(0), "cracked\nno worse")


def test_a_finding_that_stands_for_two_defects_has_the_gravest(fly, decide, act):
    decide(old := fly(0, [CHIP, SECOND_CHIP]), severity="low")
    decide(old, 2, severity="critical")
    carry_over(old, new := fly(1, [CHIP, SECOND_CHIP]))
    act("join", [1, 2], survey=new.name)
    assert standing(only(new))[:3] == ("critical", "", day(0) + timedelta(2))


@pytest.mark.parametrize("was_carried", [True, False])
@pytest.mark.parametrize("after", [-1, 0, 1])
def test_a_repair_closes_only_what_was_photographed_before_it(fly, decide, after, was_carried):
    decide(old := fly(0), severity="critical")
    wanted, new = standing(only(old)), fly(1)
    if was_carried:
        carry_over(old, new)
    repair(old, 1, on=(on := day(1) + timedelta(after)), note="swapped")
    assert carry_over(old, new).defects == (after < 1)
    decide(new)
    chip = only(new)
    assert standing(chip) == wanted
    assert (chip.repaired_on, chip.repair_note, state(new)) == (
        (on, "swapped", "repaired") if after > 0 else (None, "", "needs a crew")
    )
    reopen(new, 1)
    carry_over(old, new)
    assert only(new).repaired_on is None


def test_a_repair_passes_through_a_flight_that_missed_the_defect(fly, decide):
    decide(first := fly(0), severity="critical")
    carry_over(first, second := fly(1, []))
    carry_over(second, third := fly(2))
    repair(first, 1, on=day(2) + timedelta(1))
    carry_over(first, second)
    carry_over(second, third)
    assert survey_in(second).defects == []
    assert (only(third).severity, only(third).repaired_on) == ("critical", day(2) + timedelta(1))


def test_a_defect_seen_after_its_repair_is_carried_although_no_one_confirmed_it_again(
    fly, decide, tmp_path
):
    decide(old := fly(0), severity="critical")
    repair(old, 1, on=(on := day(0) + timedelta(10)))
    carry_over(old, new := fly(1))
    carry_over(new, last := tmp_path / "last")
    for folder in (new, last):
        assert (only(folder).seen_after_repair, state(folder)) == (on, "needs a crew")


@pytest.mark.parametrize("seed", range(6))
def test_no_open_defect_is_lost_lowered_or_put_off(fly, decide, tmp_path, seed):
    def still_open(folder):
        defects = survey_in(folder).defects
        return {d.disc: d for d in defects if d.is_vouched_for and not d.repaired_on}

    rng, profile, old = random.Random(seed), Profile(), None
    for year in range(5):
        new = fly(year, [box for box in (CHIP, SECOND_CHIP, BURN) if rng.random() < 0.7])
        before = still_open(old) if old else {}
        if old:
            carry_over(old, new)
        now = still_open(new)
        for disc, was in before.items():
            assert profile.rank(now[disc].rating) <= profile.rank(was.rating)
            assert (now[disc].severity, now[disc].note) == (was.severity, was.note)
            assert now[disc].due <= was.due
            assert now[disc].first_seen == was.first_seen
        for finding in survey_in(new).findings:
            rated = {"severity": rng.choice(profile.codes), "note": f"year {year}"}
            if (values := rng.choice([None, {}, rated, {"status": "rejected"}])) is not None:
                decide(new, finding.id, **values)
        assert still_open(new).keys() >= before.keys()
        if (defects := survey_in(new).defects) and rng.random() < 0.25:
            repair(new, defects[0].id, on=day(year) + timedelta(10))
        carry_over(new, unflown := tmp_path / f"after{year}")
        handed, own = ({k: standing(d) for k, d in still_open(f).items()} for f in (unflown, new))
        assert handed == own
        old = new


def test_the_review_shows_an_inherited_severity_and_a_bulk_rating_does_not_lower_it(fly, decide):
    decide(old := fly(5), severity="critical")
    carry_over(old, new := fly(6, (CHIP, BURN)))
    with linepatrol.open_survey(new) as review:
        (heir,) = review.findings(severity="critical")
        assert (heir.label, heir.severity) == ("broken", "critical")
        assert [finding.label for finding in review.findings(severity="unrated")] == ["flashover"]
        review.confirm(review.findings(), severity="low")
    rated = {defect.label: defect.severity for defect in survey_in(new).defects}
    assert rated == {"broken": "critical", "flashover": "low"}
