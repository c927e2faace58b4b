"""Running a study's cells, and taking over those that another machine ran."""

import logging
import math
import shutil
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from linepatrol.calibration.fitting import calibrated
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.folders import new_folder, replacing
from linepatrol.core.progress import OnProgress, Progress, quiet
from linepatrol.datasets.sample import Dataset
from linepatrol.evaluation.run import detect_each
from linepatrol.model.card import CARD_FILE, read_card
from linepatrol.robustness.bench import Bench, attacker_of
from linepatrol.studies.cells import RESULT_FILE, Cell, Result
from linepatrol.studies.design import Design
from linepatrol.training.job import Job, Pause
from linepatrol.training.train import train

log = logging.getLogger(__name__)

PLAN_FILE = "plan.txt"


def run_cells(
    design: Design,
    pending: Sequence[Cell],
    on_progress: OnProgress = quiet,
    deadline: float = math.inf,
) -> list[str]:
    """Run those of `pending` that no other process has taken, until `time.monotonic` is late.

    A cell that fails doesn't hold up the others; the result says why each did.
    """
    failures = []
    for cell in pending:
        if time.monotonic() > deadline:
            break
        cell.folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            with suppress(Timeout, Pause), _lock(cell):
                if not design.is_finished(cell) and (not cell.parent or cell.parent.result()):
                    log.info(f"Cell {design.cells.index(cell) + 1} of {len(design.cells)}: {cell}.")
                    _claim(cell)
                    if cell.needs_training:
                        _train(cell, design, on_progress, deadline)
                    _score(cell, design, on_progress)
        except LinepatrolError as error:
            failures.append(f"{cell}: {error}")
            log.warning(f"Failed: {failures[-1]}")
    return failures


def merge_cells(design: Design, output: Path, other: Path) -> int:
    """Copy the finished cells of the folder `other` that are unfinished here. Gives how many."""
    if not (other / "cells").is_dir():
        raise InputError(f"{other} is not a study's output folder.")
    theirs = {cell.folder: other / cell.folder.relative_to(output) for cell in design.cells}

    def fits(cell: Cell) -> bool:
        """It is finished there, and it and what it builds on don't differ from any here."""
        pairs = ((stage.result(), stage.result(theirs[stage.folder])) for stage in cell.lineage)
        return all(there and here in (None, there) for here, there in pairs)

    new = [cell for cell in design.cells if fits(cell) and not cell.result()]
    for cell in new:
        cell.folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            with _lock(cell):
                shutil.rmtree(cell.folder, ignore_errors=True)
                with new_folder(cell.folder) as draft:
                    shutil.copytree(theirs[cell.folder], draft, dirs_exist_ok=True)
        except Timeout:
            raise InputError(f"Another linepatrol is running {cell}. Merge afterwards.") from None
    return len(new)


def _lock(cell: Cell) -> AbstractContextManager[object]:
    return FileLock(cell.folder.with_name(f"{cell.folder.name}.lock"), timeout=0)


def _claim(cell: Cell) -> None:
    """A model left by a run that stopped before scoring must be this plan's."""
    cell.folder.mkdir(exist_ok=True)
    noted, has_model = cell.folder / PLAN_FILE, (cell.folder / "model" / CARD_FILE).exists()
    if has_model and (not noted.exists() or noted.read_text() != cell.plan):
        raise InputError(
            f"{cell.folder} was made with other photos, settings or budget. Delete it to run it"
            " again."
        )
    if not has_model:
        noted.write_text(cell.plan)


def _train(cell: Cell, design: Design, on_progress: OnProgress, deadline: float) -> None:
    assert cell.fold
    assert cell.recipe
    whole, budget, fold = design.photos.dataset, design.study.budget, cell.fold
    splits = {"train": fold.train, "val": fold.val, "test": fold.scored + design.photos.holdout}
    # ACR has a schedule of its own, on top of the budget of the model that it refines.
    amounts = budget.model_dump(exclude_none=True) if budget and not cell.refines else {}
    job = Job(
        [Dataset(whole.name, whole.licence, splits)],
        design.classes,
        cell.recipe,
        seed=cell.seed,
        start=cell.start,
        **amounts,
    )

    def show_or_pause(progress: Progress) -> None:
        # Only a step can be paused with nothing lost.
        if time.monotonic() > deadline and progress.stage == "training" and progress.share < 1:
            raise Pause
        on_progress(replace(progress, detail=f"{cell}: {progress.detail}"))

    train(job, cell.model_folder, show_or_pause)


def _score(cell: Cell, design: Design, on_progress: OnProgress) -> None:
    model = cell.model()
    names, card = design.classes.matching(model.classes), model.card
    if frozen := next((stage.start for stage in cell.lineage if stage.refines), None):
        card = read_card(frozen)  # at other thresholds, ACR would get the credit for those
    elif cell.row.like and cell.fold:
        val = [sample.in_terms_of(model.classes) for sample in cell.fold.val]
        card = calibrated(model, [("", val)], "val")

    holdout, conditions = design.photos.holdout, design.study.conditions
    scored = {
        "fold": cell.fold.scored if cell.fold and cell.scores_fold else [],
        "holdout": holdout,
    }
    parts = {
        part: detect_each(model.detector, own, on_progress) for part, own in scored.items() if own
    }
    can_attack = any(single.has_weights for single in model.singles)
    possible = {part: c for part, c in conditions.items() if can_attack or not c.needs_gradients}
    needs_attacker = any(condition.needs_gradients for condition in possible.values())
    bench = Bench(model, holdout, attacker_of(model) if needs_attacker else None, 0, on_progress)
    for part, condition in possible.items():
        bench.run([condition], bench.everyone, f"{cell}: {part}")
        parts[part] = bench.detections(condition, bench.everyone)
    result = Result(
        plan=cell.plan,
        thresholds=dict.fromkeys(design.classes.names, 1.0)
        | {ours: card.thresholds[theirs] for theirs, ours in names.items()},
        found={part: [list(each.renamed(names)) for each in own] for part, own in parts.items()},
        conditions=list(conditions),
    )
    with replacing(cell.folder / RESULT_FILE) as draft:
        draft.write_text(result.model_dump_json(), encoding="utf-8")
