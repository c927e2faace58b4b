"""Write a drawn flight: photos, their true labels and a tower list."""

from __future__ import annotations

import json
import math
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from linepatrol.core.boxes import Detections, Pixels, Size
from linepatrol.datasets.drawn.ground import draw_ground
from linepatrol.datasets.drawn.strings import draw_strings
from linepatrol.datasets.drawn.tags import Shot, exif, xmp

Place = tuple[float, float]
"""Latitude and longitude."""

CLASSES = ("insulator", "broken", "flashover")
PHOTOS_PER_TOWER = 3
FIRST_TOWER = (44.31, -99.72)
START = datetime(2025, 6, 12, 9, 30)
ROUND: tuple[tuple[str, ...] | None, ...] = (
    ("broken",),
    (),
    ("flashover",),
    (),
    ("broken", "flashover"),
    ("flashover", "flashover"),
    (),
    (),
    (),
    ("broken", "broken"),
    ("flashover",),
    None,
)
"""The defects of each photo in turn. `None` is a photo of bare ground."""
NOTE = (
    "This flight is drawn by a program, linepatrol: none of its pictures is a photograph.\n"
    "The towers and their places are made up.\n"
    "Results on it say nothing about accuracy on real photos.\n"
)


def draw_flight(folder: Path, photos: int = 12, seed: int = 0, size: Size = (1600, 1200)) -> None:
    """Write `photos/` with COCO labels, `towers.csv` and `README.txt`. A seed fixes every byte."""
    (folder / "photos").mkdir(parents=True, exist_ok=True)
    # The last tower is not flown.
    towers = _towers(np.random.default_rng(seed), math.ceil(photos / PHOTOS_PER_TOWER) + 1)
    truth = {}
    for index in range(photos):
        rng = np.random.default_rng([seed, index + 1])
        shot = _shot(rng, towers[index // PHOTOS_PER_TOWER], index)
        pixels, defects = draw_ground(rng, size), ROUND[index % len(ROUND)]
        name = f"DJI_{index + 1:04d}.JPG"
        truth[name] = Detections.of() if defects is None else draw_strings(rng, pixels, defects)
        photo = _develop(rng, pixels)
        photo.save(folder / "photos" / name, quality=88, exif=exif(shot), xmp=xmp(shot))

    rows = [f"T{n:03d},{lat:.7f},{lon:.7f}\n" for n, (lat, lon) in enumerate(towers, 1)]
    for name, text in {
        "photos/_annotations.coco.json": json.dumps(_coco(truth, size)),
        "towers.csv": "tower,latitude,longitude\n" + "".join(rows),
        "README.txt": NOTE,
    }.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def _moved(place: Place, bearing: float, metres: float) -> Place:
    degrees, turn = metres / 111_195, math.radians(bearing)
    east = degrees * math.sin(turn) / math.cos(math.radians(place[0]))
    return place[0] + degrees * math.cos(turn), place[1] + east


def _towers(rng: Generator, count: int) -> list[Place]:
    towers = [FIRST_TOWER]
    while len(towers) < count:
        towers.append(_moved(towers[-1], rng.uniform(58, 74), rng.uniform(285, 315)))
    return towers[:count]


def _shot(rng: Generator, tower: Place, index: int) -> Shot:
    yaw = rng.uniform(-180, 180)
    latitude, longitude = _moved(tower, yaw + 180, rng.uniform(8.5, 19.5))
    time = START + timedelta(seconds=20 * index + 90 * (index // PHOTOS_PER_TOWER))
    return Shot(time, latitude, longitude, rng.uniform(28, 40), yaw, rng.uniform(-38, -20))


def _develop(rng: Generator, pixels: Pixels) -> Image.Image:
    """Add sensor noise and the caption."""
    height, width, _ = pixels.shape
    grain = rng.integers(-5, 6, (height, width, 1), dtype=np.int16)
    photo = Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))
    letters = max(width // 80, 10)
    ImageDraw.Draw(photo).text(
        (letters, height - 2 * letters),
        "drawn by linepatrol",
        fill="white",
        font_size=letters,
        stroke_width=1,
        stroke_fill=(40, 40, 40),
    )
    return photo


def _coco(truth: dict[str, Detections], size: Size) -> dict[str, Any]:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, (name, objects) in enumerate(truth.items(), 1):
        images.append({"id": number, "file_name": name, "width": size[0], "height": size[1]})
        for (x1, y1, x2, y2), _, label in objects:
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": CLASSES.index(label) + 1,
                    "bbox": [x1, y1, x2 - x1, y2 - y1],
                    "area": (x2 - x1) * (y2 - y1),
                    "iscrowd": 0,
                }
            )
    return {
        "info": {"description": "A flight drawn by linepatrol. These are not photographs."},
        "images": images,
        "annotations": annotations,
        "categories": [{"id": n, "name": name} for n, name in enumerate(CLASSES, 1)],
    }
