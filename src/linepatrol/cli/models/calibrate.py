"""`linepatrol model calibrate`"""

from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli.console import ModelOption, result, say, say_some
from linepatrol.cli.models.show import print_classes, print_measured
from linepatrol.core.errors import InputError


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
    from linepatrol.calibration import fitting
    from linepatrol.core.folders import new_folder
    from linepatrol.datasets.load import load_dataset
    from linepatrol.model.loading import DEFAULT, load_model, model_folder

    loaded = load_model(model or ())
    is_bundled = loaded.folder.resolve() == model_folder(DEFAULT).resolve()
    if not output and (is_bundled or len(model or ()) > 1):
        raise InputError("The bundled model, or a fusion of several, needs a new folder. Give -o.")
    dataset = load_dataset(data)
    say_some(dataset.warnings)
    if output:
        with new_folder(output) as draft:
            card = fitting.calibrate(loaded, dataset, split, say)
            loaded.copy_files(draft)
            card.model_copy(update={"name": output.resolve().name}).write(draft)
    else:
        card = fitting.calibrate(loaded, dataset, split, say)
        card.write(loaded.folder)
        before = ", ".join(f"{name} {x:g}" for name, x in loaded.card.thresholds.items())
        say(f"The thresholds were: {before}.")
    print_classes(card)
    result("")
    print_measured(card)
    result(f"Model: {output or loaded.folder}")
