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
    work_orders: Annotated[list[str] | None, typer.Argument(help="Their names.")] = None,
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
    """Mark work orders as repaired, by name or from the utility's returned workbook.

    Example: linepatrol repair survey K7QF-3MXD --on 2025-06-30
    """
    if reopen and (returned or profile or on or note):
        raise InputError("--reopen takes only the names of work orders.")

    from linepatrol.api.surveys import repair as api

    names = work_orders or []
    if reopen:
        repairs = api.reopen(survey, names, name=name)
    else:
        repairs = api.repair(
            survey, names, returned=returned, profile=profile, on=on, note=note, name=name
        )
    for order, tower in repairs.towers.items():
        state = "reopened" if reopen else "repaired"
        if order in repairs.still_open:
            state = "seen again after repair, so it stays open"
        result(f"Work order {order} at {tower}: {state}.")
    changed = counted(len(repairs.changed) - len(repairs.still_open), "work order")
    result(
        f"{f'Reopened {changed}' if reopen else f'Marked {changed} as repaired'}."
        f" The survey has {repairs.open} open and {repairs.repaired} repaired."
    )
