"""Laying a study out as cells, and refusing one that would be unfair before anything trains."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from linepatrol.core.classes import Classes, plain
from linepatrol.core.errors import InputError
from linepatrol.core.settings import validated
from linepatrol.evaluation.seen import Seen
from linepatrol.model.card import read_card
from linepatrol.model.loading import DEFAULT, Model, model_folder
from linepatrol.recipes.load import load_any_recipe
from linepatrol.recipes.schema import Recipe, Refining, Sampling
from linepatrol.studies.cells import Cell
from linepatrol.studies.photos import Photos
from linepatrol.studies.schema import Row, Study

RUN_SETTINGS = {"sampling": {"boxes", "steps", "seed"}, "refining": {"above", "boxes", "rescore"}}
"""What `like` can change without training again."""


@dataclass(frozen=True)
class Design:
    """A study, checked against its files. `absent` rows lack an optional model."""

    study: Study
    photos: Photos
    classes: Classes
    cells: list[Cell]
    absent: list[Row]

    def is_finished(self, cell: Cell) -> bool:
        result = cell.result()
        return result is not None and self.study.conditions.keys() <= set(result.conditions)

    def pending(self, rows: Sequence[str] = (), shard: tuple[int, int] = (1, 1)) -> list[Cell]:
        """The unfinished cells of the named `rows`, and those that they build on; by default all.

        `shard` (i, n) keeps to the i-th of n shares. A cell is in the share of what it builds on.
        """
        names = {plain(row.name): row.name for row in self.study.rows}
        if unknown := [name for name in rows if plain(name) not in names]:
            known = "; ".join(names.values())
            raise InputError(f"`rows=` names '{unknown[0]}', which is no row. They are: {known}.")
        wanted = set(map(plain, rows)) or names.keys()
        chosen = (cell for cell in self.cells if plain(cell.row.name) in wanted)
        needed = {stage.folder for cell in chosen for stage in cell.lineage}
        return [
            cell
            for cell in self.cells
            if cell.folder in needed and cell.lineage[0].turn % shard[1] == shard[0] - 1
            if not self.is_finished(cell)
        ]


def design_study(
    study: Study, photos: Photos, classes: Classes, home: Path, root: Path, output: Path
) -> Design:
    """Recipe files are in `home`, the study file's folder, and finished models in `root`."""
    by_row: dict[str, list[Cell]] = {}
    turns, holdout = 0, photos.digest(photos.holdout)
    for row in study.rows:
        source = row.like or row.start
        parents = by_row.get(source) if source else None
        named = row.model or (row.start if parents is None else None)
        finished = model_folder(named if named == DEFAULT else root / named) if named else None
        first_turn = turns
        if parents is None:
            turns += len(photos.folds) * len(study.seeds) if row.recipe else 1
        if parents == [] or (row.optional and finished and not finished.exists()):
            by_row[row.name] = []
            continue
        digest = _checked_model(finished, row, photos, classes) if finished else ""
        blank = Cell(row, output / "cells" / row.slug, digest, finished=finished, turn=first_turn)
        if row.recipe:
            recipe = load_any_recipe(study.recipes.get(row.recipe, row.recipe), row.changes, home)
            cells = _trained(replace(blank, recipe=recipe), parents, study, photos)
        elif parents:
            cells = _reused(blank, parents)
        else:
            cells = [replace(blank, folder=blank.folder / "finished")]
        by_row[row.name] = [_planned(cell, classes, holdout) for cell in cells]
    absent = [row for row in study.rows if not by_row[row.name]]
    if len(absent) == len(study.rows):
        raise InputError(
            f"None of the study's models is under {root}. Import one, or give `root=`."
        )
    return Design(study, photos, classes, [c for own in by_row.values() for c in own], absent)


def _planned(cell: Cell, *more: object) -> Cell:
    parts = (cell.plan, cell.parent and cell.parent.plan, *more)
    return replace(cell, plan=hashlib.sha256(repr(parts).encode()).hexdigest())


def _trained(blank: Cell, parents: list[Cell] | None, study: Study, photos: Photos) -> list[Cell]:
    assert blank.recipe
    refines = blank.refines
    if not (blank.row.start if refines else study.budget):
        needs = "from, the model to refine" if refines else "the study to have a budget"
        raise InputError(f"The row '{blank.row.name}' needs {needs}.")
    if parents and parents[0].row.like:
        raise InputError(f"The row '{blank.row.name}' can't start from one that uses like.")
    settings = blank.recipe.model_dump(exclude_defaults=True, exclude={"name"})
    digests = [list(map(photos.digest, (f.train, f.val, f.scored))) for f in photos.folds]
    cells = []
    for i, ((number, fold), value) in enumerate(product(enumerate(photos.folds, 1), study.seeds)):
        cell = replace(
            blank,
            folder=blank.folder / f"{f'fold-{number}-' if study.folds else ''}seed-{value}",
            fold=fold,
            fold_number=number,
            seed=value,
            turn=blank.turn + i,
            parent=parents[i % len(parents)] if parents else None,
        )
        parts = digests[number - 1]
        cells.append(_planned(cell, settings, None if refines else study.budget, value, *parts))
    return cells


def _reused(blank: Cell, parents: list[Cell]) -> list[Cell]:
    row, origin = blank.row, parents[0].lineage
    recipes = [cell.recipe for cell in origin if cell.recipe]
    card = read_card(origin[0].finished) if origin[0].finished else None
    usual = {
        "sampling": Sampling(),
        "refining": Refining(above=0, boxes=True, rescore=True, crop=64),
    }
    has = {
        "refining": any(cell.refines for cell in origin) or (card and card.refining),
        "sampling": any(isinstance(r, Recipe) and r.net.detector == "iddet" for r in recipes)
        or (card and card.architecture.kind == "diffusion"),
    }
    for table, changes in row.changes.items():
        if not has.get(table) or not changes.keys() <= RUN_SETTINGS[table]:
            raise InputError(
                f"The row '{row.name}' can set only IDDet's sampling.boxes, steps and seed, or"
                f" ACR's refining.above, boxes and rescore, where '{row.like}' has them."
            )
        settings = usual[table]
        validated(type(settings), settings.model_dump() | changes, f"The row '{row.name}'")
    cells = (
        replace(
            parent, row=row, folder=blank.folder / parent.folder.name, recipe=None, parent=parent
        )
        for parent in parents
    )
    return [_planned(cell, row.changes) for cell in cells]


def _checked_model(folder: Path, row: Row, photos: Photos, classes: Classes) -> str:
    """The model's digest, if it can be scored on the hold-out."""
    model = Model(folder)
    if not classes.matching(model.classes):
        raise InputError(
            f"The classes of '{row.name}' ({', '.join(model.classes.names)}) are none of the"
            f" study's ({', '.join(classes.names)}). Add aliases in the study's classes file."
        )
    seen = Seen([model.card])
    if count := sum(seen.of(sample).trained for sample in photos.holdout):
        raise InputError(
            f"The model of '{row.name}' trained on {count} of the hold-out's photos, so it can't"
            " be scored there."
        )
    return model.digest
