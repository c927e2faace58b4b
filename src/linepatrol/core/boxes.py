"""`Detections` and box arithmetic. Boxes are (x1, y1, x2, y2) in pixels of the upright photo."""

from __future__ import annotations

import io
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linepatrol.core.axes import Axis
from linepatrol.core.errors import InputError

if TYPE_CHECKING:
    import supervision
    from PIL import Image

Box = tuple[float, float, float, float]
Size = tuple[int, int]
"""Width and height in pixels."""
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
"""8-bit RGB, shaped (height, width, 3)."""
KINDS = ("disc", "composite", "pin")
"""Of insulator: a string of cap-and-pin discs, a composite long rod, and a pin or post."""

NOTEBOOK_SIDE = 1280


@dataclass(frozen=True)
class Origin:
    """Where `Model.detect` made some detections: how to get the photo, and the model's classes."""

    pixels: Callable[[], Pixels]
    names: Sequence[str]


@dataclass(frozen=True, eq=False)
class Detections:
    """Boxes (N, 4), scores (N,) and class names (N,). Iterating gives (box, score, label).

    A model that follows strings also gives each string's `Axis` in `axes`, its count of `discs`
    and its `kind`, one of `KINDS`; and each defect's `disc`, from 1 at the axis's first end.
    `None`, 0 and "" mean "not known".

    >>> found = Detections.of([[0, 0, 9, 9], [5, 5, 8, 8]], ["insulator", "broken"], [0.9, 0.4])
    >>> list(found[found.scores > 0.5])
    [((0.0, 0.0, 9.0, 9.0), 0.9, 'insulator')]
    """

    boxes: Floats
    scores: Floats
    labels: NDArray[np.str_]
    axes: NDArray[np.object_] = field(default_factory=lambda: np.empty(0, object))
    discs: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    disc: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    kind: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, np.str_))
    origin: Origin | None = field(default=None, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        count = len(self.scores)
        if count == len(self.axes) == len(self.discs) == len(self.disc) == len(self.kind):
            return
        for name, unknown in (("axes", None), ("discs", 0), ("disc", 0), ("kind", "")):
            if not len(given := getattr(self, name)):
                object.__setattr__(self, name, np.full(count, unknown, given.dtype))

    @classmethod
    def of(
        cls, boxes: ArrayLike = (), labels: ArrayLike = (), scores: ArrayLike | None = None
    ) -> Detections:
        """Build from lists or arrays. Without scores, every score is 1."""
        names = np.asarray(labels, dtype=np.str_)
        values = np.ones(len(names)) if scores is None else np.asarray(scores, dtype=np.float64)
        return cls(np.asarray(boxes, dtype=np.float64).reshape(len(names), 4), values, names)

    @classmethod
    def join(cls, parts: Iterable[Detections]) -> Detections:
        every = [cls.of(), *parts]
        return cls(*(np.concatenate([getattr(x, name) for x in every]) for name in _COLUMNS))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: NDArray[Any] | list[int] | slice | int) -> Detections:
        """An integer gives `Detections` too, of that one box."""
        index = [int(index)] if isinstance(index, int | np.integer) else index
        return Detections(*(getattr(self, name)[index] for name in _COLUMNS), origin=self.origin)

    def __iter__(self) -> Iterator[tuple[Box, float, str]]:
        boxes = (tuple(box) for box in self.boxes.tolist())
        return zip(boxes, self.scores.tolist(), self.labels.tolist(), strict=True)

    def among(self, names: Collection[str]) -> Mask:
        """Which detections have one of these labels."""
        return np.array([label in names for label in self.labels.tolist()], dtype=bool)

    def only(self, names: Collection[str]) -> Detections:
        return self[self.among(names)]

    def above(self, thresholds: Mapping[str, float]) -> Detections:
        """Those that reach their class's threshold."""
        return self[self.scores >= np.array([thresholds[name] for name in self.labels.tolist()])]

    def ranked(self) -> Detections:
        """Highest score first."""
        return self[np.argsort(-self.scores, kind="stable")]

    def renamed(self, names: Mapping[str, str]) -> Detections:
        """Under their new names; those with none are left out."""
        known = self.only(names)
        return replace(known, labels=np.array([names[n] for n in known.labels.tolist()], np.str_))

    def with_boxes(self, boxes: Floats) -> Detections:
        return replace(self, boxes=boxes)

    def with_axes(self, axes: Sequence[Axis | None]) -> Detections:
        return replace(self, axes=np.fromiter(axes, object, len(self)))

    def draw(self, pixels: Pixels | None = None) -> Image.Image:
        """A copy of the photo with the boxes on it. Those from `Model.detect` know their photo.

        >>> Detections.of([[9, 9, 30, 30]], ["broken"]).draw(np.zeros((48, 64, 3), np.uint8)).size
        (64, 48)
        """
        from PIL import Image

        from linepatrol.core.drawing import STRING, colour_of, draw_boxes

        if pixels is None:
            if not self.origin:
                raise InputError("These detections don't know their photo. Give its `pixels=`.")
            pixels = self.origin.pixels()
        image = Image.fromarray(np.asarray(pixels)).convert("RGB")
        marks = []
        for (box, score, label), axis, discs in zip(self, self.axes, self.discs, strict=True):
            caption = f"{label} {score:.2f}" + (f", {discs} discs" if discs else "")
            marks.append((box, STRING if axis else colour_of(label), caption))
        draw_boxes(image, sorted(marks, key=lambda mark: mark[1] != STRING))  # defects on top
        return image

    def _repr_jpeg_(self) -> bytes | None:
        """What a notebook shows."""
        if not self.origin:
            return None
        (image := self.draw()).thumbnail((NOTEBOOK_SIDE, NOTEBOOK_SIDE))
        image.save(encoded := io.BytesIO(), "JPEG", quality=90)
        return encoded.getvalue()

    def to_supervision(self, names: Sequence[str] = ()) -> supervision.Detections:
        """A `class_id` is a place in `names`: by default the model's classes, else the labels."""
        import supervision

        labels = self.labels.tolist()
        order = list(names or (self.origin.names if self.origin else ()))
        order += sorted(set(labels) - set(order))
        return supervision.Detections(
            self.boxes.copy(),
            confidence=self.scores.copy(),
            class_id=np.array([order.index(label) for label in labels], int),
            data={key: getattr(self, name).copy() for key, name in _SUPERVISION.items()},
        )

    @classmethod
    def from_supervision(
        cls, detections: supervision.Detections, names: Sequence[str] = ()
    ) -> Detections:
        """`names` gives the label of each `class_id`, for those with no `class_name` data."""
        data, ids = detections.data, detections.class_id
        more: dict[str, Any] = {
            name: np.array(data[key]) for key, name in _SUPERVISION.items() if key in data
        }
        if names and ids is not None:
            more["labels"] = np.array(names)[ids]
        if "labels" not in more and len(detections):
            raise InputError("These detections have no class names. Give `names=`.")
        plain = cls.of(detections.xyxy, more.pop("labels", ()), detections.confidence)
        return cls(plain.boxes, plain.scores, plain.labels, **more)


