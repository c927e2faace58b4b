"""Turning the forms that callers may give into the one that the layers below take."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from linepatrol.model.loading import DEFAULT, Model, Place, load_model

AnyModel = Model | Place | Sequence[Place] | None
"""A loaded model, a folder, "default", or several to fuse. None is the default too."""


def as_paths(given: Place | Iterable[Place]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def as_model(given: AnyModel) -> Model:
    return given if isinstance(given, Model) else load_model(given or DEFAULT)
