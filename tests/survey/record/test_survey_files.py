"""A survey's files, after kills, a full disk, a move and two programs at once."""

import os
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from flown import CHIP, STRING
from painted import paint

import linepatrol

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")

FORKING = """
import os, resource, signal, sys
import sqlalchemy as sa
from linepatrol import LinepatrolError, carry_over, repair

def start(job, *arguments):
    if not (child := os.fork()):
        try:
            job(*arguments)
        except (LinepatrolError, OSError):
            os._exit(1)
        os._exit(0)
    return child

def wait(child):
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)

def die_at(words):
    check = lambda *given: words in str(given) and os._exit(9)
    sa.event.listen(sa.Engine, "before_cursor_execute", lambda *given: check(given[2]))
    sys.addaudithook(lambda event, given: event in ("open", "os.rename") and check(given))
"""
CUT_SHORT = """
def carry(new, cut):
    if cut.isdigit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(cut), int(cut)))
    else:
        die_at(cut)
    carry_over("old", new)

for number, cut in enumerate(sys.argv[1:]):
    wait(start(carry, f"new {number}", cut))
"""
AT_ONCE = """
for child in [start(repair, "old", name) for name in sys.argv[1:]]:
    wait(child)
"""
KILLED = """
wait(start(lambda: die_at(f"report.{os.getpid()}") or repair("old", sys.argv[1])))
"""


def exit_codes(crew, script, *arguments):
    command = [sys.executable, "-c", FORKING + script, *arguments]
    done = subprocess.run(command, cwd=crew.home, capture_output=True, text=True, check=True)
    assert "Traceback" not in done.stderr
    return list(map(int, done.stdout.split()))


def report(crew):
    return (crew.home / "old/report.html").read_text("utf-8")


@needs_fork
def test_a_carry_over_that_was_killed_or_met_a_full_disk_can_be_run_again(crew, critical):
    kills, sizes = ["CREATE TABLE photos", "INTO statements"], ["20000"]
    assert exit_codes(crew, CUT_SHORT, *kills, *sizes) == [9, 9, 1]
    for number in range(3):
        new = crew.carry("old", f"new {number}")
        assert [defect.work_order for defect in new.defects] == [critical.work_order]
        assert new.report.is_file()


@needs_fork
def test_programs_that_repair_at_once_all_succeed_and_the_report_has_every_repair(crew):
    for n in range(2):
        crew.shoot(f"2025/{n}", CHIP, at=300 * n)
    crew.inspect()
    names = [finding.work_order for finding in crew.confirm().findings]
    assert exit_codes(crew, AT_ONCE, *names) == [0, 0]
    assert crew.read().states == {"repaired": 2}
    assert report(crew).count("Repaired on") == 2
    assert not list((crew.home / "old").glob("*.partial"))


@needs_fork
def test_a_killed_repair_leaves_no_stale_report(crew, critical):
    assert exit_codes(crew, KILLED, critical.work_order) == [9]
    assert crew.read().states["repaired"] == 1
    assert "being brought up to date" in report(crew)
    assert crew.repair("old", critical.work_order).changed == []
    assert "being brought up to date" not in report(crew)


@pytest.fixture
def filmed(tmp_path, model):
    """A survey of a video of a chip."""
    blobs = np.random.default_rng(0).integers(0, 100, (60, 80, 3), np.uint8)
    ground = cv2.resize(blobs, (800, 600), interpolation=cv2.INTER_NEAREST)
    painted = paint([STRING, CHIP])
    frame = np.where(painted.any(axis=2, keepdims=True), painted, ground)[..., ::-1].copy()
    (tmp_path / "card").mkdir()
    path, codec = str(tmp_path / "card/DJI_0001.AVI"), cv2.VideoWriter.fourcc(*"MJPG")
    writer = cv2.VideoWriter(path, codec, 6, (800, 600))
    for _ in range(6):
        writer.write(frame)
    writer.release()
    return linepatrol.inspect(tmp_path / "card", tmp_path / "survey", model)


def test_a_moved_survey_keeps_its_video_frames(filmed, tmp_path, model):
    moved = shutil.move(filmed.folder, tmp_path / "archive")
    exported = linepatrol.export(moved, tmp_path / "photos", photos=True)
    assert (exported.photos > 0, exported.not_copied) == (True, [])
    model.looked.clear()
    again = linepatrol.inspect(tmp_path / "card", moved, model)
    assert (again.photos, again.copies, model.looked) == (filmed.photos, 0, [])
    assert again.findings[0].photo.is_relative_to(moved)


def test_a_video_is_removed_by_its_own_path(filmed, tmp_path):
    with linepatrol.open_survey(filmed.folder) as survey:
        survey.remove_files([tmp_path / "card/DJI_0001.AVI"])
        assert (survey.findings(), survey.photos()) == ([], [])
        survey.remove_files([tmp_path / "card"], removed=False)
        assert (len(survey.findings()), len(survey.photos())) == (1, filmed.photos)


def test_a_dropped_file_that_cannot_be_read_is_cleared_by_removing_it(crew):
    crew.shoot("2025/a")
    crew.inspect()
    bad = crew.spoil("desk/bad")
    dropped = crew.drop("old", bad)
    (unread,) = dropped.not_inspected
    assert dropped.is_draft
    with crew.open() as survey:
        survey.remove_files([unread.photo])
    shutil.move(crew.home / "old", crew.home / "moved")
    for after in (crew.read("moved"), crew.drop("moved", bad)):
        assert (after.is_draft, after.towers[0].state) == (False, "no defect seen")
