"""A made-up line: what is truly on its towers, and the photos taken of it over three years.

It imports nothing of the product.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from random import Random
from typing import NamedTuple

YEARS, TOWERS, STRINGS, MODELS = (2021, 2022, 2023), range(3), range(3), range(3)
SIZE, SPAN = (800, 600), 0.003
"""Pixels of a photo, and degrees of longitude between two towers."""
DISCS, STEEL = (2, 5, 8), 11
"""The discs that can be damaged, and in a disc's place, the steel at a string's end."""
SCORES = {"broken": 0.9, "flashover": 0.8}
"""A box's score tells which label the model gave it, whatever a person has made of that."""


class Thing(NamedTuple):
    """A defect, or something that looks like one."""

    tower: int
    string: int
    disc: int

    def box(self, shift):
        left, top = 60 * self.disc + shift, 200 * self.string + 60
        return float(left), float(top), left + 40.0, top + 40.0

    @property
    def place(self):
        return {"circuit": "I", "phase": f"L{self.string + 1}", "position": f"T{self.tower}"}


@dataclass(frozen=True, eq=False)
class Photo:
    """It shows `things` on its `strings`. One that `is_stray` has no position.

    `reports` has, for each model, the label that it gives each thing that it finds.
    """

    name: str
    visit: str
    tower: int
    taken: datetime
    strings: tuple[int, ...]
    things: tuple[Thing, ...]
    reports: tuple[dict[Thing, str], ...]
    is_dark: bool
    is_stray: bool
    is_unreadable: bool
    can_be_placed: bool
    overlaps: bool

    @property
    def day(self) -> date:
        return self.taken.date()

    @property
    def year(self):
        return self.taken.year

    def thing_at(self, box):
        return Thing(self.tower, int(box[1] // 200), int(box[0] // 60))

    def __repr__(self):
        return self.name


class TowerList(NamedTuple):
    names: tuple[str, ...]
    counts: tuple[int | None, ...]


def position(tower):
    return 50.0, 10 + SPAN * tower


def tower_at(longitude):
    return None if longitude is None else round((longitude - 10) / SPAN)


def string_box(string):
    return 20.0, 200.0 * string + 40, 620.0, 200.0 * string + 120


class World:
    """`labels` are the things' true ones. `visits` are by year, in the order flown."""

    def __init__(self, random: Random):
        self.random, self.labels, self.since = random, {}, {}
        for tower in TOWERS:
            places = [(string, disc) for string in STRINGS[:2] for disc in (*DISCS, STEEL)]
            for string, disc in random.sample(places, random.choice((1, 2, 2, 3))):
                thing = Thing(tower, string, disc)
                self.labels[thing] = "corrosion" if disc == STEEL else random.choice([*SCORES])
                self.since[thing] = random.choice((*YEARS, YEARS[0], YEARS[0]))
        self.visits = {year: [] for year in YEARS}

    def fly(self, year, tower):
        """One more visit, ten days after the year's last."""
        random, number = self.random, len(self.visits[year])
        start, visit = datetime(year, 3, 1, 12) + timedelta(10 * number), f"{year}-{number}"
        count, photos = random.choice((1, 2, 2, 3)), []
        for i in range(count + (random.random() < 0.15)):
            strings = random.choice(((0, 1, 2), (0, 1, 2), (0, 1), (0,), (1,)))
            things = [t for t, since in self.since.items() if t.tower == tower and since <= year]
            things = tuple(thing for thing in things if thing.string in strings)
            photo = Photo(
                *(f"{visit}-{i}", visit, tower, start + timedelta(seconds=i), strings, things),
                reports=tuple(self._report(things) for _ in MODELS),
                is_dark=random.random() < 0.15,
                is_stray=i == count,
                is_unreadable=i == count and random.random() < 0.4,
                can_be_placed=random.random() < 0.8,
                overlaps=random.random() < 0.7,
            )
            photos.append(photo)
        self.visits[year].append(photos)
        return photos

    def tower_list(self):
        """Lists spell their towers' numbers differently, and renumber them."""
        names = self.random.choice((("1", "2", "3"), ("001", "002", "003"), ("2", "3", "4")))
        return TowerList(names, tuple(self.random.choice((None, 1, 2, 3, 3, 4)) for _ in TOWERS))

    def _report(self, things):
        found = (thing for thing in things if thing.disc != STEEL and self.random.random() < 0.7)
        return {
            thing: self.labels[thing]
            if self.random.random() < 0.8
            else self.random.choice([*SCORES])
            for thing in found
        }
