import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import linepatrol
from linepatrol.datasets.drawn.flight import draw_flight

# Test files run side by side, and torch's threads would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

collect_ignore = ["model/peer_exports.py"]  # it runs in another environment

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_torch_trace():
    """pytest listens to each logger that doesn't propagate, and torch then traces every export."""
    logging.getLogger("torch.__trace").propagate = True


@pytest.fixture(scope="session")
def shared():
    """The folder of real data sets and samples."""
    if not os.environ.get("LINEPATROL_SHARED"):
        pytest.skip("LINEPATROL_SHARED is not set")
    return Path(os.environ["LINEPATROL_SHARED"]).resolve()


@pytest.fixture(scope="session")
def flight(tmp_path_factory):
    """A small drawn flight's photos and labels. Tests must not change it."""
    folder = tmp_path_factory.mktemp("flight")
    draw_flight(folder, photos=8, seed=3, size=(640, 480))
    return folder / "photos"


@pytest.fixture(scope="session")
def small_model():
    """A tiny 32-bit model that never changes, for claims that the default's updates would move."""
    return linepatrol.load_model(Path(__file__).parent / "model/format_1")


@pytest.fixture
def cli(tmp_path):
    """Runs the program as a user does, and checks its exit code."""

    def run(*arguments, code=0, prefix=(), env=None):
        command = [*prefix, Path(sys.executable).with_name("linepatrol"), *arguments]
        done = subprocess.run(
            list(map(str, command)), capture_output=True, encoding="utf-8", cwd=tmp_path, env=env
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "tiny.toml"
    path.write_text(
        """
        net = {backbone = "test_convnext", pretrained = false, width = 16}
        looks = {size = 128, string_diagonal = 128, string_width = 32, max_strings = 2}
        views = {shapes = [[128, 96]]}
        optimiser = {batch = 4, rate = 3e-3, backbone_rate = 1.0}
        validation = {times = 4}
        """
    )
    return path
