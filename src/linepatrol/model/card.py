"""`model.json`: what a model is, how to run it, what it has seen and how well it did."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, PrivateAttr, model_validator

from linepatrol.core.boxes import KINDS
from linepatrol.core.classes import Classes, ClassSpec
from linepatrol.core.errors import InputError
from linepatrol.core.folders import replacing
from linepatrol.core.settings import Settings, validated
from linepatrol.inference.platt import PlattScaler
from linepatrol.model.architecture import (
    Architecture,
    Combined,
    Dense,
    Examples,
    Fusion,
    Name,
    Ultralytics,
)
from linepatrol.model.migration import earlier_identity, migrated
from linepatrol.recipes.schema import Looks, Refining, Share

FORMAT = 5
CARD_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
DIGEST_LENGTH = 12
FOR_GPUS = "-gpu"
"""Ends the role of an INT8 graph's twin, which computes in 32 bits."""
_ROLES = {
    "dense": ["detector"],
    "strips": ["detector"],
    "ultralytics": ["detector"],
    "fusion": [],
    "combined": [],
    "examples": [],
}


class ModelClass(ClassSpec):
    threshold: float = Field(ge=0, le=1)


class Graph(Settings):
    file: Name
    sha256: str
    classes: list[str]
    """In the order of its scores; empty for a graph that gives none."""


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


class Evidence(Settings):
    """How many of one `defect` on one `kind` of insulator it found, in real photos of one set.

    It has not trained on them. The thresholds are those that it had when they were counted.
    """

    kind: str
    defect: str
    data: str
    defects: int = Field(gt=0)
    found: int = Field(ge=0)


class Card(Settings):
    """A model's card. `migration` brings those of earlier formats up to this one."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    format: int = FORMAT
    name: str
    classes: dict[str, ModelClass]
    looks: Looks | None
    graphs: dict[str, Graph]
    recipe: dict[str, Any]
    training: list[Stage]
    agreement: Agreement | None
    measured: list[Measured]
    limits: list[str]
    trained_on: str
    """The start of each training photo's SHA-256, separated by spaces."""
    architecture: Architecture = Field(Dense(), discriminator="kind", alias="wiring")
    refining: Refining | None = None
    parameters: int | None = None
    trained_elsewhere: bool = False
    """Whether some of its training photos are unknown."""
    tuned_on: str = ""
    """As `trained_on`, for the photos that chose its weights and thresholds."""
    curves: dict[str, PlattScaler] = Field({})
    """What turns each class's scores into chances. Thresholds are chances too."""
    catches: list[Annotated[list[Share], Field(min_length=1)]] = Field([])
    """The best score on each true defect of each calibration photo."""
    int8: bool = False
    unfitted: list[str] = Field([])
    """The classes whose thresholds rest on no data."""
    evidence: list[Evidence] = Field([])
    _known_as: dict[str, str] = PrivateAttr({})
    """A migrated card's `identity` before the migration, for as long as it is unchanged."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        needed = _ROLES.get(self.architecture.kind, ["encoder", "decoder"])
        for role in [*needed, *(["refiner"] if self.refining else [])]:
            if role not in self.graphs:
                raise ValueError(f"graphs has no {role}")
        if self.looks is None and not isinstance(
            self.architecture, Ultralytics | Fusion | Combined | Examples
        ):
            raise ValueError("looks is missing")
        if sorted(outputs := self._order) != sorted(self.classes):
            raise ValueError(f"classes must be the detector's {len(outputs)} classes, {outputs}")
        if unknown := self.curves.keys() - self.classes.keys():
            raise ValueError(f"curves has {min(unknown)}, which is no class")
        if isinstance(self.architecture, Combined):
            reported = sorted(
                name for names in self.architecture.members.values() for name in names
            )
            if reported != sorted(self.classes):
                raise ValueError("each class must be reported by exactly one member")
        _ = self.roles
        return self

    @property
    def _order(self) -> list[str]:
        if isinstance(self.architecture, Fusion | Combined | Examples):
            return list(self.classes)
        if isinstance(self.architecture, Ultralytics):
            return list(dict.fromkeys(filter(None, self.architecture.outputs)))
        return self.graphs[_ROLES.get(self.architecture.kind, ["decoder"])[0]].classes

    @property
    def roles(self) -> Classes:
        specs = {name: self.classes[name] for name in self._order}
        plain = {name: spec.model_dump(exclude={"threshold"}) for name, spec in specs.items()}
        return Classes.model_validate(plain)

    @property
    def thresholds(self) -> dict[str, float]:
        return {name: spec.threshold for name, spec in self.classes.items()}

    @property
    def raw_thresholds(self) -> dict[str, float]:
        """On the scale of the network's own scores."""
        raw = {name: float(c.inverse(self.thresholds[name])) for name, c in self.curves.items()}
        return self.thresholds | raw

    @property
    def all_limits(self) -> list[str]:
        """`limits`, and a sentence for each threshold that is not fitted."""
        advice = "is not fitted. `linepatrol model calibrate` fits it."
        return [*self.limits, *(f"Its threshold for {name} {advice}" for name in self.unfitted)]

    @property
    def pairs(self) -> dict[tuple[str, str], list[Evidence]]:
        """The evidence for each kind of insulator and each defect that is looked for on one.

        A pair with none is unmeasured: it may be reported, but its absence shows nothing.
        """
        roles = self.roles
        return {
            (kind, defect): [x for x in self.evidence if (x.kind, x.defect) == (kind, defect)]
            for kind in KINDS
            for defect in roles.parts
            if defect in roles.defects
        }

    @property
    def identity(self) -> str:
        """All that it says which can change a result."""
        fields = {"graphs", "classes", "looks", "architecture", "refining", "curves"}
        identity = self.model_dump_json(include=fields)
        return self._known_as.get(identity, identity)

    def write(self, folder: Path) -> None:
        current = self.model_copy(update={"format": FORMAT})
        with replacing(folder / CARD_FILE) as draft:
            draft.write_text(current.model_dump_json(indent=2) + "\n", encoding="utf-8")


def with_thresholds(classes: Classes, thresholds: Mapping[str, float]) -> dict[str, ModelClass]:
    return {
        name: ModelClass(**spec.model_dump(), threshold=thresholds[name])
        for name, spec in classes.root.items()
    }


def digests(known: str, more: Iterable[str]) -> str:
    """A card's list of photos, `known`, with `more` added."""
    return " ".join(sorted({*known.split(), *(digest[:DIGEST_LENGTH] for digest in more)}))


def write_graph(folder: Path, role: str, graph: bytes, classes: list[str]) -> Graph:
    stated = Graph(file=f"{role}.onnx", sha256=hashlib.sha256(graph).hexdigest(), classes=classes)
    (folder / stated.file).write_bytes(graph)
    return stated


def read_graph(folder: Path, stated: Graph) -> bytes:
    path = folder / stated.file
    try:
        graph = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if hashlib.sha256(graph).hexdigest() != stated.sha256:
        raise InputError(f"{path} is damaged or from another model. Copy the folder again.")
    return graph


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    if folder.suffix.lower() in (".pt", ".onnx") and not folder.is_dir():
        raise InputError(f"{folder} is not a model folder. `linepatrol model import` makes one.")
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
        case {"format": int(version)} if version < FORMAT:
            card = validated(Card, migrated(values), path)
            if version < 4:
                fields, unused = earlier_identity(card.model_dump())
                earlier = card.model_dump_json(include=fields, exclude=unused)
                card._known_as = {card.identity: earlier}
            return card
    return validated(Card, values, path)
