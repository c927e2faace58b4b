"""Find damaged insulators in drone photos of power lines.

`load_model().detect(photo)` gives one photo's `Detections`; `inspect(photos, survey)` does a
whole flight.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linepatrol.api.inspect import inspect
    from linepatrol.core.boxes import Detections
    from linepatrol.core.errors import InputError, LinepatrolError, PhotoError
    from linepatrol.model.loading import load_model

__all__ = ["Detections", "InputError", "LinepatrolError", "PhotoError", "inspect", "load_model"]

# Imported on first use, so that `linepatrol --help` answers at once.
_HOMES = {
    "Detections": "core.boxes",
    "inspect": "api.inspect",
    "load_model": "model.loading",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'linepatrol' has no attribute '{name}'")
    return getattr(import_module(f"linepatrol.{_HOMES.get(name, 'core.errors')}"), name)
