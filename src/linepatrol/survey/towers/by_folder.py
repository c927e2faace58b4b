"""Taking towers from the names of folders, and checking those against GPS."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from linepatrol.photos.earth import in_space, metres, middle
from linepatrol.photos.tags import Position
from linepatrol.survey.pipeline.marked import is_exported
from linepatrol.survey.store.schema import files, photos, towers
from linepatrol.survey.towers.register import (
    ELSEWHERE,
    FOLDER,
    LIST,
    PERSON,
    by_name,
    listed_as,
    new_tower,
    title,
)
from linepatrol.survey.towers.visits import SITE

SAME_SPOT = 5
"""Metres. Two towers are not photographed from one spot."""
_CARD_FOLDER = re.compile(r"(?i)DCIM|\d{3}(MEDIA|FPLAN|_\d{4})|DJI_\d+(_\d+)?")
_PART_FOLDER = re.compile(
    r"(?i)(zoom|wide|tele|thermal|infrared|ir|visible|visual|rgb|raw|dng|jpe?g|photo|video|image"
    r"|close[ _-]?up|detail|overview|left|right|top|middle|bottom)s?"
    r"|(phase|circuit|side)[ _-]?\w{1,2}"
)
Row = sa.Row[Any]
Key = tuple[str, str]
"""A line and a name."""


def enter_folders(db: sa.Connection, inputs: Sequence[Path], folders: Mapping[Path, Path]) -> None:
    """A photo's folder is its tower, and the folders between that and the input are its line.

    A folder that is named as one listed tower is that tower. `folders` gives, for each that
    holds photos, the one whose name counts: for frames, their video's.
    """
    current = db.execute(files.select().where(~files.c.replaced).order_by(files.c.id)).all()
    entries = [row for row in current if row.path.parent in folders]
    known = db.execute(towers.select()).all()
    tree = _Tree(inputs, [(folders[row.path.parent], row) for row in entries], known)
    named = {row.id: key for row in entries if (key := tree.keys[folders[row.path.parent]])}
    ids, namesakes = {(row.line, row.name): row.id for row in known}, by_name(known)
    for key in sorted(set(named.values()) - ids.keys(), key=_natural):
        ids[key] = listed_as(namesakes, *key) or new_tower(db, *key, FOLDER)
    if not (tower_of := {entry: ids[key] for entry, key in named.items()}):
        return
    rows = [{"file": entry, "folder_tower": tower} for entry, tower in tower_of.items()]
    db.execute(files.update().where(files.c.id == sa.bindparam("file")), rows)
    _place(db)


def _place(db: sa.Connection) -> None:
    """Of the folders that hold copies of a photo, the most like a tower's takes it.

    One that is left with nothing, such as a selection of the best photos, is no tower.
    """
    query = sa.select(*files.c["photo_id", "path"], *towers.c["id", "name", "source"])
    query = query.join_from(files, towers, towers.c.id == files.c.folder_tower)
    rows = db.execute(query.where(~files.c.replaced).order_by(files.c.id)).all()
    holders: dict[int, dict[int, Row]] = defaultdict(dict)
    for row in (row for row in rows if row.photo_id):
        holders[row.photo_id].setdefault(row.id, row)
    own = Counter(next(iter(holding)) for holding in holders.values() if len(holding) == 1)

    in_export = cache(is_exported)

    def likeness(row: Row) -> tuple[bool, bool, bool, bool]:
        is_numbered = any(map(str.isdigit, row.name))
        return not in_export(row.path.parent), row.source == LIST, is_numbered, own[row.id] > 0

    chosen = {photo: max(holding.values(), key=likeness) for photo, holding in holders.items()}
    if chosen:
        free = photos.c.placed_by.is_distinct_from(PERSON)
        change = photos.update().where(photos.c.id == sa.bindparam("photo"), free)
        placed = [{"photo": photo, "tower_id": row.id} for photo, row in chosen.items()]
        db.execute(change.values(placed_by=FOLDER), placed)
    # A tower's folder that holds only another's photos stays, as not photographed.
    originals = (row for row in rows if not in_export(row.path.parent))
    kept = {row.id for row in originals if not row.photo_id or any(map(str.isdigit, row.name))}
    kept |= set(db.scalars(sa.select(photos.c.tower_id).distinct()))
    for tower in {row.id for row in rows if row.source == FOLDER} - kept:
        db.execute(files.update().where(files.c.folder_tower == tower), {"folder_tower": None})
        db.execute(towers.delete().where(towers.c.id == tower))


class _Tree:
    """`keys` gives each folder's tower, or None for photos that lie beside the towers' folders."""

    def __init__(
        self, inputs: Sequence[Path], entries: Sequence[tuple[Path, Row]], known: Sequence[Row]
    ) -> None:
        self.roots = [path.resolve() for path in inputs if path.is_dir()]
        self.namesakes = by_name(known)
        self.places: dict[Path, list[Position]] = defaultdict(list)
        for folder, row in entries:
            here = [] if row.latitude is None else [(row.latitude, row.longitude)]
            self.places[_off_card(folder)] += here
        homes = {folder: self._home(folder) for folder in self.places}
        lines = {above for home in homes.values() for above in home.parents}
        named = {
            home: self._named(home)
            for home in homes.values()
            if home not in self.roots or home not in lines
        }
        there: dict[Path, list[Position]] = defaultdict(list)
        for folder, home in homes.items():
            there[home] += self.places[folder]
        own_lines = self._other_lines(named, {h: _middle(p) for h, p in there.items() if p}, known)
        keys = {
            home: _under(root, key) if root in own_lines else key
            for home, (root, key) in named.items()
        }
        self.keys = {folder: keys.get(homes[_off_card(folder)]) for folder, _ in entries}

    def _home(self, folder: Path) -> Path:
        """The tower's folder, of which this may be a part, such as the zoom lens's."""
        while folder not in self.roots and any(root in folder.parents for root in self.roots):
            if not self._is_part(folder, _off_card(folder.parent)):
                break
            folder = _off_card(folder.parent)
        return folder

    def _is_part(self, folder: Path, parent: Path) -> bool:
        if self.namesakes.get(folder.name.casefold()):
            return False
        inside, beside = self.places.get(folder), self.places.get(parent)
        if inside and beside and metres(_middle(inside), _middle(beside)) > SITE:
            return False
        if _PART_FOLDER.fullmatch(folder.name) or self.namesakes.get(parent.name.casefold()):
            return True
        # Loose photos can also lie in a line's folder, beside its towers' folders.
        if beside is None or parent in self.roots:
            return False
        numbered, parent_numbered = (bool(re.search(r"\d", p.name)) for p in (folder, parent))
        is_near = bool(inside and beside)
        return (is_near and parent_numbered) or (not numbered and (is_near or parent_numbered))

    def _named(self, home: Path) -> tuple[Path, Key]:
        root = next((root for root in self.roots if root in home.parents), home.parent)
        *line, name = map(_text, home.relative_to(root).parts or ("/",))
        return root, ("/".join(line), name)

    def _other_lines(
        self,
        named: Mapping[Path, tuple[Path, Key]],
        middles: Mapping[Path, Position],
        known: Sequence[Row],
    ) -> set[Path]:
        """The inputs that are lines of their own: a tower of theirs has a namesake far away."""
        stored = {(row.line, row.name): row for row in known}
        lines: set[Path] = set()
        alike: dict[Key, list[tuple[Path, Position]]] = defaultdict(list)
        for home, (root, key) in named.items():
            if _under(root, key) in stored:
                lines.add(root)
            elif home in middles:
                alike[key].append((root, middles[home]))
        for key, namesakes in alike.items():
            row = stored.get(key)
            if row and row.source == FOLDER and row.latitude is not None:
                there = row.latitude, row.longitude
                lines |= {root for root, here in namesakes if metres(here, there) > ELSEWHERE}
                continue
            for (a, here), (b, there) in combinations(namesakes, 2):
                lines |= {a, b} if metres(here, there) > ELSEWHERE else set()
        return lines


class FolderCheck:
    """What GPS says of the towers that folders have given to `rows`, which are photos."""

    def __init__(self, rows: Sequence[Row], known: Sequence[Row], reach: float) -> None:
        self.towers, self.reach, cameras = {row.id: row for row in known}, reach, defaultdict(list)
        for row in rows:
            if row.placed_by == FOLDER and row.latitude is not None:
                cameras[row.tower_id].append((row.latitude, row.longitude))
        self.places = {tower: _middle(positions) for tower, positions in cameras.items()}
        listed = (row for row in known if row.source == LIST and row.latitude is not None)
        self.places |= {row.id: (row.latitude, row.longitude) for row in listed}
        self.ids = list(self.places)
        self.points = in_space(np.array(list(self.places.values())).reshape(-1, 2))

    def __call__(self, visit: Sequence[Row], by_gps: int | None) -> tuple[str | None, int | None]:
        """The doubt about a visit's tower, and the other tower that its findings may be of."""
        tower = self.towers[visit[0].tower_id]
        if not (cameras := [(r.latitude, r.longitude) for r in visit if r.latitude is not None]):
            return None, None
        other = by_gps if by_gps != (tower.structure or tower.id) else None
        away = float(metres(cameras, self.places[tower.id]).min())
        if away > (0.6 if other else 1) * self.reach:
            rival = other or self._nearest(_middle(cameras), tower.id, self.reach)
            return f"the photos were taken {away:,.0f} m from the tower of their folder", rival
        if tower.source == LIST:
            return None, None
        twin = self._nearest(self.places[tower.id], tower.id, SAME_SPOT)
        if twin and (row := self.towers[twin]).source != LIST:
            return f"the photos of {title(row.line, row.name)} were taken at the same place", twin
        return None, other

    def _nearest(self, place: Position, besides: int, within: float) -> int | None:
        away = np.linalg.norm(self.points - in_space(place), axis=1)
        near = (self.ids[i] for i in np.argsort(away)[:2].tolist() if away[i] <= within)
        return next((tower for tower in near if tower != besides), None)


def _middle(places: Sequence[Position]) -> Position:
    """The mean of those near the most central one, so that a few stray photos don't move it."""
    points = in_space(places)
    central = np.linalg.norm(points - np.median(points, axis=0), axis=1).argmin()
    return middle(np.array(places)[np.linalg.norm(points - points[central], axis=1) <= 2 * SITE])


def _off_card(folder: Path) -> Path:
    while _CARD_FOLDER.fullmatch(folder.name):
        folder = folder.parent
    return folder


def _under(root: Path, key: Key) -> Key:
    return "/".join(filter(None, (_text(root.name), key[0]))), key[1]


def _text(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _natural(key: Key) -> list[str]:
    """T2 comes before T10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(12), part) for part in key]
