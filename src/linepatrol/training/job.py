"""What to train, and taking a folder to train it in."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from linepatrol.core.classes import Classes
from linepatrol.core.errors import InputError
from linepatrol.core.folders import claim_folder, draft_of
from linepatrol.datasets.sample import Dataset
from linepatrol.model.card import CARD_FILE, Card, Stage, read_card
from linepatrol.nets.hardware import Hardware
from linepatrol.recipes.schema import AcrRecipe, Recipe
from linepatrol.training.checkpoint import Record
from linepatrol.training.preparing.data import TrainingData
from linepatrol.training.preparing.lesson import Kept

CHECKPOINT_FILE = "checkpoint.safetensors"
LOCK_FILE = "train.lock"
PREVIEW_FILE = "preview.html"


class Pause(Exception):
    """Raised by `on_progress` to stop a run with nothing lost."""


@dataclass(frozen=True)
class Job:
    """Training ends with the first budget that runs out."""

    datasets: Sequence[Dataset]
    classes: Classes
    recipe: Recipe | AcrRecipe
    minutes: float = math.inf
    epochs: float = math.inf
    views: float = math.inf
    seed: int = 0
    shares: Sequence[float] = ()
    start: Path | None = None
    teacher: Path | None = None
    parent: Path | None = None
    """The model that `start` is a member of, if any."""
    kept: Kept | None = None

    def __post_init__(self) -> None:
        """The stem, activations and traits are the starting model's, whatever the recipe says."""
        if self.start and isinstance(recipe := self.recipe, Recipe):
            theirs = read_card(self.start).recipe.get("net", {})
            own = {key: theirs.get(key, False) for key in ("conv_stem", "hardswish")}
            if recipe.net.axes and theirs.get("axes"):
                own["traits"] = theirs.get("traits", False)
            suited = recipe.model_copy(update={"net": recipe.net.model_copy(update=own)})
            object.__setattr__(self, "recipe", suited)

    @property
    def ancestor(self) -> Card | None:
        """The model whose photos and limits the new one inherits."""
        return read_card(folder) if (folder := self.parent or self.start) else None

    def plan(self, data: TrainingData) -> dict[str, str]:
        """A digest of each thing that must stay the same for a run to resume."""
        parts = {
            "photos or labels": [
                data.digests,
                [round(weight, 12) for weight in data.weights],
                [list(s.truth.objects) for s in data.train],
            ],
            "classes": self.classes,
            "recipe": self.recipe.model_dump(exclude_defaults=True),
            "budget": [float(amount) for amount in (self.minutes, self.epochs, self.views)],
            "seed": self.seed,
            "starting model": self.start and read_card(self.start).graphs,
        }
        if self.kept:
            parts["kept classes"] = (self.kept.parent.digest, self.kept.names)
        if self.teacher:
            parts["teacher"] = read_card(self.teacher).graphs
        return {part: hashlib.sha256(repr(x).encode()).hexdigest() for part, x in parts.items()}

    def stage(self, data: TrainingData, record: Record, hardware: Hardware) -> Stage:
        return Stage(
            data=data.sources,
            steps=record.step,
            minutes=round(record.seconds / 60, 1),
            seed=self.seed,
            hardware=str(hardware),
        )


def claim(folder: Path) -> None:
    if (folder / CARD_FILE).exists():
        raise InputError(
            f"{folder} already holds a finished model. Choose another folder; to train on from"
            f" that model, add `start_from={folder}`."
        )
    half_saved = draft_of(Path(CHECKPOINT_FILE)).name
    claim_folder(folder, CHECKPOINT_FILE, harmless=(LOCK_FILE, half_saved, PREVIEW_FILE))


@contextmanager
def training_in(folder: Path) -> Iterator[Path]:
    """Gives the checkpoint's path, and removes the checkpoint once the model is finished."""
    claim(folder)
    checkpoint = folder / CHECKPOINT_FILE
    try:
        with FileLock(folder / LOCK_FILE, timeout=0):
            yield checkpoint
    except Timeout:
        raise InputError(f"Another linepatrol is training in {folder}.") from None
    checkpoint.unlink()
    (folder / LOCK_FILE).unlink(missing_ok=True)
