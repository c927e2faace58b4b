"""`linepatrol export`"""

from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli.console import counted, result, say


def export(
    survey: Annotated[Path, typer.Argument(help="A survey folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .csv file to write.")],
) -> None:
    """Write a survey's findings as a table, most likely first.

    Example: linepatrol export survey -o findings.csv
    """
    from linepatrol.survey.contents import read_survey
    from linepatrol.survey.exports import formats

    contents = read_survey(survey)
    formats.export(contents, output)
    result(f"Wrote {counted(len(contents.findings), 'finding')} to {output}.")
    if contents.not_inspected or contents.no_string:
        say(
            f"The table does not cover {counted(len(contents.not_inspected), 'photo')} not"
            f" inspected and {len(contents.no_string)} with no string seen. See {contents.report}."
        )
