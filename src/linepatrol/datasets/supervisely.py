"""Supervisely: `ann/NAME.json` for each `img/NAME`, and the classes in `meta.json`."""

import struct
import zlib
from pathlib import Path

from pydantic import Base64Bytes, BaseModel

from linepatrol.boxes import Box
from linepatrol.datasets.entries import Entry, Labels
from linepatrol.datasets.shapes import Name, Points, around, detections, json_files
from linepatrol.errors import InputError
from linepatrol.recipes.settings import validated


class _Outline(BaseModel):
    exterior: Points


class _Bitmap(BaseModel):
    origin: tuple[int, int]
    data: Base64Bytes


class _Object(BaseModel):
    classTitle: Name
    geometryType: str = "rectangle"
    points: _Outline | None = None
    bitmap: _Bitmap | None = None


class _Size(BaseModel):
    width: int
    height: int


class _File(BaseModel):
    size: _Size
    objects: list[_Object]


class _Class(BaseModel):
    title: Name


class _Meta(BaseModel):
    classes: list[_Class]


def read(folder: Path, files: list[Path]) -> Labels:
    labels = Labels()
    for path, values in json_files(
        (path for path in files if path.parent.name == "ann"), "objects"
    ):
        one = validated(_File, values, path)
        areas = (
            item for item in one.objects if item.geometryType not in ("point", "line", "graph")
        )
        objects = detections([(item.classTitle, _box(item, path)) for item in areas])
        photo, size = path.parent.with_name("img") / path.stem, (one.size.width, one.size.height)
        labels.entries.append(Entry(photo, path, objects, size=size))
    metas = (path for path in files if path.name == "meta.json" and labels.entries)
    for path, values in json_files(metas, "classes"):
        labels.declared |= {one.title for one in validated(_Meta, values, path).classes}
    return labels


def _box(item: _Object, path: Path) -> Box:
    if item.points:
        return around(item.points.exterior)
    try:
        png = zlib.decompressobj().decompress(item.bitmap.data, 24) if item.bitmap else b""
        width, height = struct.unpack(">II", png[16:])  # where every PNG states its size
    except (struct.error, zlib.error):
        raise InputError(f"{path}: a {item.classTitle} has no usable points or bitmap.") from None
    x, y = item.bitmap.origin if item.bitmap else (0, 0)
    return x, y, x + width, y + height
