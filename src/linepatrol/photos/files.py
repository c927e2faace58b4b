"""Finding photos on disk, and naming the pictures that can't be opened as photos."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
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
SURVEY_FILE = "survey.sqlite"
FRAMES = "frames"
THERMAL = "a thermal frame; the model is for visible light"
SCREEN = "a recording of the pilot's screen; the lenses' own files stand for it"
VIDEO = "only inspect reads video"
_CAPTURE = re.compile(r"(?i)(DJI_(?:\d{8})?)(?:\d{6}_)?(\d{4})_([WZVTRS])(?:_.*)?")
_AUTEL_CAPTURE = re.compile(r"(?i)(MAX|IRX)_(\d{4})")
_STILLS = ".dng .raw .arw .cr2 .cr3 .nef .orf .raf .rw2 .iiq .heic .heif .hif .avif .jxl .jp2 .gif"
_VIDEOS = ".mp4 .mov .avi .mkv .m4v .mts .wmv .mpg .webm"
_CLUTTER = ("._", ".Trash", ".Spotlight", ".fseventsd", "__MACOSX", "$RECYCLE", "System Volume Inf")


@dataclass(frozen=True)
class PhotoFile:
    """A photo's file, or with a `problem`, something that may show a defect and can't be read.

    A `skipped` one needs no look.
    """

    path: Path
    problem: str | None = None
    skipped: bool = False


def find_photos(inputs: Iterable[str | os.PathLike[str]]) -> list[PhotoFile]:
    """The files named, and the pictures in the folders named and their subfolders, each once."""
    paths = [Path(given) for given in inputs]
    found: dict[Path, PhotoFile] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
            raise InputError(f"{path}: no such file or folder.")
        for item in _in_folder(path) if path.is_dir() else [PhotoFile(path, _problem(path))]:
            found.setdefault(item.path.absolute(), item)
    if not found:
        raise InputError(f"No photos in {', '.join(map(str, paths)) or 'an empty list'}.")
    stills = _STILLS.split()
    photos = {p.with_suffix("") for p in found if is_photo(p) and p.suffix.lower() not in stills}
    visible = {one[0] for path in found if (one := capture(path)) and one[1] in "WZV"}

    def sorted_out(path: Path, item: PhotoFile) -> PhotoFile:
        if path.suffix.lower() in stills and path.with_suffix("") in photos:
            return PhotoFile(item.path, "the photo of the same name stands for it", skipped=True)
        shot, lens = capture(path) or (None, "-")
        # Only a photo has tags to tell by, and even it may have lost them.
        if lens in "TR" and (shot in visible or item.problem == VIDEO):
            return PhotoFile(item.path, THERMAL, skipped=True)
        if lens == "S" and shot in visible:
            return PhotoFile(item.path, SCREEN, skipped=True)
        return item

    return [sorted_out(path, item) for path, item in found.items()]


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


def walk(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Every file under `folder` in a fixed order, without system clutter or surveys' previews."""
    seen: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        real = Path(parent).resolve()
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        own = ["previews", FRAMES] if SURVEY_FILE in names else []
        folders[:] = sorted(n for n in folders if not n.startswith(_CLUTTER) and n not in own)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith(_CLUTTER))


def is_photo(path: Path) -> bool:
    return path.suffix.lower().strip() in PHOTO_SUFFIXES


def _in_folder(folder: Path) -> Iterator[PhotoFile]:
    errors: list[OSError] = []
    for path in walk(folder, errors.append):
        if (problem := _problem(path)) or is_photo(path):
            yield PhotoFile(path, problem)
    for error in errors:
        yield PhotoFile(Path(error.filename), f"the folder can't be listed ({error.strerror})")


def _problem(path: Path) -> str | None:
    if path.suffix.lower() in _HEIC:
        return None if READS_HEIC else "HEIC needs the heic extra: pip install '.[heic]'"
    if path.suffix.lower() in _STILLS.split():
        return f"{path.suffix[1:].upper()} can't be read; convert the file to JPEG"
    if path.suffix.lower() in _VIDEOS.split():
        return VIDEO
    if path.suffix.lower() in (".part", ".partial", ".crdownload") and is_photo(Path(path.stem)):
        return "the copy is unfinished"
    if path.is_symlink() and not os.path.exists(path):  # noqa: PTH110
        return "the link leads nowhere"
    return None
