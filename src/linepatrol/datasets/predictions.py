"""Detections in a file: COCO's results format, or the lines that `detect` prints."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath
from typing import Annotated

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, RootModel

from linepatrol.core.boxes import Detections
from linepatrol.core.classes import Classes
from linepatrol.core.errors import InputError
from linepatrol.core.settings import validated
from linepatrol.core.text import decode, encoding_of
from linepatrol.datasets.formats.entries import read_bytes
from linepatrol.datasets.sample import CocoIds, Dataset, Sample

log = logging.getLogger(__name__)

# Tools write an id as 1, 1.0 or "1".
_Id = Annotated[str, BeforeValidator(lambda value: str(value).removesuffix(".0"))]
_Length = Annotated[FiniteFloat, Field(ge=0)]


class _Result(BaseModel):
    image_id: _Id = ""
    file_name: str | None = None
    category_id: _Id
    bbox: tuple[FiniteFloat, FiniteFloat, _Length, _Length]
    score: float = Field(ge=0, le=1)


class _Results(RootModel[list[_Result]]):
    pass


class _Detection(BaseModel):
    label: str
    score: float = Field(ge=0, le=1)
    box: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class _Line(BaseModel):
    photo: str
    detections: list[_Detection] | None = None


@dataclass(frozen=True)
class Predictions:
    """A file of another tool's results, or of `detect`'s lines."""

    path: Path

    @cached_property
    def text(self) -> str:
        return decode(content := read_bytes(self.path), encoding_of(content), self.path)

    @property
    def is_from_detect(self) -> bool:
        return self.text.lstrip().startswith('{"photo"')


def read_predictions(
    file: Predictions,
    dataset: Dataset,
    samples: Sequence[Sample],
    classes: Classes,
    categories: Mapping[str, str],
) -> list[Detections]:
    """What the file says of each of `samples`, under the names of `classes`.

    Ids are those of the set's COCO file. A result's `file_name`, or an id that is a photo's or a
    class's name, serves any set. `categories` gives class names by id, in place of the set's.
    """
    path = file.path
    results = _read_lines(file, dataset, samples) if file.is_from_detect else _read(file)
    rows: dict[Path, list[_Result]] = {sample.path: [] for sample in samples}
    files = [ids for ids in dataset.coco_ids if rows.keys() & ids.images.values()]
    for result, photos in zip(results, _photos(results, dataset, files), strict=True):
        scored = photos & rows.keys()
        if not photos or len(scored) > 1:
            problem = "several photos have" if photos else "no photo of this split has"
            key = result.file_name or result.image_id
            raise InputError(f"{path}: {problem} the id or name '{key}'. Check `split=`.")
        for photo in scored:
            rows[photo].append(result)
    if results and not any(rows.values()):
        raise InputError(f"{path} has results only for photos of another split. Give `split=`.")

    used = sorted({result.category_id for listed in rows.values() for result in listed})
    labels = {key: _label(key, files, classes, categories, path) for key in used}
    names = {key: name for key, label in labels.items() if (name := classes.resolve(label))}
    meanings = (f"{key} is {labels[key]}{'' if key in names else ' (not scored)'}" for key in used)
    log.info(f"Category {', '.join(meanings) or 'ids: none'}. If that is wrong, give `category=`.")
    detections = [_detections(listed) for listed in rows.values()]
    _check_form(detections, samples, path)
    return [boxes.renamed(names) for boxes in detections]


def _read_lines(file: Predictions, dataset: Dataset, samples: Sequence[Sample]) -> list[_Result]:
    """Each of `samples` needs a line: a photo that nothing looked at is not one with no box."""
    results, missing, named = [], {sample.path for sample in samples}, _namer(dataset)
    scored, path = set(missing), file.path
    for number, text in enumerate(file.text.splitlines(), 1):
        if not text.strip():
            continue
        try:
            line = validated(_Line, json.loads(text), where := f"{path}, line {number}")
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number} is not valid JSON: {error}") from None
        if line.detections is None or not (photos := named(line.photo) & scored):
            continue
        if not photos & missing:
            raise InputError(f"{where} is a second line for {min(photos)}.")
        missing -= photos
        for detection in line.detections:
            x1, y1, x2, y2 = detection.box
            result = {"file_name": line.photo, "category_id": detection.label}
            facts = {"bbox": (x1, y1, x2 - x1, y2 - y1), "score": detection.score}
            results.append(validated(_Result, result | facts, where))
    if missing:
        raise InputError(
            f"{path} has no result for {len(missing)} of the {len(scored)} photos to score, such"
            f" as {min(missing)}. Run detect on them all, or check `split=`."
        )
    return results


def _read(file: Predictions) -> list[_Result]:
    path, text = file.path, file.text
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(values, list):
        raise InputError(
            f"{path} is not COCO results: a list with an image_id, category_id, bbox and score"
            " for each detection."
        )
    return validated(_Results, values, path).root


def _photos(results: list[_Result], dataset: Dataset, files: list[CocoIds]) -> list[set[Path]]:
    """The photos that each result could mean. One rule serves the whole file."""
    by_id: dict[str, set[Path]] = defaultdict(set)
    for key, photo in (pair for ids in files for pair in ids.images.items()):
        by_id[key].add(photo)
    named = _namer(dataset)
    readings = (
        [
            named(result.file_name) if result.file_name else by_id[result.image_id]
            for result in results
        ],
        [named(result.file_name or result.image_id) for result in results],
    )
    return max(readings, key=lambda reading: sum(map(bool, reading)))


def _namer(dataset: Dataset) -> Callable[[str], set[Path]]:
    by_name: dict[str, set[Path]] = defaultdict(set)
    for photo in (sample.path for sample in dataset.samples):
        for key in (photo.name, photo.stem, photo.stem.lstrip("0") or "0"):
            by_name[key].add(photo)

    @cache  # a photo has up to hundreds of results
    def named(text: str) -> set[Path]:
        """Of the photos with that name, those whose folders match the most of its own."""
        written = PureWindowsPath(text)
        folders, photos = set(written.parent.parts), by_name.get(written.name, set())
        likeness = {photo: len(folders & set(photo.parent.parts)) for photo in photos}
        return {photo for photo, n in likeness.items() if n == max(likeness.values())}

    return named


def _label(
    key: str, files: list[CocoIds], classes: Classes, categories: Mapping[str, str], path: Path
) -> str:
    tables = [categories] if categories else [ids.categories for ids in files]
    labels = {table[key] for table in tables if key in table}
    if len(labels) == 1:
        return labels.pop()
    if labels or (key.lstrip("-").isdigit() and not classes.resolve(key)):
        raise InputError(
            f"{path}: nothing says which class category {key} is. Give `category=ID=NAME` for"
            f" each of its ids; the classes are {', '.join(classes.names)}."
        )
    return key


def _detections(results: list[_Result]) -> Detections:
    boxes = [(x, y, x + w, y + h) for x, y, w, h in (result.bbox for result in results)]
    return Detections.of(boxes, [r.category_id for r in results], [r.score for r in results])


def _check_form(detections: list[Detections], samples: Sequence[Sample], path: Path) -> None:
    """Boxes in another form than COCO's would only score badly, with nothing to say why."""
    ends = np.vstack([boxes.boxes[:, 2:] for boxes in detections])
    if len(ends) and ends.max() <= 2:
        raise InputError(f"{path} has boxes in shares of the photo. COCO's are in pixels.")
    sizes = np.repeat([sample.size for sample in samples], list(map(len, detections)), axis=0)
    if (beyond := int((ends > 1.05 * sizes).any(axis=1).sum())) > 0.1 * len(ends):
        log.warning(
            f"{beyond} of {len(ends)} boxes run past the photo's edge. A bbox must be x, y, width"
            " and height, in pixels of the upright photo."
        )
