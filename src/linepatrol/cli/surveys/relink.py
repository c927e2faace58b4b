"""`linepatrol relink`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli import console, options
from linepatrol.core.wording import counted


def relink(
    survey: options.SurveyFolder,
    photos: Annotated[list[Path], typer.Argument(help="Folders to search for its photos.")],
) -> None:
    """Tell a survey where its photos have moved to. Nothing is inspected again.

    Exits with 3 if some are still missing.

    Example: linepatrol relink survey /archive/flight-photos
    """
    with console.progress_bar() as on_progress:
        photos_now = linepatrol.relink(survey, photos, on_progress=on_progress)
    console.result(
        f"Found {counted(photos_now.found, 'moved photo')}. Still missing: {photos_now.missing}."
    )
    if photos_now.missing:
        raise typer.Exit(console.SOME_NOT_INSPECTED)
