"""Copy the real training photos into SETS, with what the starting model and DINOv2 add to labels.

No test photo is copied. `val` holds what may be left out of training. SPLIT is
distribution, as `linepatrol data split` parts it.

    python benchmarks/default_model/sets.py DATA SPLIT START SETS
"""

import argparse
import json
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from nest_finder import NestFinder
from PIL import Image

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections, Pixels, inside
from linepatrol.core.classes import read_classes
from linepatrol.core.visibility import Visibility
from linepatrol.datasets.formats import coco
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset, Sample, Truth
from linepatrol.inference.views import GREY
from linepatrol.model.loading import Model
from linepatrol.photos.photo import COPY_OF, Photo
from linepatrol.training.preparing.self_labelling import with_axes

CLASSES = read_classes(Path(__file__).with_name("classes.toml"))
HELD_VIDEOS = ("18", "26", "48", "59", "62")
RUN = 4
"""dvdi's neighbouring numbers show one tower, so it is parted by runs of this gap."""
QUALITY = {"cplid": 72, "ground": 75, "nests": 88}
"""These sets are saved again, smaller, so that SETS is quick to send to another machine."""
SURE, DOUBTFUL = 0.95, {"nests": 0.1, "cplid": 0.5, "distribution": 0.5}
"""The starting model's chances from which a string that a set leaves unboxed is a target, in
nests; and from which it is an ignore region."""
MATERIALS = {"glass": "disc", "porcelain": "disc", "composite": "composite"}

# Both lists are model-labelled.
NOT_ONLY_PINS = {
    "F": (7, 23, 24, 29, 32, 34, 51, 91, 101, 107, 108, 110, 115),
    "G": (13, 112, 114),
}
"""Photos of distribution that also show discs or fuses, so that no box's kind is known."""
OBSTRUCTED = (86, 88, 92, 96, 473, 566, 569, 630, 913, 914, 1340, 1342, 1345, 1441)
"""Photos of dvdi in which something may pass in front of a string."""


def with_materials(folder: Path) -> list[Sample]:
    """One split of dvdi, with each string's kind as its material gives it."""
    labels = json.loads((folder / "_annotations.coco.json").read_text(encoding="utf-8"))
    names = {image["id"]: image["file_name"] for image in labels["images"]}
    materials = {
        (names[x["image_id"]], *map(round, x["bbox"][:2])): x.get("attributes", {}).get("material")
        for x in labels["annotations"]
        if x["category_id"] == 1
    }

    def typed(sample: Sample) -> Sample:
        objects = sample.truth.objects
        keys = [(sample.path.name, round(x), round(y)) for x, y, _, _ in objects.boxes.tolist()]
        kind = np.array([MATERIALS.get(materials.get(key), "") for key in keys], np.str_)
        return replace(sample, truth=replace(sample.truth, objects=replace(objects, kind=kind)))

    return [typed(sample) for sample in load_dataset(folder).samples]


def as_insulators(sample: Sample) -> Sample:
    """A photo of distribution. Its `faulty` means dirty, which is none of the model's defects."""
    objects = sample.truth.objects.renamed({"faulty": "insulator", "normal": "insulator"})
    _, series, number = sample.path.stem.split("_")
    kind = "" if int(number) in NOT_ONLY_PINS[series] else "pin"
    objects = replace(objects, kind=np.full(len(objects), kind))
    return replace(
        sample, truth=Truth(objects, labelled=frozenset(CLASSES.parents + CLASSES.parts))
    )


def splits(data: Path, poles: Path) -> Iterator[tuple[Dataset, list[Sample], list[Sample]]]:
    """Each source, with the photos to learn from and those to leave out."""
    nests = load_dataset(data / "nests/train")
    yield nests, [s for i, s in enumerate(nests.samples) if i % 4], nests.samples[::4]
    idid = load_dataset(data / "idid")
    yield idid, idid.splits["train"], idid.splits["val"]
    folds, run, last = ([], []), 0, 0
    for sample in with_materials(data / "dvdi/train"):
        run += (number := int(sample.path.stem)) - last > RUN
        folds[run % 5 in (1, 3)].append(sample)
        last = number
    yield load_dataset(data / "dvdi/train"), *folds
    ground = load_dataset(data / "ground/train")
    held = [s for s in ground.samples if s.path.name.split("_")[0] in HELD_VIDEOS]
    yield ground, [s for s in ground.samples if s not in held], held
    cplid = load_dataset(data / "cplid/splits/unseen-defect.csv")
    healthy = [s for s in cplid.splits["train"] if not s.group]
    pasted = [s for s in cplid.splits["train"] if s.group]  # five strings, 31 times each
    yield cplid, [s for i, s in enumerate(healthy) if i % 4] + pasted[::6], cplid.splits["val"][::2]
    parted = load_dataset(poles)
    yield parted, *([as_insulators(s) for s in parted.splits[name]] for name in ("train", "val"))


