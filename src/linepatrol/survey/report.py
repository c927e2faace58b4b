"""`report.html`: a survey's findings with their pictures, and what could not be seen."""

from contextlib import suppress
from pathlib import Path

from linepatrol.errors import PhotoError
from linepatrol.pages.render import write_page
from linepatrol.photos.photo import Photo
from linepatrol.runtime.parallel import in_parallel
from linepatrol.survey.contents import Finding, Survey
from linepatrol.survey.previews import preview_names, write_previews


def write_report(survey: Survey, notice: str = "") -> None:
    previews = in_parallel(lambda finding: _previews(survey.folder, finding), survey.findings)
    flagged = {finding.photo for finding in survey.findings}
    write_page(
        survey.report,
        "report.html",
        survey=survey,
        name=survey.folder.resolve().name,
        notice=notice,
        cards=zip(survey.findings, previews, strict=True),
        flagged=len(flagged),
        unflagged=[path for path in survey.with_strings if path not in flagged],
    )


def _previews(folder: Path, finding: Finding) -> tuple[str, str] | None:
    """The finding's pictures, made again if they were deleted and the photo is still there."""
    names = preview_names(finding.digest, finding.box)
    if all((folder / name).exists() for name in names):
        return names
    with suppress(PhotoError):
        if (photo := Photo(finding.photo)).digest == finding.digest:
            write_previews(folder, photo, finding.box)
            return names
    return None
