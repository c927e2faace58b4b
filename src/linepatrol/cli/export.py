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
    if earlier := formats.export(contents, output):
        say(f"The earlier table differs, so it is kept as {earlier}.")
    result(f"Wrote {counted(len(contents.findings), 'finding')} to {output}.")
    for unjudged, why in (
        (contents.not_inspected, "not inspected"),
        (contents.no_string, "with no string seen"),
    ):
        if unjudged:
            say(f"It may lack the defects of {counted(len(unjudged), 'photo')} {why}.")
