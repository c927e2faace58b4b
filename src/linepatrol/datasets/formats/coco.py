"""COCO: JSON files of images, categories and annotations. `iscrowd` marks an ignore region."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, field_validator, model_validator

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import KINDS, Box, Detections
from linepatrol.core.errors import InputError
from linepatrol.core.settings import validated
from linepatrol.core.visibility import DiscState, Visibility
from linepatrol.datasets.formats.entries import (
    Entry,
    Labels,
    Stems,
    Unboxed,
    closest,
    read_bytes,
    split_within,
)
from linepatrol.datasets.formats.shapes import Name, around, in_several_folders, turned_in_place
from linepatrol.datasets.sample import CocoIds, Dataset, Sample

_POLYGONS = TypeAdapter(list[list[FiniteFloat]])


class _Numbered(BaseModel, coerce_numbers_to_str=True):
    """Tools write ids as numbers or as text, so all are compared as text."""


class _Image(_Numbered):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None
    linepatrol_no_other_defects: bool = False  # COCO has no place of its own for this
    linepatrol_rendered: bool = False


class _Category(_Numbered):
    id: str
    name: Name


class _Axis(BaseModel):
    """As `Axis`, with each list of points as [[x, y], ...]."""

    path: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=2)
    width: FiniteFloat = Field(gt=0)
    discs: list[tuple[FiniteFloat, FiniteFloat]] | None = None
    visibility: list[tuple[FiniteFloat, FiniteFloat, DiscState]] = []

    @property
    def axis(self) -> Axis:
        axis = Axis.of(self.path, self.width, self.discs)
        if not self.visibility:
            return axis
        x, y, states = zip(*self.visibility, strict=True)
        return replace(axis, visibility=Visibility(np.column_stack([x, y]), states))


class _Annotation(_Numbered):
    image_id: str
    category_id: str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    segmentation: Any = None
    iscrowd: bool | None = False
    attributes: Any = None
    linepatrol_axis: _Axis | None = None

    @field_validator("bbox", mode="before")
    @classmethod
    def _none_if_blank(cls, bbox: object) -> object:
        return None if bbox in ([], [0, 0, 0, 0]) else bbox

    @model_validator(mode="after")
    def _from_polygons(self) -> Self:
        if self.bbox is None and self.segmentation and isinstance(self.segmentation, list):
            numbers = [
                x for polygon in _POLYGONS.validate_python(self.segmentation) for x in polygon
            ]
            x1, y1, x2, y2 = around(list(zip(numbers[::2], numbers[1::2], strict=True)))
            self.bbox = x1, y1, x2 - x1, y2 - y1
        return self

    @property
    def box(self) -> Box:
        """CVAT gives a turned box as it was before the turn."""
        x, y, width, height = self.bbox or (0, 0, 0, 0)
        turn = self.attributes.get("rotation") if isinstance(self.attributes, dict) else None
        degrees = float(str(turn)) if re.fullmatch(r"-?\d{1,3}(\.\d*)?", str(turn)) else 0
        return turned_in_place((x, y, x + width, y + height), degrees)

    @property
    def is_ignored(self) -> bool:
        """CVAT, known by its `occluded`, calls every mask a crowd, since only those may be RLE."""
        is_cvats = isinstance(self.attributes, dict) and "occluded" in self.attributes
        return bool(self.iscrowd) and not (is_cvats and isinstance(self.segmentation, dict))

    @property
    def kind(self) -> str:
        kind = self.attributes.get("kind") if isinstance(self.attributes, dict) else None
        return str(kind) if kind in KINDS else ""

    def whole_number(self, name: str) -> int:
        """The attribute, or 0. Other tools keep anything at all among their attributes."""
        value = self.attributes.get(name) if isinstance(self.attributes, dict) else None
        return int(float(value)) if re.fullmatch(r"[0-9]{1,4}(\.0*)?", str(value)) and value else 0


class _File(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]

    @field_validator("images", "categories")
    @classmethod
    def _unique(cls, items: list[_Image | _Category]) -> list[_Image | _Category]:
        if len({item.id for item in items}) < len(items):
            raise ValueError("two have the same id")
        return items


def read(folder: Path, files: list[Path]) -> Labels:
    labels, photos = Labels(), Stems(files)
    for path in (path for path in files if path.suffix.lower() == ".json"):
        if path.name.startswith(("captions_", "person_keypoints_")):
            continue
        try:
            values = json.loads(content := read_bytes(path))
        except (ValueError, RecursionError) as error:
            if b'"images"' not in content and not re.search("coco|annot|instances", path.name):
                continue  # some other program's file
            raise InputError(f"{path} is not valid JSON: {error}") from None
        if isinstance(values, dict) and {"images", "annotations"} <= values.keys():
            coco = validated(_File, values, path)
            labels.entries += (entries := _entries(coco, path, photos))
            images = {image.id: e.photo for image, e in zip(coco.images, entries, strict=True)}
            labels.coco_ids.append(
                CocoIds(images, {category.id: category.name for category in coco.categories})
            )
            labels.declared |= {category.name for category in coco.categories}
            match values.get("licenses"):
                case [{"name": str(licence)}]:
                    labels.licence = licence
    return labels


def write(dataset: Dataset) -> None:
    """A label file beside each split's photos."""
    for samples in dataset.splits.values():
        _write(samples[0].path.parent, samples, dataset.declared, dataset.licence)


