"""`study`: many train-and-evaluate runs at an equal budget, as tables and plots."""

import logging
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from linepatrol.api.arguments import as_names, as_paths, choose_roles, require_train_extra, warn_of
from linepatrol.core.errors import InputError
from linepatrol.core.folders import claim_folder
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.model.loading import Place
from linepatrol.studies.design import design_study
from linepatrol.studies.photos import load_photos
from linepatrol.studies.schema import load_study

if TYPE_CHECKING:
    from linepatrol.studies.estimate import RowEstimate

log = logging.getLogger(__name__)
MARKER = ".linepatrol-study"


@dataclass(frozen=True)
class ScoreTable:
    heading: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class StudyResult:
    """`finished` of the `cells` are in the `tables`. `report` is None until one is.

    A dry run gives only the counts and its `estimates`.
    """

    report: Path | None
    tables: list[ScoreTable]
    cautions: list[str]
    cells: int
    finished: int
    failures: list[str]
    estimates: "Sequence[RowEstimate]" = ()


def study(
    file: Place,
    output: Place,
    *,
    root: Place | None = None,
    rows: str | Sequence[str] = (),
    dry_run: bool = False,
    stop_after: float | None = None,
    shard: tuple[int, int] = (1, 1),
    merge: Place | Iterable[Place] = (),
    on_progress: OnProgress = quiet,
) -> StudyResult:
    """Compare the recipes and models of a study's TOML file. Call it again to resume.

    Args:
        root: Where its data and model paths start. By default, the file's folder.
        rows: Run only the rows of these names, and those that they build on.
        dry_run: Time a few steps of each row, to estimate its training. Nothing is written.
        stop_after: Pause after this many minutes. 0 only writes the report.
        shard: (i, n) runs only the i-th of n shares of the cells.
        merge: Other outputs, whose finished cells are taken first.

    Example:
        print(linepatrol.study("my-study.toml", "my-results", stop_after=60).finished)
    """
    if stop_after is not None and not stop_after >= 0:
        raise InputError("`stop_after=` must be 0 or more.")
    if not 1 <= shard[0] <= shard[1]:
        raise InputError("`shard=` must be I of N, with I from 1 to N.")
    deadline = time.monotonic() + 60 * (math.inf if stop_after is None else stop_after)
    require_train_extra()
    plan, home, folder = load_study(Path(file)), Path(file).parent, Path(output)
    start = Path(root or home)
    if not (data := start / plan.data).exists():
        raise InputError(f"The study's data is not at {data}. Say where it is with `root=`.")
    photos = load_photos(plan, start)
    warn_of(photos.dataset.warnings)
    roles = choose_roles(plan.classes and home / plan.classes, photos.dataset.labels, "used")
    design = design_study(plan, photos, roles, home, start, folder)

    from linepatrol.studies.reporting import report
    from linepatrol.studies.running import merge_cells, run_cells

    pending = design.pending(as_names(rows), shard)
    if dry_run:
        from linepatrol.studies.estimate import estimate

        finished = sum(map(design.is_finished, design.cells))
        return StudyResult(None, [], [], len(design.cells), finished, [], estimate(design, pending))
    claim_folder(folder, MARKER)
    (folder / MARKER).touch()
    for other in as_paths(merge):
        count = merge_cells(design, folder, other)
        log.info(f"Took {count} cell{'s' * (count != 1)} from {other}.")
    failures = run_cells(design, pending, on_progress, deadline)
    tables, cautions = report.write_report(design, folder)
    return StudyResult(
        folder / report.REPORT_FILE if tables else None,
        [ScoreTable(report.heading(table), *report.score_table(table)) for table in tables],
        cautions,
        len(design.cells),
        sum(map(design.is_finished, design.cells)),
        failures,
    )
