"""Supervisely: `ann/NAME.json` for each `img/NAME`, and the classes in `meta.json`."""

import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from pydantic import Base64Bytes, BaseModel, FiniteFloat

from linepatrol.core.boxes import Box
from linepatrol.core.errors import InputError
from linepatrol.core.settings import validated
from linepatrol.datasets.formats.entries import Entry, Labels, Unboxed, tag
from linepatrol.datasets.formats.shapes import (
    Name,
    Points,
    around,
    detections,
    json_files,
    turned_in_place,
)

_AREAS = ("rectangle", "polygon", "oriented_bbox", "bitmap", "alpha_mask")
_MARKS = ("point", "line", "graph")


class _Tag(BaseModel):
    name: str = ""
    value: object = None


class _Outline(BaseModel):
    exterior: Points


class _Bitmap(BaseModel):
    origin: tuple[int, int]
    data: Base64Bytes


class _Object(BaseModel):
    classTitle: Name
    geometryType: str = "rectangle"
    points: _Outline | Points | None = None
    angle: FiniteFloat | None = None
    tags: list[_Tag | str] = []
    bitmap: _Bitmap | None = None


class _Size(BaseModel):
    width: int
    height: int


class _File(BaseModel):
    size: _Size
    objects: list[_Object]
    tags: list[_Tag | str] = []


class _Class(BaseModel):
    title: Name


class _Meta(BaseModel):
    classes: list[_Class]


def read(folder: Path, files: list[Path]) -> Labels:
    labels = Labels()
    annotations = (path for path in files if path.parent.name == "ann")
    for path, values in json_files(labels, annotations, "objects"):
        record = validated(_File, values, path)
        areas = (item for item in record.objects if item.geometryType in _AREAS)
        objects = detections([(item.classTitle, _box(item, path)) for item in areas])
        photo, size = (
            path.parent.with_name("img") / path.stem,
            (record.size.width, record.size.height),
        )
        labels.entries.append(
            Entry(photo, path, objects, unboxed=list(_unboxed(record)), size=size)
        )
    metas = (path for path in files if path.name == "meta.json" and labels.entries)
    for path, values in json_files(labels, metas, "classes"):
        labels.declared |= {spec.title for spec in validated(_Meta, values, path).classes}
    return labels


def _unboxed(record: _File) -> Iterator[Unboxed]:
    for item in record.objects:
        if (shape := item.geometryType) not in _AREAS:
            yield Unboxed("mark" if shape in _MARKS else "unknown", f"a {shape}", item.classTitle)
    for said in (*record.tags, *(said for item in record.objects for said in item.tags)):
        yield tag(said if isinstance(said, str) else str(said.value or said.name))


def _box(item: _Object, path: Path) -> Box:
    if item.points:
        corners = item.points.exterior if isinstance(item.points, _Outline) else item.points
        return turned_in_place(around(corners), math.degrees(item.angle or 0))
    try:
        png = zlib.decompressobj().decompress(item.bitmap.data, 24) if item.bitmap else b""
        width, height = struct.unpack(">II", png[16:])  # where every PNG states its size
    except (struct.error, zlib.error):
        raise InputError(f"{path}: a {item.classTitle} has no usable points or bitmap.") from None
    x, y = item.bitmap.origin if item.bitmap else (0, 0)
    return x, y, x + width, y + height
