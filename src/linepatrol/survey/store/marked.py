"""Knowing the copies that an export drew boxes on, so that they are not inspected as photos."""

from contextlib import suppress
from pathlib import Path

FOLDER, README = "annotated", "_README.txt"
COMMENT = b"linepatrol drew boxes on this copy"
_SCOPE = b"looks only for:"


def is_marked_copy(path: Path) -> bool:
    """By its JPEG comment, or if that has been stripped, by its place in an export."""
    with suppress(OSError), path.open("rb") as file:
        if COMMENT in file.read(1000):
            return True
    return path.parent.name == FOLDER and is_exported(path.parent)


def is_exported(folder: Path) -> bool:
    """Whether an export made this folder for a tower's photos, or for their marked copies."""
    top = (folder.parent if folder.name == FOLDER else folder).parent
    with suppress(OSError):
        return _SCOPE in (top / README).read_bytes()
    return False
