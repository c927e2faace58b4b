"""From finished cells to each row's figures, and the tests between rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.evaluation.scores import Scores, mean
from linepatrol.studies import statistics
from linepatrol.studies.cells import Cell
from linepatrol.studies.design import Design
from linepatrol.studies.schema import Row
from linepatrol.studies.statistics import Estimate

OVERALL = ("map50", "map50_95", "defect_map50")


@dataclass(frozen=True)
class Standing:
    """One row's cells, scored on one part: "fold", "holdout", or the name of a condition."""

    design: Design
    row: Row
    part: str
    cells: Sequence[Cell]

    @cached_property
    def scores(self) -> list[Scores]:
        every, classes = [], self.design.classes
        for cell in self.cells:
            result = cell.result()
            assert result
            on_fold = self.part == "fold" and cell.fold
            samples = on_fold.scored if on_fold else self.design.photos.holdout
            truths = [sample.in_terms_of(classes).truth for sample in samples]
            every.append(Scores(truths, result.detections(self.part), classes, result.thresholds))
        return every

    @cached_property
    def runs(self) -> dict[str, Floats]:
        """Each figure in each cell. Precision and recall are means over the classes."""
        columns: dict[str, list[float]] = {}
        photos = self.design.photos
        held = photos.holdout if self.part != "fold" else []
        leaks = [[False] * len(held), *(photos.leaked(fold, held) for fold in photos.folds)]
        clean = 1.0 - np.any(leaks, axis=0)
        for scores in self.scores:
            by_class = scores.figures(scores.once)
            overall = by_class.pop(None)
            figures = {key: overall[key] for key in OVERALL}
            judged = [own for own in by_class.values() if not np.isnan(own["ap50"])]
            for key in ("precision", "recall"):
                figures[key] = mean(np.nan_to_num([own[key] for own in judged]))
            if clean.size and not clean.all():
                metric = self.design.study.metric
                figures[f"clean_{metric}"] = scores.figures(clean)[None][metric]
            figures |= {f"ap50_{name}": own["ap50"] for name, own in by_class.items()}
            for key, value in figures.items():
                columns.setdefault(key, []).append(value)
        return {key: np.array(values) for key, values in columns.items()}

    @cached_property
    def units(self) -> Floats:
        """The metric by fold, or else by seed. Seeds within a fold are not independent."""
        values, folds = self.runs[self.design.study.metric], self.design.study.folds
        return values.reshape(folds, -1).mean(axis=1) if folds and len(values) > 1 else values

    @cached_property
    def draws(self) -> Floats:
        """The metric's mean over the cells, in each resample of the hold-out."""
        photos, metric = self.design.photos, self.design.study.metric
        weights = statistics.resamples([photos.groups[sample.path] for sample in photos.holdout])
        each = [statistics.resampled(scores, metric, weights) for scores in self.scores]
        return np.asarray(np.mean(each, axis=0))

    @property
    def estimate(self) -> Estimate:
        if self.part == "fold":
            return statistics.student(self.units)
        return statistics.percentile(mean(self.units), self.draws)


@dataclass(frozen=True)
class Difference:
    """The metric of `row` minus that of `against`. `holm` corrects for its table's other tests."""

    part: str
    method: str
    row: str
    against: str
    estimate: Estimate
    holm: float


def standings(design: Design, part: str) -> list[Standing]:
    """Of the rows whose cells are all finished: a mean over fewer folds would not be comparable."""
    pairs = []
    for row in design.study.rows:
        cells = [cell for cell in design.cells if cell.row is row]
        if cells and all((result := c.result()) and part in result.found for c in cells):
            pairs.append(Standing(design, row, part, cells))
    return pairs


def differences(table: Sequence[Standing]) -> list[Difference]:
    """Each row against the one that it names or builds on, else the first, by each test."""
    by_name = {standing.row.name: standing for standing in table}
    families: dict[str, list[tuple[Standing, Standing, Estimate]]] = {}
    for challenger in table:
        named = (challenger.row.against, challenger.row.like, challenger.row.start)
        other = next((by_name[name] for name in named if name in by_name), table[0])
        if other is challenger or challenger.row.against not in (None, other.row.name):
            continue
        if len(challenger.units) == len(other.units) > 1:
            method = f"paired t-test over {'folds' if challenger.design.study.folds else 'seeds'}"
            estimate = statistics.student(challenger.units - other.units)
            families.setdefault(method, []).append((challenger, other, estimate))
        if challenger.part != "fold":
            gap = mean(challenger.units) - mean(other.units)
            estimate = statistics.percentile(gap, challenger.draws - other.draws)
            families.setdefault("paired bootstrap", []).append((challenger, other, estimate))
    return [
        Difference(tested.part, method, tested.row.name, other.row.name, estimate, holm)
        for method, tests in families.items()
        for (tested, other, estimate), holm in zip(
            tests, statistics.holm([estimate.p for *_, estimate in tests]), strict=True
        )
    ]
