"""Label Studio's JSON export: a list of tasks, with shapes in percent of the photo."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, FiniteFloat, RootModel, model_validator

from linepatrol.core.boxes import Box
from linepatrol.core.classes import names_a_defect
from linepatrol.core.settings import validated
from linepatrol.datasets.formats.brush import brush_box
from linepatrol.datasets.formats.entries import Entry, Labels, Stems, Unboxed, tag
from linepatrol.datasets.formats.shapes import (
    Name,
    Points,
    around,
    around_ellipse,
    detections,
    json_files,
    photo_named,
    turned,
)
from linepatrol.photos.files import is_photo

_NO_SHAPE = ("choices", "taxonomy", "textarea", "rating", "number", "datetime", "relation")


class _Vertex(BaseModel):
    x: FiniteFloat
    y: FiniteFloat


class _Value(BaseModel):
    x: FiniteFloat | None = None
    y: FiniteFloat = 0
    width: FiniteFloat = 0
    height: FiniteFloat = 0
    rotation: FiniteFloat = 0
    radiusX: FiniteFloat = 0
    radiusY: FiniteFloat = 0
    points: Points | None = None
    vertices: list[_Vertex] = []
    closed: bool = False
    rle: list[int] | None = None
    labels: list[Name] = []
    choices: list[Name] = []
    taxonomy: list[list[Name]] = []

    @model_validator(mode="before")
    @classmethod
    def _gather_labels(cls, values: object) -> object:
        """Each tool has a key of its own for them, such as `rectanglelabels`."""
        if not isinstance(values, dict):
            return values
        named = (names for key, names in values.items() if key.endswith("labels") and names)
        return values | {"labels": next(named, [])}


class _Result(BaseModel, coerce_numbers_to_str=True):
    id: str | None = None
    type: str = "shape"
    value: _Value = _Value()
    original_width: int = 0
    original_height: int = 0

    @property
    def box(self) -> Box | None:
        value, across, down = self.value, self.original_width / 100, self.original_height / 100
        if not (across and down):
            return None
        if value.rle:
            try:
                return brush_box(value.rle, self.original_width, self.original_height)
            except ValueError:
                return None
        if outline := value.points or [(v.x, v.y) for v in value.vertices if value.closed]:
            return around([(x * across, y * down) for x, y in outline])
        if value.x is None:
            return None
        x, y = value.x * across, value.y * down
        if value.radiusX:
            return around_ellipse(
                x, y, value.radiusX * across, value.radiusY * down, value.rotation
            )
        box = x, y, x + value.width * across, y + value.height * down
        return turned(box, value.rotation, (x, y)) if value.height else None


class _Annotation(BaseModel):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str = ""


class _Task(BaseModel):
    data: dict[str, Any]
    file_upload: str | None = None
    annotations: list[_Annotation] = []


def read(folder: Path, files: list[Path]) -> Labels:
    """A task's ground truth counts, else its latest annotation. With none, it is no negative."""
    labels, photos = Labels(), Stems(files)
    for path, values in json_files(labels, files, "was_cancelled"):
        for task in validated(RootModel[list[_Task]], values, path).root:
            if not (
                done := [
                    annotation for annotation in task.annotations if not annotation.was_cancelled
                ]
            ):
                continue
            results = max(
                done, key=lambda annotation: (annotation.ground_truth, annotation.updated_at)
            ).result
            shapes, unboxed = _regions(results)
            sizes = ((r.original_width, r.original_height) for r in results if r.original_width)
            photo = photo_named(_name(task, photos), path, photos)
            labels.entries.append(
                Entry(photo, path, detections(shapes), unboxed=unboxed, size=next(sizes, None))
            )
    return labels


def _regions(results: list[_Result]) -> tuple[list[tuple[str, Box]], list[Unboxed]]:
    """A region's shape, its labels and its choices are separate results with one id.

    Choices are its classes if it has no label. Beside a label, only a defect's name is one.
    """
    regions: dict[object, list[_Result]] = defaultdict(list)
    for i, result in enumerate(results):
        regions[result.id or i].append(result)
    shapes, unboxed = [], list[Unboxed]()
    for parts in regions.values():
        named = [name for part in parts for name in part.value.labels]
        chosen = [name for part in parts for name in part.value.choices]
        chosen += [path[-1] for part in parts for path in part.value.taxonomy if path]
        names = named + [name for name in chosen if not named or names_a_defect(name)]
        boxes = list(dict.fromkeys(filter(None, (part.box for part in parts))))
        shape = next((part for part in parts if part.type not in _NO_SHAPE), None)
        shapes += [(name, box) for box in boxes for name in dict.fromkeys(names)]
        unboxed += map(tag, chosen)
        if shape and not (boxes and names):
            is_mark = not boxes and (shape.type.startswith("keypoint") or shape.value.vertices)
            what = f"a '{shape.type}' region"
            unboxed += [
                Unboxed("mark" if is_mark and n else "unknown", what, n) for n in names or [""]
            ]
    return shapes, unboxed


def _name(task: _Task, photos: Stems) -> str:
    """An uploaded file gets eight hex digits in front, which the user's own copy lacks."""
    texts = [unquote(text) for text in task.data.values() if isinstance(text, str)]
    address = next(
        (text for text in texts if is_photo(Path(text))), task.file_upload or "".join(texts[:1])
    )
    written = PurePosixPath(address.split("?d=")[-1].split("?")[0])
    return str(written) if photos[written.stem] else re.sub("^[0-9a-f]{8}-", "", written.name)
