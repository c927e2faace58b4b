"""Time and peak memory of `inspect` and `data check` on 1,000 photos and on 10,000.

The photos are distinct 320 x 240 crops of drawn scenes, so that the bookkeeping shows. Use an idle
machine.

    python benchmarks/scaling.py
"""

import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PIL import Image
from speed import measure

from linepatrol.datasets.drawn.flight import draw_flight
from linepatrol.photos.tags import Tags, as_exif

COUNTS = (1000, 10_000)


def build(folder: Path, scenes: list[Image.Image], count: int) -> None:
    rng = np.random.default_rng(0)
    folder.mkdir()
    (folder / "classes.txt").write_text("insulator\n")
    for n in range(count):
        x, y, width = rng.uniform(0, 700), rng.uniform(0, 500), rng.uniform(320, 900)
        crop = scenes[n % len(scenes)].resize((320, 240), box=(x, y, x + width, y + 0.75 * width))
        tags = Tags((44 + n // 20 / 400, -99), datetime(2025, 6, 1) + timedelta(seconds=5 * n))
        crop.save(folder / f"{n:05}.jpg", exif=as_exif(tags))
        (folder / f"{n:05}.txt").write_text("0 0.5 0.5 0.5 0.5\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        draw_flight(home := Path(name), photos=24)
        scenes = [Image.open(path).copy() for path in sorted(home.glob("photos/*.JPG"))]
        for count in COUNTS:
            build(home / str(count), scenes, count)
        for words in ("inspect {0} -o survey-{0}", "data check {0} --json"):
            runs = [measure(["linepatrol", *words.format(n).split()], home)[:2] for n in COUNTS]
            (seconds, memory), (longer, more) = runs
            print(
                f"{words.split(' {')[0]}: {seconds:.0f} s to {longer:.0f} s"
                f" ({longer / seconds:.1f} times); {memory:.0f} MB to {more:.0f} MB"
                f" ({more / memory:.2f} times)",
                flush=True,
            )
        stored = (home / f"survey-{COUNTS[-1]}/survey.sqlite").stat().st_size
        print(f"The database takes {stored / COUNTS[-1]:.0f} bytes a photo.")


if __name__ == "__main__":
    main()
