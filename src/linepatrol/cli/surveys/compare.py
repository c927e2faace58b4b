"""`linepatrol compare`"""

from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli import console
from linepatrol.cli.console import JsonOption
from linepatrol.cli.surveys.export import PaperOption, say_kept


def compare(
    old: Annotated[Path, typer.Argument(help="The earlier survey.")],
    new: Annotated[Path, typer.Argument(help="The later survey.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .pdf, .html or .xlsx with pictures, or a .csv."),
    ] = None,
    paper: PaperOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say by tower which defects are new, persist, are unmatched, are gone or were not seen again.

    A defect is gone only once a person has fully checked the tower's new photos.

    Example: linepatrol compare survey-2025 survey-2026 -o changes.pdf
    """
    from linepatrol.api.surveys.compare import compare

    comparison = compare(old, new, output, paper=paper)
    say_kept(comparison.earlier)
    summary = comparison.summary()
    if as_json:
        console.result_json(summary)
        return
    if summary["changes"] and not output:
        header = ["tower", "change", "label", "status", "old finding", "new finding", ""]
        rows = [[str(cell or "") for cell in row.values()] for row in summary["changes"]]
        console.result_table(header, rows)
    console.result(", ".join(f"{count} {kind}" for kind, count in comparison.counts.items()) + ".")
    if output:
        console.result(f"Wrote {output}.")
