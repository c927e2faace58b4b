"""Writing output in one step, and never among a user's files."""

import os
import shutil
import threading
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from linepatrol.core.errors import InputError

IN_USE = "is in use for something else. Choose a new or empty folder."


def claim_folder(
    folder: Path, marker: str, harmless: Collection[str] = (), refusal: str = IN_USE
) -> None:
    check_folder(folder, marker, harmless, refusal)
    folder.mkdir(parents=True, exist_ok=True)


def check_folder(
    folder: Path, marker: str, harmless: Collection[str] = (), refusal: str = IN_USE
) -> None:
    """Refuse `folder` unless it is new, or has the file `marker` or only `harmless` names."""
    is_foreign = folder.exists() and not (folder / marker).exists()
    if is_foreign and (
        not folder.is_dir() or any(p.name not in harmless for p in folder.iterdir())
    ):
        raise InputError(f"{folder} {refusal}")


def draft_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.partial")


@contextmanager
def replacing(path: Path, shared: bool = False) -> Iterator[Path]:
    """A draft that replaces the file `path` once the block ends well, so none is seen half done.

    The next run reuses a killed one's draft, unless the file is `shared` by several writers.
    """
    draft = draft_of(path.with_name(f"{path.name}.{threading.get_native_id()}") if shared else path)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_new_folder(folder: Path) -> None:
    """Refuse now what `new_folder` would."""
    name = _draft_name(folder)
    if folder.exists() and (not folder.is_dir() or any(p.name != name for p in folder.iterdir())):
        raise InputError(f"{folder} {IN_USE}")


def _draft_name(folder: Path) -> str:
    return f".draft-{zlib.crc32(os.fsencode(folder.resolve().name)):08x}"


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A draft that becomes `folder`, which must be new or empty, once the block ends well.

    The draft's name follows from the folder's, so a run clears away what a killed one left. It is
    not from `mkdtemp`, whose folders on Windows stay private to their owner after a rename.
    """
    from filelock import FileLock, Timeout

    check_new_folder(folder)
    scratch = (folder if folder.exists() else folder.parent) / _draft_name(folder)
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        (lock := FileLock(scratch / "lock", timeout=0)).acquire()
    except Timeout:
        raise InputError(f"{folder} is being written by another run. Wait for it.") from None
    try:
        shutil.rmtree(draft := scratch / "draft", ignore_errors=True)
        draft.mkdir()
        yield draft
        if not folder.exists():
            draft.rename(folder)
            return
        # A JSON file marks the folder as finished, so it goes last.
        for entry in sorted(draft.iterdir(), key=lambda entry: entry.suffix == ".json"):
            entry.rename(folder / entry.name)
    finally:
        shutil.rmtree(scratch / "draft", ignore_errors=True)
        lock.release()
        shutil.rmtree(scratch, ignore_errors=True)
