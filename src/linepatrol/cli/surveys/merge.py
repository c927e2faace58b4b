"""`linepatrol merge`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli import options
from linepatrol.cli.console import result
from linepatrol.core.wording import counted


def merge(
    survey: options.SurveyFolder,
    others: Annotated[list[Path], typer.Argument(help="Other copies of it. They are only read.")],
) -> None:
    """Add the decisions that people have made in other copies of a survey.

    Where two have decided differently, the graver decision stands, and the clash is shown.

    Example: linepatrol merge survey survey-ann survey-bo
    """
    merged = linepatrol.merge(survey, others)
    clashes = (
        f"Clashes to settle in review: {len(merged.clashes)}." if merged.clashes else "No clash."
    )
    result(f"Added {counted(merged.decisions, 'decision')} to {survey}. {clashes}")
