"""`linepatrol detect`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli.console import SOME_NOT_INSPECTED, ModelOption, result_json, say
from linepatrol.cli.options import LabelFormat, MinScore
from linepatrol.core.wording import counted


def detect(
    photos: Annotated[list[Path], typer.Argument(help="Photos, or folders to search for them.")],
    model: ModelOption = None,
    min_score: MinScore = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder for pictures with the boxes.")
    ] = None,
    labels: Annotated[
        LabelFormat | None,
        typer.Option(case_sensitive=False, help="Write a set to correct in a labelling tool."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new folder for --labels.")
    ] = None,
) -> None:
    """Print each photo's strings and defects as a line of JSON.

    Exits with 3 if some photos could not be read.

    Example: linepatrol detect DJI_0001.JPG --min-score 0.1
    """
    results = linepatrol.detect(
        photos,
        model,
        min_score=min_score,
        save=save,
        labels=labels,
        output=output,
        on_result=lambda detected: result_json(detected.summary()),
    )
    count = sum(detected.detections is not None for detected in results)
    if save:
        say(f"Drew {counted(count, 'picture')} in {save}.")
    if output:
        say(f"Wrote {counted(count, 'model-labelled photo')} to {output}. Correct the boxes.")
    if any(detected.failed for detected in results):
        raise typer.Exit(SOME_NOT_INSPECTED)
