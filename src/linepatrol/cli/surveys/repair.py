"""`linepatrol repair`"""

from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli import options
from linepatrol.cli.console import result
from linepatrol.core.errors import InputError
from linepatrol.core.wording import counted


def repair(
    survey: options.SurveyFolder,
    work_orders: Annotated[list[int] | None, typer.Argument(help="Their numbers.")] = None,
    returned: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The .xlsx or .csv that the utility has filled in."),
    ] = None,
    profile: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The profile that the returned file was exported with."),
    ] = None,
    on: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The repair's day. Default: today.")
    ] = None,
    note: Annotated[str, typer.Option(help="What was done.")] = "",
    reopen: Annotated[bool, typer.Option("--reopen", help="Take the repair back.")] = False,
    name: Annotated[str | None, typer.Option(help="Who says so. Default: your user name.")] = None,
) -> None:
    """Mark work orders as repaired, by number or from the utility's returned workbook.

    Example: linepatrol repair survey 12 31 --on 2025-06-30
    """
    if reopen and (returned or profile or on or note):
        raise InputError("--reopen takes only the numbers of work orders.")

    from linepatrol.api.surveys import repair as api

    numbers = work_orders or []
    if reopen:
        repairs = api.reopen(survey, numbers, name=name)
    else:
        repairs = api.repair(
            survey, numbers, returned=returned, profile=profile, on=on, note=note, name=name
        )
    changed = counted(len(repairs.changed), "work order")
    result(
        f"{f'Reopened {changed}' if reopen else f'Marked {changed} as repaired'}."
        f" The survey has {repairs.open} open and {repairs.repaired} repaired."
    )
