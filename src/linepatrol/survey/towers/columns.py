"""Which column of a tower list holds what."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from linepatrol.errors import InputError

_THINGS = ("tower", "structure", "str", "pole", "pylon", "mast", "support", "torre", "asset")
_ENDINGS = ("id", "no", "nr", "num", "number", "name", "ref", "")
USUAL = {
    "tower": (
        *(thing + ending for thing in _THINGS for ending in _ENDINGS),
        *("杆塔号", "杆塔编号", "塔号", "name", "id", "number", "no", "ref", "label"),
    ),
    "line": (
        *("line" + ending for ending in _ENDINGS),
        *("线路", "线路名称", "feeder", "route", "circuit", "circuitid", "circuitname"),
    ),
    "y": ("latitude", "lat", "gpslatitude", "纬度", "northing", "north", "y", "ycoord", "pointy"),
    "x": (
        *("longitude", "lon", "long", "lng", "gpslongitude", "经度"),
        *("easting", "east", "x", "xcoord", "pointx"),
    ),
    "strings": ("strings", "expectedstrings", "stringcount", "insulatorstrings", "numberofstrings"),
}
_ROLES = {"id": "tower"} | {name: role for role in "xy" for name in USUAL[role]}


def parse_columns(text: str) -> dict[str, str]:
    """
    >>> parse_columns("id=Mast Nr, lat=Breite")
    {'tower': 'Mast Nr', 'y': 'Breite'}
    """
    chosen = {}
    for part in filter(str.strip, text.split(",")):
        key, _, title = (one.strip() for one in part.partition("="))
        if (role := _ROLES.get(key.lower(), key.lower())) not in USUAL or not title:
            raise InputError(
                f"--tower-columns can't use '{part.strip()}'. Give pairs such as"
                " tower=Mast,line=Route,latitude=N,longitude=E,strings=Count."
            )
        chosen[role] = title
    return chosen


def find_columns(
    header: Sequence[str], chosen: Mapping[str, str], projected: bool = False
) -> dict[str, int]:
    """The place of each role that the header has. If `projected`, degrees are the last choice."""
    places: dict[str, int] = {}
    exact, loose = [title.strip() for title in header], list(map(_plain, header))
    for role, title in chosen.items():
        if title in exact or (_plain(title) and _plain(title) in loose):
            places[role] = exact.index(title) if title in exact else loose.index(_plain(title))
    for role in (role for role in USUAL if role not in chosen):
        names = USUAL[role][:: -1 if projected and role in "xy" else 1]
        found = (loose.index(name) for name in names if name in loose)
        if (place := next((i for i in found if i not in places.values()), None)) is not None:
            places[role] = place
    return places


def _plain(title: str) -> str:
    """
    >>> _plain(" Tower No. "), _plain("Latitude (WGS84)"), _plain("lon_deg")
    ('towerno', 'latitude', 'lon')
    """
    bare = re.sub(r"[(\[].*[)\]]", "", unicodedata.normalize("NFKC", title).casefold())
    return re.sub(r"[ _](deg|dd|m|wgs ?84)$|[\W_]", "", bare)
