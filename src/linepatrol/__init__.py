"""Find damaged insulators in drone photos of power lines.

`load_model().detect(photo)` gives one photo's `Detections`; `inspect(photos, survey)` does a
whole flight.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linepatrol.boxes import Detections
    from linepatrol.errors import InputError, LinepatrolError, PhotoError
    from linepatrol.runtime.model import load_model
    from linepatrol.survey.inspection import inspect

__all__ = ["Detections", "InputError", "LinepatrolError", "PhotoError", "inspect", "load_model"]

# Imported on first use, so that `linepatrol --help` answers at once.
_HOMES = {"Detections": "boxes", "inspect": "survey.inspection", "load_model": "runtime.model"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'linepatrol' has no attribute '{name}'")
    return getattr(import_module(f"linepatrol.{_HOMES.get(name, 'errors')}"), name)
