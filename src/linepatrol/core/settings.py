"""Strict settings read from TOML, with errors that read as sentences."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from linepatrol.core.errors import InputError

MAX_BYTES = 1_000_000
_DEEP_KEY = re.compile(r"""(?:\.[\w"' \t-]++){100}""")
"""Parsing such a key takes time and memory by the square of its length."""


class Settings(BaseModel):
    """Immutable, and a misspelt key is an error rather than a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _any_case(cls, values: object) -> object:
        """Of keys, and of values that are one of a few words."""
        if not isinstance(values, dict):
            return values
        tidied = {}
        for key, value in values.items():
            field = cls.model_fields.get(str(key).lower())
            is_word = field and get_origin(field.annotation) is Literal and isinstance(value, str)
            tidied[key.lower() if field else key] = value.strip().lower() if is_word else value
        return tidied


Schema = TypeVar("Schema", bound=BaseModel)


def read_toml(path: Path) -> dict[str, Any]:
    too_deep = InputError(f"{path} is nested too deeply to be a file of settings.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for settings.")
        if _DEEP_KEY.search(text := path.read_text(encoding="utf-8-sig")):
            raise too_deep
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from None


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes`, table by table.

    >>> merged({"net": {"width": 64, "neck": "light"}}, {"net": {"width": 32}})
    {'net': {'width': 32, 'neck': 'light'}}
    """
    values = dict(base)
    for key, change in changes.items():
        is_table = isinstance(change, dict) and isinstance(base.get(key), dict)
        values[key] = merged(base[key], change) if is_table else change
    return values


def validated(schema: type[Schema], values: object, source: object) -> Schema:
    """`values` as a `schema`, or an error that names `source` and the first faults."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors()[:5]:
            message = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                message = "there is no such setting"
            where = ".".join(map(str, fault["loc"]))
            faults.append(f"{where}: {message}" if where else message)
        raise InputError(f"{source}: {'; '.join(faults)}") from None
