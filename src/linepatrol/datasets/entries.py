"""What each label format's reader gives, and the helpers that they share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from linepatrol.boxes import Detections, Size
from linepatrol.errors import InputError

MAX_LABEL_BYTES = 2_000_000_000
_SPLITS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}


@dataclass(frozen=True)
class Entry:
    """What the label file `source` says about a photo, not yet checked against it."""

    photo: Path
    source: Path
    objects: Detections
    ignored: Detections = field(default_factory=Detections.of)
    size: Size | None = None
    relative: bool = False
    """Whether boxes are in shares of the photo's sides, not in pixels."""
    split: str = ""
    no_other_defects: bool = False


@dataclass
class Labels:
    """A folder's entries, and the classes that it declares even if they have no box."""

    entries: list[Entry] = field(default_factory=list)
    declared: set[str] = field(default_factory=set)
    licence: str = ""


def split_named(names: Iterable[str]) -> str:
    """The split that the first telling name stands for, or "".

    >>> split_named(["images", "Valid"]), split_named(["val2017"]), split_named(["test flight"])
    ('val', 'val', '')
    """
    plain = (re.sub(r"^instances_|\d{4}$", "", name.strip().lower()) for name in names)
    return next((_SPLITS[name] for name in plain if name in _SPLITS), "")


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_LABEL_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_LABEL_BYTES // 10**9} GB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_lines(path: Path) -> list[str]:
    try:
        return read_bytes(path).decode("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def closest(candidates: list[Path], to: Path) -> Path:
    """Of the photos that share a name, the one whose folders are most like those of `to`."""
    likeness = [len(set(path.parent.parts) & set(to.parent.parts)) for path in candidates]
    best = [path for path, n in zip(candidates, likeness, strict=True) if n == max(likeness)]
    if len(best) > 1:
        raise InputError(f"The labels at {to} could belong to {best[0]} or {best[1]}. Rename one.")
    return best[0]


def by_stem(photos: Iterable[Path]) -> dict[str, list[Path]]:
    index: dict[str, list[Path]] = {}
    for photo in photos:
        index.setdefault(photo.stem, []).append(photo)
    return index
