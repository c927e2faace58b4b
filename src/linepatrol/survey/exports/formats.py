"""Choosing the export by the file's suffix, and never losing what was there before."""

import filecmp
import itertools
import mmap
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from linepatrol.core.errors import InputError
from linepatrol.core.folders import draft_of, replacing
from linepatrol.survey.exports import csv_file, gis, html_file, workbook
from linepatrol.survey.exports.report import pdf
from linepatrol.survey.exports.statements import MARK
from linepatrol.survey.exports.table import Tables, Which
from linepatrol.survey.results.contents import Survey

Result = TypeVar("Result")
FORMATS: dict[str, Callable[[Tables, Path], None]] = {
    ".pdf": pdf.write_pdf,
    ".html": html_file.write_html,
    ".xlsx": workbook.write_workbook,
    ".csv": csv_file.write_csv,
    ".geojson": gis.write_geojson,
    ".gpkg": gis.write_geopackage,
    ".kml": gis.write_kml,
    ".kmz": gis.write_kmz,
    ".zip": gis.write_shapefiles,
}
REPORTS = (".pdf", ".html")


def export(survey: Survey, path: Path, which: Which = "findings") -> Path | None:
    """As `export_file`, in the format of the path's suffix."""
    return export_tables(Tables(survey, which=which), path)


def export_tables(tables: Tables, path: Path) -> Path | None:
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(FORMATS)}.")
    if tables.which != "findings" and suffix in REPORTS:
        raise InputError("A report has every table, so leave out `table=`.")
    return export_file(path, lambda draft: FORMATS[suffix](tables, draft))


def export_file(path: Path, write: Callable[[Path], None]) -> Path | None:
    """Write the file in one step. Only an earlier export is ever replaced.

    Someone may have worked in that, so if it differs it is kept, at the path returned.
    """
    check_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        write(draft)
        if not _is_there(path) or filecmp.cmp(path, draft, shallow=False):
            return None
        if path.suffix.lower() == ".csv" and not csv_file.is_export(path, draft):
            raise _in_the_way(path)
        return _set_aside(path, path.stem, path.suffix)


def check_replaceable(path: Path) -> None:
    """A CSV file has no room for a mark, so it is known only once there is one to compare."""
    if path.is_dir() or (_is_there(path) and path.suffix.lower() != ".csv" and not _is_ours(path)):
        raise _in_the_way(path)


def export_folder(
    survey: Survey, folder: Path, marker: str, write: Callable[[Path], Result]
) -> tuple[Result, Path | None]:
    """`write` fills a new folder. It replaces an earlier export's, which has the file `marker`.

    Gives its result, and where the earlier folder is kept if it differs.
    """
    if not (_is_there(folder / marker) and _is_ours(folder / marker)):
        return write(folder), None
    folder = folder.resolve()
    homes = {survey.folder, *(photo.path.parent for photo in survey.outcomes)}
    homes |= {frame.path.parent for frame in survey.thermal}
    if any(home.resolve().is_relative_to(folder) for home in homes):
        raise InputError(f"{folder} holds this survey or its photos. Choose another folder.")
    result = write(fresh := draft_of(folder))
    if _is_same(folder, fresh):
        shutil.rmtree(fresh)
        return result, None
    try:
        earlier = _set_aside(folder, folder.name)
    except OSError:  # on Windows, while one of its files is open
        shutil.rmtree(fresh)
        raise
    fresh.rename(folder)
    return result, earlier


def _in_the_way(path: Path) -> InputError:
    return InputError(f"{path} exists and is not an earlier export. Choose another name.")


def _is_there(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _is_ours(path: Path) -> bool:
    if path.suffix.lower() == ".xlsx":
        try:
            with zipfile.ZipFile(path) as archive:
                return MARK.encode() in archive.read("docProps/core.xml")
        except (zipfile.BadZipFile, KeyError):
            return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(MARK.encode()) >= 0


def _is_same(first: Path, second: Path) -> bool:
    ours, theirs = (
        {path.relative_to(top) for path in top.rglob("*") if path.is_file()}
        for top in (first, second)
    )
    return ours == theirs and all(filecmp.cmp(first / name, second / name) for name in ours)


def _set_aside(path: Path, stem: str, suffix: str = "") -> Path:
    names = (path.with_name(f"{stem}.earlier-{n}{suffix}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))
