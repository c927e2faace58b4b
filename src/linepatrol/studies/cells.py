"""A study as cells, each one row on one fold with one seed, and what a finished cell stores."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from pydantic import BaseModel, ValidationError

from linepatrol.boxes import Box, Detections
from linepatrol.errors import InputError
from linepatrol.recipes.classes import Classes
from linepatrol.recipes.load import load_any_recipe
from linepatrol.recipes.schema import AcrRecipe, Recipe, Refining, Sampling
from linepatrol.recipes.settings import merged, validated
from linepatrol.runtime.card import DIGEST_LENGTH, Card, read_card
from linepatrol.runtime.model import DEFAULT, Model, model_folder
from linepatrol.studies.folds import Fold
from linepatrol.studies.photos import Photos
from linepatrol.studies.schema import Row, Study

RESULT_FILE = "result.json"
RUN_SETTINGS = {"sampling": {"boxes", "steps", "seed"}, "refining": {"above", "boxes", "rescore"}}
"""What `like` can change without training again."""


class Result(BaseModel):
    """`found` has every photo's detections, for the parts "fold" and "holdout"."""

    plan: str
    thresholds: dict[str, float]
    found: dict[str, list[list[tuple[Box, float, str]]]]

    def detections(self, part: str) -> list[Detections]:
        return [
            Detections.of([d[0] for d in some], [d[2] for d in some], [d[1] for d in some])
            for some in self.found[part]
        ]


@dataclass(frozen=True)
class Cell:
    """`plan` is a digest of all that decides its result. A finished model has no fold."""

    row: Row
    folder: Path
    plan: str
    fold: Fold | None = None
    fold_number: int = 0
    seed: int = 0
    recipe: Recipe | AcrRecipe | None = None
    parent: Cell | None = None
    finished: Path | None = None
    turn: int = 0
    """Its place among the cells that build on no other, whichever models a machine has."""

    def __str__(self) -> str:
        return f"{self.row.name}, {self.folder.name.replace('-', ' ')}"

    @property
    def refines(self) -> bool:
        return isinstance(self.recipe, AcrRecipe)

    @property
    def lineage(self) -> list[Cell]:
        """The cells that it builds on, then itself."""
        return [*(self.parent.lineage if self.parent else []), self]

    @property
    def scores_fold(self) -> bool:
        """A finished model may have trained on any fold, and so may what builds on it."""
        return bool(self.fold and self.fold.scored) and not self.lineage[0].finished

    @property
    def start(self) -> Path | None:
        return self.parent.model_folder if self.parent else self.finished

    @property
    def model_folder(self) -> Path:
        return self.start if self.start and not self.recipe else self.folder / "model"

    def card(self) -> Card:
        if not (self.row.like and self.parent):
            return read_card(self.model_folder)
        values, changes = self.parent.card().model_dump(), dict(self.row.changes)
        if "sampling" in changes:
            changes["wiring"] = {"sampling": changes.pop("sampling")}
        return validated(Card, merged(values, changes), f"The row '{self.row.name}'")

    def model(self) -> Model:
        return Model(self.model_folder, self.card())

    def result(self, folder: Path | None = None) -> Result | None:
        """From its own folder, or another machine's. One made under another plan is refused."""
        if not (path := (folder or self.folder) / RESULT_FILE).exists():
            return None
        try:
            result = Result.model_validate_json(path.read_bytes())
        except ValidationError:
            raise InputError(f"{path} is damaged. Delete it to score that cell again.") from None
        if result.plan != self.plan:
            raise InputError(
                f"{path.parent} was made with other photos, settings, budget or models. Choose"
                " another output folder, or delete that cell to run it again."
            )
        return result


@dataclass(frozen=True)
class Design:
    """A study, checked against its files. `absent` rows lack an optional model."""

    study: Study
    photos: Photos
    classes: Classes
    cells: list[Cell]
    absent: list[Row]


def design_study(
    study: Study, photos: Photos, classes: Classes, home: Path, root: Path, output: Path
) -> Design:
    """Recipe files are in `home`, the study file's folder, and finished models in `root`."""
    by_row: dict[str, list[Cell]] = {}
    turns = 0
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
        by_row[row.name] = [
            _planned(cell, classes, photos.digest(photos.holdout)) for cell in cells
        ]
    absent = [row for row in study.rows if not by_row[row.name]]
    if len(absent) == len(study.rows):
        raise InputError(f"None of the study's models is under {root}. Import one, or give --root.")
    return Design(study, photos, classes, [c for some in by_row.values() for c in some], absent)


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
        parts = map(photos.digest, (fold.train, fold.val, fold.scored))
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
        or (card and card.wiring.kind == "diffusion"),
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
        replace(one, row=row, folder=blank.folder / one.folder.name, recipe=None, parent=one)
        for one in parents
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
    seen = set(model.card.trained_on.split())
    if count := sum(photos.digests[s.path][:DIGEST_LENGTH] in seen for s in photos.holdout):
        raise InputError(
            f"The model of '{row.name}' trained on {count} of the hold-out's photos, so it can't"
            " be scored there."
        )
    return model.digest
