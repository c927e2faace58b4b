"""Choosing the export by the file's suffix."""

from collections.abc import Callable
from pathlib import Path

from linepatrol.errors import InputError
from linepatrol.survey.contents import Survey
from linepatrol.survey.exports.csv_file import is_findings_csv, write_csv

Writer = Callable[[Survey, Path], None]
FORMATS: dict[str, tuple[Writer, Callable[[Path], bool]]] = {".csv": (write_csv, is_findings_csv)}
"""For each suffix, its writer, and how to tell an earlier export from another file."""


def export(survey: Survey, path: Path) -> None:
    """Write the findings in one step. Only an earlier export is ever replaced."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: the name must end in {' or '.join(FORMATS)}.")
    write, is_export = FORMATS[path.suffix.lower()]
    if path.exists() and path.stat().st_size and not (path.is_file() and is_export(path)):
        raise InputError(f"{path} exists and is not a list of findings. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    write(survey, partial)
    partial.replace(path)
