"""Photos a second and peak memory of `linepatrol inspect`, beside its peers and the limit.

All run in turn on the same byte-distinct copies. Use an idle machine. PEER_PYTHON is the Python of
a separate environment with ultralytics, sahi, onnxslim and openvino.

    python benchmarks/speed.py FULL_SIZE_PHOTOS PEER_PYTHON
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from linepatrol.core.parallel import in_parallel

PROGRAM = Path(sys.executable).with_name("linepatrol")
PEERS = Path(__file__).with_name("speed_peers.py").absolute()
KINDS = ("torch", "onnx", "openvino", "sahi")
OFFLINE = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "OPENVINO_TELEMETRY_OPTOUT": "1"}


def measure(command: list[str | Path], folder: Path) -> tuple[float, float, str]:
    """Seconds, peak resident megabytes and standard output."""
    quiet = OFFLINE | {"YOLO_CONFIG_DIR": str(folder), "ORT_DISABLE_TELEMETRY": "1"}
    started = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=folder, env=os.environ | quiet
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, output


def decode(path: Path) -> None:
    with Image.open(path) as image:
        image.draft("RGB", (image.width // 8, image.height // 8))
        image.load()


def copy(originals: list[Path], count: int, to: Path) -> list[Path]:
    to.mkdir()
    for i in range(count):
        (to / f"{i:05}.jpg").write_bytes(originals[i % len(originals)].read_bytes() + b"%d" % i)
    os.sync()
    return sorted(to.iterdir())


def start_up(folder: Path, model: list[str]) -> None:
    photo = "photos/00000.jpg"
    for name, arguments in {
        "--help": lambda _: ["--help"],
        "detect, one photo": lambda _: ["detect", photo, *model],
        "inspect, one photo, with its report": lambda i: [
            "inspect",
            photo,
            "-o",
            f"one-{i}",
            *model,
        ],
    }.items():
        runs = [measure([PROGRAM, *arguments(i)], folder)[0] for i in range(5)]
        print(f"{name}: {statistics.median(runs):.2f} s, the median of 5")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("--copies", type=int, default=200)
    parser.add_argument("--sahi-copies", type=int, default=200, help="It takes seconds a photo.")
    parser.add_argument("--peers", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    model = ["--model", str(options.model.absolute())] if options.model else []
    originals = sorted(p for p in options.photos.iterdir() if p.suffix.lower() == ".jpg")
    peer = [options.peer_python.absolute(), PEERS]
    with tempfile.TemporaryDirectory() as name:
        folder, count = Path(name), options.copies
        photos = copy(originals, count, folder / "photos")
        copy(originals, options.sahi_copies * ("sahi" in options.peers), folder / "sahi")
        if {"onnx", "openvino"} & set(options.peers):
            measure([*peer, "export", "photos"], folder)
        start_up(folder, model)
        seconds, peak, _ = measure([PROGRAM, "inspect", "photos", "-o", "survey", *model], folder)
        ours = count / seconds

        def report(what: str, rate: float, megabytes: float = 0) -> None:
            memory = f"{megabytes:,.0f} MB" if megabytes else ""
            print(f"| {what} | {rate:.2f} | {ours / rate:.2f} | {memory} |", flush=True)

        print("| | Photos a second | inspect's, over that | Peak memory |")
        report("inspect, from start-up to the report", ours, peak)
        seconds, peak, _ = measure([PROGRAM, "detect", "photos", *model], folder)
        report("detect, from start-up", count / seconds, peak)
        started = time.perf_counter()
        list(in_parallel(decode, photos))
        report("decoding at 1/8", count / (time.perf_counter() - started))
        for kind in options.peers:
            some, number = ("sahi", options.sahi_copies) if kind == "sahi" else ("photos", count)
            _, peak, printed = measure([*peer, kind, some], folder)
            report(f"yolo11n, {kind}, {number} photos", number / float(printed.split()[-1]), peak)


if __name__ == "__main__":
    main()
