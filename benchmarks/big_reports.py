"""Measure the exports of long lines: processor time and peak memory, on Linux or macOS.

Each tower has a copy of one of the demo's photos, with what the model saw in it. The PDF is of
20,000 towers, 1,000 of them damaged; the CSV file is of 45,000 findings in 50,000 photos.

    python benchmarks/big_reports.py
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from long_line import grow

import linepatrol
from linepatrol.datasets.drawn.flight import draw_flight


def measure(survey: Path, output: Path) -> None:
    command = [Path(sys.executable).with_name("linepatrol"), "export", survey, "-o", output]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{usage.ru_utime + usage.ru_stime:.1f} s of processor time, {peak:.0f} MB at most;"
        f" the file has {output.stat().st_size / 2**20:.0f} MB"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        draw_flight(home / "flight", photos=8, seed=3, size=(640, 480))
        source = linepatrol.inspect(home / "flight/photos", home / "source").folder
        for name, size in {
            "a.csv": (2500, 50_000, 45_000),
            "a.pdf": (20_000, 20_000, 1000),
        }.items():
            grow(survey := shutil.copytree(source, home / f"{name} survey"), *size, confirmed=True)
            measure(survey, home / name)


if __name__ == "__main__":
    main()
