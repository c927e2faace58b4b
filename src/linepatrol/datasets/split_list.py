"""A CSV file that puts each photo of a set in a split: columns `image`, `split` and `group`."""

import csv
import re
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from linepatrol.datasets.entries import read_lines, split_named
from linepatrol.errors import InputError


class Listed(NamedTuple):
    split: str
    group: str


def read_split_list(path: Path) -> tuple[Path, dict[Path, Listed]]:
    """The set's folder, which holds the list or its folder, and what it says of each photo."""
    listed: dict[Path, Listed] = {}
    lines = read_lines(path)
    # The header, which may come after a title, shows the separator.
    for title, line in enumerate(lines):
        heading = re.search(r"(?i)^(?=.*\bimage\b)(?=.*\bsplit\b)[^,;\t]*([,;\t])", line)
        if heading:
            lines[:title] = [""] * title
            break
    else:
        raise InputError(f"{path} needs a header row with the columns image and split.")
    rows = csv.reader(lines, delimiter=heading[1])
    try:
        filled = (cells for row in rows if any(cells := [cell.strip() for cell in row]))
        header = [name.lower() for name in next(filled, [])]
        if not {"image", "split"} <= set(header):
            raise InputError(f"{path} needs a header row with the columns image and split.")
        for cells in filled:
            row, where = dict(zip(header, cells, strict=False)), f"{path}, line {rows.line_num}"
            image = Path(PureWindowsPath(row.get("image", "")).as_posix())
            if not (split := split_named(row.get("split", ""))):
                raise InputError(f"{where}: the split must be train, val or test.")
            if listed.setdefault(image, Listed(split, row.get("group", ""))).split != split:
                raise InputError(f"{where}: {image} is in two splits.")
    except csv.Error as error:
        raise InputError(f"{path}, line {rows.line_num}: {error}") from None
    for folder in (path.parent, path.resolve().parent.parent):
        if any((folder / image).is_file() for image in listed):
            return folder, {folder / image: row for image, row in listed.items()}
    raise InputError(f"{path} lists no photo that is in its folder or the one above.")
