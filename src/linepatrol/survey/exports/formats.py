"""Choosing the export by the file's suffix."""

import itertools
from collections.abc import Callable
from pathlib import Path

from linepatrol.errors import InputError
from linepatrol.survey.contents import Survey
from linepatrol.survey.exports.csv_file import is_findings_csv, write_csv

Writer = Callable[[Survey, Path], None]
FORMATS: dict[str, tuple[Writer, Callable[[Path], bool]]] = {".csv": (write_csv, is_findings_csv)}
"""For each suffix, its writer, and how to tell an earlier export from another file."""


def export(survey: Survey, path: Path) -> Path | None:
    """Write the findings in one step. Only an earlier export is ever replaced.

    Someone may have worked in that, so if it differs it is kept, at the path returned.
    """
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: the name must end in {' or '.join(FORMATS)}.")
    write, is_export = FORMATS[path.suffix.lower()]
    if path.exists() and path.stat().st_size and not (path.is_file() and is_export(path)):
        raise InputError(f"{path} exists and is not a list of findings. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    write(survey, partial)
    earlier = None
    if path.exists() and path.read_bytes() not in (b"", partial.read_bytes()):
        names = (path.with_stem(f"{path.stem}.earlier-{n}") for n in itertools.count(1))
        earlier = path.rename(next(name for name in names if not name.exists()))
    partial.replace(path)
    return earlier
