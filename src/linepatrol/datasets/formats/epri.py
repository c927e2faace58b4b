"""EPRI's own label file: a list of photos, each with its strings and the condition of each disc."""

from pathlib import Path

from pydantic import BaseModel, FiniteFloat, RootModel

from linepatrol.core.settings import validated
from linepatrol.datasets.formats.entries import Entry, Labels, Stems, Unboxed
from linepatrol.datasets.formats.shapes import detections, json_files, photo_named

_DEFECTS = {"broken": "broken", "flashover damage": "flashover"}
_SOUND = ("no issues", "notbroken-notflashed", "")


class _Object(BaseModel):
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    string: bool = False
    conditions: dict[str, str] | None = None

    @property
    def labels(self) -> list[str]:
        """A sound disc has none."""
        states = [state.strip().casefold() for state in (self.conditions or {}).values()]
        return ["insulator"] if self.string else [_DEFECTS[s] for s in states if s in _DEFECTS]

    @property
    def unboxed(self) -> list[Unboxed]:
        return [
            Unboxed("unknown", "a disc in an unknown condition", state)
            for part, state in (self.conditions or {}).items()
            if state.strip().casefold() not in (*_DEFECTS, *_SOUND)
            and part.casefold() not in _SOUND
        ]


class _Objects(BaseModel):
    objects: list[_Object]


class _Photo(BaseModel):
    filename: str
    Labels: _Objects


def read(folder: Path, files: list[Path]) -> Labels:
    labels, photos = Labels(), Stems(files)
    for path, values in json_files(labels, files, "Labels"):
        labels.declared |= {"insulator", *_DEFECTS.values()}
        for record in validated(RootModel[list[_Photo]], values, path).root:
            shapes = [
                (label, (x, y, x + width, y + height))
                for item in record.Labels.objects
                for x, y, width, height in [item.bbox]
                for label in item.labels
            ]
            unboxed = [unknown for item in record.Labels.objects for unknown in item.unboxed]
            photo = photo_named(record.filename, path, photos)
            labels.entries.append(Entry(photo, path, detections(shapes), unboxed=unboxed))
    return labels
