import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import linepatrol
from linepatrol.datasets.drawn.flight import draw_flight


@pytest.fixture(scope="session")
def flight(tmp_path_factory):
    """Large enough that the model leaves the sound photos unflagged."""
    draw_flight(folder := tmp_path_factory.mktemp("flight"), photos=8)
    return folder / "photos"


@pytest.fixture(scope="session")
def inspected(flight, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspected")
    text = (flight.parent / "towers.csv").read_text().replace("T002", "<b>=1+1")
    (folder / "towers.csv").write_text(text)
    return linepatrol.inspect(flight, folder / "survey", towers=folder / "towers.csv").folder


@pytest.fixture
def survey(inspected, tmp_path):
    return shutil.copytree(inspected, tmp_path / "survey")


@pytest.fixture
def review(tmp_path):
    """Starts the program, and gives the address that it prints. Ctrl-C must end it cleanly."""
    with ExitStack() as stack:

        def stop(process):
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
            assert (process.returncode, "Traceback" in errors) == (0, False), errors

        def start(*arguments):
            program = Path(sys.executable).with_name("linepatrol")
            command = [program, "review", *arguments, "--no-browser", "--name", "ann"]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = subprocess.Popen(command, cwd=tmp_path, text=True, **pipes)
            stack.callback(stop, process)
            return process.stdout.readline().strip()

        yield start
