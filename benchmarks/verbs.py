"""Time and peak memory of each command, from start-up, on small inputs and on large ones.

The large inputs are made from the real photos in DATA. Use an idle machine.

    python benchmarks/verbs.py DATA [--only WORD ...]
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from timing import PROGRAM, copy, measure, photos_in

from linepatrol.datasets.load import load_dataset

LABELLED = 10_000


def large_photos(data: Path, to: Path) -> None:
    """The flight at 48 megapixels, with noise in place of the detail that enlarging can't add."""
    to.mkdir()
    noise = np.random.default_rng(0).integers(0, 9, (5200, 9248, 3), np.uint8)
    for path in photos_in(data / "flight/test"):
        with Image.open(path) as image:
            pixels = cv2.add(cv2.resize(np.asarray(image), noise.shape[1::-1]), noise)
            Image.fromarray(pixels).save(to / path.name, quality=92, exif=image.getexif())


def video(data: Path, to: Path) -> None:
    """12 seconds of 4K at 30 frames a second: a pan across each of four photos of the flight."""
    writer = cv2.VideoWriter(str(to), cv2.VideoWriter.fourcc(*"mp4v"), 30, (3840, 2160))
    for path in photos_in(data / "flight/test")[::3]:
        wide = cv2.resize(cv2.imread(str(path)), (5376, 3024))
        for left in np.linspace(0, 1536, 90).astype(int):
            writer.write(wide[432:2592, left : left + 3840])
    writer.release()


def labelled(data: Path, to: Path) -> None:
    """CPLID's healthy photos again and again, each time turned a little more."""
    to.mkdir()
    samples = [
        s for s in load_dataset(data / "cplid").samples if "defect" not in s.truth.objects.labels
    ]
    images, boxes = [], []
    for i in range(LABELLED):
        sample, name = samples[i % len(samples)], f"{i:05}.jpg"
        turn = cv2.getRotationMatrix2D(np.divide(sample.size, 2), i // len(samples), 1)
        cv2.imwrite(str(to / name), cv2.warpAffine(cv2.imread(str(sample.path)), turn, sample.size))
        images.append(
            {"id": i, "file_name": name, "width": sample.size[0], "height": sample.size[1]}
        )
        for x1, y1, x2, y2 in sample.truth.objects.boxes.tolist():
            box = {"image_id": i, "category_id": 1, "bbox": [x1, y1, x2 - x1, y2 - y1]}
            boxes.append(box | {"id": len(boxes) + 1})
    coco = {"images": images, "annotations": boxes, "categories": [{"id": 1, "name": "insulator"}]}
    (to / "_annotations.coco.json").write_text(json.dumps(coco))


def tower(data: Path, to: Path) -> None:
    copy(photos_in(data / "flight/test"), 300, to)


MADE: dict[str, Callable[[Path, Path], None]] = {
    "48mp": large_photos,
    "4k.mp4": video,
    "300-photos": tower,
    "10000-labelled": labelled,
}
COMMANDS = (
    "--help",
    "detect {photo}",
    "inspect {photo} -o one",
    "inspect {data}/flight/test -o survey --towers {data}/flight/towers.csv",
    "export survey -o findings.xlsx",
    "deliver survey -o delivery",
    "compare survey survey",
    "explain {photo} -o explained",
    "evaluate {data}/idid/test",
    "stress {data}/idid/test --weather fog --level 3",
    "data check {data}/idid",
    "data convert {data}/idid -o converted --format yolo",
    "detect 48mp",
    "inspect 48mp -o large",
    "inspect 4k.mp4 -o filmed",
    "inspect 300-photos -o circled --towers {data}/flight/towers.csv",
    "data check 10000-labelled",
)
IN_PYTHON = "import linepatrol, sys; linepatrol.load_model().detect(sys.argv[1])"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="Commands with any of these.")
    options = parser.parse_args()
    data = options.data.absolute()
    photo = photos_in(data / "flight/test")[0]
    runs = {
        command: [PROGRAM, *(word.format(data=data, photo=photo) for word in command.split())]
        for command in COMMANDS
    }
    runs["Python: load_model().detect({photo})"] = [sys.executable, "-c", IN_PYTHON, photo]
    print("| | Seconds | Of the processor | Peak memory |")
    with tempfile.TemporaryDirectory() as name:
        for title, words in runs.items():
            if not any(word in title for word in options.only):
                continue
            for made in (made for made in MADE if made in words and not Path(name, made).exists()):
                MADE[made](data, Path(name, made))
            run = measure(words, Path(name))
            figures = f"{run.seconds:.1f} | {run.processor:.1f} | {run.megabytes:,.0f} MB"
            print(f"| `{title}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
