"""`linepatrol model quantize`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli.console import ModelOption, progress_bar, result
from linepatrol.cli.models.show import print_classes
from linepatrol.cli.options import Data


def quantize(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    model: ModelOption = None,
    split: Annotated[
        str | None, typer.Option(help="To check on. Default: val, else the photos in no split.")
    ] = None,
) -> None:
    """Make an INT8 copy of a model, unless it loses over 1 point of mAP50.

    Example: linepatrol model quantize my-labels --model my-model -o my-model-int8
    """
    with progress_bar() as on_progress:
        done = linepatrol.quantize(data, output, model, split=split, on_progress=on_progress)
    print_classes(done.card)
    result(f"\nmAP50: {done.before:.3f} before, {done.after:.3f} in INT8.")
    verdict = "" if done.speed > 1 else ", so the original is the better choice here"
    result(f"On this processor its network runs at {done.speed:.2f} times the speed{verdict}.")
    result(f"Model: {output}")
