"""Whatever makes a study's figure too high, or a comparison in it unequal."""

from collections.abc import Iterator, Sequence

from linepatrol.evaluation.seen import Seen
from linepatrol.model.card import read_card
from linepatrol.recipes.schema import Recipe
from linepatrol.studies.cells import Cell
from linepatrol.studies.design import Design
from linepatrol.studies.photos import Photos
from linepatrol.training.acr.train import UNMOVED


def cautions(design: Design, finished: Sequence[Sequence[Cell]]) -> list[str]:
    """`finished` has the cells of each row that is in the report."""
    lines = list(_leaks(design.photos))
    for cells in finished:
        notes = (*_inherited(design, cells[0]), *_unequal(design, cells))
        lines += [f"{cells[0].row.name}: {note}." for note in notes]
        if idle := sum(cell.refines and UNMOVED in cell.card().limits for cell in cells):
            lines.append(f"{cells[0].row.name}, {idle} of {len(cells)} runs: {UNMOVED}")
    trained = [cell for cells in finished for cell in cells if isinstance(cell.recipe, Recipe)]
    machines = {cell.card().training[-1].hardware for cell in trained}
    if design.study.budget and design.study.budget.minutes and len(machines) > 1:
        lines.append("The budget is in minutes, but the cells ran on different hardware.")
    done = {cells[0].row.name for cells in finished}
    for row in (row for row in design.study.rows if row.name not in done):
        why = "its model is not there" if row in design.absent else "it is not finished"
        lines.append(f"{row.name}: left out, since {why}.")
    return lines


def _leaks(photos: Photos) -> Iterator[str]:
    held = len(photos.holdout)
    if leaked := max(
        (sum(photos.leaked(fold, photos.holdout)) for fold in photos.folds), default=0
    ):
        yield (
            f"{leaked} of the {held} held-out photos are in a group that training also shows, so"
            " scores on them are too high."
        )
    val = [*photos.dataset.splits.get("val", []), *(s for fold in photos.folds for s in fold.val)]
    chose = {photos.groups[sample.path] for sample in val}
    if shared := sum(photos.groups[sample.path] in chose for sample in photos.holdout):
        yield (
            f"{shared} of the {held} held-out photos are validation photos or in a group with one."
            " Those chose the weights and thresholds, so scores on them are somewhat high."
        )


def _inherited(design: Design, cell: Cell) -> Iterator[str]:
    """What a finished model brings to its own row, and to those that build on it."""
    if not (finished := cell.lineage[0].finished):
        return
    if design.study.folds:
        yield "scored only on the hold-out"
    if cell.parent:
        return
    card, photos = read_card(finished), design.photos
    if card.trained_elsewhere:
        yield "its training photos are unknown, and may be these"
    seen = Seen([card])
    if count := sum(seen.of(sample).tuned for sample in photos.holdout):
        yield f"{count} held-out photos chose its thresholds"
    names = design.classes.matching(cell.card().roles)
    if lacked := [name for name in design.classes.names if name not in names.values()]:
        spare = ", ".join(name for name in cell.card().classes if name not in names)
        hint = f"; if its {spare} means that, add an alias to the classes file" if spare else ""
        yield f"it has no class {' or '.join(lacked)}, and scores 0 there{hint}"


def _unequal(design: Design, cells: Sequence[Cell]) -> Iterator[str]:
    recipe, budget = cells[0].recipe, design.study.budget
    if not isinstance(recipe, Recipe) or not budget:
        return
    if cells[0].row.start:
        yield f"its budget comes on top of the training of {cells[0].row.start}"
    stages = [cell.card().training[-1] for cell in cells]
    if early := sum(
        stage.steps * recipe.optimiser.views_a_step < (budget.views or 0)
        or stage.minutes < round(budget.minutes or 0, 1)
        for stage in stages
    ):
        yield f"{early} of {len(cells)} runs stopped early, when validation no longer improved"
