"""`linepatrol model calibrate`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli.console import ModelOption, progress_bar, result
from linepatrol.cli.models.show import print_classes, print_measured


def calibrate(
    data: Annotated[Path, typer.Argument(help="A set's folder, one split's, or a CSV split list.")],
    model: ModelOption = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a new model folder, and leave --model alone."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(help="Default: val, else the photos that are in no split.")
    ] = None,
) -> None:
    """Fit a model's thresholds on labelled photos.

    Example: linepatrol model calibrate my-labels --model my-yolo
    """
    with progress_bar() as on_progress:
        fitted = linepatrol.calibrate(
            data, model, output=output, split=split, on_progress=on_progress
        )
    print_classes(fitted.card)
    result("")
    print_measured(fitted.card)
    result(f"Model: {fitted.folder}")
