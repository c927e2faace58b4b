"""LabelMe: a JSON file a photo, which may hold the photo itself."""

import math
import tempfile
from functools import cache
from pathlib import Path

from pydantic import Base64Bytes, BaseModel

from linepatrol.core.boxes import Box
from linepatrol.core.settings import validated
from linepatrol.datasets.formats.entries import Entry, Labels, Stems, Unboxed, closest, tag
from linepatrol.datasets.formats.shapes import (
    Name,
    Points,
    around,
    detections,
    json_files,
    photo_named,
)

_AREAS = (None, "polygon", "rectangle", "circle", "mask", "oriented_rectangle", "rotation")
_MARKS = ("point", "points", "line", "linestrip")


class _Shape(BaseModel, coerce_numbers_to_str=True):
    label: Name
    points: Points
    shape_type: str | None = "polygon"

    @property
    def box(self) -> Box:
        if self.shape_type != "circle":
            return around(self.points)
        (x, y), radius = self.points[0], math.dist(self.points[0], self.points[-1])
        return x - radius, y - radius, x + radius, y + radius


class _File(BaseModel):
    shapes: list[_Shape]
    imagePath: str
    flags: dict[str, bool] | None = None
    imageData: Base64Bytes | None = None
    imageWidth: int | None = None
    imageHeight: int | None = None


def read(folder: Path, files: list[Path]) -> Labels:
    labels, photos = Labels(), Stems(files)
    for path, values in json_files(labels, files, "shapes"):
        if not (isinstance(values, dict) and "imagePath" in values):
            continue
        record = validated(_File, values, path)
        # The name inside is stale once both files are renamed.
        beside = [photo for photo in photos[path.stem] if photo.parent == path.parent]
        photo = closest(beside, path) or photo_named(record.imagePath, path, photos)
        if record.imageData and not (
            beside or (photo.exists() and photo.read_bytes() == record.imageData)
        ):
            photo = Path(tempfile.mkdtemp(dir=_scratch().name), photo.name)
            photo.write_bytes(record.imageData)
        boxes = detections([(s.label, s.box) for s in record.shapes if s.shape_type in _AREAS])
        unboxed = [
            Unboxed("mark" if s.shape_type in _MARKS else "unknown", f"a {s.shape_type}", s.label)
            for s in record.shapes
            if s.shape_type not in _AREAS
        ] + [tag(name) for name, is_set in (record.flags or {}).items() if is_set]
        size = (
            (record.imageWidth, record.imageHeight)
            if record.imageWidth and record.imageHeight
            else None
        )
        labels.entries.append(Entry(photo, path, boxes, unboxed=unboxed, size=size))
    return labels


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """For embedded photos, until the program ends."""
    return tempfile.TemporaryDirectory()
