"""What the readers of labelling tools' own formats share: JSON files, and shapes as boxes."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field, FiniteFloat, StringConstraints

from linepatrol.core.boxes import Box, Detections
from linepatrol.core.errors import InputError
from linepatrol.core.table import tidy
from linepatrol.datasets.formats.entries import Labels, Stems, closest

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(tidy)]
Points = Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=1)]


def json_files(labels: Labels, files: Iterable[Path], key: str) -> Iterator[tuple[Path, Any]]:
    """Those that have `key` somewhere, with their values."""
    for path in (path for path in files if path.suffix.lower() == ".json"):
        if f'"{key}"' in (content := labels.read_text(path)):
            try:
                yield path, json.loads(content)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path} is not valid JSON: {error}") from None


def photo_named(written: str, labels: Path, photos: Stems, by_folder: bool = False) -> Path:
    """The set's photo that a label file means, or where it would be if it is missing.

    Every card starts at DJI_0001. So its folder must match, if that is there or with `by_folder`.
    """
    given = PureWindowsPath(written)
    beside = labels.parent.joinpath(*given.parts[bool(given.anchor) :])
    named = photos[given.stem]
    if given.parent.name and (by_folder or beside.parent.is_dir()):
        named = [
            photo for photo in named if photo.parent.name.casefold() == given.parent.name.casefold()
        ]
    exact = [photo for photo in named if photo.suffix.lower() == given.suffix.lower()]
    return closest(exact or named, beside) or (beside if given.name else labels.with_suffix(".jpg"))


def in_several_folders(names: Iterable[str]) -> bool:
    return len({PureWindowsPath(name).parent for name in names}) > 1


def around(points: Sequence[Sequence[float]]) -> Box:
    (x1, y1), (x2, y2) = np.min(points, axis=0).tolist(), np.max(points, axis=0).tolist()
    return x1, y1, x2, y2


def turned(box: Box, degrees: float, pivot: tuple[float, float]) -> Box:
    """The upright box around one that is turned clockwise.

    >>> [round(edge) for edge in turned((0, 0, 4, 2), 90, (0, 0))]
    [-2, 0, 0, 4]
    """
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    corners = np.array([(x, y) for x in box[::2] for y in box[1::2]]) - pivot
    return around((corners @ [[cos, sin], [-sin, cos]] + pivot).tolist())


def turned_in_place(box: Box, degrees: float) -> Box:
    """As `turned`, about its own centre."""
    x1, y1, x2, y2 = box
    return turned(box, degrees, ((x1 + x2) / 2, (y1 + y2) / 2)) if degrees else box


def around_ellipse(x: float, y: float, across: float, down: float, degrees: float) -> Box:
    """From its centre, its radii and its turn."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    wide, high = math.hypot(across * cos, down * sin), math.hypot(across * sin, down * cos)
    return x - wide, y - high, x + wide, y + high


def detections(named: Sequence[tuple[str, Box]]) -> Detections:
    return Detections.of([box for _, box in named], [name for name, _ in named])
