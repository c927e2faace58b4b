"""Everything that a client gets, in one folder."""

from pathlib import Path

from linepatrol.core.progress import OnProgress, Progress
from linepatrol.pages.tables import encodable
from linepatrol.survey.exports import wording
from linepatrol.survey.exports.formats import FORMATS
from linepatrol.survey.exports.photo_folders import PHOTOS, job_fields, named, write_photos
from linepatrol.survey.exports.table import Tables
from linepatrol.survey.exports.workbook import order_title
from linepatrol.survey.record.survey import Survey

README = "README.txt"
FILES = (
    ("report", ".pdf", "The report. The urgent work is on its first page."),
    ("report", ".html", "The same, for a browser."),
    ("work-orders", ".xlsx", "The work orders. Fill in '{repaired_on}', and send it back."),
    ("findings", ".csv", "A row for each finding, for an asset system."),
    ("map", ".kmz", "Findings and towers, for Google Earth."),
    ("map", ".gpkg", "The same as a GeoPackage."),
    ("map-shapefile", ".zip", "The same as Shapefiles."),
    ("findings", ".geojson", "The findings as GeoJSON."),
)
"""Each one's kind, suffix and purpose."""


def file_names(survey: Survey) -> list[str]:
    pattern, fields = survey.profile.file_names, job_fields(survey)
    return [named(pattern, fields | {"kind": kind}) + suffix for kind, suffix, _ in FILES]


def write_delivery(survey: Survey, folder: Path, on_progress: OnProgress) -> list[str]:
    """Gives the reason for each photo that could not be copied."""
    tables, names, faults = Tables(survey), file_names(survey), []
    tables["findings"]  # A fault in the profile's columns is met before anything slow.
    for done, (name, (_, suffix, _)) in enumerate(zip(names, FILES, strict=True)):
        # The workbook links only to photos that are there.
        if suffix == ".xlsx":
            faults = write_photos(survey, folder / PHOTOS, on_progress)
        on_progress(Progress("writing", done, len(FILES), name))
        FORMATS[suffix](tables, folder / name)
    title = order_title(survey.profile, "repaired_on")
    purposes = (purpose.format(repaired_on=title) for *_, purpose in FILES)
    lines = [
        *wording.incomplete(len(faults)),
        *wording.everything(survey),
        "",
        *(f"{name}: {purpose}" for name, purpose in zip(names, purposes, strict=True)),
        f"{PHOTOS}: The photos by tower, with marked copies in 'annotated'.",
        "",
        "Keep these together in one folder, so that the links to the photos work.",
        wording.MARK,
    ]
    (folder / README).write_text(encodable("\n".join(lines) + "\n"), "utf-8")
    return faults
