"""Another tool's detections, in COCO's results format."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

from pydantic import BaseModel, Field, FiniteFloat, RootModel

from linepatrol.boxes import Detections
from linepatrol.datasets.entries import read_bytes
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.errors import InputError
from linepatrol.recipes.classes import plain
from linepatrol.recipes.settings import validated


class _Result(BaseModel, coerce_numbers_to_str=True):
    image_id: str
    file_name: str = ""
    category_id: str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    score: float = Field(ge=0, le=1)


class _Results(RootModel[list[_Result]]):
    pass


def read_predictions(
    path: Path, dataset: Dataset, samples: Sequence[Sample], categories: Mapping[str, str]
) -> list[Detections]:
    """What the file says of each of `samples`, under the set's labels.

    Ids are those of the set's COCO file. A result's `file_name`, or an id that is a photo's or a
    class's name, serves any set. `categories` gives class names by id, in place of the set's.
    """
    try:
        values = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(values, list):
        raise InputError(
            f"{path} is not COCO results: a list with an image_id, category_id, bbox and score"
            " for each detection."
        )
    lookup = _Lookup(dataset, samples, categories)
    rows: dict[Path, list[tuple[list[float], str, float]]] = {s.path: [] for s in samples}
    for i, result in enumerate(validated(_Results, values, path).root):
        photo, (x, y, w, h) = lookup.photo(result, f"{path}: result {i}"), result.bbox
        if photo in rows:
            label = lookup.label(result, f"{path}: result {i}")
            rows[photo].append(([x, y, x + w, y + h], label, result.score))
    if values and not any(rows.values()):
        raise InputError(f"{path} has results only for photos of another split. Give --split.")
    return [Detections.of(*zip(*some, strict=True)) for some in rows.values()]


class _Lookup:
    def __init__(
        self, dataset: Dataset, samples: Sequence[Sample], categories: Mapping[str, str]
    ) -> None:
        self.scored = {sample.path for sample in samples}
        self.by_name: dict[str, set[Path]] = defaultdict(set)
        for photo in (sample.path for sample in dataset.samples):
            for key in (photo.name, photo.stem, photo.stem.lstrip("0") or "0"):
                self.by_name[key].add(photo)
        self.by_id: dict[str, set[Path]] = defaultdict(set)
        self.labels: dict[str, set[str]] = defaultdict(set)
        for ids in (ids for ids in dataset.coco_ids if self.scored & set(ids.images.values())):
            for key, photo in ids.images.items():
                self.by_id[key].add(photo)
            for key, name in ids.categories.items():
                self.labels[key].add(name)
        if categories:
            self.labels = {key: {name} for key, name in categories.items()}
        self.known = {plain(name): name for sample in samples for name in sample.truth.labelled}

    def photo(self, result: _Result, where: str) -> Path:
        key = PureWindowsPath(result.file_name).name or result.image_id
        numbered = self.by_id and not result.file_name and (key in self.by_id or key.isdigit())
        photos = (self.by_id if numbered else self.by_name).get(key, set())
        if len(chosen := photos & self.scored or set(sorted(photos)[:1])) != 1:
            problem = "several photos have" if photos else "no photo of this split has"
            raise InputError(f"{where}: {problem} the id or name {key}. Check --split.")
        return next(iter(chosen))

    def label(self, result: _Result, where: str) -> str:
        names = self.labels.get(result.category_id, {result.category_id})
        if len(names) != 1 or (name := self.known.get(plain(next(iter(names))))) is None:
            raise InputError(
                f"{where}: category {result.category_id} is not one of the set's classes"
                f" ({', '.join(sorted(self.known.values()))}). Say what each id means with"
                " --category ID=NAME."
            )
        return name