def _write(folder: Path, samples: list[Sample], names: list[str], licence: str) -> None:
    images = [
        _Image(
            id=str(i),
            file_name=sample.path.name,
            width=sample.size[0],
            height=sample.size[1],
            linepatrol_no_other_defects=sample.no_other_defects,
            linepatrol_rendered=sample.rendered,
        ).model_dump(exclude_defaults=True)
        | {"id": i}
        for i, sample in enumerate(samples, 1)
    ]
    boxes = [
        {
            "image_id": i,
            "category_id": names.index(label) + 1,
            "bbox": [x1, y1, x2 - x1, y2 - y1],
            "area": (x2 - x1) * (y2 - y1),
            "iscrowd": crowd,
            **_string_facts(objects, row),
        }
        for i, sample in enumerate(samples, 1)
        for crowd, objects in enumerate([sample.truth.objects, sample.truth.ignored])
        for row, ((x1, y1, x2, y2), _, label) in enumerate(objects)
    ]
    values = {
        "info": {},
        "licenses": [{"id": 1, "name": licence}],
        "categories": [{"id": i, "name": name} for i, name in enumerate(names, 1)],
        "images": images,
        "annotations": [{"id": i} | box for i, box in enumerate(boxes, 1)],
    }
    (folder / "_annotations.coco.json").write_text(json.dumps(values), "utf-8")


def _string_facts(detections: Detections, row: int) -> dict[str, Any]:
    """Whatever is known of one box's axis, discs and kind."""
    numbers = {"discs": int(detections.discs[row]), "disc": int(detections.disc[row])}
    attributes = numbers | {"kind": str(detections.kind[row])}
    facts: dict[str, Any] = {"attributes": {name: x for name, x in attributes.items() if x}}
    if axis := detections.axes[row]:
        discs = None if axis.discs is None else axis.discs.round(1).tolist()
        path, width = axis.path.round(1).tolist(), round(axis.width, 2)
        facts["linepatrol_axis"] = {"path": path, "width": width, "discs": discs}
        if seen := axis.visibility:
            pairs = zip(seen.points.round(1).tolist(), seen.states, strict=True)
            facts["linepatrol_axis"]["visibility"] = [[*point, state] for point, state in pairs]
    return {key: value for key, value in facts.items() if value}


def _entries(coco: _File, path: Path, photos: Stems) -> list[Entry]:
    names = {category.id: category.name for category in coco.categories}
    images = {image.id for image in coco.images}
    grouped: dict[tuple[str, bool], list[_Annotation]] = defaultdict(list)
    unboxed: dict[str, list[Unboxed]] = defaultdict(list)
    for i, annotation in enumerate(coco.annotations):
        if annotation.category_id not in names:
            raise InputError(
                f"{path}: annotations.{i}: no category has id {annotation.category_id}."
            )
        if annotation.image_id not in images:
            raise InputError(f"{path}: annotations.{i}: no image has id {annotation.image_id}.")
        if annotation.bbox:
            grouped[annotation.image_id, annotation.is_ignored].append(annotation)
        else:
            what = f"annotations.{i}, which has no bbox or polygon,"
            unboxed[annotation.image_id].append(
                Unboxed("unknown", what, names[annotation.category_id])
            )

    def boxes(annotations: list[_Annotation]) -> Detections:
        corners = [annotation.box for annotation in annotations]
        objects = Detections.of(
            corners, [names[annotation.category_id] for annotation in annotations]
        )
        discs, disc = (
            np.array([annotation.whole_number(name) for annotation in annotations], np.intp)
            for name in ("discs", "disc")
        )
        axes = (annotation.linepatrol_axis for annotation in annotations)
        kind = np.array([annotation.kind for annotation in annotations], np.str_)
        return replace(objects, discs=discs, disc=disc, kind=kind).with_axes(
            [stated.axis if stated else None for stated in axes]
        )

    by_folder = in_several_folders(image.file_name for image in coco.images)
    return [
        Entry(
            _locate(image.file_name, path, photos, by_folder),
            path,
            boxes(grouped[image.id, False]),
            boxes(grouped[image.id, True]),
            unboxed[image.id],
            size=(image.width, image.height) if image.width and image.height else None,
            split=split_within([path.stem]),
            no_other_defects=image.linepatrol_no_other_defects,
            rendered=image.linepatrol_rendered,
        )
        for image in coco.images
    ]


def _locate(file_name: str, labels: Path, photos: Stems, by_folder: bool) -> Path:
    """Beside the label file if it is there, else wherever the set has a photo of that name.

    With `by_folder`, its folder's name must match too.
    """
    written = PureWindowsPath(file_name)  # accepts both kinds of slash
    parts = written.parts[bool(written.anchor) :]
    beside = labels.parent.joinpath(*parts)
    named = [
        photo
        for photo in photos[written.stem]
        if photo.suffix.lower() == written.suffix.lower()
        and (not by_folder or written.parent.name in ("", photo.parent.name))
    ]
    if beside in named:
        return beside
    return (
        closest(named, labels.parent.joinpath(labels.stem.removeprefix("instances_"), *parts))
        or beside
    )
