"""The utility's list of towers. Every row is read or named, and one that may be lost stops it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.core.errors import InputError
from linepatrol.core.table import TITLE_ROWS, Table, tidy
from linepatrol.survey.towers.lists.columns import find_columns, is_header, parse_columns
from linepatrol.survey.towers.lists.coordinates import coordinate
from linepatrol.survey.towers.lists.layers import Sheet
from linepatrol.survey.towers.lists.places import GIVE_CRS, on_earth, strays, unshifted
from linepatrol.survey.towers.lists.rows import Listed, SheetReader
from linepatrol.survey.towers.lists.sheets import read_sheets

NAMED = 10
"""A note names this many things, and counts the rest."""
_NAME_THEM = "`tower_columns=tower=...,latitude=...,longitude=...`"


@dataclass(frozen=True)
class TowerList:
    """`places` are latitudes and longitudes, NaN if unknown; `swapped`, those of (y, x)."""

    path: Path
    columns: str
    """Which were used for what."""
    towers: list[Listed]
    places: Floats
    swapped: Floats
    left_out: list[str] = field(default_factory=list)
    """Each row, feature, sheet and file that gave no tower, with the reason."""
    notes: list[str] = field(default_factory=list)
    """What the user should know of how it was read."""


def read_tower_list(
    path: Path, columns: str = "", crs: str | None = None, encoding: str | None = None
) -> TowerList:
    chosen, left_out = parse_columns(columns), list[str]()
    sheets = read_sheets(path, partial(is_header, chosen=chosen), encoding, left_out)
    read, unread = [], []
    for sheet in sheets:
        if _is_list(sheet, chosen):
            read.append((tidy(sheet.table.name), reader := SheetReader(path, sheet, chosen, crs)))
            left_out += reader.left_out
        elif sheet.table.rows:
            unread.append(sheet)
    if not (filled := [(name, reader) for name, reader in read if reader.towers]):
        wanted = ", ".join(chosen.values()) or "tower, latitude and longitude"
        has = _titles([sheet.table for sheet in sheets])
        if sheets and all(sheet.shapes and not any(sheet.shapes.values()) for sheet in sheets):
            has += " None of its features has a geometry that can be read."
        raise InputError(
            f"{path} has no towers under columns such as {wanted}.{has} Name them with {_NAME_THEM}"
        )
    towers = _once_each(path, filled, left_out)
    points, systems = np.array([tower.point for tower in towers]), [tower.crs for tower in towers]
    places, swapped = (on_earth(order, systems) for order in (points, points[:, ::-1]))
    for i in np.flatnonzero(np.isnan(places[:, 0]) & ~np.isnan(points[:, 0]))[:1]:
        fix = GIVE_CRS if np.isnan(swapped[i, 0]) else "Are the axes swapped?"
        x, y = towers[i].point
        raise InputError(f"{path}, {towers[i].where}: x {x}, y {y} is no place on Earth. {fix}")
    if np.isnan(places).all():
        raise InputError(f"{path} gives no tower a position.")
    for sheet in unread:
        table = sheet.table
        if _may_hold_towers(sheet, points):
            raise InputError(
                f"{path}: '{table.name}' seems to list towers, but not under the same titles as"
                f" the rest ({filled[0][1].used}).{_titles([table])} Give it those titles, or if"
                " it lists none, hide or delete it."
            )
        left_out.append(f"'{table.name}' (no columns of towers)")
    listed = TowerList(path, filled[0][1].used, towers, places, swapped, left_out)
    guessed = next(filter(None, (sheet.table.guessed for sheet in sheets)), "")
    return replace(listed, notes=list(_notes(listed, guessed)))


def _is_list(sheet: Sheet, chosen: Mapping[str, str]) -> bool:
    if not sheet.shapes:
        return sheet.table.top is not None
    header = sheet.table.rows[0].cells
    if not any(sheet.shapes.values()):
        return is_header(header, chosen)
    is_route = not any(
        shape and (shape.point or shape.kind == "point") for shape in sheet.shapes.values()
    )
    return is_route or {"tower", *chosen} <= find_columns(header, chosen).keys()


def _titles(tables: Sequence[Table]) -> str:
    rows = [row.cells for table in tables for row in table.rows[:TITLE_ROWS]]
    first = next((cells for cells in rows if len(cells) > 1), rows[0] if rows else [])
    return f" It has: {', '.join(first[:20])[:300]}." if first else ""


def _may_hold_towers(sheet: Sheet, points: Floats) -> bool:
    """It has points, or a title of a position, or a pair of numbers like the other towers'."""
    if any(sheet.shapes.values()):
        return True
    usual = np.nanmedian(points, axis=0)
    reach = 3 if np.abs(usual).max() <= 180 else 300_000
    for row in sheet.table.rows[: 2 * TITLE_ROWS]:
        roles = find_columns(row.cells, {}).keys()
        if len(sheet.table.rows) > 1 and len(roles & {"tower", "x", "y"}) > 1:
            return True
        near = set()
        for axis, middle in zip("xy", usual.tolist(), strict=True):
            for cell in row.cells:
                with suppress(ValueError):
                    value = coordinate(tidy(cell), axis, projected=reach > 3)
                    if abs(value - middle) < reach and (value % 1 or reach > 3):
                        near.add(axis)
        if len(near) == 2:
            return True
    return False


