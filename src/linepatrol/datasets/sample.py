"""A labelled photo, and a set of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from linepatrol.core.boxes import Detections, Size
from linepatrol.core.classes import Classes
from linepatrol.photos.photo import Photo


@dataclass(frozen=True)
class Truth:
    """True boxes. `ignored` ones are neither targets nor false alarms.

    `labelled` names the classes whose every instance is boxed: for any other class, the lack of a
    box says nothing. `absent` boxes are known not to be what they say, as a rejected finding is.
    """

    objects: Detections
    ignored: Detections = field(default_factory=Detections.of)
    labelled: frozenset[str] = frozenset()
    absent: Detections = field(default_factory=Detections.of)

    @property
    def partly_labelled(self) -> set[str]:
        """The classes that are known only inside their true and `absent` boxes."""
        return {*self.objects.labels.tolist(), *self.absent.labels.tolist()} - self.labelled

    def mapped(self, change: Callable[[Detections], Detections]) -> Truth:
        """With the same `change` to each kind of box."""
        return Truth(change(self.objects), change(self.ignored), self.labelled, change(self.absent))


@dataclass(frozen=True)
class Sample:
    """A photo's file, upright size and labels.

    `no_other_defects` vouches for all kinds of defect, even those that its set has no name for.
    """

    path: Path
    size: Size
    truth: Truth
    no_other_defects: bool = False
    group: str = ""
    """Shared by photos of one scene or object, which no split should part."""
    rendered: bool = False
    """Whether `data render` made it. Such a photo trains, and never validates."""
    mistakes: Detections = field(default_factory=Detections.of)
    """A model's false alarms in it, which training dwells on."""
    known_origin: str = field(default="", compare=False)

    @property
    def origin(self) -> str:
        """As `Photo.origin`. Loading a set notes it, so that no file is read again for it."""
        return self.known_origin or Photo(self.path).origin

    def in_terms_of(self, classes: Classes) -> Sample:
        """The same sample under the names of `classes`; other labels are left out."""

        def renamed(detections: Detections) -> Detections:
            labels = set(detections.labels.tolist())
            return detections.renamed({old: new for old in labels if (new := classes.resolve(old))})

        labelled = {name for label in self.truth.labelled if (name := classes.resolve(label))}
        labelled.update(classes.defects if self.no_other_defects else ())
        truth = replace(self.truth.mapped(renamed), labelled=frozenset(labelled))
        return replace(self, truth=truth)


class Fault(str):
    """A warning that also knows which file it is about."""

    file: Path

    @classmethod
    def at(cls, file: Path, text: str) -> Fault:
        fault = cls(text)
        fault.file = file
        return fault


@dataclass(frozen=True)
class CocoIds:
    """What the ids in one COCO file stand for."""

    images: dict[str, Path]
    categories: dict[str, str]


@dataclass
class Dataset:
    """Samples by split. The split "" holds those that the set puts in none."""

    name: str
    licence: str = "not stated"
    splits: dict[str, list[Sample]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    coco_ids: list[CocoIds] = field(default_factory=list)
    folder: Path = Path()
    is_grouped: bool = False
    """Whether its photos have been searched for leaks."""
    training_beside: list[Sample] = field(default_factory=list)
    """If only one split's folder was loaded: the set's training photos, which it may leak from."""
    classes: Classes | None = None
    """What its labels mean, if it says so itself, as a survey does."""

    @property
    def samples(self) -> list[Sample]:
        return [sample for split in self.splits.values() for sample in split]

    @property
    def labels(self) -> list[str]:
        """The names of the classes that have a box, sorted."""
        return sorted({name for s in self.samples for name in s.truth.objects.labels.tolist()})

    @property
    def declared(self) -> list[str]:
        """The names of all its classes, sorted, with those that have no box."""
        truths = [sample.truth for sample in self.samples]
        return sorted(
            {n for truth in truths for n in (*truth.labelled, *truth.ignored.labels.tolist())}
        )

    @property
    def leaked(self) -> set[Path]:
        """The validation and test photos whose group reaches training."""
        training = (*self.splits.get("train", []), *self.splits.get("", []), *self.training_beside)
        trained = {sample.group for sample in training} - {""}
        held = (s for split in ("val", "test") for s in self.splits.get(split, []))
        return {sample.path for sample in held if sample.group in trained}
