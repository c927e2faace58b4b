"""`linepatrol demo`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli.console import progress_bar, result
from linepatrol.cli.surveys.inspect import print_summary, say_left_out


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the flight and its survey.")
    ] = Path("linepatrol-demo"),
) -> None:
    """Draw a small geotagged flight and inspect it.

    Example: linepatrol demo -o my-demo
    """
    with progress_bar(resumable=True) as on_progress:
        survey = linepatrol.demo(output, on_progress=on_progress)
    result(survey.notice)
    say_left_out(survey)
    print_summary(survey)
    result(
        "\nOpen the report in a browser, or try:\n"
        f"  linepatrol review {(folder := shlex.quote(survey.folder.as_posix()))}\n"
        f"  linepatrol export {folder} -o demo.pdf\n"
        "  linepatrol inspect YOUR_PHOTOS -o survey --towers YOUR_TOWERS.csv"
    )
