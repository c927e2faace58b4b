"""Choosing the export by the file's suffix, and never losing what was there before."""

import filecmp
import itertools
import mmap
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from linepatrol.core.errors import InputError
from linepatrol.core.folders import check_new_folder, new_folder, replacing
from linepatrol.survey.exports import csv_file, gis, html_file, workbook
from linepatrol.survey.exports.report import pdf
from linepatrol.survey.exports.table import Tables, Which
from linepatrol.survey.exports.wording import MARK
from linepatrol.survey.record.survey import Survey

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
SCRATCH = ".linepatrol-partial"
"""Ends the name of the hidden folder that a folder of exports is made in."""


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
    """`write` fills an empty folder. It replaces an earlier export's, which has the file `marker`.

    Gives its result, and where the earlier folder is kept if it differs.
    """
    home = folder.resolve()
    if (home / SCRATCH).is_dir():
        with _scratch(home / SCRATCH, folder) as whole:
            _move_up(whole, marker)
    if is_export := _is_there(home / marker) and _is_ours(home / marker):
        used = {survey.folder, *(photo.path.parent for photo in survey.outcomes)}
        used |= {frame.path.parent for frame in survey.thermal}
        if any(place.resolve().is_relative_to(home) for place in used):
            raise InputError(f"{home} holds this survey or its photos. Choose another folder.")
    else:
        check_new_folder(folder)
    # An empty folder is filled, not replaced, since it may be a drive or the current folder.
    is_empty, earlier = home.exists() and not is_export, None
    scratch = home / SCRATCH if is_empty else home.with_name(f".{home.name}{SCRATCH}")
    with _scratch(scratch, folder) as whole:
        shutil.rmtree(whole, ignore_errors=True)
        with new_folder(whole) as draft:
            result = write(draft)
        if is_empty:
            _move_up(whole, marker)
            return result, None
        try:
            if not (is_export and _is_same(home, whole)):
                # On Windows this fails while one of its files is open.
                earlier = _set_aside(home, home.name) if is_export else None
                whole.rename(home)
        finally:
            shutil.rmtree(whole, ignore_errors=True)
    return result, earlier


@contextmanager
def _scratch(scratch: Path, folder: Path) -> Iterator[Path]:
    """Locks it, and gives the place in it for a finished export, which alone outlasts the block."""
    from filelock import FileLock, Timeout

    scratch.mkdir(parents=True, exist_ok=True)
    try:
        (lock := FileLock(scratch / "lock", timeout=0)).acquire()
    except Timeout:
        raise InputError(f"{folder} is being written by another run. Wait for it.") from None
    try:
        yield scratch / "whole"
    finally:
        lock.release()
        if not (scratch / "whole").exists():
            shutil.rmtree(scratch, ignore_errors=True)


def _move_up(whole: Path, marker: str) -> None:
    """Out of the scratch folder, the `marker` last. The next run finishes a killed one's move."""
    for entry in sorted(whole.glob("*"), key=lambda entry: entry.name == marker):
        if not (target := whole.parents[1] / entry.name).exists():
            entry.rename(target)
    shutil.rmtree(whole, ignore_errors=True)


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
