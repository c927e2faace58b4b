"""Label Studio's JSON export: a list of tasks, with shapes in percent of the photo."""

import re
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, FiniteFloat, RootModel, field_validator

from linepatrol.boxes import Box
from linepatrol.datasets.entries import Entry, Labels, Stems
from linepatrol.datasets.shapes import (
    Name,
    Points,
    around,
    detections,
    json_files,
    photo_named,
    turned,
)
from linepatrol.photos.files import is_photo
from linepatrol.recipes.settings import validated


class _Value(BaseModel):
    x: FiniteFloat = 0
    y: FiniteFloat = 0
    width: FiniteFloat = 0
    height: FiniteFloat = 0
    rotation: FiniteFloat = 0
    points: Points | None = None
    rectanglelabels: list[Name] = []
    polygonlabels: list[Name] = []
    ellipselabels: list[Name] = []
    labels: list[Name] = []
    radiusX: FiniteFloat = 0
    radiusY: FiniteFloat = 0
    rle: None = None

    @field_validator("rle", mode="before")
    @classmethod
    def _no_brush(cls, _: object) -> None:
        raise ValueError("brush masks can't be read; label with rectangles or polygons")


class _Result(BaseModel):
    value: _Value = _Value()
    original_width: int = 0
    original_height: int = 0

    @property
    def box(self) -> Box:
        value, across, down = self.value, self.original_width / 100, self.original_height / 100
        if value.points:
            return around([(x * across, y * down) for x, y in value.points])
        x, y = value.x * across, value.y * down
        if value.radiusX:
            wide, high = value.radiusX * across, value.radiusY * down
            return turned((x - wide, y - high, x + wide, y + high), value.rotation, (x, y))
        return turned(
            (x, y, x + value.width * across, y + value.height * down), value.rotation, (x, y)
        )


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
    for path, values in json_files(files, "was_cancelled"):
        for task in validated(RootModel[list[_Task]], values, path).root:
            if not (done := [one for one in task.annotations if not one.was_cancelled]):
                continue
            results = max(done, key=lambda one: (one.ground_truth, one.updated_at)).result
            shapes = [
                (name, one.box)
                for one in results
                for name in (
                    *one.value.rectanglelabels,
                    *one.value.polygonlabels,
                    *one.value.ellipselabels,
                    *one.value.labels,
                )
            ]
            sizes = ((r.original_width, r.original_height) for r in results if r.original_width)
            photo = photo_named(_name(task, photos), path, photos)
            labels.entries.append(Entry(photo, path, detections(shapes), size=next(sizes, None)))
    return labels


def _name(task: _Task, photos: Stems) -> str:
    """An uploaded file gets eight hex digits in front, which the user's own copy lacks."""
    texts = [unquote(text) for text in task.data.values() if isinstance(text, str)]
    address = next(
        (text for text in texts if is_photo(Path(text))), task.file_upload or "".join(texts[:1])
    )
    written = PurePosixPath(address.split("?d=")[-1].split("?")[0])
    return str(written) if photos[written.stem] else re.sub("^[0-9a-f]{8}-", "", written.name)
