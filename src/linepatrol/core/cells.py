"""A typed cell's value as text, and as a spreadsheet shows it."""

import re
from decimal import ROUND_HALF_UP, Decimal

_LITERAL = r'(?:"[^"]*"|\\.|[-+/():$ ]|_.)*'
_FORMAT = re.compile(rf"({_LITERAL})(General|@|#*0+(?:\.0+)?|#+)({_LITERAL})")


class Formatted(str):
    """The full value of a cell that shows something else: `shown`, or None if that is unknown."""

    shown: str | None


def cell_text(value: object, number_format: str | None = None) -> str:
    """
    >>> [cell_text(x) for x in (7.0, 7.25, None, float("nan"), "7.0")]
    ['7', '7.25', '', '', '7.0']
    >>> cell = cell_text(1.104, '"T"0.00')
    >>> cell, cell.shown
    ('1.104', 'T1.10')
    """
    if value is None or value != value:
        return ""
    if isinstance(value, str):
        return value
    text = str(value).removesuffix(".0")
    if number_format in (None, "General"):
        return text
    cell = Formatted(text)
    cell.shown = _shown(text, number_format or "") if type(value) in (int, float) else None
    return cell


def _shown(number: str, number_format: str) -> str | None:
    """Dates, thousands and the like look different in each country, so they are left unknown."""
    if not (parts := _FORMAT.fullmatch(number_format.split(";")[0])):
        return None
    if "0" in parts[2]:
        whole, _, decimals = parts[2].lstrip("#").partition(".")
        exact = Decimal(number).scaleb(len(decimals)).to_integral_value(ROUND_HALF_UP)
        width = len(whole) + len(decimals) + bool(decimals)
        number = f"{exact.scaleb(-len(decimals)):0{width}.{len(decimals)}f}"
    before, after = (re.sub(r'"([^"]*)"|\\(.)|_.', r"\1\2", part) for part in parts.group(1, 3))
    return before + number + after
