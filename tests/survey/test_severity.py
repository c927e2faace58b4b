"""Severities by rule, due dates, and which towers need a crew."""

import csv
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from flown import CHIP, STRING, shoot
from reviewed import survey_in

import linepatrol
from linepatrol import Detections, InputError
from linepatrol.api.surveys.export import export
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.store.profiles import read_profile


@pytest.fixture
def damaged(tmp_path, model):
    """One photo of a string of `discs`, with defects given as (label, disc)."""

    def inspect(defects, discs=14, profile=None):
        boxes = [(100, 200, 700, 330)]
        boxes += [
            (60 + 42 * n, 205 + 60 * (k == "broken"), 98 + 42 * n, 260 + 60 * (k == "broken"))
            for k, n in defects
        ]
        seen = Detections.of(boxes, ["insulator", *(k for k, _ in defects)], [0.9] * len(boxes))
        model.detector = lambda _: replace(
            seen,
            discs=np.array([discs, *[0] * len(defects)]),
            disc=np.array([0, *(n for _, n in defects)]),
        )
        photo = shoot(tmp_path / "in/1.jpg", [("insulator", boxes[0])], 0, -12, 0)
        if profile:
            (path := tmp_path / "profile.toml").write_text(profile)
        return linepatrol.inspect(photo, tmp_path / "survey", model, profile=profile and path)

    return inspect


@pytest.mark.parametrize(
    ("broken", "discs", "severity", "due", "words"),
    [
        (1, 14, "medium", date(2025, 11, 28), "1 of 14 discs damaged"),
        (2, 14, "high", date(2025, 7, 1), "2 of 14 discs damaged"),
        (2, 6, "critical", date(2025, 6, 3), "2 of 6 discs damaged"),
        (4, 0, "critical", date(2025, 6, 3), "4 discs damaged, total not counted"),
    ],
)
def test_the_usual_rules_go_by_discs(damaged, act, broken, discs, severity, due, words):
    survey = damaged([("broken", n + 1) for n in range(broken)], discs)
    assert {(f.suggested, f.damage) for f in survey.findings} == {("medium", words)}
    act("confirm", [finding.id for finding in survey.findings])
    findings = survey_in(survey.folder).findings
    assert {(f.severity, f.suggested, f.due, f.damage) for f in findings} == {
        ("unrated", severity, due, words)
    }


def test_the_rules_go_by_the_discs_that_the_detector_counts(following, act, tmp_path):
    """The burn is on the first chip's disc."""
    defects = [CHIP, ("flashover", (302, 285, 338, 325)), ("broken", (400, 240, 440, 280))]
    photo = shoot(tmp_path / "in/1.jpg", [STRING, *defects], 0, -12, 0)
    survey = linepatrol.inspect(photo, tmp_path / "survey", following)
    act("confirm", [1, 2, 3])
    assert sorted((f.label, f.suggested, f.damage) for f in survey_in(survey.folder).findings) == [
        *[("broken", "high", "2 of 14 discs damaged")] * 2,
        ("flashover", "low", "2 of 14 discs damaged"),
    ]


def test_burns_do_not_raise_a_chip_and_a_disc_counts_once(damaged, act, tmp_path):
    survey = damaged([("broken", 1), *(("flashover", n) for n in range(1, 6))])
    act("confirm", [finding.id for finding in survey.findings])
    assert {(f.label, f.suggested, f.damaged_discs) for f in survey_in(survey.folder).findings} == {
        ("broken", "medium", 5),
        ("flashover", "low", 5),
    }
    export(survey.folder, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        (row,) = (row for row in csv.DictReader(file) if row["label"] == "broken")
    wanted = {"taken_at": "2025-06-01T00:00:00", "discs": "14", "damaged_discs": "5"}
    wanted |= {"due": "2025-11-28", "severity": "unrated", "suggested_severity": "medium"}
    assert wanted.items() <= row.items()


def test_a_suggestion_follows_decisions_and_is_the_same_for_one_finding_as_for_all(damaged, act):
    survey = damaged([("broken", n) for n in (1, 2, 3, 4)])
    act("decide", [1], status="rejected")
    act("decide", [2], status="confirmed", severity="low")
    act("draw", 1, (600, 210, 640, 250), "nest")
    with linepatrol.open_survey(survey.folder) as opened:
        wanted = {1: "", 2: "", 3: "high", 4: "high", 5: "medium"}
        assert {view.id: view.suggested for view in opened.findings()} == wanted
        assert {number: opened.finding(number).suggested for number in wanted} == wanted
        every = {finding.id: finding for finding in opened.contents().findings}
    assert (every[3].suggested, every[4].suggested, every[4].damaged_discs) == ("high", "high", 3)
    assert every[2].work_order == every[4].work_order != every[5].work_order


def test_a_profiles_own_rules_hold_and_the_gravest_wins(damaged):
    profile = """
        severities = [{code = 1, days = 0}, {code = 2, days = 90}, {code = 3, crew = false}]
        rules = [
            {severity = 3},
            {label = "Broken", severity = 2},
            {damaged_discs = 3, damaged_percent = 20, severity = 1},
        ]
    """
    findings = damaged([("broken", 1), ("flashover", 2)], profile=profile).findings
    assert {(f.label, f.suggested, f.due) for f in findings} == {
        ("broken", "2", date(2025, 8, 30)),
        ("flashover", "3", None),
    }


@pytest.mark.usefixtures("following")
def test_only_an_accepted_severity_calls_off_the_crew(run_line, act, tmp_path):
    run_line()
    states = []
    act("decide", [1], status="rejected")
    for values in ({"status": "confirmed"}, {"severity": "low"}, {"severity": "medium"}):
        act("decide", [2], **values)
        states.append(survey_in(tmp_path / "survey").towers[0].state)
    assert states == ["needs a crew", "to watch", "needs a crew"]
    with linepatrol.open_survey(tmp_path / "survey") as opened:
        assert opened.towers([1, 3]) == opened.towers()[:3:2]


def test_an_older_profile_gains_the_usual_periods_but_other_codes_get_no_rule():
    low = {"code": "low", "action": "Look again at the next inspection"}
    profile = Profile.model_validate({"severities": [{"code": "A", "action": "Go"}, low]})
    assert [(s.days, s.crew) for s in profile.severities] == [(None, True), (365, False)]
    assert profile.suggest("flashover", {"flashover": 1}, 14) == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('rules = [{severity = "urgent"}]', "the severities are critical, high"),
        ('rules = [{severity = "high", damaged_percent = 0.3}]', "write 30, not 0.3"),
        ('photo_names = "{tower.__class__}"', "its fields can be {photo}"),
        ('photo_names = "../{photo}"', "no slash"),
        ('file_names = "{client}"', "needs {kind}"),
        ('columns = {tower = "ID", line = "id"}', "titles that differ"),
    ],
)
def test_a_faulty_profile_is_refused_by_name(tmp_path, text, words):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        read_profile(tmp_path / "p.toml")
