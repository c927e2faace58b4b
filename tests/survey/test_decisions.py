from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from flown import BURN, CHIP, STRING, shoot
from reviewed import survey_in

from linepatrol import Detections, InputError, compare, open_survey
from linepatrol.api.review import Conflict
from linepatrol.survey.record.audit import interval

pytestmark = pytest.mark.usefixtures("following")


@pytest.fixture
def now(run_line, tmp_path):
    """Gives the findings by number. Those of the first photo are 1, broken, and 2, flashover."""
    assert [finding.label for finding in run_line().findings] == ["broken", "flashover"]
    return lambda: {finding.id: finding for finding in survey_in(tmp_path / "survey").findings}


def decided(finding):
    return finding.id, finding.label, finding.box, finding.severity, finding.work_order


def another(model, *objects):
    looks = model.card.looks.model_copy(update={"size": model.card.looks.size + 32})
    model.card = model.card.model_copy(update={"looks": looks})
    detections = Detections.of(
        [box for _, box in objects], [n for n, _ in objects], [0.8] * len(objects)
    )
    model.detector = lambda photo: detections if photo.name.endswith("1.jpg") else detections[:1]


def test_confirmed_findings_stay_and_rejected_ones_do_not_return(now, act, run_line, model):
    act("confirm", 1, severity="high")
    act("decide", 1, label="nest")
    act("reject", 2)
    act("adjust", 1, 1, (150, 210, 200, 250))
    kept = now()[1]
    another(model, STRING)
    (first,) = run_line().findings
    assert (decided(first), first.score) == (decided(kept), kept.score)
    over_the_burn, apart = ("broken", (505, 236, 546, 284)), ("broken", (600, 240, 640, 280))
    another(model, STRING, CHIP, BURN, over_the_burn, apart)
    assert run_line().rejected == 1
    assert decided(now()[1]) == decided(kept)
    new = {(f.id, f.label, f.box, f.status) for f in now().values() if f.id > 1}
    assert new == {(3, *over_the_burn, "unreviewed"), (4, *apart, "unreviewed")}
    assert now()[3].work_order == now()[4].work_order


def test_a_drawn_defect_is_not_repeated_when_a_model_finds_it(now, act, run_line, model):
    (number,) = act("draw", 1, (600, 240, 640, 280), "broken").findings
    assert (now()[number].status, now()[number].score) == ("confirmed", None)
    another(model, STRING, ("broken", (602, 240, 640, 284)), ("flashover", (602, 240, 640, 284)))
    assert {(f.id == number, f.label, f.status) for f in run_line().findings} == {
        (True, "broken", "confirmed"),
        (False, "flashover", "unreviewed"),
    }


def test_every_decision_can_be_undone_and_the_history_only_grows(now, act, tmp_path):
    before = survey_in(tmp_path / "survey")
    done = [
        act("decide", [1, 2], label="broken", note="x", phase="A"),
        act("join", [1, 2]),
        act("split", 1, 1),
        act("draw", 2, (10, 10, 50, 50), "nest"),
        act("adjust", 2, 2, (-5, 0, 90, 9000)),
        act("check", [1, 2]),
        act("judge", [1, 2], False),
        act("move", 1, "9"),
    ]
    assert now()[2].box == (0, 0, 90, 600)
    undone = [act("undo", decision) for decision in reversed(done)]
    assert survey_in(tmp_path / "survey") == before
    assert [decision.step for decision in done + undone] == list(range(1, 17))
    with open_survey(tmp_path / "survey") as survey:
        history = survey.photos_by_id([1])[0].history
    said = ["checked", "can't be judged", "moved to 9"]
    assert [event.what for event in history] == [f"undid: {what}" for what in said] + said[::-1]
    assert {(event.who, event.at[19:]) for event in history} == {("ann", "+00:00")}


def test_a_join_loses_no_note_and_a_split_gives_each_its_own_decision(now, act):
    act("decide", [1], severity="low", note="a")
    act("decide", [2], status="confirmed", severity="high", note="b")
    with pytest.raises(InputError, match="one label"):
        act("join", [1, 2])
    act("decide", [2], label="broken", circuit="II")
    act("join", [1, 2])
    (finding,) = now().values()
    assert (finding.status, finding.severity, finding.note, finding.place) == (
        "confirmed",
        "high",
        "a\nb",
        "circuit II",
    )
    act("split", 1, 1)
    assert {n: (f.status, f.severity, f.note) for n, f in now().items()} == {
        1: ("unreviewed", "low", "a"),
        2: ("confirmed", "high", "b"),
    }