_COLUMNS = [column.name for column in fields(Detections) if not column.kw_only]
_SUPERVISION = {"class_name": "labels", "axis": "axes"} | {x: x for x in ("discs", "disc", "kind")}


def sides(boxes: Floats) -> Floats:
    """Widths and heights, (..., 2)."""
    return np.maximum(boxes[..., 2:] - boxes[..., :2], 0)


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def areas(boxes: Floats) -> Floats:
    return np.asarray(sides(boxes).prod(axis=-1))


def clip(boxes: Floats, size: Size) -> Floats:
    return np.minimum(np.maximum(boxes, 0), (*size, *size))


def moved(boxes: Floats, matrix: Floats) -> Floats:
    """After the affine map `matrix` (2, 3). A turned box becomes that of its inscribed ellipse."""
    middle = centres(boxes) @ matrix[:, :2].T + matrix[:, 2]
    half = np.sqrt(np.square(sides(boxes) / 2) @ np.square(matrix[:, :2]).T)
    return np.hstack([middle - half, middle + half])


def intersections(a: Floats, b: Floats) -> Floats:
    """Shared area of every pair, (len(a), len(b))."""
    width, height = (
        np.minimum.outer(a[:, i + 2], b[:, i + 2]) - np.maximum.outer(a[:, i], b[:, i])
        for i in (0, 1)
    )
    return np.asarray(np.maximum(width, 0) * np.maximum(height, 0))


def iou(a: Floats, b: Floats) -> Floats:
    """Intersection over union of every pair, (len(a), len(b))."""
    shared = intersections(a, b)
    return shared / np.maximum(areas(a)[:, None] + areas(b)[None] - shared, 1e-12)


def inside(a: Floats, b: Floats) -> Floats:
    """The share of each box of `a` that lies in each box of `b`, (len(a), len(b))."""
    return intersections(a, b) / np.maximum(areas(a)[:, None], 1e-12)


def suppress(detections: Detections, overlap: float, within: float = 1.0) -> Detections:
    """Per-class non-maximum suppression, highest score first.

    A better box removes one whose IoU with it is over `overlap`, and one that lies in it or
    holds it by more than the share `within`.
    """
    if len(detections) < 2:
        return detections
    detections = detections.ranked()
    same = iou(detections.boxes, detections.boxes) > overlap
    if within < 1:
        nested = inside(detections.boxes, detections.boxes) > within
        same |= nested | nested.T
    same &= detections.labels[:, None] == detections.labels
    kept = np.ones(len(detections), dtype=bool)
    for i, spared in enumerate(~np.triu(same, 1)):
        if kept[i]:
            kept &= spared
    return detections[kept]


def hosts(parts: Detections, strings: Detections, reach: float = 0.9) -> NDArray[np.intp]:
    """The index of the string that each part is on, or -1.

    It is the nearest whose axis passes within `reach` disc widths, or else the one with no axis
    whose box holds most of it.
    """
    if not len(parts):
        return np.empty(0, np.intp)
    shares = inside(parts.boxes, strings.boxes)
    gaps = np.where(shares >= 0.5, reach + 1 - shares, np.inf)
    for i, axis in enumerate(strings.axes):
        if axis is not None:
            distance = axis.distance(centres(parts.boxes))
            gaps[:, i] = np.where(distance <= reach, distance, np.inf)
    nowhere = np.full((len(parts), 1), np.finfo(float).max)
    return np.asarray(np.hstack([nowhere, gaps]).argmin(axis=1) - 1)
