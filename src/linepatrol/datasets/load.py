"""Opening a data set in any label format, checked against its photos."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Detections, areas, clip
from linepatrol.core.errors import InputError, PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, quiet, tracked
from linepatrol.datasets.formats import (
    coco,
    cvat,
    epri,
    label_studio,
    labelme,
    supervisely,
    voc,
    yolo,
)
from linepatrol.datasets.formats.entries import Entry, Labels, split_named, split_within
from linepatrol.datasets.formats.split_list import read_split_list
from linepatrol.datasets.groups import read_groups
from linepatrol.datasets.roles import read_roles
from linepatrol.datasets.sample import Dataset, Fault, Sample, Truth
from linepatrol.datasets.unboxed import sort_out
from linepatrol.photos.files import Skip, is_photo, skip_nothing, walk
from linepatrol.photos.photo import Photo

WITHIN = 0.8
"""A box with less of it in the photo is reported, and cut to fit like any other."""
FORMATS: dict[str, Callable[[Path, list[Path]], Labels]] = {
    "COCO": coco.read,
    "Pascal VOC": voc.read,
    "YOLO": yolo.read,
    "CVAT XML": cvat.read,
    "LabelMe": labelme.read,
    "Label Studio": label_studio.read,
    "Supervisely": supervisely.read,
    "EPRI": epri.read,
}


def load_dataset(path: Path, on_progress: OnProgress = quiet, skip: Skip = skip_nothing) -> Dataset:
    """The set in a folder, one split's folder, or the set that a CSV split list describes.

    A label file that can't be understood is an error. A photo that is missing, unreadable,
    unlabelled or of another size than its labels say is left out, with a warning.
    """
    folder, listed = (path, None)
    if path.suffix.lower() == ".csv":
        folder, listed = read_split_list(path)
    elif not path.is_dir():
        cause = "give the data set's folder instead" if path.exists() else "no such folder"
        raise InputError(f"{path}: {cause}.")
    files = list(walk(folder, _refuse, skip))
    labels = _read_labels(folder, files)
    dataset = Dataset(_name(folder, path if listed else None), labels.licence or "not stated")
    dataset.coco_ids, dataset.folder = labels.coco_ids, folder
    dataset.classes = read_roles(folder)
    entries = _once_each(labels.entries)
    expected = filter(is_photo, files) if listed is None else listed
    for path in (path for path in expected if path not in entries):
        why = "has no labels" if path.exists() else "is missing"
        dataset.warnings.append(Fault.at(path, f"{path} {why}; left out."))
    used = {name for entry in labels.entries for name in entry.objects.labels.tolist()}
    left_out, warnings = sort_out(labels.entries, used)
    dataset.warnings += [*_encodings(labels, used), *labels.warnings, *warnings]
    # A class that is only ever drawn as a point or a line was not searched for with boxes.
    unboxed = {
        mark.label for entry in labels.entries for mark in entry.unboxed if mark.kind != "tag"
    }
    labelled = frozenset(labels.declared - unboxed | used)
    whole_split, groups = split_named(folder.resolve().name), read_groups(files)
    chosen = []
    for photo, entry in sorted(item for item in entries.items() if item[0] not in left_out):
        place = photo if photo.is_relative_to(folder) else entry.source  # it may be embedded
        named = split_within(place.relative_to(folder).parent.parts) or whole_split
        split, group = listed.get(photo, (None, "")) if listed else (entry.split or named, "")
        if split is not None:
            chosen.append((entry, split, group or groups.get(photo, "")))
    checked = in_parallel(lambda item: _checked(item[0], labelled), chosen)
    checked_each = tracked(checked, "loading", len(chosen), on_progress)
    for (entry, split, group), (sample, faults) in zip(chosen, checked_each, strict=True):
        dataset.warnings += faults
        if sample:
            # A set that names no class at all can only be meant as a set of negatives.
            vouched = entry.no_other_defects or not (labelled or left_out or unboxed)
            sample = replace(sample, no_other_defects=vouched, group=group)
            dataset.splits.setdefault(split, []).append(sample)
    if not dataset.splits:
        raise InputError(f"{folder} has no usable photo. {dataset.warnings[-1]}")
    return dataset


def _read_labels(folder: Path, files: list[Path]) -> Labels:
    """In the first format that covers most of the photos, so that a stray file can't decide."""
    photos, best, faults = sum(map(is_photo, files)), Labels(), []
    for read in FORMATS.values():
        try:
            best = max(best, read(folder, files), key=lambda labels: len(labels.entries))
        except InputError as error:
            faults.append(error)
        if len(best.entries) > photos / 2:
            return best
    if faults:
        raise faults[0]
    if not best.entries:
        raise InputError(
            f"{folder} has no photos with labels in {', '.join(FORMATS)} format. Give the folder"
            " that holds both, or export the labels in one of those formats."
        )
    return best


def _encodings(labels: Labels, used: set[str]) -> list[str]:
    """A wrong guess can harm only the names that are not ASCII."""
    names = sorted(name for name in used | labels.declared if not name.isascii())
    if not (names and labels.guessed):
        return []
    path, encoding = next(iter(labels.guessed.items()))
    return [
        f"{len(labels.guessed)} label file(s) are not Unicode. {path} was read as {encoding}: if"
        f" '{names[0]}' is misspelt, save them as UTF-8."
    ]


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")


def _name(folder: Path, split_list: Path | None) -> str:
    whole = folder.resolve()
    if split_list:
        return f"{whole.name} ({split_list.stem})"
    return whole.parent.name if split_named(whole.name) else whole.name


def _once_each(entries: list[Entry]) -> dict[Path, Entry]:
    by_photo: dict[Path, Entry] = {}
    for entry in entries:
        if (first := by_photo.setdefault(entry.photo, entry)) is not entry:
            raise InputError(
                f"{entry.photo} is labelled twice, in {first.source} and {entry.source}. Keep one."
            )
    return by_photo


def _checked(entry: Entry, labelled: frozenset[str]) -> tuple[Sample | None, list[Fault]]:
    try:
        photo = Photo(entry.photo)
        photo.view(size=(8, 8))  # some damage shows only in decoding
        size = photo.size
    except PhotoError as error:
        return None, [Fault.at(entry.photo, f"{error}; left out.")]
    if entry.size not in (None, size):
        turned = entry.size == size[::-1]
        cause = "the labels ignore its rotation" if turned else "it was resized after labelling"
        text = (
            f"{entry.photo} is {size[0]}x{size[1]} upright, but {entry.source.name} says"
            f" {entry.size[0]}x{entry.size[1]}: perhaps {cause}; left out."
        )
        return None, [Fault.at(entry.photo, text)]
    warnings: list[Fault] = []

    def in_pixels(detections: Detections) -> Detections:
        ordered = np.sort(detections.boxes.reshape(-1, 2, 2), axis=1).reshape(-1, 4)
        stated = ordered * (np.tile(size, 2) if entry.relative else 1)
        boxes = clip(stated, size)
        for bad, what in (
            (~(areas(boxes) > 0), "cover none of"),
            ((areas(boxes) > 0) & (areas(boxes) < WITHIN * areas(stated)), "reach well outside"),
        ):
            if count := int(bad.sum()):
                text = f"{entry.source}: {count} box(es) {what} {entry.photo.name}."
                warnings.append(Fault.at(entry.photo, text))
        return detections.with_boxes(boxes)[areas(boxes) > 0]

    truth = Truth(in_pixels(entry.objects), in_pixels(entry.ignored), labelled)
    return Sample(
        entry.photo, size, truth, rendered=entry.rendered, known_origin=photo.origin
    ), warnings
