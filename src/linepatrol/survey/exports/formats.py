"""Choosing the export by the file's suffix."""

import filecmp
import itertools
import mmap
from collections.abc import Callable
from pathlib import Path

from linepatrol.core.errors import InputError
from linepatrol.core.folders import replacing
from linepatrol.survey.exports import csv_file, gis, html_file, pdf, workbook
from linepatrol.survey.exports.statements import MARK
from linepatrol.survey.exports.table import Which
from linepatrol.survey.results.contents import Survey

Writer = Callable[[Survey, Path, Which], None]


def _is_marked(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(MARK.encode()) >= 0


FORMATS: dict[str, tuple[Writer, Callable[[Path], bool]]] = {
    ".csv": (csv_file.write_csv, csv_file.is_export),
    ".xlsx": (workbook.write_workbook, workbook.is_export),
    ".geojson": (gis.write_geojson, _is_marked),
    ".kml": (gis.write_kml, _is_marked),
    ".gpkg": (gis.write_geopackage, _is_marked),
    ".html": (html_file.write_html, _is_marked),
    ".pdf": (pdf.write_pdf, _is_marked),
}
"""For each suffix, its writer, and how to tell an earlier export from another file."""


def export(survey: Survey, path: Path, which: Which = "findings") -> Path | None:
    """Write the file in one step. Only an earlier export is ever replaced.

    Someone may have worked in that, so if it differs it is kept, at the path returned.
    """
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(FORMATS)}.")
    if which != "findings" and suffix in (".html", ".pdf"):
        raise InputError("A report has every table, so leave out --table.")
    write, is_export = FORMATS[suffix]
    is_there = path.exists() and path.stat().st_size
    if is_there and not (path.is_file() and is_export(path)):
        raise InputError(f"{path} exists and is not an earlier export. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    earlier = None
    with replacing(path) as draft:
        write(survey, draft, which)
        if is_there and not filecmp.cmp(path, draft, shallow=False):
            names = (path.with_stem(f"{path.stem}.earlier-{n}") for n in itertools.count(1))
            earlier = path.rename(next(name for name in names if not name.exists()))
    return earlier
