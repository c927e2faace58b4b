"""Finding surveys, photos and tower lists on this computer."""

import json
import os
import re
import string
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from linepatrol.core.errors import InputError
from linepatrol.core.folders import replacing
from linepatrol.photos.files import is_photo
from linepatrol.survey.store.layout import SURVEY_FILE

REMEMBERED, LISTED = 12, 2000
_MOUNTS = ("/media/*/*", "/run/media/*/*", "/mnt/*", "/Volumes/*")


@dataclass(frozen=True)
class Entry:
    name: str
    path: Path
    is_folder: bool = True
    is_survey: bool = False


@dataclass(frozen=True)
class Listing:
    """A folder's subfolders and chosen files. `photos` counts those that are directly in it."""

    path: Path
    parent: Path | None
    is_survey: bool
    photos: int
    entries: list[Entry]
    left_out: int
    shortcuts: list[Entry]


@dataclass(frozen=True)
class Recent:
    """`changed` is None if the survey is no longer there."""

    name: str
    path: Path
    changed: datetime | None


def typed_path(text: str) -> Path:
    """Windows puts quotes around a path that is copied."""
    try:
        return Path(text.strip().strip('"')).expanduser()
    except RuntimeError:
        raise InputError(f"{text}: no such file or folder.") from None


def new_folder_in(parent: Path, name: str) -> Path:
    """`name` must be one that Windows takes too, since surveys are handed on."""
    if not name or re.search(r'[\x00-\x1f<>:"/\\|?*]|\.$', name):
        raise InputError(
            'Give a `name=` with no full stop at its end, and none of / \\ : * ? " < > |'
        )
    return parent / name


def require_parent(folder: Path) -> Path:
    """So that a mistyped path makes no folders."""
    if not folder.absolute().parent.is_dir():
        raise InputError(f"There is no folder {folder.parent} to make {folder.name} in.")
    return folder


def list_folder(folder: Path, suffixes: Collection[str] = ()) -> Listing:
    """Of its files, only those with one of `suffixes`. A file stands for its folder."""
    folder = folder.resolve()
    folder = folder.parent if folder.is_file() else folder
    try:
        inside = [entry for entry in os.scandir(folder) if not entry.name.startswith((".", "$"))]
    except FileNotFoundError:
        raise InputError(f"There is no folder {folder}.") from None
    except OSError as error:
        raise InputError(f"{folder} can't be listed: {error.strerror}.") from None
    entries = []
    for path in (Path(entry.path) for entry in inside):
        if (is_folder := os.path.isdir(path)) or path.suffix.lower() in suffixes:  # noqa: PTH112
            entries.append(Entry(path.name, path, is_folder, is_folder and _is_survey(path)))
    entries.sort(key=lambda entry: (not entry.is_folder, entry.name.casefold()))
    return Listing(
        folder,
        parent=None if folder.parent == folder else folder.parent,
        is_survey=_is_survey(folder),
        photos=sum(is_photo(Path(entry.name)) for entry in inside),
        entries=entries[:LISTED],
        left_out=max(0, len(entries) - LISTED),
        shortcuts=_shortcuts(),
    )


def recent_surveys() -> list[Recent]:
    """Those that the review page has opened, latest first."""

    def changed(folder: Path) -> datetime | None:
        with suppress(OSError):
            return datetime.fromtimestamp((folder / SURVEY_FILE).stat().st_mtime, UTC)
        return None

    return [Recent(folder.name, folder, changed(folder)) for folder in _remembered()]


def remember(survey: Path) -> None:
    """It is only a convenience, so a failure is passed over."""
    folders = list(dict.fromkeys([survey, *_remembered()]))[:REMEMBERED]
    with suppress(OSError, RuntimeError):
        _memory().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_memory(), shared=True) as draft:
            draft.write_text(json.dumps(list(map(str, folders))), "ascii")


def _remembered() -> list[Path]:
    with suppress(OSError, RuntimeError, ValueError, TypeError):
        return [Path(folder) for folder in json.loads(_memory().read_bytes())]
    return []


def _memory() -> Path:
    given = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_STATE_HOME")
    return Path(given or Path.home() / ".local/state") / "linepatrol" / "recent.json"


def _is_survey(folder: Path) -> bool:
    return os.path.isfile(folder / SURVEY_FILE)  # noqa: PTH113 (Path.is_file can raise)


def _shortcuts() -> list[Entry]:
    """Where linepatrol was started, the user's home, and cards and drives."""
    places = [Entry("Working folder", Path.cwd())]
    with suppress(RuntimeError):
        places.append(Entry("Home", Path.home()))
    if sys.platform == "win32":
        drives = (Path(f"{letter}:\\") for letter in string.ascii_uppercase)
        return places + [Entry(drive.drive, drive) for drive in drives if os.path.isdir(drive)]  # noqa: PTH112
    with suppress(OSError):
        mounts = (path for pattern in _MOUNTS for path in Path("/").glob(pattern[1:]))
        places += [Entry(path.name, path) for path in mounts if os.path.ismount(path)]
    return places
