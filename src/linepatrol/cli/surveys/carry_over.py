"""`linepatrol carry-over`"""

from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli.console import result
from linepatrol.core.wording import counted


def carry_over(
    old: Annotated[Path, typer.Argument(help="The earlier survey.")],
    new: Annotated[Path, typer.Argument(help="The later survey. It is created if need be.")],
) -> None:
    """Start a survey from an earlier one: its open defects, string names, counts and towers.

    Run it before or after inspect, and again to bring in later repairs.

    Example: linepatrol carry-over survey-2025 survey-2026
    """
    from linepatrol.api.surveys.carry_over import carry_over

    carried = carry_over(old, new)
    result(
        f"Carried {counted(carried.defects, 'open defect')} ({carried.seen_again} seen again),"
        f" {counted(carried.string_names, 'string name')} and {counted(carried.towers, 'tower')}"
        f" to {new}."
    )
