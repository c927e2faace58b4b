"""Filling the HTML templates. Every value is escaped."""

import base64
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

FOUND = "#ff3b30"
TRUE = "#00e0ff"
"""The colours of a detected and a true box."""


@dataclass(frozen=True)
class Picture:
    """An image that is stored inside the page."""

    content: bytes
    media_type: str
    description: str

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


def write_page(path: Path, template: str, **values: object) -> None:
    """Replace `path` in one step, so that a reader never sees half a page."""
    pages = Environment(
        loader=PackageLoader("linepatrol.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(pages.get_template(template).generate(values))
    partial.replace(path)
