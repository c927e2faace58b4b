"""A study's cell, which is one row on one fold with one seed, and what it stores when done."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from linepatrol.core.boxes import Box, Detections
from linepatrol.core.errors import InputError
from linepatrol.core.settings import merged, validated
from linepatrol.model.card import CARD_FILE, Card, read_card
from linepatrol.model.loading import Model
from linepatrol.recipes.schema import AcrRecipe, Recipe
from linepatrol.studies.folds import Fold
from linepatrol.studies.schema import Row

RESULT_FILE = "result.json"


class Result(BaseModel):
    """`found` has every photo's detections, for the parts "fold" and "holdout", and for the
    hold-out under each of the `conditions`. A model without weights has none under an attack.
    """

    plan: str
    thresholds: dict[str, float]
    found: dict[str, list[list[tuple[Box, float, str]]]]

    conditions: list[str] = []

    def detections(self, part: str) -> list[Detections]:
        return [
            Detections.of([d[0] for d in rows], [d[2] for d in rows], [d[1] for d in rows])
            for rows in self.found[part]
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
    def needs_training(self) -> bool:
        return bool(self.recipe) and not (self.model_folder / CARD_FILE).exists()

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
