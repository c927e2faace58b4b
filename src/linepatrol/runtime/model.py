"""A model folder, ready to detect."""

import hashlib
import os
from pathlib import Path

from linepatrol.boxes import Detections, Pixels
from linepatrol.errors import InputError, PhotoError
from linepatrol.photos.photo import Photo
from linepatrol.runtime.card import read_card
from linepatrol.runtime.engine import Engine
from linepatrol.runtime.looks import TwoLooks
from linepatrol.runtime.network import Detector, as_network

DEFAULT = "default"
THERMAL = "a thermal frame; the model is for visible light"


class Model:
    """The model in `folder`. `detector` gives every score; `detect` applies the thresholds."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.card = folder, read_card(folder)
        self.classes = self.card.roles
        stated = self.card.graphs["detector"]
        path = folder / stated.file
        try:
            graph = path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if hashlib.sha256(graph).hexdigest() != stated.sha256:
            raise InputError(f"{path} is damaged or from another model. Copy the folder again.")
        network = as_network(Engine(graph, path), self.classes.names)
        # A string that is reported as seen must have had its second look.
        looks, thresholds = self.card.looks, self.card.thresholds
        lowest = min([looks.zoom_score, *(thresholds[name] for name in self.classes.parents)])
        looks = looks.model_copy(update={"zoom_score": lowest})
        self.detector: Detector = TwoLooks(network, self.classes, looks)

    @property
    def digest(self) -> str:
        """Changes with anything in the folder that can change a result."""
        settings = self.card.model_dump_json(include={"graphs", "classes", "looks"})
        return hashlib.sha256(settings.encode()).hexdigest()

    def detect(
        self, photo: Photo | str | os.PathLike[str] | Pixels, min_score: float | None = None
    ) -> Detections:
        """The strings and defects in a photo, file or RGB array, highest score first.

        `min_score` replaces the model's thresholds. An unreadable file raises `PhotoError`.
        """
        if min_score is not None and not 0 <= min_score <= 1:
            raise InputError("min_score must be from 0 to 1.")
        photo = photo if isinstance(photo, Photo) else Photo(photo)
        if photo.thermal:
            raise PhotoError(photo.name, THERMAL)
        found = self.detector(photo)
        if min_score is None:
            return found.above(self.card.thresholds)
        return found[found.scores >= min_score]


def model_folder(model: str | os.PathLike[str]) -> Path:
    return Path(__file__).with_name(DEFAULT) if model == DEFAULT else Path(model)


def load_model(model: str | os.PathLike[str] = DEFAULT) -> Model:
    """The model that ships in the package, or the one in a folder that `train` wrote."""
    return Model(model_folder(model))
