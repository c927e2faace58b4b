"""What commands share: results go to standard output, all else to standard error."""

import json
import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from linepatrol.core.errors import reworded
from linepatrol.core.progress import OnProgress, Progress
from linepatrol.core.wording import first_few

ModelOption = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="A model folder; 'default' is the bundled one. Give several to fuse their boxes.",
    ),
]
ClassesOption = Annotated[
    Path | None,
    typer.Option("--classes", help="A TOML file of each class's role, parent and aliases."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]

SOME_NOT_INSPECTED = 3
LOG_SECONDS = 30
FLAGS = {"start_from": "from"}
"""The parameters whose flags have another name."""


def printable(text: str) -> str:
    """With control characters spelt out, so that a file's name can't steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def as_flag(name: str, value: str) -> str:
    """
    >>> as_flag("crs", "EPSG:32633"), as_flag("replace_towers", "True"), as_flag("start_from", "")
    ('--crs EPSG:32633', '--replace-towers', '--from')
    """
    if value == "False":
        return as_flag(f"no_{name}", "")
    flag = f"--{FLAGS.get(name, name).replace('_', '-')}"
    return flag if value in ("", "True") else f"{flag} {value}"


def say(text: str) -> None:
    print(printable(reworded(text, as_flag)), file=sys.stderr, flush=True)


class SayHandler(logging.Handler):
    """Prints the `linepatrol` logger's lines."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def say_some(lines: Sequence[str]) -> None:
    for line in first_few(lines):
        say(line)


def result(text: str) -> None:
    print(printable(text))


def result_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def result_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich.console import Console  # not at start-up, so that --help answers at once
    from rich.table import Table

    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, emoji=False, highlight=False, width=160).print(table)


@contextmanager
def progress_bar(resumable: bool = False) -> Iterator[OnProgress]:
    """An `on_progress`. A terminal gets a bar with the time left; a log, a line a half minute."""
    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True)
    bar = rich.Progress(
        rich.TextColumn("{task.fields[stage]}"),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task, logged = bar.add_task("", total=1, stage="", visible=False), time.monotonic()
    first, began, reached = Progress("", 0, 0), logged, 0.0

    def show(progress: Progress) -> None:
        nonlocal first, began, logged, reached
        now, share = time.monotonic(), progress.share
        if progress.stage != first.stage or share < reached:
            first, began = progress, now
        reached = share
        stage = progress.stage.capitalize()
        remark = printable(progress.detail) or f"{progress.done:.0f} of {progress.total:.0f}"
        if share > first.share:
            left = (now - began) / (share - first.share) * (1 - share)
            remark += f", {timedelta(seconds=round(left))} left"
        bar.update(task, completed=share, description=remark, stage=stage, visible=True)
        if bar.disable and now - logged > LOG_SECONDS:
            say(f"{stage} {share:.0%}: {remark}")
            logged = now

    if not bar.disable:
        bar.start()
    try:
        yield show
    except KeyboardInterrupt:
        if resumable:
            say("Stopped. Run the same command to go on.")
        raise
    finally:
        if not bar.disable:
            bar.stop()
