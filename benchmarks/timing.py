"""What speed.py and verbs.py share: running a program against the clock, on copies of photos."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sys.executable).with_name("linepatrol")
OFFLINE = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "OPENVINO_TELEMETRY_OPTOUT": "1"}


class Run(NamedTuple):
    """`seconds` by the clock, and `processor` seconds over all cores. `megabytes` at the peak."""

    seconds: float
    processor: float
    megabytes: float
    printed: str


def measure(command: Sequence[object], folder: Path) -> Run:
    quiet = OFFLINE | {"YOLO_CONFIG_DIR": str(folder), "ORT_DISABLE_TELEMETRY": "1"}
    started, words = time.perf_counter(), list(map(str, command))
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, text=True, cwd=folder, env=os.environ | quiet
    ) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    seconds = time.perf_counter() - started
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, printed)


def photos_in(folder: Path) -> list[Path]:
    return sorted(path.absolute() for path in folder.iterdir() if path.suffix.lower() == ".jpg")


def copy(originals: Sequence[Path], count: int, to: Path) -> list[Path]:
    """Each ends in other bytes, so that none is skipped as a copy."""
    to.mkdir()
    for i in range(count):
        (to / f"{i:05}.jpg").write_bytes(originals[i % len(originals)].read_bytes() + b"%d" % i)
    os.sync()
    return sorted(to.iterdir())
