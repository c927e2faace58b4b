"""The errors that users see without a traceback.

A message, or a line for the `linepatrol` logger, names a parameter as Python does: "`crs=`", or
with a value, "`crs=EPSG:32633`". Each front end passes it through `reworded`.
"""

import math
import re
from collections.abc import Callable
from numbers import Real

PARAMETER = re.compile(r"`([a-z][a-z0-9_]*)=([^`]*)`")


def reworded(message: str, wording: Callable[[str, str], str]) -> str:
    """With each parameter as `wording(name, value)` gives it. The value may be empty.

    >>> reworded("Raise `tower_reach=`.", lambda name, value: name.upper())
    'Raise TOWER_REACH.'
    """
    return PARAMETER.sub(lambda match: wording(match[1], match[2]), message)


class LinepatrolError(Exception):
    """The job failed, for a reason that the message gives."""

    exit_code = 1

    @property
    def parameters(self) -> list[str]:
        """Those that the message names."""
        return [name for name, _ in PARAMETER.findall(str(self))]


class InputError(LinepatrolError):
    """A file, folder or setting that the user gave cannot be used."""

    exit_code = 2


class PhotoError(InputError):
    """One photo cannot be read. `reason` says why, without naming the file."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name = name
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


class ThermalFrameError(PhotoError):
    """The photo is a thermal frame, which the model is not for."""


def check_range(name: str, value: float | None, low: float, high: float = math.inf) -> None:
    """Refuse the parameter `name`, if it is given and is not a finite number in the range."""
    is_number = isinstance(value, Real) and math.isfinite(value)
    if value is not None and not (is_number and low <= value <= high):
        limits = f"from {low:,} to {high:,}" if high < math.inf else f"{low:,} or more"
        raise InputError(f"`{name}=` must be {limits if is_number else 'a number ' + limits}.")