def _once_each(
    path: Path, filled: Sequence[tuple[str, SheetReader]], left_out: list[str]
) -> list[Listed]:
    points = {tower.name for _, reader in filled for tower in reader.towers if not tower.is_drawn}
    kept = []
    for name, reader in filled:
        drawings = [tower for tower in reader.towers if tower.is_drawn and tower.name in points]
        left_out += [f"{tower.where} (a drawing of tower '{tower.name}')" for tower in drawings]
        if remaining := [
            tower for tower in reader.towers if not (tower.is_drawn and tower.name in points)
        ]:
            kept.append((name, reader.used, remaining))
    known: dict[tuple[str, str], Listed] = {}
    for name, used, remaining in kept:
        for tower in remaining:
            # With no column for the line, each sheet or layer is one.
            named = tower if tower.line or len(kept) == 1 else replace(tower, line=name)
            if (first := known.setdefault((named.line, named.name), named)) != named:
                raise InputError(
                    f"{path}: tower '{tower.name}' is on {first.where} and on {tower.where}."
                    f" It was read as {used}. Name the column of ids, or of lines, with"
                    " `tower_columns=tower=...,line=...`"
                )
            if first is not named:
                left_out.append(f"{tower.where} (it repeats {first.where})")
    return list(known.values())


def _notes(listed: TowerList, guessed: str) -> Iterator[str]:
    name, towers = listed.path.name, listed.towers
    if guessed:
        texts = (
            t
            for tower in towers
            for t in (tower.line, tower.name, *tower.extra, *tower.extra.values())
        )
        if example := next((t for t in texts if not t.isascii()), None):
            yield (
                f"{name} is not Unicode, and was read as {guessed}. If '{example[:40]}' is"
                " misspelt, name its encoding with `encoding=`."
            )
        else:
            yield f"{name} is not Unicode, and was read as {guessed}."
    if listed.left_out:
        yield f"Left out of {name}: {_some(listed.left_out)}."
    placed = (tower for tower in reversed(towers) if not np.isnan(tower.point[0]))
    for system, point in {tower.crs: tower.point for tower in placed}.items():
        if title := unshifted(system, point):
            yield (
                f"No shift is known from the datum of {title} to GPS's, so the towers may be off by"
                " up to a few hundred metres. Check one on a map, or give the list in WGS 84."
            )
    if far := strays(listed.places, [tower.line for tower in towers]):
        named = [
            f"'{towers[i].name}' ({towers[i].where}, {m / 1000:,.0f} km)" for i, m in far.items()
        ]
        yield f"Far from any neighbour in {name}, so check its position: {_some(named)}."


def _some(things: Sequence[str]) -> str:
    more = f"; and {len(things) - NAMED} more" if len(things) > NAMED else ""
    return "; ".join(things[:NAMED]) + more
