"""Exports after a due day has passed, a run was killed, or the card was taken out."""

import itertools
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta

import openpyxl
import pytest
from browsing import Server, Tab
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

import linepatrol
from linepatrol.survey.exports import formats

KILLED = """
import os, pathlib, sys, types
from linepatrol.survey.exports.formats import export_folder

def write(folder):
    (folder / "photos").mkdir()
    for name in ("photos/1.jpg", "report.pdf", "README.txt"):
        (folder / name).write_text("linepatrol export")

def count(event, _):
    global left
    if event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "open"):
        left -= 1
        if left == 0:
            os._exit(9)

import filelock
survey = types.SimpleNamespace(folder=pathlib.Path("survey"), outcomes=[], thermal=[])
left = 0
sys.addaudithook(count)
for home in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    if not (child := os.fork()):
        left = int(home.name)
        export_folder(survey, home / "out", "README.txt", write)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    export_folder(survey, home / "out", "README.txt", write)
"""
"""Kills an export at each folder's number of steps on the disk, and then runs it again."""


@pytest.fixture
def survey(run_line):
    """With one work order, which was due by 3 Jun 2025."""
    with linepatrol.open_survey(folder := run_line().folder, who="ann") as opened:
        opened.confirm(opened.findings(), severity="critical")
    return folder


def reports(survey, folder):
    """The PDF's first two pages, the page's text, and the sheet of work orders."""
    for suffix in ("pdf", "html", "xlsx"):
        formats.export(survey, folder / f"a.{suffix}")
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(folder / "a.pdf").pages]
    html = (folder / "a.html").read_text("utf-8").replace('"overdue"', "").partition("<body>")[2]
    return *pages[:2], html, str(list(openpyxl.load_workbook(folder / "a.xlsx").active.values))


def test_an_open_order_is_overdue_from_the_day_after_it_is_due(survey, run_line, tmp_path):
    contents, today = run_line(), date.today()

    def said(**changes):
        findings = [replace(finding, **changes) for finding in contents.findings]
        return reports(replace(contents, findings=findings), tmp_path)

    late = said(due=today - timedelta(days=1))
    assert [text.count("overdue") for text in late] == [2, 1, 3, 1]
    assert all("1 is overdue. The first was due by" in text for text in (late[0], late[2]))
    assert "overdue" not in str([said(due=today), said(repaired_on=today)])
    assert [linepatrol.deliver(survey, tmp_path / "out").earlier for _ in range(2)] == [None] * 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
@pytest.mark.parametrize("before", ["new", "empty", "same", "worked in"])
def test_a_folder_can_be_exported_again_after_a_kill_at_any_step(tmp_path, before):
    whole = dict.fromkeys(("photos/1.jpg", "report.pdf", "README.txt"), "linepatrol export")
    earlier = {"same": whole, "worked in": whole | {"report.pdf": "mine"}}.get(before, {})
    homes = [tmp_path / f"{step:03}" for step in range(1, 70)]
    for home in homes:
        (home if before == "new" else home / "out").mkdir(parents=True)
        for name, text in earlier.items():
            (home / "out" / name).parent.mkdir(exist_ok=True)
            (home / "out" / name).write_text(text)
    done = subprocess.run([sys.executable, "-c", KILLED, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [code for code, _ in itertools.groupby(done.stdout.split())] == ["9", "0"]
    wanted = {f"out/{name}": text for name, text in whole.items()}
    if before == "worked in":
        wanted |= {f"out.earlier-1/{name}": text for name, text in earlier.items()}
    for home in homes:
        files = (path for path in home.rglob("*") if path.is_file())
        assert {path.relative_to(home).as_posix(): path.read_text() for path in files} == wanted
        assert not list(home.rglob(".*"))


@pytest.mark.parametrize("photos", [False, True])
def test_an_interrupted_delivery_is_finished_by_the_next(survey, tmp_path, monkeypatch, photos):
    def run():
        if photos:
            return linepatrol.export(survey, out, photos=True)
        return linepatrol.deliver(survey, out)

    def rename(source, target, usual=os.rename):
        if os.fspath(target) in (str(out / "README.txt"), str(out / "_README.txt")):
            raise KeyboardInterrupt
        usual(source, target)

    (out := tmp_path.resolve() / "out").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", rename)
        with pytest.raises(KeyboardInterrupt):
            run()
    (theirs := tmp_path / "out.partial").mkdir()
    (theirs / "notes.txt").write_text("mine")
    again = run()
    assert (again.photos, bool(again.earlier), list(out.glob(".*"))) == (4, False, [])
    assert (theirs / "notes.txt").read_text() == "mine"


def test_a_second_run_does_not_disturb_the_first(survey, tmp_path):
    def meanwhile(_):
        with pytest.raises(linepatrol.InputError, match="out is being written by another run"):
            linepatrol.deliver(survey, tmp_path / "out")

    assert linepatrol.deliver(survey, tmp_path / "out", on_progress=meanwhile).is_complete


def test_a_delivery_without_its_photos_is_not_complete(survey, line, cli, tmp_path):
    said = "is not complete. Photos missing: 4."
    whole = linepatrol.deliver(survey, tmp_path / "whole")
    assert "not complete" not in whole.files[-1].read_text("utf-8")
    shutil.rmtree(line)
    lacking = linepatrol.deliver(survey, tmp_path / "out")
    for name in ("README.txt", "photos/_README.txt"):
        assert said in (lacking.folder / name).read_text("utf-8").splitlines()[0]
    assert (whole.is_complete, lacking.is_complete, lacking.photos) == (True, False, 0)
    assert said in cli("deliver", survey, "-o", "out", code=3).stdout


def test_the_page_says_overdue_and_not_complete(survey, line, tmp_path):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    server = Server(tmp_path, survey)
    try:
        with sync_playwright() as playwright:
            tab = Tab(playwright.chromium.launch(executable_path=program), server.address)
            tab.click("Towers", "Strings")
            tab.shows(".repair", "overdue (3 Jun 2025)")
            shutil.rmtree(line)
            tab.click("Export", "Write the delivery")
            tab.shows(".note.bad", "is not complete. Photos missing: 4")
            assert (tab.page.locator(".note.good").count(), tab.faults) == (0, [])
    finally:
        server.stop()


def test_a_selection_says_that_unrated_defects_are_in_it(survey, tmp_path):
    readme = linepatrol.deliver(survey, tmp_path / "out", severity="low").files[-1]
    assert "low or graver, and unrated ones, are listed. Left out: 0." in readme.read_text("utf-8")
