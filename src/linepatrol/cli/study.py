"""`linepatrol study`"""

import re
from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli.console import progress_bar, result, result_table
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.wording import counted


def study(
    file: Annotated[Path, typer.Argument(help="The study's TOML file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for its results.")],
    root: Annotated[
        Path | None,
        typer.Option(help="Where its data and model paths start. Default: the file's folder."),
    ] = None,
    rows: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Run only this row and those it builds on. Repeatable."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only estimate the time on this machine.")
    ] = False,
    stop_after: Annotated[
        float | None,
        typer.Option(metavar="MINUTES", help="Pause after this long. 0 only writes the report."),
    ] = None,
    shard: Annotated[
        str, typer.Option(metavar="I/N", help="Run only this machine's share of the cells.")
    ] = "1/1",
    merge: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="First take the finished cells of another output."),
    ] = None,
) -> None:
    """Compare recipes and models at an equal budget.

    Run the same command again to resume.

    Example: linepatrol study my-study.toml -o my-results
    """
    if not (parts := re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", shard)):
        raise InputError("Write --shard as I/N with I from 1 to N, such as 1/2.")
    with progress_bar(resumable=True) as on_progress:
        done = linepatrol.study(
            file,
            output,
            root=root,
            rows=rows or (),
            dry_run=dry_run,
            stop_after=stop_after,
            shard=(int(parts[1]), int(parts[2])),
            merge=merge or (),
            on_progress=on_progress,
        )
    if dry_run:
        lines = [
            [
                row.row,
                str(row.cells),
                "its own budget" if row.minutes is None else f"{row.minutes:.1f}",
            ]
            for row in done.estimates
        ]
        result_table(["row", "cells to run", "minutes of training"], lines)
        total = sum(row.minutes or 0 for row in done.estimates)
        result(f"About {total:.0f} minutes of training here, besides validation and scoring.")
        return
    for table in done.tables:
        result(table.heading)
        result_table(table.header, table.rows)
        result("")
    for caution in done.cautions:
        result(caution)
    if done.finished < done.cells:
        result(f"{done.finished} of {done.cells} cells are finished. Run it again to go on.")
    if done.report:
        result(f"Results: {done.report}")
    if done.failures:
        heading = f"{counted(len(done.failures), 'cell')} failed."
        raise LinepatrolError("\n".join([heading, *done.failures]))
