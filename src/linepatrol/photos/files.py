"""Finding photos on disk, and naming the pictures that can't be opened as photos."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path

from linepatrol.core.errors import InputError

READS_HEIC = find_spec("pillow_heif") is not None
_HEIC = (".heic", ".heif", ".hif")
PHOTO_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".mpo",
    ".png",
    ".tif",
    ".tiff",
    ".webp",
    ".bmp",
    *_HEIC * READS_HEIC,
)
Skip = Callable[[Collection[str]], Collection[str]]
"""Gives the subfolders to pass over in a folder that has these files."""
_CAPTURE = re.compile(r"(?i)(DJI_(?:\d{8})?)(?:\d{6}_)?(\d{4})_([WZVTRS])(?:_.*)?")
_AUTEL_CAPTURE = re.compile(r"(?i)(MAX|IRX)_(\d{4})")
_STILLS = ".dng .raw .arw .cr2 .cr3 .nef .orf .raf .rw2 .iiq .heic .heif .hif .avif .jxl .jp2 .gif"
_VIDEOS = ".mp4 .mov .avi .mkv .m4v .mts .wmv .mpg .webm"
_CLUTTER = ("._", ".Trash", ".Spotlight", ".fseventsd", "__MACOSX", "$RECYCLE", "System Volume Inf")


class Problem(StrEnum):
    """Why a file is not inspected. Surveys store these codes."""

    UNREADABLE = "unreadable"
    WAITING = "waiting"
    LOST = "lost"
    VIDEO = "video"
    THERMAL = "thermal"
    SCREEN = "screen"
    MARKED_COPY = "marked copy"
    STOOD_FOR = "stood for"


REASONS = {
    Problem.WAITING: "the inspection has not reached it; run inspect again",
    Problem.LOST: "it could not be read, and is no longer there",
    Problem.VIDEO: "only inspect reads video",
    Problem.THERMAL: "a thermal frame; the model is for visible light",
    Problem.SCREEN: "a recording of the pilot's screen; the lenses' own files stand for it",
    Problem.MARKED_COPY: "a copy with boxes drawn on it, from an export",
    Problem.STOOD_FOR: "the photo of the same name stands for it",
}


@dataclass(frozen=True)
class PhotoFile:
    """A photo's file, or with a `problem`, something that may show a defect and is not read.

    `detail` words a problem that the code alone does not explain.
    """

    path: Path
    problem: Problem | None = None
    detail: str | None = None

    @classmethod
    def unreadable(cls, path: Path, why: str | None) -> "PhotoFile":
        return cls(path, Problem.UNREADABLE, why)

    @property
    def reason(self) -> str | None:
        return self.detail or (REASONS.get(self.problem) if self.problem else None)

    @property
    def skipped(self) -> bool:
        """Whether it needs no look."""
        harmless = (Problem.THERMAL, Problem.SCREEN, Problem.MARKED_COPY, Problem.STOOD_FOR)
        return self.problem in harmless


def skip_nothing(files: Collection[str]) -> Collection[str]:
    return ()


def find_photos(
    inputs: Iterable[str | os.PathLike[str]], skip: Skip = skip_nothing
) -> list[PhotoFile]:
    """The files named, and the pictures in the folders named and their subfolders, each once."""
    paths = [Path(given) for given in inputs]
    files: dict[Path, PhotoFile] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
            raise InputError(f"{path}: no such file or folder.")
        for item in _in_folder(path, skip) if path.is_dir() else [_by_name(path)]:
            files.setdefault(item.path.absolute(), item)
    if not files:
        raise InputError(f"No photos in {', '.join(map(str, paths)) or 'an empty list'}.")
    stills = _STILLS.split()
    photos = {p.with_suffix("") for p in files if is_photo(p) and p.suffix.lower() not in stills}
    visible = {shot for shot, lens in filter(None, map(capture, files)) if lens in "WZV"}

    def sorted_out(path: Path, item: PhotoFile) -> PhotoFile:
        if path.suffix.lower() in stills and path.with_suffix("") in photos:
            return PhotoFile(item.path, Problem.STOOD_FOR)
        shot, lens = capture(path) or (None, "-")
        # Only a photo has tags to tell by, and even it may have lost them.
        if lens in "TR" and (shot in visible or item.problem == Problem.VIDEO):
            return PhotoFile(item.path, Problem.THERMAL)
        if lens == "S" and shot in visible:
            return PhotoFile(item.path, Problem.SCREEN)
        return item

    return [sorted_out(path, item) for path, item in files.items()]


def capture(path: Path) -> tuple[Path, str] | None:
    """What a file shares with those of the other lenses, and DJI's letter for its own lens.

    W is wide, Z zoom, V visible, T or R thermal, and S the screen. The seconds in DJI's
    names can differ.

    >>> capture(Path("DJI_20250612093001_0007_W_point1.JPG"))[1], capture(Path("DJI_0007.JPG"))
    ('W', None)
    """
    if autel := _AUTEL_CAPTURE.fullmatch(path.stem):
        return path.with_name(f"MAX_{autel[2]}"), "T" if autel[1].upper() == "IRX" else "V"
    named = _CAPTURE.fullmatch(path.stem)
    return (path.with_name(named[1] + named[2]), named[3].upper()) if named else None


def walk(folder: Path, on_error: Callable[[OSError], None], skip: Skip) -> Iterator[Path]:
    """Every file under `folder` in a fixed order, without system clutter."""
    seen: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        real = Path(parent).resolve()
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        own = skip(names)
        folders[:] = sorted(n for n in folders if not n.startswith(_CLUTTER) and n not in own)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith(_CLUTTER))


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _VIDEOS.split()


def is_photo(path: Path) -> bool:
    return path.suffix.lower().strip() in PHOTO_SUFFIXES


def _in_folder(folder: Path, skip: Skip) -> Iterator[PhotoFile]:
    errors: list[OSError] = []
    for path in walk(folder, errors.append, skip):
        if (file := _by_name(path)).problem or is_photo(path):
            yield file
    for error in errors:
        why = f"the folder can't be listed ({error.strerror})"
        yield PhotoFile.unreadable(Path(error.filename), why)


def _by_name(path: Path) -> PhotoFile:
    if is_video(path):
        return PhotoFile(path, Problem.VIDEO)
    return PhotoFile.unreadable(path, why) if (why := _unreadable(path)) else PhotoFile(path)


def _unreadable(path: Path) -> str | None:
    if path.suffix.lower() in _HEIC:
        return None if READS_HEIC else "HEIC needs the heic extra: pip install '.[heic]'"
    if path.suffix.lower() in _STILLS.split():
        return f"{path.suffix[1:].upper()} can't be read; convert the file to JPEG"
    if path.suffix.lower() in (".part", ".partial", ".crdownload") and is_photo(Path(path.stem)):
        return "the copy is unfinished"
    if path.is_symlink() and not os.path.exists(path):  # noqa: PTH110
        return "the link leads nowhere"
    return None
