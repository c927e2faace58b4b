"""Which column of a tower list holds what."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from linepatrol.core.errors import InputError

_THINGS = ("tower", "structure", "str", "pole", "pylon", "mast", "support", "torre", "asset")
_ENDINGS = ("id", "no", "nr", "num", "number", "name", "ref", "")
USUAL = {
    "tower": (
        *(thing + ending for thing in _THINGS for ending in _ENDINGS),
        *("杆塔号", "杆塔编号", "塔号", "name", "ref", "id", "number", "no", "label"),
    ),
    "line": (
        *("line" + ending for ending in _ENDINGS),
        *("线路", "线路名称", "feeder", "route", "circuit", "circuitid", "circuitname"),
    ),
    "y": (
        *("latitude", "lat", "gpslatitude", "纬度", "latitud", "breitengrad"),
        *("northing", "north", "y", "ycoord", "pointy"),
    ),
    "x": (
        *("longitude", "lon", "long", "lng", "gpslongitude", "经度", "longitud", "längengrad"),
        *("easting", "east", "x", "xcoord", "pointx"),
    ),
    "wkt": ("wkt", "wktgeom", "wktgeometry", "geometry", "geom", "thegeom"),
    "strings": ("strings", "expectedstrings", "stringcount", "insulatorstrings", "numberofstrings"),
}
_ALSO_TYPES = ("structure", "support", "asset")
_ROLES = {"id": "tower"} | {name: role for role in "xy" for name in USUAL[role]}


def parse_columns(text: str) -> dict[str, str]:
    """
    >>> parse_columns("id=Mast Nr, lat=Breite")
    {'tower': 'Mast Nr', 'y': 'Breite'}
    """
    chosen = {}
    for part in filter(str.strip, text.split(",")):
        key, _, title = (side.strip() for side in part.partition("="))
        if (role := _ROLES.get(key.lower(), key.lower())) not in USUAL or not title:
            raise InputError(
                f"`tower_columns=` can't use '{part.strip()}'. Give pairs such as"
                " tower=Mast,line=Route,latitude=N,longitude=E,strings=Count."
            )
        chosen[role] = title
    return chosen


def is_header(cells: Sequence[str], chosen: Mapping[str, str]) -> bool:
    roles = find_columns(cells, chosen).keys()
    return {"tower", *chosen} <= roles and ("wkt" in roles or {"x", "y"} <= roles)


def find_columns(
    header: Sequence[str],
    chosen: Mapping[str, str],
    projected: bool = False,
    sample: Sequence[Sequence[str]] = (),
) -> dict[str, int]:
    """The place of each role that the header has. If `projected`, degrees are the last choice.

    A `sample` of the rows tells a column of ids from one of types.
    """
    places: dict[str, int] = {}
    exact, whole = [title.strip() for title in header], [_plain(title) for title in header]
    bare = [_plain(re.sub(r"[(\[\uff08].*[)\]\uff09]", "", title[:200])) for title in header]
    for role, title in chosen.items():
        for titles, name in ((exact, title), (whole, _plain(title)), (bare, _plain(title))):
            if name and name in titles:
                places.setdefault(role, titles.index(name))
    for role in (role for role in USUAL if role not in chosen):
        if role == "wkt" and {"x", "y"} <= places.keys():
            continue
        names = USUAL[role][:: -1 if projected and role in "xy" else 1]
        candidates = [
            (i, name)
            for name in names
            for titles in (whole, bare)
            if name in titles
            for i, title in enumerate(titles)
            if title == name and i not in places.values()
        ]
        if role == "tower" and sample:
            candidates = [
                (i, name) for i, name in candidates if _has_ids(sample, i, whole[i])
            ] or candidates
        if candidates:
            places[role] = candidates[0][0]
    return places


def repeated_position(header: Sequence[str], columns: Mapping[str, int]) -> str | None:
    """A title of a position that the header has twice, as tables side by side do."""
    titles = [title.casefold() for title in header]
    used = (columns[role] for role in ("y", "x", "wkt") if role in columns)
    return next((header[i] for i in used if titles.count(titles[i]) > 1), None)


def _has_ids(sample: Sequence[Sequence[str]], place: int, title: str) -> bool:
    """Types are words, and they repeat."""
    values = [row[place] for row in sample if place < len(row) and row[place].strip()]
    if any(re.search(r"\d", value) for value in values):
        return True
    is_letters = all(len(value) == 1 for value in values)
    is_plain = title in USUAL["tower"] and title not in _ALSO_TYPES
    return bool(values) and (is_letters or (is_plain and len(values) == len(set(values))))


def _plain(title: str) -> str:
    """
    >>> _plain(" Tower No. "), _plain("Tower (no)"), _plain("lon_deg")
    ('towerno', 'towerno', 'lon')
    """
    folded = unicodedata.normalize("NFKC", title).casefold().strip()
    return re.sub(r"[ _](deg|dd|m|wgs ?84)$|[\W_]", "", folded)
