"""`linepatrol study`"""

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from linepatrol.cli.console import counted, progress, result, result_table, say, say_some
from linepatrol.cli.roles import choose_roles
from linepatrol.cli.train import remark, require_train_extra
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.folders import claim_folder

if TYPE_CHECKING:
    from linepatrol.studies.design import Design
    from linepatrol.training.job import Show

MARKER = ".linepatrol-study"


def study(
    file: Annotated[Path, typer.Argument(help="The study's TOML file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for its results.")],
    root: Annotated[
        Path | None,
        typer.Option(help="Where its data and model paths start. Default: the file's folder."),
    ] = None,
    stop_after: Annotated[
        float | None,
        typer.Option(metavar="MINUTES", help="Pause after this long. 0 only writes the report."),
    ] = None,
    shard: Annotated[
        str, typer.Option(metavar="I/N", help="Run only this machine's share of the cells.")
    ] = "1/1",
    merge: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="First take the finished cells of another output."),
    ] = None,
) -> None:
    """Compare recipes and models at an equal budget.

    Run the same command again to resume.

    Example: linepatrol study my-study.toml -o my-results
    """
    if stop_after is not None and not stop_after >= 0:
        raise InputError("--stop-after must be 0 or more.")
    deadline = time.monotonic() + 60 * (math.inf if stop_after is None else stop_after)
    parts = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", shard)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise InputError("Write --shard as I/N with I from 1 to N, such as 1/2.")
    require_train_extra()

    from linepatrol.studies.design import design_study
    from linepatrol.studies.photos import load_photos
    from linepatrol.studies.schema import load_study

    plan, home = load_study(file), file.parent
    if not (data := (root or home) / plan.data).exists():
        raise InputError(f"The study's data is not at {data}. Say where it is with --root.")
    photos = load_photos(plan, root or home)
    say_some(photos.dataset.warnings)
    roles = choose_roles(
        home / plan.classes if plan.classes else None, photos.dataset.labels, "used"
    )
    design = design_study(plan, photos, roles, home, root or home, output)

    from linepatrol.studies.running import merge_cells, run_cells

    claim_folder(output, MARKER)
    (output / MARKER).touch()
    for other in merge or ():
        say(f"Took {counted(merge_cells(design, output, other), 'cell')} from {other}.")
    failures = run_cells(design, say, _watch, (int(parts[1]), int(parts[2])), deadline)
    _report(design, output)
    if failures:
        raise LinepatrolError("\n".join([f"{counted(len(failures), 'cell')} failed.", *failures]))


@contextmanager
def _watch(cell: str) -> Iterator["Show"]:
    with progress("Training", resumable=True) as update:
        yield lambda done, record: update(done, f"{cell}: {remark(record)}")


def _report(design: "Design", output: Path) -> None:
    from linepatrol.studies import report

    tables, notes = report.write_report(design, output)
    for table in tables:
        result(report.heading(table))
        result_table(*report.score_table(table))
        result("")
    for note in notes:
        result(note)
    done = sum(cell.result() is not None for cell in design.cells)
    if done < len(design.cells):
        result(f"{done} of {len(design.cells)} cells are finished. Run it again to go on.")
    if tables:
        result(f"Results: {output / report.REPORT_FILE}")
