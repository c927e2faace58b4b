"""What each label format's reader gives, and the helpers that they share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from linepatrol.core.boxes import Detections, Size
from linepatrol.core.errors import InputError
from linepatrol.core.text import decode, encoding_of, is_unicode
from linepatrol.datasets.sample import CocoIds
from linepatrol.photos.files import is_photo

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


class Unboxed(NamedTuple):
    """A label that gives no box: a `mark` is a point or a line, and a `tag` has no shape at all."""

    kind: Literal["unknown", "mark", "tag"]
    shape: str
    """In words, such as "a polyline"."""
    label: str


def tag(label: str) -> Unboxed:
    return Unboxed("tag", "a tag", label.strip())


@dataclass(frozen=True)
class Entry:
    """What the label file `source` says about a photo, not yet checked against it."""

    photo: Path
    source: Path
    objects: Detections
    ignored: Detections = field(default_factory=Detections.of)
    unboxed: Sequence[Unboxed] = ()
    size: Size | None = None
    relative: bool = False
    """Whether boxes are in shares of the photo's sides, not in pixels."""
    split: str = ""
    no_other_defects: bool = False
    rendered: bool = False


@dataclass
class Labels:
    """A folder's entries, and the classes that it declares even if they have no box."""

    entries: list[Entry] = field(default_factory=list)
    declared: set[str] = field(default_factory=set)
    licence: str = ""
    coco_ids: list[CocoIds] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    guessed: dict[Path, str] = field(default_factory=dict)
    """The encoding of each file that is not Unicode."""

    def read_text(self, path: Path) -> str:
        encoding = encoding_of(content := read_bytes(path), is_xml=path.suffix.lower() == ".xml")
        if not is_unicode(encoding):
            self.guessed[path] = encoding
        return decode(content, encoding, path)


def split_named(name: str) -> str:
    """The split that the whole name stands for, or "".

    >>> split_named("Valid"), split_named("train2017"), split_named("test flight")
    ('val', 'train', '')
    """
    return _SPLITS.get(re.sub(r"\d{4}$", "", name.strip().lower()), "")


def split_within(names: Sequence[str]) -> str:
    """The split that a word of these folders' and files' names stands for; the last counts first.

    >>> split_within(["train", "obj_Test_data"]), split_within(["train_val"])
    ('test', '')
    """
    for name in reversed(names):
        named = {_SPLITS[word] for word in re.findall("[a-z]+", name.lower()) if word in _SPLITS}
        if len(named) == 1:
            return named.pop()
    return ""


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_LABEL_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_LABEL_BYTES // 10**9} GB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def closest(candidates: list[Path], to: Path) -> Path | None:
    """Of the photos that share a name, the one whose folders are most like those of `to`.

    Names repeat, so a photo in another split is never taken for a missing one.
    """

    def in_another_split(photo: Path) -> bool:
        shared = sum(folder in to.parents for folder in photo.parents if folder.parts)
        ours, theirs = (split_within(path.parts[shared:-1]) for path in (photo, to))
        return bool(ours and theirs and ours != theirs)

    if not (candidates := [photo for photo in candidates if not in_another_split(photo)]):
        return None
    if len(beside := [path for path in candidates if path.parent == to.parent]) == 1:
        return beside[0]
    likeness = [len(set(path.parent.parts) & set(to.parent.parts)) for path in candidates]
    best = [path for path, n in zip(candidates, likeness, strict=True) if n == max(likeness)]
    if len(best) > 1:
        raise InputError(f"The labels at {to} could belong to {best[0]} or {best[1]}. Rename one.")
    return best[0]


class Stems:
    """Photos by their names without the suffix. Case counts only where it tells two apart."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._index: dict[str, list[Path]] = {}
        for photo in filter(is_photo, files):
            self._index.setdefault(photo.stem.casefold(), []).append(photo)

    def __getitem__(self, stem: str) -> list[Path]:
        alike = self._index.get(stem.casefold(), [])
        return [photo for photo in alike if photo.stem == stem] or alike


def number(text: str) -> float:
    """With a decimal point or comma."""
    return float(text.replace(",", "."))
