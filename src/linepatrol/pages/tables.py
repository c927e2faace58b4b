"""Tables as CSV and Markdown, in which text stays text."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

Value = str | int | float | None
_NOT_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Value]]) -> None:
    """CSV that a spreadsheet opens as it is. None and NaN become empty cells."""
    # Without the byte-order mark, Excel misreads names that are not ASCII.
    with path.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file:
        table = csv.writer(file)
        table.writerow(map(_inert, header))
        table.writerows(map(_inert, row) for row in rows)


def _inert(cell: Value) -> Value:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if isinstance(cell, float):
        return None if math.isnan(cell) else float(cell)
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def as_markdown(text: str) -> str:
    r"""On one line, with no markup.

    >>> print(as_markdown("a|b <i>\n[x]"))
    a\|b \<i\> \[x\]
    """
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(as_markdown, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def xml_text(text: str) -> str:
    """Without the characters that XML can't hold."""
    return _NOT_XML.sub("", encodable(text))


def encodable(text: str) -> str:
    """With the bytes of a file's name that are not valid text spelt out."""
    return text.encode(errors="backslashreplace").decode()
