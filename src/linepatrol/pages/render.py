"""Filling the HTML templates. Every value is escaped."""

import base64
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from linepatrol.core.errors import InputError
from linepatrol.core.folders import replacing
from linepatrol.core.wording import counted

FOUND = "#ffe600"
TRUE = "#00e0ff"
IGNORED = "#ff6ec7"
"""The colours of a detected box, a true box and an ignore region."""


@dataclass(frozen=True)
class Picture:
    """An image that is stored inside the page."""

    content: bytes
    media_type: str
    description: str

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


def check_replaceable(path: Path) -> None:
    """Refuse a place for a page that holds anything but an earlier page."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the page's name must end in .html.")
    if blocked := next((above for above in path.parents if above.is_file()), None):
        raise InputError(f"{blocked} is a file, so the page can't go inside it.")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if b'name="generator" content="linepatrol"' not in file.read(1000):
                raise InputError(f"{path} exists and is not linepatrol's. Choose another name.")


def write_page(path: Path, template: str, **values: object) -> None:
    """Replace `path` in one step, so that a reader never sees half a page."""
    pages = Environment(
        loader=PackageLoader("linepatrol.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals["counted"] = counted
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace") as file,
    ):
        file.writelines(pages.get_template(template).generate(values))
