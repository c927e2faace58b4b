"""A coordinate as people write it. What could be read in two ways is refused."""

import math
import re
import unicodedata

BLANK = {"", "-", "--", "\N{EM DASH}", "?", "NA", "N/A", "#N/A", "NULL", "NONE", "NAN"}
BLANK |= {"UNKNOWN", "TBD", "TBC"}
_MARKS = str.maketrans(
    dict.fromkeys("\u00ba\u02da\u5ea6", "°")
    | dict.fromkeys("\u2018\u2019\u2032\u00b4`\u5206", "'")
    | dict.fromkeys("\u201c\u201d\u2033\u79d2", '"')
    | dict.fromkeys("\u2212\u2013\u2010\u2011", "-")
)
_SIMPLE = re.compile(r"-?\d+\.\d+")
_SIGNED = re.compile(r"(?P<before>[NSEW]?) ?(?P<sign>[-+]?) ?(?P<size>.+?) ?(?P<after>[NSEW]?)")
_DECIMAL = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)(E[-+]?\d{1,3})?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ,.'])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_PART = r"(\d\d?(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"(\d{{1,3}}(?:[.,]\d+)?)(?:(?: ?(?:°|DEG|D) ?|[ :-]){_PART}"
    rf"""(?:(?: ?['M] ?|[ :-]){_PART} ?(?:"|'')?| ?')?| ?(?:°|DEG))"""
)


def coordinate(text: str, axis: str, projected: bool = False) -> float:
    """`axis` is x or y. NaN for a cell that says nothing.

    >>> [coordinate(text, "y") for text in ("-44,31", "44°18'36\\" S", "N44 18.600", "441836N")]
    [-44.31, -44.31, 44.31, 44.31]
    >>> coordinate("5 432 100,5", "y", projected=True)
    5432100.5
    """
    if _SIMPLE.fullmatch(text):
        return float(text)
    plain = unicodedata.normalize("NFKC", text.translate(_MARKS)).upper().removeprefix("'")
    if plain in BLANK:
        return math.nan
    fault = ValueError(f"'{text[:40]}' is not a coordinate")
    if len(plain) > 60 or not (parts := _SIGNED.fullmatch(plain)):
        raise fault
    letter = parts["before"] + parts["after"]
    if len(letter) > 1 or (parts["sign"] == "-" and letter in ("N", "E")):
        raise fault
    if letter and letter not in ("NS" if axis == "y" else "EW"):
        role = "latitude" if axis == "y" else "longitude"
        raise ValueError(f"'{text[:40]}' is no {role}. Are the axes swapped?")
    size = _length(parts["size"]) if projected else _degrees(parts["size"], letter)
    if size is None:
        raise fault
    return round(-size if parts["sign"] == "-" or letter in ("S", "W") else size, 10)


def _length(text: str) -> float | None:
    text = re.sub(" ?(M|FT)$", "", text)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the comma in '{text}' could mark thousands or decimals; leave it out")
    return _number(text)


def _number(text: str) -> float | None:
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return None


def _degrees(text: str, letter: str) -> float | None:
    # With a letter, the parts may be run together, as in NMEA's 4418.600N and aviation's 441836N.
    packed = rf"(\d{{{2 if letter in 'NS' else 3}}})(\d\d(?:\.\d+)?)(\d\d(?:\.\d+)?)?"
    angle = (re.fullmatch(packed, text.replace(",", ".")) if letter else None) or _ANGLE.fullmatch(
        text
    )
    if not angle:
        return _number(text)
    parts = [part.replace(",", ".") for part in angle.groups() if part]
    if any("." in part for part in parts[:-1]) or any(float(part) >= 60 for part in parts[1:]):
        return None
    return sum(float(part) / 60**i for i, part in enumerate(parts))
