"""YOLO: a text file a photo, with class names in `data.yaml`, `obj.names` or `classes.txt`."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import yaml

from linepatrol.core.boxes import Detections, centres, sides
from linepatrol.core.errors import InputError
from linepatrol.core.table import tidy
from linepatrol.datasets.formats.entries import Entry, Labels, split_named, split_within
from linepatrol.datasets.sample import Dataset
from linepatrol.photos.files import is_photo

_OTHER_LABELS = (".xml", ".json")
OUTSIDE = 0.49
"""How far, in shares of the photo, the corner of a turned box or polygon may lie outside it."""


@dataclass(frozen=True)
class _Settings:
    """What a folder's `data.yaml`, `obj.names` or `classes.txt` says."""

    path: Path
    names: dict[str, str]
    values: dict[str, Any]


def read(folder: Path, files: list[Path]) -> Labels:
    labels = Labels()
    settings_in = cache(partial(_settings, labels))
    splits: dict[Path, dict[Path, str]] = {}
    # One split's folder has the names above it.
    top = folder.resolve().parent if split_named(folder.resolve().name) else folder
    pairs, negatives = _pairs(files), []
    for photo, text in (pairs | _backgrounds(files, pairs)).items():
        places = [*(folder / above for above in text.relative_to(folder).parents), top]
        if not (settings := next(filter(None, map(settings_in, places)), None)):
            raise InputError(f"No data.yaml, obj.names or classes.txt names the classes in {text}.")
        if settings.path not in splits:
            splits[settings.path] = _listed_splits(labels, settings, files)
            labels.declared |= set(settings.names.values())
            match settings.values:
                case {"roboflow": {"license": str(licence)}}:
                    labels.licence = licence
        split = splits[settings.path].get(photo, "")
        if photo in pairs:
            boxes = _boxes(text, labels.read_text(text), settings)
            labels.entries.append(Entry(photo, text, boxes, relative=True, split=split))
        elif "train" in settings.values and (split or top != folder):
            labels.entries.append(Entry(photo, settings.path, Detections.of(), split=split))
            negatives.append(photo)
    if negatives:
        labels.warnings.append(
            f"{len(negatives)} photo(s) with no label file, such as {negatives[0]}, are taken as"
            " negatives, as in Ultralytics' layout. Remove any that are only not labelled yet."
        )
    return labels


def write(dataset: Dataset) -> None:
    """For photos in each split's `images` folder. The format has no ignore regions."""
    names = dataset.declared
    settings: dict[str, object] = {}
    for split, samples in dataset.splits.items():
        images = samples[0].path.parent
        settings |= {split: images.relative_to(dataset.folder).as_posix()} if split else {}
        images.with_name("labels").mkdir()
        for sample in samples:
            objects = sample.truth.objects
            shares = np.hstack([centres(objects.boxes), sides(objects.boxes)]) / np.tile(
                sample.size, 2
            )
            lines = [
                f"{names.index(label)} {' '.join(f'{share:.10f}' for share in box)}\n"
                for label, box in zip(objects.labels.tolist(), shares, strict=True)
            ]
            (images.with_name("labels") / f"{sample.path.stem}.txt").write_text("".join(lines))
    text = yaml.safe_dump(settings | {"names": names}, allow_unicode=True)
    (dataset.folder / "data.yaml").write_text(text, "utf-8")


def _pairs(files: list[Path]) -> dict[Path, Path]:
    """Each photo's label file. One under `labels` with no photo gets the photo that it lacks."""
    texts = {_key(path): path for path in files if path.suffix.lower() == ".txt"}
    pairs = {}
    for photo in filter(is_photo, files):
        parts = ["labels" if p.lower() in ("images", "jpegimages") else p for p in photo.parts]
        cuts = range(len(parts) - 1, -1, -1)
        stems = (_key(Path(*photo.parts[:i], *parts[i:])) for i in cuts)
        if text := next((texts[stem] for stem in stems if stem in texts), None):
            pairs[photo] = text
    folders = {text.parent for text in pairs.values() if "labels" in _key(text).parts}
    for text in set(texts.values()) - set(pairs.values()):
        if text.parent in folders and text.name.lower() != "classes.txt":
            pairs[text.with_suffix(".jpg")] = text
    return pairs


def _backgrounds(files: list[Path], pairs: dict[Path, Path]) -> dict[Path, Path]:
    """The photos that Ultralytics takes for negatives, each with a neighbour's label file.

    Not in a folder that has no labels at all, or has labels that lost their photo, and not if the
    photo may be labelled in another format.
    """
    there = set(files)
    beside = {photo.parent: text for photo, text in pairs.items() if photo.parent != text.parent}
    orphaned = {text.parent for photo, text in pairs.items() if photo not in there}
    others = {path.stem.casefold() for path in files if path.suffix.lower() in _OTHER_LABELS}
    return {
        photo: text
        for photo in filter(is_photo, files)
        if photo not in pairs and (text := beside.get(photo.parent))
        if text.parent not in orphaned and photo.stem.casefold() not in others
    }


