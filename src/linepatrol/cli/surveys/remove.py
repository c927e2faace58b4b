"""`linepatrol remove`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli import options
from linepatrol.cli.console import result


def remove(
    survey: options.SurveyFolder,
    photos: Annotated[list[Path], typer.Argument(help="Their files or folders.")],
    undo: Annotated[bool, typer.Option("--undo", help="Put them back.")] = False,
    name: Annotated[str | None, typer.Option(help="Who says so. Default: your user name.")] = None,
) -> None:
    """Take photos, or files that can't be read, out of a survey. No file is deleted.

    Example: linepatrol remove survey flight-photos/wrong-line
    """
    result(f"{linepatrol.remove(survey, photos, undo=undo, name=name).summary}.")
