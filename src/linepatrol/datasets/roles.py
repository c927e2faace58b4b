"""What a set's labels mean, where that is known. No label format has a place for it."""

from pathlib import Path

from linepatrol.core.classes import Classes
from linepatrol.core.errors import InputError
from linepatrol.datasets.formats.entries import read_bytes

ROLES_FILE = "linepatrol-classes.json"


def write_roles(folder: Path, classes: Classes | None) -> None:
    if classes:
        (folder / ROLES_FILE).write_text(classes.model_dump_json(indent=1), "utf-8")


def read_roles(folder: Path) -> Classes | None:
    if not (path := folder / ROLES_FILE).is_file():
        return None
    try:
        return Classes.model_validate_json(read_bytes(path))
    except ValueError:
        raise InputError(f"{path} must be a JSON object of classes and their roles.") from None
