"""Results and errors as JSON, with parameters named as the page's fields."""

import json
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import PurePath

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError

from linepatrol.api.review import Conflict
from linepatrol.core.errors import InputError, LinepatrolError, reworded

FIELDS = {
    "photos": "Folder of photos",
    "towers": "Tower list",
    "tower_columns": "Columns",
    "crs": "Coordinate system",
    "encoding": "Encoding",
    "tower_reach": "Greatest distance from a tower",
    "towers_from_folders": "Each folder of photos is one tower",
    "replace_towers": "This list replaces the earlier ones",
    "strings": "Strings per tower",
    "who": "Reviewer",
    "output": "Save in",
}
"""The labels on the page, by parameter. Others are their own names."""
_NOT_ON_THE_PAGE = {"model": "review", "recall": "inspect", "confidence": "inspect"}


def for_the_page(message: str) -> str:
    """
    >>> for_the_page("Try `crs=EPSG:32633`, or raise `tower_reach=`.")
    'Try EPSG:32633 under “Coordinate system”, or raise “Greatest distance from a tower”.'
    """

    def wording(name: str, value: str) -> str:
        if command := _NOT_ON_THE_PAGE.get(name):
            return f"linepatrol {command} --{name} {value}".strip()
        label = f"“{FIELDS.get(name, name.replace('_', ' ').capitalize())}”"
        return f"{value} under {label}" if value else label

    return reworded(message, wording)


class _Warnings(logging.Handler):
    """Other requests log in other threads."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.thread, self.lines = threading.get_ident(), list[str]()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.lines.append(for_the_page(record.getMessage()))


@contextmanager
def gathered_warnings() -> Iterator[list[str]]:
    """Those that this request logs meanwhile, in the page's words."""
    (log := logging.getLogger("linepatrol")).addHandler(handler := _Warnings())
    try:
        yield handler.lines
    finally:
        log.removeHandler(handler)


def answer(result: object, status: int = 200) -> Response:
    """FastAPI's own encoder is slow on long lists, and fails on names that are not valid text."""
    return Response(json.dumps(result, default=_plain), status, media_type="application/json")


def jpeg(content: bytes) -> Response:
    """Addresses hold the token and the survey's key, so a kept picture is never another's."""
    keep = {"Cache-Control": "private, max-age=3600"}
    return Response(content, headers=keep, media_type="image/jpeg")


def refusal(_: Request, error: Exception) -> Response:
    """`fields` are those to mark on the page."""
    if isinstance(error, RequestValidationError):
        faults = {str(fault["loc"][-1]): fault["msg"] for fault in error.errors()[:3]}
        text = " ".join(f"{for_the_page(f'`{name}=`')}: {why}." for name, why in faults.items())
        return answer({"detail": text, "fields": list(faults)}, 400)
    if isinstance(error, Conflict):
        return answer({"detail": str(error), **vars(error)}, 409)
    fields = error.parameters if isinstance(error, LinepatrolError) else []
    status = 400 if isinstance(error, InputError) else 503
    return answer({"detail": for_the_page(str(error)), "fields": fields}, status)


def _plain(value: object) -> object:
    if isinstance(value, PurePath):
        return str(value)
    return value.isoformat() if isinstance(value, date) else vars(value)