def without_corners(pixels: Pixels) -> Pixels:
    """The black that publishers left in turning a photo becomes the grey of any turned view."""
    _, patches, facts, _ = cv2.connectedComponentsWithStats((pixels.max(2) < 8).astype(np.uint8))
    corners = [i for i in patches[[0, 0, -1, -1], [0, -1, 0, -1]] if i and facts[i, 4] > 2000]
    is_blank = cv2.dilate(np.isin(patches, corners).astype(np.uint8), np.ones((5, 5), np.uint8))
    return np.where(is_blank[..., None], GREY, pixels).astype(np.uint8)


def plainly_shown(axis: Axis | None, others: list[Axis]) -> Axis | None:
    """With all of it marked as shown, unless it is foreshortened or another string is as near."""
    if axis is None:
        return None
    points = axis.at(np.linspace(0, axis.length, 2 + int(2 * axis.length / axis.width)))
    counted = 0 if axis.discs is None else len(axis.discs)
    is_crowded = any(x is not axis and x.distance(points).min() < 0.7 for x in others)
    if is_crowded or axis.length < 0.3 * axis.width * counted:
        return axis
    return replace(axis, visibility=Visibility.all_shown(points))


def with_unboxed(name: str, truth: Truth, found: Detections) -> Truth:
    """With what the starting model `found` that the set does not box, lest it learn to miss it."""
    found = found[found.scores >= DOUBTFUL[name]]
    if name == "nests":
        is_sure = found.among(CLASSES.parents) & (found.scores >= SURE)
        sure, doubts = found[is_sure], found[~is_sure]
        strings = Detections.of(sure.boxes, sure.labels).with_axes(list(sure.axes))
        objects = Detections.join([truth.objects.only(["nest"]), strings])
        return Truth(objects, Detections.of(doubts.boxes, doubts.labels), frozenset(CLASSES.names))
    found = found.only(CLASSES.parents)
    found = found[inside(found.boxes, truth.objects.boxes).max(axis=1, initial=0) < 0.7]
    doubts = Detections.of(found.boxes, found.labels)
    return replace(truth, ignored=Detections.join([truth.ignored, doubts]))


def labelled(name: str, sample: Sample, start: Model, finder: NestFinder) -> Truth:
    """Whatever may be a nest, in a set that does not box them, is an ignore region."""
    photo, truth = Photo(sample.path), sample.in_terms_of(CLASSES).truth
    if name == "nests":
        return with_unboxed(name, truth, start.detector(photo))
    if name != "distribution":
        truth = with_axes(photo, truth, start.looks, CLASSES)
    objects = truth.objects
    if name == "idid":
        objects = replace(objects, kind=np.where(objects.among(CLASSES.parents), "disc", ""))
    if name != "dvdi" or int(sample.path.stem) not in OBSTRUCTED:
        every = [axis for axis in (*objects.axes, *truth.ignored.axes) if axis]
        objects = objects.with_axes([plainly_shown(axis, every) for axis in objects.axes])
    ignored = Detections.join([truth.ignored, finder.doubts(photo)])
    truth = Truth(objects, ignored, truth.labelled | {"nest"})
    return with_unboxed(name, truth, start.detector(photo)) if name in DOUBTFUL else truth


def copied(name: str, sample: Sample, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path, photo = folder / sample.path.name, Photo(sample.path)
    if name in QUALITY and folder.name == "train":
        pixels = without_corners(photo.view()) if name == "nests" else photo.view()
        comment = COPY_OF + photo.origin
        Image.fromarray(pixels).save(path, quality=QUALITY[name], optimize=True, comment=comment)
    else:
        shutil.copyfile(sample.path, path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("data", "split", "start", "sets"):
        parser.add_argument(argument, type=Path)
    options = parser.parse_args()
    start, sources = Model(options.start), list(splits(options.data, options.split))
    finder = NestFinder(sources[0][1], [s for _, train, _ in sources for s in train[::12]])
    for source, train, val in sources:
        name, written = source.name.split()[0], {}
        for split, samples in (("train", train), ("val", val)):
            written[split] = [
                replace(
                    sample,
                    path=copied(name, sample, options.sets / name / split),
                    truth=labelled(name, sample, start, finder),
                    no_other_defects=False,
                )
                for sample in samples
            ]
        coco.write(Dataset(name, source.licence, written))
        doubted = sum(s.truth.ignored.among(["nest"]).any() for x in written.values() for s in x)
        print(f"{name}: {len(train)} to train on, {len(val)} left out; {doubted} may show a nest")


if __name__ == "__main__":
    main()
