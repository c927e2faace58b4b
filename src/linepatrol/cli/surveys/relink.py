"""`linepatrol relink`"""

from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli import console, options
from linepatrol.cli.console import counted


def relink(
    survey: options.SurveyFolder,
    photos: Annotated[list[Path], typer.Argument(help="Folders to search for its photos.")],
) -> None:
    """Tell a survey where its photos have moved to. Nothing is inspected again.

    Exits with 3 if some are still missing.

    Example: linepatrol relink survey /archive/flight-photos
    """
    from linepatrol.survey.exports.html_file import write_report
    from linepatrol.survey.results.contents import read_survey
    from linepatrol.survey.store import relinking

    with console.progress("Searching") as update:
        found, lost = relinking.relink(survey, photos, update)
    write_report(read_survey(survey))
    console.result(f"Found {counted(found, 'moved photo')}. Still missing: {lost}.")
    if lost:
        raise typer.Exit(console.SOME_NOT_INSPECTED)
