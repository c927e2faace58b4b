"""Writing a data set into a new folder, with a subfolder for each split."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from linepatrol.datasets import coco
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.folders import new_folder

Copies = Callable[[Sample, Path], list[Sample]]
"""Writes copies of a sample's photo, under names that start with the path given."""
UNSPLIT = "photos"


def plain_copy(sample: Sample, stem: Path) -> list[Sample]:
    path = stem.with_name(stem.name + sample.path.suffix)
    return [replace(sample, path=shutil.copyfile(sample.path, path))]


def write_dataset(
    dataset: Dataset, folder: Path, copies: Copies, update: Callable[[float, str], None]
) -> int:
    """Gives the number of photos written."""
    done, total, count = 0, len(dataset.samples), 0
    with new_folder(folder) as draft:
        for split, samples in dataset.splits.items():
            (home := draft / (split or UNSPLIT)).mkdir()
            written: list[Sample] = []
            for sample, stem in zip(samples, distinct(s.path.stem for s in samples), strict=True):
                written += copies(sample, home / stem)
                done += 1
                update(done / total, f"{done} of {total} photos")
            coco.write(home, written, dataset.licence)
            count += len(written)
    return count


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
