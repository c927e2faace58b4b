"""`study --dry-run`: how long the unfinished cells will train on this machine."""

from collections.abc import Sequence
from dataclasses import dataclass

from linepatrol.recipes.schema import Recipe
from linepatrol.studies.cells import Cell
from linepatrol.studies.design import Design
from linepatrol.training.timing import seconds_a_view


@dataclass(frozen=True)
class RowEstimate:
    """`minutes` of training for its unfinished `cells`; None for ACR, which sets its own budget."""

    row: str
    cells: int
    minutes: float | None


def estimate(design: Design, pending: Sequence[Cell]) -> list[RowEstimate]:
    estimates, budget = [], design.study.budget
    for row in design.study.rows:
        if not (cells := [cell for cell in pending if cell.row is row]):
            continue
        untrained = [cell for cell in cells if cell.needs_training]
        minutes: float | None = None if cells[0].refines and untrained else 0.0
        if untrained and budget and isinstance(recipe := cells[0].recipe, Recipe):
            assert cells[0].fold
            each = budget.minutes or 0
            if budget.views:
                rate = seconds_a_view(recipe, design.classes, cells[0].fold.train)
                each = budget.views * rate / 60
            minutes = each * len(untrained)
        estimates.append(RowEstimate(row.name, len(cells), minutes))
    return estimates
