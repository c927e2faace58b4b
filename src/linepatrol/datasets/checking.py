"""`data check`: what a set holds, what is wrong with its labels, and where it leaks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import areas, iou, sides
from linepatrol.datasets.sample import Dataset, Fault, Sample
from linepatrol.pages.render import FOUND, Picture, write_page
from linepatrol.photos.photo import Photo
from linepatrol.photos.pictures import overview

THIN, TWICE = 2, 0.95
GROUPS_SHOWN, PHOTOS_SHOWN = 60, 6


@dataclass(frozen=True)
class LabelFault:
    file: str
    message: str


@dataclass(frozen=True)
class DataCheck:
    """What `data check --json` prints. `box_sizes` are each class's 5%, median and 95% side."""

    data: str
    images: int
    splits: dict[str, int]
    boxes: dict[str, int]
    box_sizes: dict[str, list[float]]
    problems: list[LabelFault]
    groups: list[list[str]]
    leaked: list[str]


def check(dataset: Dataset) -> DataCheck:
    """For a set whose groups have been found."""
    sizes = defaultdict(list)
    for sample in dataset.samples:
        objects = sample.truth.objects
        for label, size in zip(objects.labels.tolist(), np.sqrt(areas(objects.boxes)), strict=True):
            sizes[label].append(size)
    faults = [
        *dataset.warnings,
        *(fault for sample in dataset.samples for fault in _faults(sample)),
    ]
    return DataCheck(
        dataset.name,
        len(dataset.samples),
        {name or "unsplit": len(samples) for name, samples in dataset.splits.items()},
        {label: len(sizes[label]) for label in dataset.declared},
        {name: np.percentile(x, [5, 50, 95]).round(1).tolist() for name, x in sizes.items() if x},
        [LabelFault(str(getattr(fault, "file", dataset.folder)), fault) for fault in faults],
        [[str(sample.path) for sample in group] for group in _groups(dataset)],
        [str(path) for path in sorted(dataset.leaked)],
    )


def write_check(path: Path, dataset: Dataset, summary: DataCheck) -> None:
    split_of = {
        s.path: name or "unsplit" for name, samples in dataset.splits.items() for s in samples
    }

    def shown(group: list[Sample]) -> tuple[Counter[str], list[Picture]]:
        """Those that leak come first, beside one that they leak from."""
        ordered = sorted(group, key=lambda sample: sample.path not in leaked)
        pictures = [
            Picture(
                overview(Photo(s.path), [(box, FOUND) for box, _, _ in s.truth.objects]),
                "image/jpeg",
                f"{split_of[s.path]}: {s.path.name}",
            )
            for s in [*ordered[: PHOTOS_SHOWN - 1], *ordered[PHOTOS_SHOWN - 1 :][-1:]]
        ]
        return Counter(split_of[sample.path] for sample in group), pictures

    leaked = dataset.leaked
    groups = sorted(_groups(dataset), key=lambda group: not any(s.path in leaked for s in group))
    write_page(path, "check.html", summary=summary, groups=list(map(shown, groups[:GROUPS_SHOWN])))


def _groups(dataset: Dataset) -> list[list[Sample]]:
    groups = defaultdict(list)
    for sample in (sample for sample in dataset.samples if sample.group):
        groups[sample.group].append(sample)
    return sorted((group for group in groups.values() if len(group) > 1), key=len, reverse=True)


def _faults(sample: Sample) -> Iterator[Fault]:
    objects = sample.truth.objects
    if thin := int((sides(objects.boxes).min(axis=1) < THIN).sum()):
        yield Fault.at(sample.path, f"{sample.path}: {thin} box(es) are under {THIN} px across.")
    same = (iou(objects.boxes, objects.boxes) > TWICE) & (objects.labels[:, None] == objects.labels)
    if twice := int(np.triu(same, 1).any(axis=0).sum()):
        yield Fault.at(sample.path, f"{sample.path}: {twice} box(es) repeat another.")
