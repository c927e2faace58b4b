"""Writing a data set into a new folder, with a subfolder for each split."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from linepatrol.core.folders import new_folder
from linepatrol.core.progress import OnProgress, Progress, quiet
from linepatrol.datasets.formats import coco, cvat, voc, yolo
from linepatrol.datasets.groups import write_groups
from linepatrol.datasets.roles import write_roles
from linepatrol.datasets.sample import Dataset, Sample

Copies = Callable[[Sample, Path], list[Sample]]
"""Writes copies of a sample's photo, under names that start with the path given."""
WRITERS: dict[str, tuple[Callable[[Dataset], None], str]] = {
    "coco": (coco.write, ""),
    "yolo": (yolo.write, "images"),
    "voc": (voc.write, ""),
    "cvat": (cvat.write, "images"),
}
"""Each format's writer of labels, and the subfolder of a split that its photos go in."""
UNSPLIT = "photos"


def plain_copy(sample: Sample, stem: Path) -> list[Sample]:
    path = stem.with_name(stem.name + sample.path.suffix)
    return [replace(sample, path=shutil.copyfile(sample.path, path))]


def write_dataset(
    dataset: Dataset,
    folder: Path,
    kind: str,
    copies: Copies,
    on_progress: OnProgress = quiet,
    note: str = "",
) -> int:
    """Gives the number of photos written."""
    (write_labels, within), done, total = WRITERS[kind], 0, len(dataset.samples)
    with new_folder(folder) as draft:
        written = Dataset(dataset.name, dataset.licence, folder=draft)
        for split, samples in dataset.splits.items():
            (home := draft / (split or UNSPLIT) / within).mkdir(parents=True)
            for sample, stem in zip(samples, distinct(s.path.stem for s in samples), strict=True):
                written.splits.setdefault(split, []).extend(copies(sample, home / stem))
                done += 1
                on_progress(Progress("writing", done, total))
            write_groups(draft / (split or UNSPLIT), written.splits[split])
        write_labels(written)
        write_roles(draft, dataset.classes)
        if note:
            (draft / "README.md").write_text(note, "utf-8")
    return len(written.samples)


def distinct(names: Iterable[str]) -> list[str]:
    """Numbered where they would collide, even on a disk that ignores letter case.

    >>> distinct(["a", "A", "a-2", "b"])
    ['a', 'A-2', 'a-2-2', 'b']
    """
    taken: dict[str, str] = {}
    for name in names:
        chosen, number = name, 1
        while chosen.casefold() in taken:
            chosen = f"{name}-{(number := number + 1)}"
        taken[chosen.casefold()] = chosen
    return list(taken.values())
