"""`deliver`: everything that the client gets, in one folder."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from linepatrol.api.surveys.export import log_standing, read_for_export
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.model.loading import Place
from linepatrol.survey.exports.delivery import README, file_names, write_delivery
from linepatrol.survey.exports.formats import export_folder
from linepatrol.survey.exports.photo_folders import files_to_copy


@dataclass(frozen=True)
class Delivered:
    """The `files` in the `folder`, besides its so many `photos`.

    It `is_complete` only if no photo is missing, and `not_copied` says why each missing one is.
    `is_draft` is about the review alone. `earlier` is where an earlier one that differs is kept.
    """

    folder: Path
    files: list[Path]
    photos: int
    not_copied: list[str]
    earlier: Path | None
    is_draft: bool
    is_complete: bool


def deliver(
    survey: Place,
    output: Place,
    *,
    severity: str | None = None,
    paper: str | None = None,
    profile: Place | None = None,
    on_progress: OnProgress = quiet,
) -> Delivered:
    """Write the report, the workbook, the map files and the photos into the folder `output`.

    It must be new, empty or an earlier delivery. Files are named by the profile's patterns, and
    all paths in them are relative to the folder. The options are those of `export`.

    Example:
        delivery = linepatrol.deliver("survey", "delivery")
        print(delivery.is_draft, delivery.is_complete, delivery.files)
    """
    contents, folder = read_for_export(survey, severity, paper, profile), Path(output)
    write = partial(write_delivery, contents, on_progress=on_progress)
    faults, earlier = export_folder(contents, folder, README, write)
    log_standing(contents)
    return Delivered(
        folder,
        files=[folder / name for name in (*file_names(contents), README)],
        photos=len(files_to_copy(contents)) - len(faults),
        not_copied=faults,
        earlier=earlier,
        is_draft=contents.is_draft,
        is_complete=not faults,
    )
