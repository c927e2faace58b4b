"""`linepatrol export`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli import console, options
from linepatrol.cli.console import result, say
from linepatrol.core.wording import counted


class Table(StrEnum):
    findings = "findings"
    towers = "towers"
    refly = "refly"
    strings = "strings"


SeverityOption = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="Only the open defects of this severity or a graver one."),
]
PaperOption = Annotated[
    str | None, typer.Option(metavar="SIZE", help="a4 or letter. Default: the profile's, or a4.")
]


def export(
    survey: options.SurveyFolder,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="A .pdf, .html, .xlsx, .csv, .geojson, .gpkg, .kml, .kmz or .zip (Shapefile) file;"
            " for --photos or --labels, a new folder.",
        ),
    ],
    table: Annotated[
        Table,
        typer.Option(help="Findings, every tower's coverage, the towers to fly again, or strings."),
    ] = Table.findings,
    photos: Annotated[
        bool, typer.Option("--photos", help="Copy the photos, and marked copies, by tower.")
    ] = False,
    labels: Annotated[
        options.LabelFormat | None,
        typer.Option(case_sensitive=False, help="Write the fully checked photos as a data set."),
    ] = None,
    severity: SeverityOption = None,
    paper: PaperOption = None,
    profile: options.Profile = None,
) -> None:
    """Write a survey's work orders, report, map layers, photos or labels.

    Rejected findings are left out.

    Example: linepatrol export survey -o findings.csv
    """
    from linepatrol.api.surveys.export import export

    with console.progress_bar() as on_progress:
        written = export(
            survey,
            output,
            table=table.value,
            photos=photos,
            labels=labels,
            severity=severity,
            paper=paper,
            profile=profile,
            on_progress=on_progress,
        )
    say_kept(*written.earlier)
    if written.file:
        noun = {Table.findings: "finding", Table.strings: "string"}.get(table, "tower")
        rows = counted(written.rows, noun)
        result(f"Wrote {rows} to {written.file}.")
    if labels:
        splits = ", ".join(f"{name}: {counted(n, 'tower')}" for name, n in written.splits.items())
        result(f"Wrote {counted(written.photos, 'fully checked photo')} to {output} ({splits}).")
    elif written.folder:
        result(f"Copied {counted(written.photos, 'photo')} to {written.folder}.")
    end_if_missing(written.not_copied)


def say_kept(*earlier: Path | None) -> None:
    for path in filter(None, earlier):
        say(f"The earlier export differs, so it is kept as {path}.")


def end_if_missing(not_copied: list[str]) -> None:
    if not_copied:
        result(f"The folder is not complete. Photos missing: {len(not_copied):,}.")
        console.say_some([f"Not copied: {fault}" for fault in not_copied])
        say("If photos have moved, find them with linepatrol relink, and export again.")
        raise typer.Exit(console.SOME_NOT_INSPECTED)
