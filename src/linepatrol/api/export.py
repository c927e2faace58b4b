"""`export`: a survey's work orders, report, map layers, photos or labels, as files."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

from linepatrol.core.errors import InputError
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.datasets.writing import WRITERS, plain_copy, write_dataset
from linepatrol.model.loading import Place
from linepatrol.survey.exports import formats, statements
from linepatrol.survey.exports.labels import NOTE, checked_photos
from linepatrol.survey.exports.photo_folders import write_photos
from linepatrol.survey.exports.table import Which
from linepatrol.survey.results.contents import Survey, read_survey
from linepatrol.survey.store.profile import read_profile

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Exported:
    """What `export` wrote: a `file` of so many `rows`, a `folder` of so many `photos`, or both.

    `earlier` is where an earlier export that differs is kept. `not_copied` says why each photo
    that is missing from the folder is. `splits` counts the towers in each split of a data set.
    """

    file: Path | None = None
    rows: int = 0
    earlier: Path | None = None
    folder: Path | None = None
    photos: int = 0
    not_copied: list[str] = field(default_factory=list)
    splits: dict[str, int] = field(default_factory=dict)


def export(
    survey: Place,
    output: Place,
    *,
    table: Which = "findings",
    photos: bool = False,
    labels: str | None = None,
    profile: Place | None = None,
    on_progress: OnProgress = quiet,
) -> Exported:
    """Write a survey to `output`, in the format of its suffix. Rejected findings are left out.

    Example:
        linepatrol.export("survey", "report.pdf")
    """
    if table not in ("findings", "towers", "refly"):
        raise InputError("`table=` must be findings, towers or refly.")
    if photos + bool(labels) + (table != "findings") > 1:
        raise InputError("Give only one of `table=`, `photos=` and `labels=`.")
    if labels and labels not in WRITERS:
        raise InputError(f"`labels=` must be one of {', '.join(WRITERS)}.")
    contents = read_survey(Path(survey), read_profile(Path(profile)) if profile else None)
    path = Path(output)
    if labels:
        return _write_labels(contents, path, labels, on_progress)
    # With a file's name, the photos go in a folder beside it.
    file = path if not photos or path.suffix.lower() in formats.FORMATS else None
    earlier = file and formats.export(contents, file, table)
    rows = {"findings": contents.findings, "towers": contents.towers, "refly": contents.refly}
    for line in (
        statements.standing(contents),
        *statements.gaps(contents),
        statements.scope(contents.models)[0],
    ):
        log.info(line)
    if not photos:
        return Exported(file, len(rows[table]), earlier)
    folder = path.with_name(f"{path.stem}-photos") if file else path
    faults = write_photos(contents, folder, on_progress)
    copied = contents.inspected + len(contents.thermal) - len(faults)
    return Exported(file, len(rows[table]), earlier, folder, copied, faults)


def _write_labels(survey: Survey, folder: Path, kind: str, on_progress: OnProgress) -> Exported:
    dataset = checked_photos(survey)
    for warning in dataset.warnings:
        log.warning(warning)
    count = write_dataset(
        dataset,
        folder,
        kind,
        plain_copy,
        on_progress,
        NOTE,
    )
    splits = {
        split: len({sample.group for sample in samples})
        for split, samples in dataset.splits.items()
    }
    if "test" not in splits:
        log.warning("With fewer than three towers, none is held out to test a new model on.")
    return Exported(folder=folder, photos=count, splits=splits)
