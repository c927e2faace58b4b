"""`linepatrol search`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli import console, options


def search(
    survey: options.SurveyFolder,
    label: Annotated[str, typer.Option(metavar="NAME", help="What to search for, such as nest.")],
    top: Annotated[
        int, typer.Option(metavar="N", help="The most proposals that wait for a decision.")
    ] = 200,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Save what was learnt, for inspect --model."),
    ] = None,
    backbone: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Read DINOv2 from this folder.")
    ] = None,
    download: Annotated[
        bool, typer.Option("--download", help="Download DINOv2 (88 MB), unless it is here.")
    ] = False,
) -> None:
    """Add unreviewed findings that look like the confirmed ones of a label.

    Run it again after reviewing some: each decision sharpens it. Exits with 3 if some photos
    could not be searched.

    Example: linepatrol search survey --label nest
    """
    with console.progress_bar(resumable=True) as on_progress:
        searched = linepatrol.search(
            survey,
            label,
            top=top,
            save=save,
            backbone=backbone,
            download=download,
            on_progress=on_progress,
        )
    console.say_some([f"Not searched: {one.photo}: {one.reason}" for one in searched.not_searched])
    console.result(str(searched))
    if save:
        console.result(f"Saved. For the next flight: linepatrol inspect PHOTOS --model {save}")
    if searched.not_searched:
        raise typer.Exit(console.SOME_NOT_INSPECTED)
