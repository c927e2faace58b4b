"""A CSV file that puts each photo of a set in a split: columns `image`, `split` and `group`."""

from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from linepatrol.core.errors import InputError
from linepatrol.core.table import read_records
from linepatrol.datasets.formats.entries import split_named


class Listed(NamedTuple):
    split: str
    group: str


def read_split_list(path: Path) -> tuple[Path, dict[Path, Listed]]:
    """The set's folder, which holds the list or its folder, and what it says of each photo."""
    listed: dict[Path, Listed] = {}
    for where, row in read_records(path, ("image", "split")):
        image = Path(PureWindowsPath(row.get("image", "")).as_posix())
        if not (split := split_named(row.get("split", ""))):
            raise InputError(f"{where}: the split must be train, val or test.")
        if listed.setdefault(image, Listed(split, row.get("group", ""))).split != split:
            raise InputError(f"{where}: {image} is in two splits.")
    for folder in (path.parent, path.resolve().parent.parent):
        if any((folder / image).is_file() for image in listed):
            return folder, {folder / image: row for image, row in listed.items()}
    raise InputError(f"{path} lists no photo that is in its folder or the one above.")
