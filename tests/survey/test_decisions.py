import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from flown import BURN, CHIP, STRING, shoot
from linepatrol.survey.results.audit import interval
from linepatrol.survey.review import edits
from linepatrol.survey.review.log import Step

from linepatrol import Detections, InputError
from linepatrol.survey.record.compare import compare
from linepatrol.survey.store.contents import read_survey


@pytest.fixture
def now(run_line, tmp_path):
    """Gives the findings by number. Those of the first photo are 1, broken, and 2, flashover."""
    assert [finding.label for finding in run_line().findings] == ["broken", "flashover"]
    return lambda: {finding.id: finding for finding in read_survey(tmp_path / "survey").findings}


def another(model, *objects):
    looks = model.card.looks.model_copy(update={"size": model.card.looks.size + 32})
    model.card = model.card.model_copy(update={"looks": looks})
    detections = Detections.of(
        [box for _, box in objects], [n for n, _ in objects], [0.8] * len(objects)
    )
    model.detector = lambda photo: detections if photo.name.endswith("1.jpg") else detections[:1]


def test_confirmed_findings_stay_and_rejected_ones_do_not_return(now, act, run_line, model):
    act(edits.decide, [1], {"status": "confirmed", "severity": "high", "label": "nest"}, {})
    act(edits.decide, [2], {"status": "rejected"}, {})
    act(edits.adjust, 1, (150, 210, 200, 250))
    kept = now()[1]
    another(model, STRING)
    assert run_line().findings == [kept]
    another(
        model,
        STRING,
        CHIP,
        BURN,
        ("broken", (505, 236, 546, 284)),
        ("broken", (600, 240, 640, 280)),
    )
    first, new = run_line().findings
    assert (first.id, first.label, first.box, first.severity) == (1, "nest", kept.box, "high")
    assert (new.id, new.box[0], new.status, new.string) == (3, 600, "unreviewed", kept.string)


def test_a_drawn_defect_is_not_repeated_when_a_model_finds_it(now, act, run_line, model):
    _, number = act(edits.draw, 1, (600, 240, 640, 280), "broken")
    assert (now()[number].status, now()[number].score) == ("confirmed", None)
    another(model, STRING, ("flashover", (602, 240, 640, 284)))
    assert [(finding.id, finding.label) for finding in run_line().findings] == [(number, "broken")]


def test_every_edit_can_be_undone_and_the_log_only_grows(now, act, run_line, tmp_path):
    before = read_survey(tmp_path / "survey")
    done = [
        act(edits.decide, [1, 2], {"label": "broken", "note": "x", "phase": "A"}, {}),
        act(edits.join, [1, 2]),
        act(edits.split, 1),
        act(edits.draw, 2, (10, 10, 50, 50), "nest"),
        act(edits.adjust, 2, (-5, 0, 90, 9000)),
        act(edits.mark, [1, 2], {"checked": True, "judgeable": False}),
        act(edits.assign, [1], "9"),
    ]
    assert now()[2].box == (0, 0, 90, 600)
    for step, _ in reversed(done):
        act(Step.undo, step)
    assert read_survey(tmp_path / "survey") == before
    with closing(sqlite3.connect(tmp_path / "survey/survey.sqlite")) as db:
        log = db.execute("SELECT DISTINCT step, who, substr(at, 20) FROM decisions").fetchall()
    assert log == [(step, "ann", "+00:00") for step in range(1, 15)]


def test_a_join_loses_no_note_and_a_split_is_looked_at_again(now, act):
    act(edits.decide, [1], {"severity": "low", "note": "a"}, {})
    act(edits.decide, [2], {"status": "confirmed", "severity": "high", "note": "b"}, {})
    with pytest.raises(InputError, match="one label"):
        act(edits.join, [1, 2])
    act(edits.decide, [2], {"label": "broken", "circuit": "II"}, {})
    act(edits.join, [1, 2])
    (finding,) = now().values()
    assert (finding.status, finding.severity, finding.note, finding.place) == (
        "confirmed",
        "high",
        "a\nb",
        "circuit II",
    )
    act(edits.split, 1)
    assert {n: finding.status for n, finding in now().items()} == {1: "unreviewed", 2: "unreviewed"}


