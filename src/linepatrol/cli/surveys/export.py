"""`linepatrol export`"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from linepatrol.cli import console, options
from linepatrol.cli.console import counted, result, say
from linepatrol.core.errors import InputError

if TYPE_CHECKING:
    from linepatrol.survey.results.contents import Survey


class Table(StrEnum):
    findings = "findings"
    towers = "towers"
    refly = "refly"


def export(
    survey: options.SurveyFolder,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="A .csv, .xlsx, .geojson, .kml, .gpkg, .html or .pdf file; for --photos or"
            " --labels, a new folder.",
        ),
    ],
    table: Annotated[
        Table, typer.Option(help="Findings, every tower's coverage, or the towers to fly again.")
    ] = Table.findings,
    photos: Annotated[
        bool, typer.Option("--photos", help="Copy the photos, and marked copies, by tower.")
    ] = False,
    labels: Annotated[
        options.LabelFormat | None,
        typer.Option(case_sensitive=False, help="Write the fully checked photos as a data set."),
    ] = None,
    profile: options.Profile = None,
) -> None:
    """Write a survey's work orders, report, map layers, photos or labels.

    Rejected findings are left out.

    Example: linepatrol export survey -o findings.csv
    """
    if photos + bool(labels) + (table != Table.findings) > 1:
        raise InputError("Give only one of --table, --photos and --labels.")

    from linepatrol.survey.exports import formats, statements
    from linepatrol.survey.results.contents import read_survey
    from linepatrol.survey.store.profile import read_profile

    contents = read_survey(survey, read_profile(profile) if profile else None)
    if labels:
        _write_labels(contents, output, labels)
        return
    # With a file's name, the photos go in a folder beside it.
    is_file = not photos or output.suffix.lower() in formats.FORMATS
    if is_file:
        if earlier := formats.export(contents, output, table.value):
            say(f"The earlier file differs, so it is kept as {earlier}.")
        towers = contents.refly if table == Table.refly else contents.towers
        rows, noun = (
            (contents.findings, "finding") if table == Table.findings else (towers, "tower")
        )
        result(f"Wrote {counted(len(rows), noun)} to {output}.")
    for line in (
        statements.standing(contents),
        *statements.gaps(contents),
        statements.scope(contents.models)[0],
    ):
        say(line)
    if photos:
        _write_photos(contents, output.with_name(f"{output.stem}-photos") if is_file else output)


def _write_photos(survey: "Survey", folder: Path) -> None:
    from linepatrol.survey.exports.photo_folders import write_photos

    with console.progress("Copying") as update:
        faults = write_photos(survey, folder, update)
    console.say_some([f"Not copied: {fault}" for fault in faults])
    copied = counted(survey.inspected + len(survey.thermal) - len(faults), "photo")
    result(f"Copied {copied}{', thermal frames included,' if survey.thermal else ''} to {folder}.")
    if faults:
        say("If photos have moved, find them with linepatrol relink, and export again.")
        raise typer.Exit(console.SOME_NOT_INSPECTED)


def _write_labels(survey: "Survey", folder: Path, kind: str) -> None:
    from linepatrol.datasets.writing import plain_copy, write_dataset
    from linepatrol.survey.exports.labels import NOTE, checked_photos

    dataset = checked_photos(survey)
    console.say_some(dataset.warnings)
    with console.progress("Copying") as update:
        count = write_dataset(dataset, folder, kind, plain_copy, update, NOTE)
    splits = ", ".join(
        f"{split}: {counted(len({s.group for s in some}), 'tower')}"
        for split, some in dataset.splits.items()
    )
    result(
        f"Wrote {count} of {counted(survey.inspected, 'photo')}, those fully checked, to {folder}"
        f" ({splits})."
    )
    if "test" not in dataset.splits:
        say("With fewer than three towers, none is held out to test a new model on.")