def test_a_bulk_decision_spares_those_with_another_status(now, act):
    act("decide", [1], status="confirmed")
    bulk = act("decide", [1, 2], status="rejected", only_status="unreviewed")
    assert bulk.summary == "1 finding: rejected (1 had another decision, which stays)"
    assert (list(now()), now()[1].status) == ([1], "confirmed")


def test_decisions_made_during_an_inspection_are_all_kept(now, run_line, line, tmp_path):
    def draw(n):
        while True:
            with suppress(Conflict):  # another thread drew first
                return survey.draw(*survey.photos_by_id([2]), (n * 20, 0, n * 20 + 9, 9), "nest")

    for n in range(12):
        shoot(line / f"more {n}.jpg", [STRING, CHIP], 900, -12, 900 + n)
    with open_survey(tmp_path / "survey") as survey, ThreadPoolExecutor(4) as pool:
        inspection = pool.submit(run_line)
        drawn = list(pool.map(draw, range(30)))
        inspection.result()
    assert len({decision.step for decision in drawn}) == 30
    # The twelve photos show one chip.
    assert sorted(len(finding.sightings) for finding in now().values()) == [1] * (2 + 30) + [12]


def test_the_audits_interval_holds_the_truth_95_times_in_100():
    hits = np.random.default_rng(0).hypergeometric(40, 960, 80, 2000)
    ends = {k: interval(1000, 80, k) for k in set(hits.tolist())}
    assert 0.95 <= np.mean([ends[k][0] <= 40 <= ends[k][1] for k in hits.tolist()]) < 0.995


@pytest.mark.parametrize("with_list", [True, False])
def test_a_defect_is_gone_only_once_a_person_has_checked(run_line, line, act, with_list):
    options = {} if with_list else {"towers": None}
    old = run_line("old", **options)
    shoot(line / "0.jpg", [STRING, BURN], -400, -12, -100)
    shoot(line / "1.jpg", [STRING, CHIP], 0, -12, 1)
    new = run_line(**options)
    for survey, findings in (("old", old.findings), ("survey", new.findings)):
        named = {"circuit": "1", "phase": "A", "position": "left", "disc": "4"}
        act("decide", [f.id for f in findings if f.label == "broken"], **named, survey=survey)

    def changes():
        compared = compare(old.folder, new.folder).changes
        return sorted((change.kind, (change.old or change.new).label) for change in compared)

    waiting = [("new", "flashover"), ("not seen again", "flashover"), ("persisting", "broken")]
    assert changes() == waiting
    act("check", [photo.id for photo in new.outcomes])
    assert changes() == waiting  # its photo still has an unreviewed finding
    act("decide", [finding.id for finding in new.findings], status="confirmed")
    assert changes() == [("gone", "flashover"), *waiting[::2]]
    act("judge", [photo.id for photo in new.outcomes], False)
    assert changes() == waiting


def test_a_join_renames_no_string_and_spans_no_two_towers(now, act, tmp_path):
    (drawn,) = act("draw", 2, CHIP[1], "broken").findings
    act("decide", [1], phase="A")
    act("decide", [drawn], phase="C")
    with pytest.raises(InputError, match="differ in phase"):
        act("join", [1, drawn])
    act("decide", [drawn], phase="")
    act("join", [1, drawn])
    assert [(n, finding.status) for n, finding in now().items() if n != 2] == [(1, "confirmed")]
    act("move", [2], "9")
    assert [(now()[n].tower.name, now()[n].status) for n in (1, drawn)] == [
        ("007", "unreviewed"),
        ("9", "confirmed"),
    ]


def test_two_old_findings_of_one_defect_are_not_half_gone(run_line, line, act, tmp_path):
    run_line("old")
    act("draw", 2, CHIP[1], "broken", survey="old")
    text = (line / "towers.csv").read_text().replace("\n", "\nNorth,")
    (line / "towers.csv").write_text(f"line,{text}")
    act("check", [photo.id for photo in run_line().outcomes])
    act("decide", [1, 2], status="confirmed")
    changes = compare(tmp_path / "old", tmp_path / "survey").changes
    assert [(change.tower, change.kind) for change in changes] == [
        ("North / 007", kind) for kind in ("persisting", "persisting", "unmatched")
    ]
