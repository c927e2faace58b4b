"""The report as a page: the survey's own `report.html`, or one file with its pictures inside."""

from collections.abc import Iterator
from pathlib import Path

from linepatrol.pages.render import Picture, write_page
from linepatrol.survey.contents import Survey
from linepatrol.survey.exports import statements
from linepatrol.survey.exports.pictures import each_preview
from linepatrol.survey.exports.table import Which, work_orders
from linepatrol.survey.findings import Finding
from linepatrol.survey.previews import preview_names


def write_report(survey: Survey) -> None:
    _write(survey, survey.report, embedded=False)


def write_html(survey: Survey, path: Path, _: Which) -> None:
    _write(survey, path, embedded=True)


def _write(survey: Survey, path: Path, embedded: bool) -> None:
    def pictured(findings: list[Finding]) -> Iterator[tuple[Finding, tuple[str, ...]]]:
        for one in findings:
            if not (pictures := next(previews)):
                yield one, ()
            elif embedded:
                yield one, tuple(Picture(picture, "image/jpeg", "").url for picture in pictures)
            else:
                yield one, preview_names(one.sightings[0].digest, one.box)

    orders = work_orders(survey)
    # The page asks for them in this order, one at a time, so that memory stays flat.
    previews = each_preview(
        survey, (f for some in orders.values() for o in some for f in o.findings)
    )
    flagged = {seen.photo_id for finding in survey.findings for seen in finding.sightings}
    write_page(
        path,
        "report.html",
        survey=survey,
        mark=statements.MARK if embedded else "",
        standing=statements.standing(survey),
        scope=statements.scope(survey.models),
        orders=orders,
        pictured=pictured,
        flagged=len(flagged),
        unflagged=[one.path for one in survey.outcomes if not one.flaw and one.id not in flagged],
    )
