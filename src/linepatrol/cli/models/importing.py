"""`linepatrol model import`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli.console import ClassesOption, result
from linepatrol.cli.models.show import print_classes


def import_onnx(
    file: Annotated[Path, typer.Argument(help="An ONNX file that Ultralytics exported.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The model folder to write. Default: the file's name."),
    ] = None,
    classes: ClassesOption = None,
) -> None:
    """Make a model folder of a YOLO or RT-DETR detector.

    Example: linepatrol model import best.onnx -o my-yolo
    """
    folder = output or Path(file.stem)
    print_classes(linepatrol.import_model(file, folder, classes=classes).card)
    name = "./default" if folder == Path("default") else folder.as_posix()
    result(
        f"\nModel: {folder}\nFit its thresholds on labelled photos that it did not train on:\n"
        f"  linepatrol model calibrate DATA --model {shlex.quote(name)}"
    )
