"""Which photos show one tower or scene. No label format has a place for that."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import RootModel

from linepatrol.core.errors import InputError
from linepatrol.datasets.formats.entries import read_bytes
from linepatrol.datasets.sample import Sample

GROUPS_FILE = "linepatrol-groups.json"


def write_groups(folder: Path, samples: Sequence[Sample]) -> None:
    if groups := {s.path.relative_to(folder).as_posix(): s.group for s in samples if s.group}:
        (folder / GROUPS_FILE).write_text(json.dumps(groups, indent=0), "utf-8")


def read_groups(files: Iterable[Path]) -> dict[Path, str]:
    groups: dict[Path, str] = {}
    for path in (path for path in files if path.name == GROUPS_FILE):
        try:
            named = RootModel[dict[str, str]](json.loads(read_bytes(path))).root
        except ValueError:
            raise InputError(f"{path} must be a JSON object of photos and their groups.") from None
        groups |= {path.parent / name: group for name, group in named.items()}
    return groups
