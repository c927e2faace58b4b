"""Taking towers from the names of folders, and checking those against GPS."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from linepatrol.photos.earth import in_space, metres, middle
from linepatrol.photos.tags import Position
from linepatrol.survey.towers.register import ELSEWHERE, FOLDER, LIST, TowerRow, by_name
from linepatrol.survey.towers.visits import SITE, Tagged

SAME_SPOT = 5
"""Metres. Two towers are not photographed from one spot."""
_CARD_FOLDER = re.compile(r"(?i)DCIM|\d{3}(MEDIA|FPLAN|_\d{4})|DJI_\d+(_\d+)?")
_PART_FOLDER = re.compile(
    r"(?i)(zoom|wide|tele|thermal|infrared|ir|visible|visual|rgb|raw|dng|jpe?g|photo|video|image"
    r"|close[ _-]?up|detail|overview|left|right|top|middle|bottom)s?"
    r"|(phase|circuit|side)[ _-]?\w{1,2}"
)
Key = tuple[str, str]
"""A line and a name."""


class FolderTree:
    """A photo's folder is its tower, and the folders between that and the input are its line.

    `entries` give each file's folder, and its position. `keys` gives each folder's tower, or None
    for photos that lie beside the towers' folders.
    """

    def __init__(
        self,
        inputs: Sequence[Path],
        entries: Sequence[tuple[Path, Position | None]],
        known: Sequence[TowerRow],
    ) -> None:
        self.roots = [path.resolve() for path in inputs if path.is_dir()]
        self.namesakes = by_name(known)
        self.places: dict[Path, list[Position]] = defaultdict(list)
        for folder, place in entries:
            self.places[_off_card(folder)] += [place] if place else []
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
        known: Sequence[TowerRow],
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
            if row and row.source == FOLDER and (there := _position(row)):
                lines |= {root for root, here in namesakes if metres(here, there) > ELSEWHERE}
                continue
            for (a, here), (b, there) in combinations(namesakes, 2):
                lines |= {a, b} if metres(here, there) > ELSEWHERE else set()
        return lines


class FolderCheck:
    """What GPS says of the towers that folders have given to `rows`, which are photos."""

    def __init__(self, rows: Sequence[Tagged], known: Sequence[TowerRow], reach: float) -> None:
        self.towers, self.reach, cameras = {row.id: row for row in known}, reach, defaultdict(list)
        for row in rows:
            if row.folder_tower and (place := _position(row)):
                cameras[row.folder_tower].append(place)
        self.places = {tower: _middle(positions) for tower, positions in cameras.items()}
        self.places |= {r.id: place for r in known if r.source == LIST and (place := _position(r))}
        self.ids = list(self.places)
        self.points = in_space(np.array(list(self.places.values())).reshape(-1, 2))

    def __call__(
        self, visit: Sequence[Tagged], named: int, by_gps: int | None
    ) -> tuple[str | None, int | None]:
        """The doubt about a visit's tower, and the other tower that its findings may be of."""
        tower = self.towers[named]
        if not (cameras := list(filter(None, map(_position, visit)))):
            return None, None
        other = by_gps if by_gps != tower.first else None
        away = float(metres(cameras, self.places[tower.id]).min())
        if away > (0.6 if other else 1) * self.reach:
            rival = other or self._nearest(_middle(cameras), tower.id, self.reach)
            return f"the photos were taken {away:,.0f} m from the tower of their folder", rival
        if tower.source == LIST:
            return None, None
        twin = self._nearest(self.places[tower.id], tower.id, SAME_SPOT)
        if twin and (row := self.towers[twin]).source != LIST:
            return f"the photos of {row.title} were taken at the same place", twin
        return None, other

    def _nearest(self, place: Position, besides: int, within: float) -> int | None:
        away = np.linalg.norm(self.points - in_space(place), axis=1)
        near = (self.ids[i] for i in np.argsort(away)[:2].tolist() if away[i] <= within)
        return next((tower for tower in near if tower != besides), None)


def _position(row: Tagged | TowerRow) -> Position | None:
    return None if row.latitude is None or row.longitude is None else (row.latitude, row.longitude)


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


def natural(key: Key) -> list[str]:
    """T2 comes before T10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(12), part) for part in key]
