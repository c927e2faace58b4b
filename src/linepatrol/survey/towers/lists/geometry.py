"""Where a map's shape puts a tower, if it is one."""

import re
import struct
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

Point = tuple[float, float]
Kind = Literal["point", "line", "area"]
Part = tuple[Kind, Sequence[Point]]
FOOTPRINT, UPRIGHT = 40, 2
"""Metres across: the most for a tower's outline or legs, and for a line that draws its height."""
_KINDS: dict[int, Kind] = {1: "point", 2: "line", 3: "area"}
_WKT = re.compile(r"(POINT|LINESTRING|POLYGON)(?: ?(?:ZM|Z|M))? ?(EMPTY|\([^A-DF-Z]*)")


class Shape(NamedTuple):
    """`point` is None for what is too large to be one tower."""

    kind: Kind
    point: Point | None


def shape_of(parts: Sequence[Part]) -> Shape | None:
    """Points decide, since the rest is then a drawing of the tower. None if it has no part."""
    for kind in ("point", "area", "line"):
        if points := [
            point for part_kind, part_points in parts if part_kind == kind for point in part_points
        ]:
            xs, ys = zip(*points, strict=True)
            is_degrees = abs(xs[0]) <= 180 and abs(ys[0]) <= 90
            across = max(max(xs) - min(xs), max(ys) - min(ys)) * (100_000 if is_degrees else 1)
            middle = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
            is_large = across > (UPRIGHT if kind == "line" else FOOTPRINT)
            return Shape(kind, None if is_large else middle)
    return None


def from_wkb(wkb: bytes) -> Shape | None:
    """Two-dimensional, with straight lines only."""
    return shape_of(list(_wkb_parts(wkb)))


def _wkb_parts(wkb: bytes) -> Iterator[Part]:
    at = 0
    while at < len(wkb):
        order = "<" if wkb[at] else ">"
        code, count = struct.unpack_from(f"{order}II", wkb, at + 1)
        # A collection's members follow its count, each with a head of its own.
        at += 5 if code in (1, 2) else 9
        for _ in range(count if code == 3 else code in _KINDS):
            (size,) = (1,) if code == 1 else struct.unpack_from(f"{order}I", wkb, at)
            at += 0 if code == 1 else 4
            yield _KINDS[code], list(struct.iter_unpack(f"{order}dd", wkb[at : at + 16 * size]))
            at += 16 * size


def from_wkt(text: str) -> Shape | None:
    """
    >>> from_wkt("SRID=4326;POINT Z (-99.72 44.31 400)"), from_wkt("LineString(0 0, 1 1)")
    (Shape(kind='point', point=(-99.72, 44.31)), Shape(kind='line', point=None))
    """
    parts: list[Part] = []
    fault = ValueError(f"'{text[:40]}' is not a shape in WKT, such as POINT (-99.72 44.31)")
    if not (shapes := _WKT.findall(text.upper())):
        raise fault
    for name, body in (shape for shape in shapes if shape[1] != "EMPTY"):
        vertices = [vertex.split() for vertex in re.split(r"[,()]", body) if vertex.strip()]
        try:
            points = [(float(x), float(y)) for x, y, *_ in vertices]
        except ValueError:
            raise fault from None
        parts.append((_KINDS[("POINT", "LINESTRING", "POLYGON").index(name) + 1], points))
    return shape_of(parts)