def _key(path: Path) -> Path:
    return Path(str(path.with_suffix("")).casefold())


def _settings(labels: Labels, folder: Path) -> _Settings | None:
    candidates = []
    for path in sorted(folder.glob("[!.]*"), key=lambda path: (path.suffix[:2] != ".y", path)):
        if path.suffix.lower() in (".yaml", ".yml"):
            try:
                # As text, or a class called "no" or "007" would become False or 7.
                values = yaml.load(labels.read_text(path), yaml.BaseLoader)
            except (yaml.YAMLError, RecursionError) as error:
                raise InputError(f"{path} is not valid YAML: {error}") from None
            if isinstance(values, dict) and "names" in values:
                candidates.append(_Settings(path, _names(values["names"], path), values))
        elif path.suffix.lower() in (".names", ".labels") or path.name.lower() == "classes.txt":
            lines = labels.read_text(path).rstrip().splitlines()
            candidates.append(_Settings(path, _names(lines, path), {}))
    for other in candidates[1:]:
        if other.names != candidates[0].names:
            raise InputError(
                f"{candidates[0].path} and {other.path} list different classes. Keep one."
            )
    return candidates[0] if candidates else None


def _names(names: object, path: Path) -> dict[str, str]:
    numbered = dict(enumerate(names)) if isinstance(names, list) else names
    if not isinstance(numbered, dict) or not all(
        isinstance(name, str) and name.strip() for name in numbered.values()
    ):
        raise InputError(f"{path}: the class names must be a list with no blank entry.")
    return {str(number): tidy(name) for number, name in numbered.items()}


def _listed_splits(labels: Labels, settings: _Settings, files: list[Path]) -> dict[Path, str]:
    """The split of each photo that the settings name, by its folder or in a list of files.

    Their paths often start on another machine or one folder too high, so only the ends count.
    """
    home = settings.path.parent
    places = [(split_named(p.stem), p) for p in files if p.parent == home and p.suffix == ".txt"]
    lost = []
    for split in ("test", "val", "train"):
        written = settings.values.get(split) or []
        for text in map(str, written if isinstance(written, list) else [written]):
            tails = (home.joinpath(*tail) for tail in _tails(text))
            existing = [(split, path) for path in tails if path.exists()][:1]
            places += existing
            if not existing:
                lost.append(f"{split}: {text}")
    by_tail = {path.parts[i:]: path for path in files for i in range(len(path.parts))}
    splits: dict[Path, str] = {}
    # The deeper folder decides, and a photo that is listed twice is trained on.
    for split, place in sorted(places, key=lambda p: (len(p[1].parts), p[0] == "train")):
        if place.is_dir():
            splits |= {path: split for path in files if path.is_relative_to(place)}
        elif split:
            for line in labels.read_text(place).splitlines():
                if photo := next((by_tail[t] for t in _tails(line) if t in by_tail), None):
                    splits[photo] = split
    if lost and any(
        is_photo(path) and path not in splits and not split_within(path.parts[len(home.parts) : -1])
        for path in files
        if path.is_relative_to(home)
    ):
        labels.warnings.append(f"{settings.path} names what is not there: {'; '.join(lost)}.")
    return splits


def _tails(written: str) -> list[tuple[str, ...]]:
    path = PureWindowsPath(written.strip())
    parts = tuple(part for part in path.parts if part not in ("..", path.anchor))
    return [parts[i:] for i in range(len(parts))]


def _boxes(path: Path, text: str, settings: _Settings) -> Detections:
    boxes, labels, names = [], [], settings.names
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        where, (index, *fields) = f"{path}, line {number}", line.replace(",", ".").split()
        # CVAT adds a track's number. A box with keypoints has 4 + 3n values, and no such number.
        if len(fields) > 4 and len(fields) % 2 and len(fields) % 3 != 1 and fields[-1].isdecimal():
            fields.pop()
        try:
            values = np.array(fields[:4] if "kpt_shape" in settings.values else fields, dtype=float)
        except ValueError:
            values = np.empty(0)
        if len(values) < 4 or len(values) % 2:
            raise InputError(f"{where}: expected a class id, then x y width height or a polygon.")
        if (name := names.get(index.removesuffix(".0"))) is None:
            raise InputError(f"{where}: no class has id {index[:20]}; there are {len(names)}.")
        if not (np.abs(values - 0.5) <= 0.5 + (OUTSIDE if len(values) > 4 else 0.1)).all():
            raise InputError(f"{where}: coordinates must be shares of the photo, from 0 to 1.")
        points = values.reshape(-1, 2)
        if len(points) == 2:
            boxes.append([*(points[0] - points[1] / 2), *(points[0] + points[1] / 2)])
        else:
            boxes.append([*points.min(0), *points.max(0)])
        labels.append(name)
    return Detections.of(boxes, labels)
