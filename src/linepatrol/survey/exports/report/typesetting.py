"""Setting a PDF with Typst. Every text reaches it as data, never as markup.

Typst keeps a whole document and its decoded pictures in memory, so a long one is set in parts.
"""

import base64
import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from linepatrol.core.errors import LinepatrolError
from linepatrol.survey.exports.fonts import FONTS, fonts, missing_letters, printable
from linepatrol.survey.exports.report.contents import Cover
from linepatrol.survey.exports.report.figure import Figure
from linepatrol.survey.exports.wording import MARK

PART = 1200
"""How much one part holds, in rows of a table."""
PICTURE = 3
"""A small picture takes as much memory as so many rows."""
_LONG_WORD = re.compile(r"[!-~\xc0-\u024f\u0370-\u052f]{19,}")
_KEPT_FOR = 11
"""Typst frees what a compilation has cached only after so many others."""


@dataclass(frozen=True)
class Block:
    """What one of the template's functions, `kind`, sets. `weight` counts towards a `PART`.

    It has a heading of the third level for each of its `anchors`, whose page others can refer to.
    """

    kind: str
    content: object
    weight: int = 1
    anchors: Sequence[str] = ()


def typeset(path: Path, cover: Cover, blocks: Iterable[Block]) -> None:
    """Set `blocks` with the functions of report.typ."""
    with tempfile.TemporaryDirectory() as scratch:
        press = _Press(Path(scratch), cover)
        first, *others = (press.prepare(part) for part in _parts(blocks))
        if others:
            _join(press, [first, *others], path)
        else:
            shutil.copyfile(press.set(first, first_page=1, pages={}, is_whole=True), path)


def in_pieces(
    kind: str, title: str, rows: Sequence[object], row_weight: int = 1, **more: str
) -> Iterator[Block]:
    """A table in pieces that each fit a part, with room for the first page's head."""
    step = (PART - 1) // row_weight
    for start in range(0, len(rows), step):
        piece = rows[start : start + step]
        content = {"title": "" if start else title, "rows": piece, **more}
        yield Block(kind, content, len(piece) * row_weight)


def _parts(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    part, weight = list[Block](), 0
    for block in blocks:
        if part and weight + block.weight > PART:
            yield part
            part, weight = [], 0
        part.append(block)
        weight += block.weight
    yield part


@dataclass(frozen=True)
class _Part:
    """`data` is its JSON file."""

    data: Path
    anchors: list[str]
    refers: bool


class _Press:
    """A folder with the template and all that it reads."""

    def __init__(self, home: Path, cover: Cover) -> None:
        self.home, self.files = home, 0
        (home / "report.typ").write_bytes((files(__package__) / "report.typ").read_bytes())
        (home / "logo.png").write_bytes(base64.b64decode(cover.logo))
        self._write("cover.json", vars(cover) | {"logo": bool(cover.logo), "fonts": FONTS})

    def prepare(self, blocks: list[Block]) -> _Part:
        data = self._write(self._new_name("json"), blocks)
        anchors = [anchor for block in blocks for anchor in block.anchors]
        return _Part(data, anchors, refers=any(block.kind == "orders" for block in blocks))

    def set(
        self, part: _Part, first_page: int, pages: Mapping[str, int], is_whole: bool = False
    ) -> Path:
        """`pages` are those of the anchors in other parts."""
        import typst

        inputs = {"part": part.data.name, "first": str(first_page), "mark": MARK}
        output = part.data.with_suffix(".pdf")
        try:
            typst.compile(
                str(self.home / "report.typ"),
                str(output),
                font_paths=fonts(),
                sys_inputs=inputs | {"pages": json.dumps(pages)},
                pdf_tags=is_whole,
            )
        except RuntimeError as error:
            raise LinepatrolError(f"The PDF could not be made: {error}") from None
        for _ in range(_KEPT_FOR):
            typst.compile(b" ", font_paths=fonts())
        return output

    def _new_name(self, suffix: str) -> str:
        self.files += 1
        return f"{self.files}.{suffix}"

    def _write(self, name: str, content: object) -> Path:
        text = json.dumps(self._plain(content), ensure_ascii=False)
        if missing := missing_letters(text):
            raise LinepatrolError(
                f"No font on this computer has the letters {missing}, so the PDF would show boxes."
                " Install one that does, such as Noto Sans, or export to .html."
            )
        (path := self.home / name).write_text(text, "utf-8")
        return path

    def _plain(self, value: Any) -> Any:
        """For JSON. A picture becomes a file, and a long word may break, unless it is in bytes."""
        if isinstance(value, bytes):
            return value.decode()
        if isinstance(value, str):
            return _LONG_WORD.sub(_breakable, printable(value))
        if isinstance(value, Figure):
            (self.home / (name := self._new_name("jpg"))).write_bytes(value.read())
            return {"file": name, "caption": self._plain(value.caption)}
        if isinstance(value, Path):
            return None
        if isinstance(value, list | tuple):
            return [self._plain(item) for item in value]
        if isinstance(value, dict) or is_dataclass(value):
            items = value if isinstance(value, dict) else vars(value)
            return {key: self._plain(item) for key, item in items.items()}
        return value


def _breakable(word: re.Match[str]) -> str:
    return "\N{ZERO WIDTH SPACE}".join(re.findall(".{1,9}", word[0]))


def _below(outline: Sequence[Any]) -> list[Any]:
    """The next level of a PDF's outline."""
    return [child for item in outline if isinstance(item, list) for child in item]


def _join(press: _Press, parts: list[_Part], path: Path) -> None:
    from pypdf import PdfReader, PdfWriter

    starts, pages = [1], dict[str, int]()
    for part in parts:
        reader = PdfReader(press.set(part, starts[-1], {}))
        # Only anchors have headings of the third level, and a part with any starts a section.
        headings = _below(_below(reader.outline))
        for anchor, heading in zip(part.anchors, headings, strict=True):
            pages[anchor] = starts[-1] + (reader.get_destination_page_number(heading) or 0)
        starts.append(starts[-1] + len(reader.pages))
    writer = PdfWriter()
    for part, start in zip(parts, starts, strict=False):
        # A page's number has a column of its own, so filling it in moves nothing.
        done = press.set(part, start, pages) if part.refers else part.data.with_suffix(".pdf")
        writer.append(done)
    writer.add_metadata(reader.metadata or {})
    writer.write(path)
