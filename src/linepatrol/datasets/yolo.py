"""YOLO: a text file a photo, with class names in `data.yaml`, `obj.names` or `classes.txt`."""

from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import yaml

from linepatrol.boxes import Detections
from linepatrol.datasets.entries import Entry, Labels, read_bytes, read_lines
from linepatrol.errors import InputError
from linepatrol.photos.files import is_photo


def read(folder: Path, files: list[Path]) -> Labels:
    texts = {path.with_suffix(""): path for path in files if path.suffix.lower() == ".txt"}
    pairs = {}
    for photo in filter(is_photo, files):
        parts = ["labels" if p.lower() == "images" else p for p in photo.parts]
        cuts = range(len(parts) - 1, -1, -1)
        stems = (Path(*photo.parts[:i], *parts[i:]).with_suffix("") for i in cuts)
        if text := next((texts[stem] for stem in stems if stem in texts), None):
            pairs[photo] = text
    if not pairs:
        return Labels()
    home, settings = _settings(folder, files)
    names = _names(settings["names"], home)
    splits = _listed_splits(settings, home, files)
    entries = [
        Entry(photo, text, _boxes(text, names), relative=True, split=splits.get(photo, ""))
        for photo, text in pairs.items()
    ]
    match settings:
        case {"roboflow": {"license": str(licence)}}:
            return Labels(entries, set(names.values()), licence)
    return Labels(entries, set(names.values()))


def _settings(folder: Path, files: list[Path]) -> tuple[Path, dict[str, Any]]:
    """The file that names the classes, and its content. One split's folder has it above."""
    for nearby in (files, sorted(folder.resolve().parent.glob("*"))):
        for path in (path for path in nearby if path.suffix.lower() in (".yaml", ".yml")):
            try:
                # As text, or a class called "no" or "007" would become False or 7.
                values = yaml.load(read_bytes(path), yaml.BaseLoader)
            except (yaml.YAMLError, RecursionError) as error:
                raise InputError(f"{path} is not valid YAML: {error}") from None
            if isinstance(values, dict) and "names" in values:
                return path, values
        lists = {
            tuple("\n".join(read_lines(path)).rstrip().splitlines()): path
            for path in nearby
            if path.suffix.lower() == ".names" or path.name.lower() == "classes.txt"
        }
        if len(lists) > 1:
            raise InputError(f"{' and '.join(map(str, lists.values()))} list different classes.")
        for names, path in lists.items():
            return path, {"names": list(names)}
    raise InputError(f"{folder} has YOLO labels but no data.yaml, obj.names or classes.txt.")


def _names(names: object, path: Path) -> dict[str, str]:
    numbered = dict(enumerate(names)) if isinstance(names, list) else names
    if not isinstance(numbered, dict) or not all(
        isinstance(name, str) and name.strip() for name in numbered.values()
    ):
        raise InputError(f"{path}: the class names must be a list with no blank entry.")
    return {str(number): name.strip() for number, name in numbered.items()}


def _listed_splits(settings: dict[str, Any], home: Path, files: list[Path]) -> dict[Path, str]:
    """The split of each photo that the settings name, by its folder or in a list of files.

    Their paths often start on another machine or one folder too high, so only the ends count.
    """
    by_tail = {path.parts[i:]: path for path in files for i in range(len(path.parts))}
    splits: dict[Path, str] = {}
    for split in ("test", "val", "train"):  # a photo that is listed twice was trained on
        written = settings.get(split) or []
        for place in map(str, written if isinstance(written, list) else [written]):
            tails = (home.parent.joinpath(*tail) for tail in _tails(place))
            found = next((path for path in tails if path.exists()), None)
            if found and found.is_file():
                for line in read_lines(found):
                    if photo := next((by_tail[t] for t in _tails(line) if t in by_tail), None):
                        splits[photo] = split
            elif found:
                splits |= {path: split for path in files if path.is_relative_to(found)}
    return splits


def _tails(written: str) -> list[tuple[str, ...]]:
    path = PureWindowsPath(written.strip())
    parts = tuple(part for part in path.parts if part not in ("..", path.anchor))
    return [parts[i:] for i in range(len(parts))]


def _boxes(path: Path, names: dict[str, str]) -> Detections:
    boxes, labels = [], []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        where, (index, *fields) = f"{path}, line {number}", line.split()
        try:
            values = np.array(fields, dtype=float)
        except ValueError:
            values = np.empty(0)
        if len(values) < 4 or len(values) % 2:
            raise InputError(f"{where}: expected a class id, then x y width height or a polygon.")
        if (name := names.get(index.removesuffix(".0"))) is None:
            raise InputError(f"{where}: no class has id {index[:20]}; there are {len(names)}.")
        if not (np.abs(values - 0.5) <= 0.6).all():
            raise InputError(f"{where}: coordinates must be shares of the photo, from 0 to 1.")
        points = values.reshape(-1, 2)
        if len(points) == 2:
            boxes.append([*(points[0] - points[1] / 2), *(points[0] + points[1] / 2)])
        else:
            boxes.append([*points.min(0), *points.max(0)])
        labels.append(name)
    return Detections.of(boxes, labels)
