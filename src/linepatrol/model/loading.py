"""A model folder, ready to detect."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from linepatrol.core.boxes import Detections, Pixels
from linepatrol.core.errors import InputError, ThermalFrameError
from linepatrol.inference.engine import Engine
from linepatrol.inference.network import Detector, Runner
from linepatrol.inference.platt import Calibrated
from linepatrol.inference.refining import Refined
from linepatrol.model.architecture import Dense, Fusion, Ultralytics
from linepatrol.model.assembly import OwnLooks, wire
from linepatrol.model.card import WEIGHTS_FILE, Card, read_card, read_graph
from linepatrol.model.fusion import Fused, Member, fused_card
from linepatrol.model.ultralytics import Imported
from linepatrol.photos.files import REASONS, Problem
from linepatrol.photos.photo import Photo

DEFAULT = "default"
Place = str | os.PathLike[str]


class Model:
    """The model in `folder`. `detector` gives every score; `detect` applies the thresholds.

    `card` stands in for the folder's own, and `members` for the subfolders of a fusion.
    """

    def __init__(
        self,
        folder: Path,
        card: Card | None = None,
        members: Sequence["Model"] = (),
        engine: Callable[[bytes, Path], Runner] = Engine,
    ) -> None:
        self.folder, self.card = folder, card or read_card(folder)
        self.classes, self.members = self.card.roles, members
        if isinstance(self.card.wiring, Fusion) and not members:
            self.members = [Model(folder / n, engine=engine) for n in self.card.wiring.members]
        graphs = {
            role: engine(read_graph(folder, stated), folder / stated.file)
            for role, stated in self.card.graphs.items()
        }
        self.detector = unrefined = self._unrefined(graphs)
        self.looks = unrefined if isinstance(unrefined, OwnLooks) else None
        """Its network and how it takes views, unless it is imported or fused."""
        if self.card.curves:
            self.detector = Calibrated(self.detector, self.card.curves)
        if self.card.refining:
            self.detector = Refined(self.detector, graphs["refiner"], self.card.refining)

    def _unrefined(self, graphs: dict[str, Runner]) -> Detector:
        wiring, looks, thresholds = self.card.wiring, self.card.looks, self.card.raw_thresholds
        if isinstance(wiring, Fusion):
            members = [
                Member(m.detector, self.classes.matching(m.classes), m.card.thresholds)
                for m in self.members
            ]
            return Fused(members, thresholds)
        if isinstance(wiring, Ultralytics):
            return Imported(graphs["detector"], wiring)
        assert looks
        least = min((thresholds[name] for name in self.classes.parents), default=1.0)
        return wire(wiring, graphs, self.classes, looks, least)

    @property
    def singles(self) -> list["Model"]:
        """The models that it fuses, or itself."""
        return [one for member in self.members for one in member.singles] or [self]

    @property
    def places(self) -> list[str]:
        """What to give `load_model` to get it again."""
        if self.members and self.members[0].folder == self.folder:
            return [place for member in self.members for place in member.places]
        return [DEFAULT if self.folder == model_folder(DEFAULT) else str(self.folder.resolve())]

    @property
    def has_weights(self) -> bool:
        return self.looks is not None and (self.folder / WEIGHTS_FILE).exists()

    @property
    def digest(self) -> str:
        """Changes with anything in the folder that can change a result."""
        # A plain model keeps the digest that its surveys have stored.
        is_plain = self.card.wiring == Dense() and not self.card.refining
        fields = {"graphs", "classes", "looks", *(() if is_plain else ("wiring", "refining"))}
        fields |= {"curves"} if self.card.curves else set()
        unused = {} if self.card.looks and self.card.looks.half_turn else {"looks": {"half_turn"}}
        own = self.card.model_dump_json(include=fields, exclude=unused)
        parts = [own, *(member.digest for member in self.members)]
        return hashlib.sha256("".join(parts).encode()).hexdigest()

    def detect(self, photo: Photo | Place | Pixels, min_score: float | None = None) -> Detections:
        """The strings and defects in a photo, file or RGB array, highest score first.

        `min_score` replaces the model's thresholds. An unreadable file raises `PhotoError`.
        """
        if min_score is not None and not 0 <= min_score <= 1:
            raise InputError("min_score must be from 0 to 1.")
        photo = photo if isinstance(photo, Photo) else Photo(photo)
        if photo.thermal:
            raise ThermalFrameError(photo.name, REASONS[Problem.THERMAL])
        found = self.detector(photo)
        if min_score is None:
            return found.above(self.card.thresholds)
        return found[found.scores >= min_score]

    def copy_files(self, to: Path) -> None:
        """Copy all that the model needs but its card into the folder `to`."""
        to.mkdir(exist_ok=True)
        for stated in self.card.graphs.values():
            shutil.copyfile(self.folder / stated.file, to / stated.file)
        if isinstance(self.card.wiring, Fusion):
            for name, member in zip(self.card.wiring.members, self.members, strict=True):
                member.copy_files(to / name)
                member.card.write(to / name)
        elif (self.folder / WEIGHTS_FILE).exists():
            shutil.copyfile(self.folder / WEIGHTS_FILE, to / WEIGHTS_FILE)


def model_folder(model: Place) -> Path:
    return Path(__file__).with_name(DEFAULT) if model == DEFAULT else Path(model)


def load_model(model: Place | Sequence[Place] = DEFAULT) -> Model:
    """The model that ships in the package, or the one in a folder. Several are fused."""
    places = [model] if isinstance(model, str | os.PathLike) else model or [DEFAULT]
    first, *others = models = [Model(model_folder(place)) for place in places]
    return Model(first.folder, fused_card([m.card for m in models]), models) if others else first
