"""What the program has seen. Observations are only added, and are named by their content."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Box, Detections, Size, hosts, iou
from linepatrol.survey.record.searches import Lookalikes

SAME_SPOT = 0.3
"""The IoU at which another model's box of the same label is taken for the same place."""
FAINT = "faint"
"""The flaw of a string that scores under the model's threshold."""
Points = list[list[float]]
Point = tuple[float, float]


def key_of(*content: object) -> str:
    """A name that is the same in every survey that has this content."""
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:20]


class ModelBox(NamedTuple):
    """One detection. A defect that reaches its threshold has a `spot`, which is that one's key.

    A string has `certain`: whether it is surely one more than the photo's others. Its `flaw` is
    why it can't be judged, and its `axis` has its path, its discs' width and their centres. The
    stretches that are `hidden` run between shares of that axis, and each has its `DiscState`. It
    `is_unmeasured` if the model is not known to find damage on its `kind`.
    """

    label: str
    score: float
    box: Box
    axis: tuple[Points, float, Points | None] | None = None
    discs: int | None = None
    disc: int | None = None
    flaw: str | None = None
    certain: bool | None = None
    spot: str | None = None
    kind: str = ""
    hidden: Sequence[tuple[float, float, str]] = ()
    is_unmeasured: bool = False

    @property
    def is_string(self) -> bool:
        return self.certain is not None

    @property
    def is_reported_string(self) -> bool:
        return self.is_string and self.flaw != FAINT


class Look(NamedTuple):
    """What one model saw in a photo. `strings` is None if it has no class for them."""

    strings: int | None
    flaw: str | None
    boxes: list[ModelBox]

    def hosts(self, boxes: Sequence[Box]) -> list[int | None]:
        """For each box, the index in `self.boxes` of the reported string that it is on."""
        strings = [i for i, box in enumerate(self.boxes) if box.is_reported_string]
        if not strings:
            return [None] * len(boxes)
        parts = Detections.of(boxes, [""] * len(boxes))
        on = hosts(parts, as_detections([self.boxes[i] for i in strings]))
        return [strings[i] if i >= 0 else None for i in on.tolist()]


class Spot(NamedTuple):
    """A label at a place in one photo, as it was first seen or drawn. It outlasts models.

    `id` is its number in one survey, and `photo` a digest. `observed` is when its run began.
    """

    id: int
    key: str
    photo: str
    label: str
    box: Box
    observed: str


class LocatedString(NamedTuple):
    """A string in space. Only those of one `batch` that are `counted` are surely distinct.

    `height` is in metres above the take-off point, and `bearing` is from the tower's middle.
    `reach` leads from its middle to its line end, in metres east, north and up; unless it
    `is_oriented`, that may be its tower end. One of a double is `beside` their middle by so much.
    Its `centre` is in the metres of a `Camera`.
    """

    key: str
    batch: str
    counted: bool
    discs: int | None
    latitude: float | None = None
    longitude: float | None = None
    height: float | None = None
    bearing: float | None = None
    reach: tuple[float, float, float] | None = None
    name: str = ""
    is_oriented: bool = False
    beside: Point = (0, 0)
    centre: tuple[float, float, float] | None = None


class OnDisc(NamedTuple):
    """A spot is `along` a string, from 0 at the tower end to 1. So many `views` show its place.

    That `is_exact` if its photo counts the string's discs.
    """

    string: str | None
    disc: int | None = None
    along: float | None = None
    views: int | None = None
    is_exact: bool = False


class Lining(NamedTuple):
    """`marks` are where, along a string, points lie that are evenly spaced between two pixels.

    Unless it `is_lined_up`, they say only which way the string runs.
    """

    ends: tuple[Point, Point]
    marks: list[float]
    is_lined_up: bool = True


class Doubt(NamedTuple):
    """A spot's `score`, once fused with these other `photos`, is under the model's threshold."""

    score: float
    photos: list[str]


class Camera(NamedTuple):
    """`pose` is as `geometry.cameras` has it, from the middle of the tower of that `batch`.

    Unless it `is_held` by the strings that it shows, it is only where its tags put it. Unless it
    `is_from_take_off`, its height says nothing to a lineman.
    """

    batch: str
    pose: list[float]
    size: Size
    is_held: bool
    is_from_take_off: bool


class Placing(NamedTuple):
    """Where matching has put one photo's boxes. Strings go by their index in the standing look.

    Other views make the `strays` a piece of a string, or nothing. `spots` have a place that was
    fixed for them; any other spot has its place from the `linings`. `lacks` is why it has none.
    """

    strings: dict[int, str]
    strays: list[int]
    spots: dict[str, OnDisc]
    linings: Mapping[int, Lining] = {}
    doubts: Mapping[str, Doubt] = {}
    lacks: str = ""
    camera: Camera | None = None


UNPLACED = Placing({}, [], {})


class Link(NamedTuple):
    """Matching's proposal that two spots are one defect, or else that they are on one string."""

    is_defect: bool
    a: str
    b: str


@dataclass(frozen=True)
class PhotoFacts:
    """A photo of the survey named `flight`, with its `looks` by model. That of `run` stands.

    `day` is when it was taken, or with no time, inspected. `doubt` is why its tower may be wrong.
    """

    id: int
    digest: str
    flight: str
    day: date
    taken: datetime | None
    latitude: float | None
    longitude: float | None
    tower_id: int | None
    doubt: str | None
    has_zoom_twin: bool
    is_matched: bool
    run: str
    looks: Mapping[str, Look]
    placing: Placing
    spots: Sequence[Spot]
    lookalikes: Sequence[Lookalikes] = ()

    @property
    def look(self) -> Look:
        return self.looks[self.run]


def spot_key(photo: str, label: str, box: Box) -> str:
    return key_of(photo, label, *(round(edge * 10) for edge in box))


def spots_for(photo: str, defects: Detections, known: Sequence[Spot]) -> list[str]:
    """The key of each defect's spot: a known one of its label at its place, or else a new one."""
    overlap = iou(defects.boxes, np.array([spot.box for spot in known]).reshape(-1, 4))
    chosen: dict[int, str] = {}
    for i, j in np.column_stack(np.unravel_index(np.argsort(-overlap, None), overlap.shape)):
        is_alike = overlap[i, j] >= SAME_SPOT and known[j].label == defects.labels[i]
        if is_alike and known[j].key not in chosen.values():
            chosen.setdefault(int(i), known[j].key)
    return [
        chosen.get(i) or spot_key(photo, label, box) for i, (box, _, label) in enumerate(defects)
    ]


def as_boxes(detections: Detections) -> list[ModelBox]:
    boxes = []
    for i, (box, score, label) in enumerate(detections):
        discs, disc = int(detections.discs[i]) or None, int(detections.disc[i]) or None
        traced = None
        if (axis := detections.axes[i]) is not None:
            centres = None if axis.discs is None else axis.discs.round(1).tolist()
            traced = axis.path.round(1).tolist(), axis.width, centres
        boxes.append(ModelBox(label, score, box, traced, discs, disc, kind=str(detections.kind[i])))
    return boxes


def as_detections(boxes: Sequence[ModelBox]) -> Detections:
    labels, scores = [box.label for box in boxes], [box.score for box in boxes]
    return replace(
        Detections.of([box.box for box in boxes], labels, scores),
        discs=np.array([box.discs or 0 for box in boxes], np.intp),
        disc=np.array([box.disc or 0 for box in boxes], np.intp),
        kind=np.array([box.kind for box in boxes], np.str_),
    ).with_axes([Axis.of(*box.axis) if box.axis else None for box in boxes])
