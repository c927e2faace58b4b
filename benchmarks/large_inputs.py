"""Make one of the large inputs of verbs.py, from the real photos in DATA, under its own name.

python benchmarks/large_inputs.py DATA 48mp
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from timing import copy, photos_in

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

if __name__ == "__main__":
    MADE[sys.argv[2]](Path(sys.argv[1]), Path(sys.argv[2]))
