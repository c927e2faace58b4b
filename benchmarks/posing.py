"""Time posing, and count the strings and findings that come of it.

    python benchmarks/posing.py DATA/flight          # a real flight, with its labels for a model
    python benchmarks/posing.py --drawn 12 75 300    # so many drawn photos round one tower

On a real flight the boxes are then spoilt, as a model would, and located again. The time is the
processor's, and the clock's; the second means little on a busy machine.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Detections
from linepatrol.photos.earth import east_and_north
from linepatrol.photos.photo import Photo
from linepatrol.survey.geometry.poses.cameras import Scene
from linepatrol.survey.geometry.poses.posing import Shot, pose
from linepatrol.survey.geometry.space.locating import Boxes, locate

TRIALS = 50


def timed(paths: list[Path]) -> list[Scene]:
    photos = [Photo(path) for path in paths]
    shots = [
        Shot(n, path, p.digest, east_and_north(t.position, photos[0].tags.position), t.yaw, t.pitch)
        for n, (path, p) in enumerate(zip(paths, photos, strict=True))
        for t in [p.tags]
    ]
    before = np.array(os.times())
    scenes = pose(shots)
    *processor, clock = (np.array(os.times()) - before) / len(paths)
    assert not isinstance(scenes, str), scenes
    print(
        f"{len(paths)} photos: {sum(processor):.2f} s of processor each, {sum(processor[2:]):.2f}"
        f" of them the mapper's, which has one thread; {clock:.2f} s of clock;"
        f" scenes of {[len(scene.cameras) for scene in scenes]}",
        flush=True,
    )
    return scenes


def drawn(count: int) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from towered import orbit, photograph, sighted

    views = orbit(np.arange(count) * 19, size=(1600, 1200))
    with tempfile.TemporaryDirectory() as scratch:
        scenes = timed(
            [photograph(Path(scratch, f"{n}.jpg"), v, 3 * n) for n, v in enumerate(views)]
        )
    strings, defects = {}, {}
    for n, view in enumerate(views):
        found = sighted(view, [(1, 3), (4, 11)])[0]
        for boxes, label in ((strings, "insulator"), (defects, "broken")):
            boxes[n] = Boxes(range(len(own := found.only([label]))), own)
    start = os.times().user
    located = locate(scenes, strings, defects)
    print(
        f"  {sum(string.counted for string in located.strings)} of 6 strings,"
        f" {len(located.defects)} findings of 2 defects, in {os.times().user - start:.1f} s"
    )


def spoilt(marks: list[dict], rng: np.random.Generator, is_string: bool) -> Boxes:
    """15% are missed, edges are 4% of a side off, 15% of strings are halved, and one is false."""
    ids, boxes = [], []
    for mark in (mark for mark in marks if rng.random() > 0.15):
        x, y, width, height = mark["bbox"]
        box = [x, y, x + width, y + height] + rng.normal(0, 0.04, 4) * [
            width,
            height,
            width,
            height,
        ]
        if is_string and rng.random() < 0.15:
            box[2 + (height > width)] -= max(width, height) / 2
        ids.append(mark["id"])
        boxes.append(box)
    corner = rng.uniform([1000, 0], [3200, 1600])
    boxes.append([*corner, *corner + (rng.uniform(60, [500, 250]) if is_string else 60)])
    return Boxes([*ids, 0], Detections.of(boxes, ["box"] * len(boxes)))


def real(folder: Path) -> None:
    (file,) = folder.rglob("_annotations.coco.json")
    labels = json.loads(file.read_text())
    scenes = timed([file.with_name(image["file_name"]) for image in labels["images"]])
    marks = [mark for mark in labels["annotations"] if not mark["iscrowd"]]
    defect_of = {mark["id"]: mark["attributes"].get("defect") for mark in marks}
    counts, findings, wrong = Counter[int](), Counter[int](), 0
    for rng in map(np.random.default_rng, range(TRIALS)):
        strings, defects = {}, {}
        for n, image in enumerate(labels["images"]):
            own = [mark for mark in marks if mark["image_id"] == image["id"]]
            strings[n] = spoilt([m for m in own if not defect_of[m["id"]]], rng, is_string=True)
            defects[n] = spoilt([m for m in own if defect_of[m["id"]]], rng, is_string=False)
        located = locate(scenes, strings, defects)
        true = [{defect_of[i] for i in defect.sightings if i} for defect in located.defects]
        counts[sum(string.counted for string in located.strings)] += 1
        findings[sum(map(bool, true))] += 1
        wrong += sum(len(some) > 1 for some in true)
    print(f"Of {TRIALS} trials, by strings counted: {dict(sorted(counts.items()))}")
    print(f"By findings of true defects: {dict(sorted(findings.items()))}; wrong joins: {wrong}")


if __name__ == "__main__":
    if sys.argv[1] == "--drawn":
        for count in sys.argv[2:]:
            drawn(int(count))
    else:
        real(Path(sys.argv[1]))
