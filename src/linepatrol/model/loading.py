"""A model folder, ready to detect."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast, overload

from linepatrol.core.boxes import Detections, Origin, Pixels
from linepatrol.core.errors import InputError, ThermalFrameError, check_range
from linepatrol.core.parallel import in_parallel
from linepatrol.inference.devices import Accelerated, offered_device
from linepatrol.inference.engine import Engine
from linepatrol.inference.network import Detector, Runner
from linepatrol.inference.platt import Calibrated
from linepatrol.inference.refining import Refined
from linepatrol.model.architecture import Combined, Examples, Fusion, Ultralytics
from linepatrol.model.assembly import OwnLooks, build_detector
from linepatrol.model.card import FOR_GPUS, WEIGHTS_FILE, Card, read_card, read_graph
from linepatrol.model.combining import CombinedDetector
from linepatrol.model.fusion import Fused, Member, fused_card
from linepatrol.model.ultralytics import Imported
from linepatrol.photos.files import REASONS, Problem
from linepatrol.photos.photo import Photo, Source

DEFAULT = "default"
Place = str | os.PathLike[str]


class Model:
    """The model in `folder`. `detector` gives every score; `detect` applies the thresholds.

    `card` stands in for the folder's own, and `members` for its subfolders. `engine` runs the
    graphs; by default that is a GPU, if one passes a check, and else the processor.
    """

    def __init__(
        self,
        folder: Path,
        card: Card | None = None,
        members: Sequence["Model"] = (),
        engine: Callable[[bytes, Path], Runner] | None = None,
    ) -> None:
        self.folder, self.card = folder, card or read_card(folder)
        self.classes, self.members = self.card.roles, members
        if isinstance(self.card.architecture, Fusion | Combined) and not members:
            self.members = [
                Model(folder / n, engine=engine) for n in self.card.architecture.members
            ]
        roles = (role for role in self.card.graphs if not role.endswith(FOR_GPUS))
        graphs = {role: self._runner(role, engine) for role in roles}
        self.detector = unrefined = self._unrefined(graphs)
        self.looks = unrefined if isinstance(unrefined, OwnLooks) else None
        """Its network and how it takes views, unless it is imported or has members."""
        if self.card.curves:
            self.detector = Calibrated(self.detector, self.card.curves)
        if self.card.refining:
            self.detector = Refined(self.detector, graphs["refiner"], self.card.refining)

    def _runner(self, role: str, engine: Callable[[bytes, Path], Runner] | None) -> Runner:
        stated = self.card.graphs[role]
        runner = (engine or Engine)(read_graph(self.folder, stated), self.folder / stated.file)
        if engine or not (device := offered_device()):
            return runner
        twin = self.card.graphs.get(role + FOR_GPUS, stated)
        return Accelerated(device, partial(read_graph, self.folder, twin), runner)

    def _unrefined(self, graphs: dict[str, Runner]) -> Detector:
        architecture, looks, thresholds = (
            self.card.architecture,
            self.card.looks,
            self.card.raw_thresholds,
        )
        if isinstance(architecture, Fusion):
            members = [
                Member(m.detector, self.classes.matching(m.classes), m.card.thresholds)
                for m in self.members
            ]
            return Fused(members, thresholds)
        if isinstance(architecture, Combined):
            pairs = zip(self.members, architecture.members.values(), strict=True)
            return CombinedDetector(
                [(m.detector, {m.classes.resolve(n) or n: n for n in names}) for m, names in pairs]
            )
        if isinstance(architecture, Ultralytics):
            return Imported(graphs["detector"], architecture)
        if isinstance(architecture, Examples):
            raise InputError(
                f"{self.folder} is a saved search, which needs a survey to search. Only `inspect`"
                " takes it."
            )
        assert looks
        least = min((thresholds[name] for name in self.classes.parents), default=1.0)
        return build_detector(architecture, graphs, self.classes, looks, least)

    @property
    def singles(self) -> list["Model"]:
        """The models that it is made of, or itself."""
        return [single for member in self.members for single in member.singles] or [self]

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
        parts = [self.card.identity, *(member.digest for member in self.members)]
        return hashlib.sha256("".join(parts).encode()).hexdigest()

    @overload
    def detect(self, photo: Photo | Source, min_score: float | None = None) -> Detections: ...  # type: ignore[overload-overlap]
    @overload
    def detect(
        self, photo: Sequence[Photo | Source], min_score: float | None = None
    ) -> list[Detections]: ...
    def detect(
        self, photo: Photo | Source | Sequence[Photo | Source], min_score: float | None = None
    ) -> Detections | list[Detections]:
        """The strings and defects in a photo, highest score first; or in each of a list of them.

        A photo is a path, a file's bytes, an 8-bit RGB array (not BGR) or a Pillow image.
        `min_score` replaces the model's thresholds. An unreadable file raises `PhotoError`.

        Example:
            for box, score, label in linepatrol.load_model().detect("DJI_0001.JPG"):
                print(label, score, box)
        """
        check_range("min_score", min_score, 0, 1)
        if isinstance(photo, list | tuple | Iterator):
            return list(in_parallel(lambda each: self._detect(each, min_score), photo))
        return self._detect(cast("Photo | Source", photo), min_score)

    def _detect(self, source: Photo | Source, min_score: float | None) -> Detections:
        photo = source if isinstance(source, Photo) else Photo(source)
        if photo.thermal:
            raise ThermalFrameError(photo.name, REASONS[Problem.THERMAL])
        origin = Origin(partial(_pixels, photo.source), self.classes.names)
        detections = replace(self.detector(photo), origin=origin)
        if min_score is None:
            return detections.above(self.card.thresholds)
        return detections[detections.scores >= min_score]

    def copy_files(self, to: Path) -> None:
        """Copy all that the model needs but its card into the folder `to`."""
        to.mkdir(exist_ok=True)
        for stated in self.card.graphs.values():
            shutil.copyfile(self.folder / stated.file, to / stated.file)
        if isinstance(self.card.architecture, Fusion | Combined):
            for name, member in zip(self.card.architecture.members, self.members, strict=True):
                member.copy_files(to / name)
                member.card.write(to / name)
        elif (self.folder / WEIGHTS_FILE).exists():
            shutil.copyfile(self.folder / WEIGHTS_FILE, to / WEIGHTS_FILE)


def _pixels(source: Source) -> Pixels:
    return Photo(source).level(1)[0]


def model_folder(model: Place) -> Path:
    return Path(__file__).with_name(DEFAULT) if model == DEFAULT else Path(model)


def load_model(model: Place | Sequence[Place] = DEFAULT) -> Model:
    """The model that ships in the package, or the one in a folder. Several are fused.

    Example:
        detections = linepatrol.load_model("my-model").detect("DJI_0001.JPG")
    """
    places = [model] if isinstance(model, str | os.PathLike) else model or [DEFAULT]
    first, *others = models = [Model(model_folder(place)) for place in places]
    return Model(first.folder, fused_card([m.card for m in models]), models) if others else first
