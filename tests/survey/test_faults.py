"""Real processes that are killed, run out of disk, or share the work."""

import os
import random
import resource
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
from reviewed import survey_in

import linepatrol

BIN = Path(sys.executable).parent
COUNT = 48


@pytest.fixture(scope="module")
def many(flight, tmp_path_factory):
    """Distinct photos, and the survey that an unbroken run makes of them."""
    home, originals = tmp_path_factory.mktemp("many"), sorted(flight.glob("*.JPG"))
    (home / "in").mkdir()
    for n in range(COUNT):
        (home / f"in/{n:03}.jpg").write_bytes(originals[n // 6].read_bytes() + b"%d" % n)
    return home / "in", linepatrol.inspect(home / "in", home / "survey")


def same(survey, other):
    assert survey.findings == other.findings
    assert (survey.outcomes, survey.towers, survey.copies) == (other.outcomes, other.towers, 0)


def recorded(survey):
    address = f"file:{survey}/survey.sqlite?mode=rw"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
        return db.execute("SELECT count(*) FROM looks").fetchone()[0]
    return 0


def until(happened, process):
    deadline = time.monotonic() + 120
    while not happened() and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_twenty_kills_lose_no_photo_and_no_decision(many, act, tmp_path):
    (photos, unbroken), survey, rng = many, tmp_path / "survey", random.Random(0)
    notes = 0
    for kill in range(20):
        process = subprocess.Popen(
            [BIN / "linepatrol", "inspect", photos, "-o", survey], stderr=subprocess.DEVNULL
        )
        # The first while it makes the survey, the last while it matches photos and reports.
        due = min(COUNT, 3 * (kill - 1))
        until(
            lambda due=due: (survey / "inspect.lock").exists() and recorded(survey) >= due, process
        )
        time.sleep(rng.uniform(0, 0.05 if due < COUNT else 0.8))
        process.send_signal(signal.SIGINT if kill % 5 == 4 else signal.SIGKILL)
        process.wait()
        if recorded(survey):
            notes += 1
            for checked in (True, False):  # a decision that changes nothing is not logged
                act("check", 1, checked)
    same(linepatrol.inspect(photos, survey), unbroken)
    with linepatrol.open_survey(survey) as opened:
        assert opened.overview().last_step == 2 * notes > 30


@pytest.mark.parametrize("limit", [3000, 100_000])
def test_a_full_disk_is_named_and_the_run_resumes(many, tmp_path, limit):
    (photos, unbroken), survey = many, tmp_path / "survey"
    done = subprocess.run(
        [BIN / "linepatrol", "inspect", photos, "-o", survey],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    _device, error = done.stderr.splitlines()
    assert (done.returncode, error.startswith("Error:")) == (1, True), done.stderr
    same(linepatrol.inspect(photos, survey), unbroken)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_a_cluster_that_loses_a_worker_gives_the_same_survey(many, tmp_path):
    (photos, unbroken), survey, port = many, tmp_path / "survey", free_port()
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(
                subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path)
            )
            stack.callback(process.kill)
            return process

        start(BIN / "dask", "scheduler", "--port", str(port), "--no-dashboard", *local)
        options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", *local]
        doomed, _ = (start(BIN / "dask", "worker", address, *options) for _ in range(2))
        run = start(BIN / "linepatrol", "inspect", photos, "-o", survey, "--scheduler", address)
        until(lambda: recorded(survey) >= 10, run)
        assert recorded(survey) < COUNT
        doomed.kill()
        assert run.wait(120) == 0
    same(survey_in(survey), unbroken)


def test_two_processes_train_one_model_and_resume_after_a_kill(flight, tiny_recipe, tmp_path):
    def torchrun():
        team = [
            "--nproc-per-node",
            "2",
            "--master-addr",
            "127.0.0.1",
            "--master-port",
            str(free_port()),
        ]
        job = ["train", flight, "-o", tmp_path / "model", "--recipe", tiny_recipe, "--epochs", "24"]
        return subprocess.Popen(
            [BIN / "torchrun", *team, "--no-python", BIN / "linepatrol", *job],
            env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    first = torchrun()
    until((tmp_path / "model/checkpoint.safetensors").exists, first)
    for child in Path(f"/proc/{first.pid}/task/{first.pid}/children").read_text().split():
        os.kill(int(child), signal.SIGKILL)
    first.communicate()
    output, _ = (second := torchrun()).communicate()
    assert second.returncode == 0, output
    assert (output.count("in 2 processes"), output.count("Resuming"), output.count("Model:")) == (
        1,
        1,
        1,
    )
    assert linepatrol.load_model(tmp_path / "model").card.training[-1].steps == 36
