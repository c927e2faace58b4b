"""EPRI's own label file: a list of photos, each with its strings and the condition of each disc."""

from pathlib import Path

from pydantic import BaseModel, FiniteFloat, RootModel

from linepatrol.datasets.entries import Entry, Labels, Stems
from linepatrol.datasets.shapes import detections, json_files, photo_named
from linepatrol.recipes.settings import validated

_DEFECTS = {"broken": "broken", "flashover damage": "flashover"}


class _Object(BaseModel):
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    string: bool = False
    conditions: dict[str, str] | None = None

    @property
    def labels(self) -> list[str]:
        """A sound disc has none."""
        states = [state.strip().casefold() for state in (self.conditions or {}).values()]
        return ["insulator"] if self.string else [_DEFECTS[s] for s in states if s in _DEFECTS]


class _Objects(BaseModel):
    objects: list[_Object]


class _Photo(BaseModel):
    filename: str
    Labels: _Objects


def read(folder: Path, files: list[Path]) -> Labels:
    labels, photos = Labels(), Stems(files)
    for path, values in json_files(files, "Labels"):
        labels.declared |= {"insulator", *_DEFECTS.values()}
        for one in validated(RootModel[list[_Photo]], values, path).root:
            shapes = [
                (label, (x, y, x + width, y + height))
                for item in one.Labels.objects
                for x, y, width, height in [item.bbox]
                for label in item.labels
            ]
            labels.entries.append(
                Entry(photo_named(one.filename, path, photos), path, detections(shapes))
            )
    return labels
