"""`model.json`: what a model is, how to run it, what it has seen and how well it did."""

import json
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from linepatrol.errors import InputError
from linepatrol.recipes.classes import Classes, ClassSpec
from linepatrol.recipes.schema import Looks
from linepatrol.recipes.settings import Settings, validated

FORMAT = 1
CARD_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
DIGEST_LENGTH = 12


class ModelClass(ClassSpec):
    threshold: float = Field(ge=0, le=1)


class Graph(Settings):
    file: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    sha256: str
    classes: list[str]
    """In the order of its scores."""


class Source(Settings):
    """A set that the model learnt from."""

    name: str
    licence: str
    credit: str = ""
    photos: int
    boxes: dict[str, int]
    share: float


class Stage(Settings):
    """One run of `train`. A fine-tuned model lists those of its ancestors first."""

    data: list[Source]
    steps: int
    minutes: float
    seed: int
    hardware: str


class Agreement(Settings):
    """The largest differences between the ONNX graph and the torch network."""

    views: int
    score: float
    pixels: float


class Measured(Settings):
    """Scores on one split of one set, under the names that `evaluate --json` uses."""

    data: str
    split: str
    photos: int
    scores: dict[str, float | None]


class Card(Settings):
    format: int = FORMAT
    name: str
    classes: dict[str, ModelClass]
    looks: Looks
    graphs: dict[str, Graph]
    recipe: dict[str, Any]
    training: list[Stage]
    agreement: Agreement
    measured: list[Measured]
    limits: list[str]
    trained_on: str
    """The start of each training photo's SHA-256, separated by spaces."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if "detector" not in self.graphs:
            raise ValueError("graphs has no detector")
        if sorted(outputs := self.graphs["detector"].classes) != sorted(self.classes):
            raise ValueError(f"classes must be the detector's {len(outputs)} classes, {outputs}")
        _ = self.roles
        return self

    @property
    def roles(self) -> Classes:
        specs = {name: self.classes[name] for name in self.graphs["detector"].classes}
        plain = {name: spec.model_dump(exclude={"threshold"}) for name, spec in specs.items()}
        return Classes.model_validate(plain)

    @property
    def thresholds(self) -> dict[str, float]:
        return {name: spec.threshold for name, spec in self.classes.items()}

    def write(self, folder: Path) -> None:
        partial = folder / f"{CARD_FILE}.partial"
        partial.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")
        partial.replace(folder / CARD_FILE)


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    try:
        values = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(
            f"{folder} is not a model folder: {CARD_FILE}: {error.strerror}."
        ) from None
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    match values:
        case {"format": int(version)} if version > FORMAT:
            raise InputError(f"{folder} was made by a newer linepatrol. Upgrade to use it.")
    return validated(Card, values, path)
