"""`export`: a survey's report, work orders, map layers, photos or labels, as files."""

import logging
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import get_args

from linepatrol.api.arguments import check_label_format
from linepatrol.core.errors import InputError
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.datasets.writing import plain_copy, write_dataset
from linepatrol.model.loading import Place
from linepatrol.survey.exports import formats, wording
from linepatrol.survey.exports.labels import NOTE, checked_photos
from linepatrol.survey.exports.photo_folders import PHOTOS, files_to_copy, write_photos
from linepatrol.survey.exports.table import Tables, Which
from linepatrol.survey.record.profile import Paper
from linepatrol.survey.record.survey import Survey, defect_labels
from linepatrol.survey.store import marked
from linepatrol.survey.store.contents import read_survey
from linepatrol.survey.store.profiles import read_profile

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Exported:
    """What `export` wrote: a `file` of so many `rows`, a `folder` of so many `photos`, or both.

    `earlier` is where earlier exports that differ are kept. `not_copied` says why each photo that
    is missing from the folder is. `splits` counts the towers in each split of a data set.
    """

    is_draft: bool
    file: Path | None = None
    rows: int = 0
    folder: Path | None = None
    photos: int = 0
    earlier: list[Path] = field(default_factory=list)
    not_copied: list[str] = field(default_factory=list)
    splits: dict[str, int] = field(default_factory=dict)


def export(
    survey: Place,
    output: Place,
    *,
    table: Which = "findings",
    photos: bool = False,
    labels: str | None = None,
    severity: str | None = None,
    paper: str | None = None,
    profile: Place | None = None,
    on_progress: OnProgress = quiet,
) -> Exported:
    """Write a survey to `output`, in the format of its suffix. Rejected findings are left out.

    The suffix is .pdf, .html, .xlsx, .csv, .geojson, .gpkg, .kml, .kmz, or .zip for Shapefiles.
    Only an earlier export is replaced, and if it differs it is kept beside the new one.

    Args:
        table: "findings", "towers" for each one's coverage, "refly" for those to fly again, or
            "strings" for each string's name and what was seen of it.
        photos: Copy the photos by tower into the folder `output`, or beside the file.
        labels: "coco", "yolo", "voc" or "cvat": write the fully checked photos as a data set.
        severity: Only the open defects of this severity or a graver one.
        paper: "a4" or "letter". Default: the profile's.
        profile: A TOML file that stands in for the survey's own, for this export only.

    Example:
        linepatrol.export("survey", "report.pdf", paper="letter")
        print(linepatrol.export("survey", "urgent.csv", severity="high").rows)
    """
    if table not in get_args(Which):
        raise InputError("`table=` must be findings, towers, refly or strings.")
    if photos + bool(labels) + (table != "findings") > 1:
        raise InputError("Give only one of `table=`, `photos=` and `labels=`.")
    labels = labels and check_label_format("labels", labels)
    if severity and (labels or table != "findings"):
        raise InputError("`severity=` chooses findings, so it goes with no `table=` or `labels=`.")
    contents, path = read_for_export(survey, severity, paper, profile), Path(output)
    if labels:
        return _write_labels(contents, path, labels, on_progress)
    written, tables = Exported(contents.is_draft), Tables(contents, which=table)
    is_file = not photos or path.suffix.lower() in formats.FORMATS
    if photos:
        # With a file's name, the photos go in a folder beside it.
        folder = path.with_name(f"{path.stem}-{PHOTOS}") if is_file else path
        tables = replace(tables, photo_folder=folder.name)
        if is_file:
            formats.check_replaceable(path)
        written = _write_photos(contents, folder, on_progress)
    if is_file:
        earlier = formats.export_tables(tables, path)
        rows = tables[table].rows
        kept = [*written.earlier, earlier] if earlier else written.earlier
        written = replace(written, file=path, rows=len(rows), earlier=kept)
    log_standing(contents)
    return written


def read_for_export(
    survey: Place, severity: str | None, paper: str | None, profile: Place | None
) -> Survey:
    """The survey as the options that `export`, `deliver` and `compare` share make it."""
    if paper and paper.lower() not in get_args(Paper):
        raise InputError("`paper=` must be a4 or letter.")
    contents = read_survey(Path(survey), read_profile(Path(profile)) if profile else None)
    chosen = contents.profile
    labels = (*defect_labels(contents.models), *chosen.labels, *(e.label for e in chosen.entries))
    known = {label.casefold() for label in labels}
    for label in dict.fromkeys(rule.label for rule in chosen.rules or () if rule.label):
        if contents.models and label.casefold() not in known:
            log.warning(f"The profile has a rule for '{label}', which is no label of this survey.")
    listed = {entry.label.casefold() for entry in chosen.entries}
    uncoded = sorted({d.label for d in contents.defects if d.label.casefold() not in listed})
    if chosen.catalogue and uncoded:
        log.warning(
            f"The profile's catalogue has no entry for {', '.join(uncoded)}, so those findings have"
            " no code. Relabel them, or put each label in the `label` column of its row."
        )
    if chosen.rules is None and not chosen.rules_in_force and not chosen.catalogue:
        log.warning(
            "The profile has its own severities and no rules, so a finding has no severity and no"
            " due date until a person rates it."
        )
    warn_of_unknown_codes(contents)
    if paper:
        contents = replace(contents, profile=chosen.model_copy(update={"paper": paper.lower()}))
    if not severity:
        return contents
    alike = [code for code in chosen.codes if code.casefold() == str(severity).casefold()]
    if not alike:
        raise InputError(f"`severity=` must be one of {', '.join(chosen.codes)}.")
    return contents.urgent(severity if severity in alike else alike[0])


def warn_of_unknown_codes(survey: Survey) -> None:
    if said := wording.unknown_codes(survey):
        log.warning(f"{said} Rate them again in review, or add their codes to the profile.")


def log_standing(survey: Survey) -> None:
    """What the files say too, for the person who is about to send them."""
    log.log(logging.WARNING if survey.is_draft else logging.INFO, wording.standing(survey))
    said = [wording.selection(survey), *wording.gaps(survey)]
    for line in filter(None, [*said, wording.not_covered(survey)[0]]):
        log.info(line)


def _write_photos(survey: Survey, folder: Path, on_progress: OnProgress) -> Exported:
    write = partial(write_photos, survey, on_progress=on_progress)
    faults, earlier = formats.export_folder(survey, folder, marked.README, write)
    return Exported(
        survey.is_draft,
        folder=folder,
        photos=len(files_to_copy(survey)) - len(faults),
        earlier=[earlier] if earlier else [],
        not_copied=faults,
    )


def _write_labels(survey: Survey, folder: Path, kind: str, on_progress: OnProgress) -> Exported:
    dataset = checked_photos(survey)
    for warning in dataset.warnings:
        log.warning(warning)
    count = write_dataset(dataset, folder, kind, plain_copy, on_progress, NOTE)
    splits = {
        split: len({sample.group for sample in samples})
        for split, samples in dataset.splits.items()
    }
    if "test" not in splits:
        log.warning("With fewer than three towers, none is held out to test a new model on.")
    return Exported(survey.is_draft, folder=folder, photos=count, splits=splits)
