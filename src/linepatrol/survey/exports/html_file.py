"""The report as a page: the survey's own `report.html`, or one file with its pictures inside."""

import os
from pathlib import Path
from urllib.parse import quote

from linepatrol.pages.render import Picture, write_page
from linepatrol.survey.exports import wording
from linepatrol.survey.exports.report.contents import Report
from linepatrol.survey.exports.report.figure import Figure
from linepatrol.survey.exports.table import Tables
from linepatrol.survey.record.survey import Survey


def write_report(survey: Survey, path: Path) -> None:
    """It links to its pictures and photos, so `path` must be in the survey's folder."""
    # It is written after every change, so it neither concludes nor draws the strings.
    _write(Report(survey), path, is_own=True)


def write_html(tables: Tables, path: Path) -> None:
    _write(Report(tables.survey, tables.strings), path, is_own=False)


def embedded(figure: Figure) -> str:
    return Picture(figure.read(), "image/jpeg", "").url


def _write(report: Report, path: Path, is_own: bool) -> None:
    survey, home = report.survey, report.survey.folder.resolve()

    def source(figure: Figure) -> str:
        if is_own and isinstance(figure.source, Path):
            return figure.source.relative_to(survey.folder).as_posix()
        return embedded(figure)

    def link(photo: Path) -> str:
        try:
            return quote(os.fsencode(os.path.relpath(photo, home).replace(os.sep, "/")))
        except ValueError:  # Windows has no relative path to another drive
            return photo.as_uri()

    front = report.front()
    flagged = {seen.photo_id for finding in survey.findings for seen in finding.sightings}
    write_page(
        path,
        "survey/report.html",
        survey=survey,
        report=report,
        cover=report.cover(),
        front=front,
        drawn=lambda svg: Picture(svg, "image/svg+xml", "").url,
        mark="" if is_own else wording.MARK,
        source=source,
        link=link if is_own else None,
        photo_paths={photo.id: photo.path for photo in survey.outcomes},
        unflagged=[p.path for p in survey.outcomes if not p.flaw and p.id not in flagged],
    )
