"""Checking what callers give, and turning it into the one form that the layers below take."""

import logging
import os
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

from linepatrol.core.classes import Classes, assume_classes, read_classes
from linepatrol.core.errors import InputError, LinepatrolError, check_range
from linepatrol.core.wording import first_few
from linepatrol.model.loading import DEFAULT, Model, Place, load_model

log = logging.getLogger(__name__)
AnyModel = Model | Place | Sequence[Place] | None
"""A loaded model, a folder, "default", or several to fuse. None is the default too."""


def as_paths(given: Place | Iterable[Place]) -> list[Path]:
    places = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(place, str | os.PathLike) for place in places):
        raise InputError(
            f"This takes the paths of files or folders, not {type(given).__name__}. For photos in"
            " memory, use load_model().detect."
        )
    return list(map(Path, places))


def as_model(given: AnyModel) -> Model:
    return given if isinstance(given, Model) else load_model(given or DEFAULT)


def as_names(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def as_numbers(given: float | Sequence[float] | None) -> list[float]:
    return [] if given is None else list(given) if isinstance(given, Iterable) else [given]


def check_seed(seed: int) -> None:
    check_range("seed", seed, 0, 2**32 - 1)


def check_label_format(name: str, given: str) -> str:
    from linepatrol.datasets.writing import WRITERS

    if (kind := given.strip().lower()) not in WRITERS:
        raise InputError(f"`{name}=` takes one of {', '.join(WRITERS)}, not '{given}'.")
    return kind


def weather_levels(given: float | Sequence[float]) -> list[int]:
    """
    >>> weather_levels([5, 3, 3])
    [3, 5]
    """
    if wrong := [level for level in as_numbers(given) if level not in range(1, 6)]:
        raise InputError(f"`level=` takes numbers from 1 to 5, not '{wrong[0]:g}'.")
    return sorted(set(map(int, as_numbers(given))))


def whole_eps(given: float | Sequence[float] | None) -> list[int]:
    """An 8-bit photo can't hold a part of a 255th."""
    if wrong := [eps for eps in as_numbers(given) if eps not in range(256)]:
        raise InputError(
            "`eps=` takes whole numbers of 255ths from 0 to 255, such as `eps=8`, not"
            f" '{wrong[0]:g}'."
        )
    return list(map(int, as_numbers(given)))


def page_to_write(output: Place | None) -> Path | None:
    """It is checked before any time is spent."""
    if output is None:
        return None
    from linepatrol.pages.render import check_replaceable

    check_replaceable(Path(output))
    return Path(output)


def require_train_extra() -> None:
    if not all(map(find_spec, ("torch", "timm", "onnxscript", "safetensors"))):
        raise LinepatrolError("This needs the train extra: pip install '.[train]'")


def warn_of(faults: Sequence[str]) -> None:
    for line in first_few(faults):
        log.warning(line)


def choose_roles(
    path: Place | None, labels: list[str], use: str, known: Classes | None = None
) -> Classes:
    """From the classes file at `path`, or else by guessing. `use` is what is done with a class."""
    if path:
        classes = read_classes(Path(path))
        if unknown := [label for label in labels if not classes.resolve(label)]:
            log.warning(f"Not in {path}, so not {use}: {', '.join(unknown)}.")
        return classes
    classes = assume_classes(labels, known)
    if not (known and all(map(known.resolve, labels))):
        lines = [
            f"  {name}: {spec.role}" + (f", part of {spec.part_of}" if spec.part_of else "")
            for name, spec in classes.root.items()
        ]
        log.warning("\n".join(["These roles are assumed; a classes file sets them:", *lines]))
    return classes
