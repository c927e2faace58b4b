"""The report as a page: the survey's own `report.html`, or one file with its pictures inside."""

from pathlib import Path

from linepatrol.core.parallel import in_parallel
from linepatrol.pages.render import Picture, write_page
from linepatrol.survey.exports import statements
from linepatrol.survey.exports.table import Which, work_orders
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.results.findings import Finding
from linepatrol.survey.store.previews import preview_names, previews
from linepatrol.survey.store.thermal import thumbnail


def write_report(survey: Survey, path: Path | None = None) -> None:
    """`path` is in the survey's folder, since the page links to its pictures."""
    _write(survey, path or survey.report, embedded=False)


def write_html(survey: Survey, path: Path, _: Which) -> None:
    _write(survey, path, embedded=True)


def _write(survey: Survey, path: Path, embedded: bool) -> None:
    def sources(one: Finding) -> tuple[str, ...]:
        digest = one.sightings[0].digest
        names = preview_names(digest, one.box)
        if not embedded and all((survey.folder / name).exists() for name in names):
            return names
        if not (pictures := previews(survey.folder, one.photo, digest, one.box)):
            return ()
        return tuple(Picture(x, "image/jpeg", "").url for x in pictures) if embedded else names

    frames = {frame.twin: frame for frame in survey.thermal}

    def thermal(finding: Finding) -> str | None:
        """The picture of a thermal frame that was taken with one of its sightings."""
        frame = next((frames[s.photo_id] for s in finding.sightings if s.photo_id in frames), None)
        if not frame or not (picture := thumbnail(frame.path, 400)):
            return None
        return Picture(picture, "image/jpeg", "").url

    orders = work_orders(survey)
    # The page asks for them in this order, one at a time, so that memory stays flat.
    in_order = (one for some in orders.values() for order in some for one in order.findings)
    each = in_parallel(sources, in_order)
    flagged = {seen.photo_id for finding in survey.findings for seen in finding.sightings}
    write_page(
        path,
        "report.html",
        survey=survey,
        mark=statements.MARK if embedded else "",
        standing=statements.standing(survey),
        scope=statements.scope(survey.models),
        orders=orders,
        thermal=thermal,
        photo_paths={one.id: one.path for one in survey.outcomes},
        pictured=lambda findings: zip(findings, each, strict=False),
        flagged=len(flagged),
        unflagged=[one.path for one in survey.outcomes if not one.flaw and one.id not in flagged],
    )
