"""`linepatrol demo`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli.console import result, say
from linepatrol.cli.surveys import inspect
from linepatrol.core.folders import claim_folder

NOTICE = "This flight is drawn by a program. It shows how linepatrol works, not how accurate it is."
MARKER = ".linepatrol-demo"


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the flight and its survey.")
    ] = Path("linepatrol-demo"),
) -> None:
    """Draw a small geotagged flight and inspect it.

    Example: linepatrol demo -o my-demo
    """
    from linepatrol.datasets.drawn.flight import draw_flight

    claim_folder(output, MARKER)
    marker = output / MARKER
    marker.touch()
    if not marker.read_bytes():  # an earlier demo's files may have been edited, so they stay
        say(f"Drawing a flight in {output / 'photos'}.")
        draw_flight(output)
        marker.write_bytes(b"drawn\n")
    result(NOTICE)
    settings = {"notice": NOTICE, "towers": output / "towers.csv", "strings": 1}
    survey = inspect.run([output / "photos"], output / "survey", [], **settings)
    inspect.print_summary(survey)
    result(
        "\nOpen the report in a browser, or try:\n"
        f"  linepatrol review {(folder := shlex.quote(survey.folder.as_posix()))}\n"
        f"  linepatrol export {folder} -o demo.pdf\n"
        "  linepatrol inspect YOUR_PHOTOS -o survey --towers YOUR_TOWERS.csv"
    )
