"""Photos a second and peak memory of `linepatrol inspect`, beside Ultralytics' yolo11n.

Both run as whole processes, in turn, on the same byte-distinct copies. Use an idle machine.
PEER_PYTHON is the Python of a separate environment with `ultralytics` installed.

    python benchmarks/speed.py FULL_SIZE_PHOTOS PEER_PYTHON
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Built from its configuration: untrained weights cost the same, and leave it nothing to suppress.
# It prints the seconds of its loop alone, after a warm-up.
PEER = """
import sys, time
from pathlib import Path
from ultralytics import YOLO, settings
settings.update(sync=False)
model = YOLO("yolo11n.yaml")
model.predict(min(Path(sys.argv[1]).iterdir()), imgsz=640, device="cpu", verbose=False)
started = time.perf_counter()
for _ in model.predict(sys.argv[1], imgsz=640, device="cpu", stream=True, verbose=False):
    pass
print(time.perf_counter() - started)
"""


def measure(command: list[str | Path], folder: Path) -> tuple[float, float, str]:
    """Seconds, peak resident megabytes and standard output."""
    offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(folder)}
    started = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=folder, env=os.environ | offline
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("--copies", type=int, default=200)
    options = parser.parse_args()
    originals = sorted(p for p in options.photos.iterdir() if p.suffix.lower() == ".jpg")
    with tempfile.TemporaryDirectory() as name:
        folder, count = Path(name), options.copies
        (folder / "photos").mkdir()
        for i in range(count):
            content = originals[i % len(originals)].read_bytes()
            (folder / f"photos/{i:05}.jpg").write_bytes(content + str(i).encode())
        os.sync()
        program = Path(sys.executable).with_name("linepatrol")
        ours, our_peak, summary = measure([program, "inspect", "photos", "-o", "survey"], folder)
        _, peak, printed = measure([options.peer_python.absolute(), "-c", PEER, "photos"], folder)
    theirs = float(printed.split()[-1])
    print(summary)
    print(f"linepatrol inspect, start to report: {count / ours:.2f} photos/s, {our_peak:.0f} MB")
    print(f"yolo11n predict at 640, loop alone: {count / theirs:.2f} photos/s, {peak:.0f} MB")
    print(f"ratio: {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
