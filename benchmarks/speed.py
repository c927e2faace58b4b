"""Photos a second and peak memory of `detect` and `inspect`, beside their peers and the limit.

All run in turn on the same byte-distinct copies, of each folder of photos. Use an idle machine.
PEER_PYTHON is the Python of a separate environment with ultralytics, sahi, onnxslim and openvino.

    python benchmarks/speed.py PEER_PYTHON DATA/flight/test FULL_SIZE_CLOSE_UPS
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from timing import PROGRAM, copy, measure, photos_in

from linepatrol.core.parallel import in_parallel

PEERS = Path(__file__).with_name("speed_peers.py").absolute()
KINDS = ("torch", "onnx", "openvino", "sahi")
UNTIL_MATCHING = """
import os, sys, linepatrol
stop = lambda progress: progress.stage == "matching" and os._exit(0)
linepatrol.inspect("photos", "survey", model=sys.argv[1], on_progress=stop)
"""


def decode(path: Path) -> None:
    with Image.open(path) as image:
        image.draft("RGB", (image.width // 8, image.height // 8))
        image.load()


def compare(originals: list[Path], folder: Path, options: argparse.Namespace) -> None:
    count, peer = options.copies, [options.peer_python.absolute(), PEERS]
    photos = copy(originals, count, folder / "photos")
    copy(originals, len(originals), folder / "sahi")  # it takes seconds a photo
    if {"onnx", "openvino"} & set(options.peers):
        measure([*peer, "export", "photos"], folder)
    run = measure([PROGRAM, "detect", "photos", "--model", options.model], folder)
    ours = count / run.seconds

    def report(what: str, rate: float, megabytes: float = 0) -> None:
        memory = f"{megabytes:,.0f} MB" if megabytes else ""
        print(f"| {what} | {rate:.2f} | {ours / rate:.2f} | {memory} |", flush=True)

    print("| | Photos a second | detect's, over that | Peak memory |")
    report("detect, from start-up", ours, run.megabytes)
    run = measure([sys.executable, "-c", UNTIL_MATCHING, options.model], folder)
    report("inspect, from start-up until matching", count / run.seconds, run.megabytes)
    started = time.perf_counter()
    list(in_parallel(decode, photos))
    report("decoding at 1/8", count / (time.perf_counter() - started))
    for kind in options.peers:
        some, number = ("sahi", len(originals)) if kind == "sahi" else ("photos", count)
        run = measure([*peer, kind, some], folder)
        report(f"yolo11n, {kind}", number / float(run.printed.split()[-1]), run.megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--copies", type=int, default=240)
    parser.add_argument("--peers", nargs="*", choices=KINDS, default=KINDS)
    parser.add_argument("--model", type=lambda place: str(Path(place).absolute()))
    options = parser.parse_args()
    options.model = options.model or "default"
    for place in options.photos:
        print(f"\n{place}")
        with tempfile.TemporaryDirectory() as name:
            compare(photos_in(place), Path(name), options)


if __name__ == "__main__":
    main()
