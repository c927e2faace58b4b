"""Photos' patch features in the survey folder. Any can be made again from its photo."""

from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Size
from linepatrol.core.folders import replacing
from linepatrol.inference.patches import FEATURES, Grids, grid_shapes
from linepatrol.survey.store.layout import PATCHES


def features_file(folder: Path, digest: str) -> Path:
    return folder / f"{PATCHES}/{FEATURES}/{digest[:2]}/{digest[:24]}.npy"


def read_features(folder: Path, digest: str, size: Size) -> Grids | None:
    """None if they are missing or damaged."""
    shapes = grid_shapes(size)
    try:
        parts = np.split(np.load(features_file(folder, digest)), np.prod(shapes, 1).cumsum()[:-1])
        return [part.reshape(*at, part.shape[1]) for part, at in zip(parts, shapes, strict=True)]
    except (OSError, EOFError, ValueError):
        return None


def store_features(folder: Path, digest: str, grids: Grids) -> None:
    (path := features_file(folder, digest)).parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, shared=True) as draft, draft.open("wb") as file:
        np.save(file, np.vstack([grid.reshape(-1, grid.shape[-1]) for grid in grids]))