def test_a_bulk_decision_spares_those_with_another_status(now, act):
    act(edits.decide, [1], {"status": "confirmed"}, {})
    _, spared = act(edits.decide, [1, 2], {"status": "rejected"}, {"status": "unreviewed"})
    assert (spared.left_alone, list(now()), now()[1].status) == (1, [1], "confirmed")


def test_decisions_made_during_an_inspection_are_all_kept(now, act, run_line, line):
    for n in range(12):
        shoot(line / f"more {n}.jpg", [STRING, CHIP], 900, -12, 900 + n)
    with ThreadPoolExecutor(4) as pool:
        inspection = pool.submit(run_line)
        drawn = list(
            pool.map(lambda n: act(edits.draw, 2, (n * 20, 0, n * 20 + 9, 9), "nest"), range(30))
        )
        inspection.result()
    assert len({step for step, _ in drawn}) == 30
    assert len(now()) == 2 + 12 + 30


def test_the_audits_interval_holds_the_truth_95_times_in_100():
    hits = np.random.default_rng(0).hypergeometric(40, 960, 80, 2000)
    ends = {k: interval(1000, 80, k) for k in set(hits.tolist())}
    assert 0.95 <= np.mean([ends[k][0] <= 40 <= ends[k][1] for k in hits.tolist()]) < 0.995


@pytest.mark.parametrize("with_list", [True, False])
def test_a_defect_is_gone_only_once_a_person_has_checked(run_line, line, act, tmp_path, with_list):
    options = {} if with_list else {"towers": None}
    old = run_line("old", **options)
    shoot(line / "0.jpg", [STRING, BURN], -400, -12, -100)
    shoot(line / "1.jpg", [STRING, CHIP], 0, -12, 1)
    new = run_line(**options)
    for survey, findings in (("old", old.findings), ("survey", new.findings)):
        named = {"circuit": "1", "phase": "A", "position": "left", "disc": "4"}
        act(edits.decide, [f.id for f in findings if f.label == "broken"], named, {}, survey=survey)
    old = read_survey(tmp_path / "old")

    def changes():
        compared = compare(old, read_survey(tmp_path / "survey"))
        return sorted((change.kind, (change.old or change.new).label) for change in compared)

    waiting = [("new", "flashover"), ("not seen again", "flashover"), ("persisting", "broken")]
    assert changes() == waiting
    act(edits.mark, [photo.id for photo in new.outcomes], {"checked": True})
    assert changes() == waiting  # its photo still has an unreviewed finding
    act(edits.decide, [finding.id for finding in new.findings], {"status": "confirmed"}, {})
    assert changes() == [("gone", "flashover"), *waiting[::2]]
    act(edits.mark, [photo.id for photo in new.outcomes], {"judgeable": False})
    assert changes() == waiting


def test_a_join_renames_no_string_and_spans_no_two_towers(now, act, tmp_path):
    _, drawn = act(edits.draw, 2, CHIP[1], "broken")
    act(edits.decide, [1], {"phase": "A"}, {})
    act(edits.decide, [drawn], {"phase": "C"}, {})
    with pytest.raises(InputError, match="differ in phase"):
        act(edits.join, [1, drawn])
    act(edits.decide, [drawn], {"phase": ""}, {})
    act(edits.join, [1, drawn])
    act(edits.assign, [2], "9")
    assert [(now()[n].tower.name, now()[n].status) for n in (1, drawn)] == [
        ("007", "confirmed"),
        ("9", "confirmed"),
    ]


def test_two_old_findings_of_one_defect_are_not_half_gone(run_line, line, act, tmp_path):
    run_line("old")
    act(edits.draw, 2, CHIP[1], "broken", survey="old")
    text = (line / "towers.csv").read_text().replace("\n", "\nNorth,")
    (line / "towers.csv").write_text(f"line,{text}")
    act(edits.mark, [photo.id for photo in run_line().outcomes], {"checked": True})
    act(edits.decide, [1, 2], {"status": "confirmed"}, {})
    changes = compare(*(read_survey(tmp_path / name) for name in ("old", "survey")))
    assert [(change.tower, change.kind) for change in changes] == [
        ("North / 007", kind) for kind in ("persisting", "persisting", "unmatched")
    ]
