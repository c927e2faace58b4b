"""Processor time a photo of `detect` and of yolo11n in torch, for a machine that is not idle.

They take turns. `detect` counts from start-up; the peer's start-up is measured and taken off.

    taskset -c 0 python benchmarks/speed_processor.py PEER_PYTHON PHOTOS [MODEL ...]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from speed import PEERS
from timing import PROGRAM, copy, measure, photos_in


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("models", nargs="*", type=lambda place: str(Path(place).absolute()))
    parser.add_argument("--copies", type=int, default=96)
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    peer, seconds = [options.peer_python.absolute(), PEERS, "torch"], Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        folder, originals = Path(name), photos_in(options.photos)
        for part, count in (("photos", options.copies), ("more", options.copies + 1), ("one", 1)):
            copy(originals, count, folder / part)
        for _ in range(options.rounds):
            more, one = (measure([*peer, part], folder).processor for part in ("more", "one"))
            seconds["yolo11n"] += more - one
            for model in ("default", *options.models):
                command = [PROGRAM, "detect", "photos", "--model", model]
                seconds[model] += measure(command, folder).processor
    for what, total in seconds.items():
        each = 1000 * total / options.rounds / options.copies
        print(f"{what}: {each:.0f} ms a photo, {seconds['yolo11n'] / total:.2f} times yolo11n")


if __name__ == "__main__":
    main()
