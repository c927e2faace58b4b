"""The simple model: what one copy's people have seen and said, as plain sets.

It imports nothing of the product, and has no findings, orders or matching.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stateful.world import Photo, Thing


class Sighting(NamedTuple):
    """A box that was shown. Its `key` is only a token to know it again by."""

    key: str
    photo: Photo
    thing: Thing


@dataclass(frozen=True, eq=False)
class Word:
    """A `value` for the `topic` of some sightings, photos, towers or, to undo them, words.

    Its author `knew` these other words, and worked in the survey of that `year`.
    """

    topic: str
    value: Any
    subjects: frozenset
    knew: frozenset = field(repr=False)
    year: int


@dataclass(frozen=True, eq=False)
class Parting:
    """An order that had these `names` came apart. `keys` are those of its sightings."""

    names: frozenset[str]
    keys: frozenset[str]


class Signed(NamedTuple):
    """What the author of a sign-off had before them. `entered` are all of the survey's files."""

    photos: frozenset[Photo]
    unfit: frozenset[Photo]
    entered: frozenset[Photo]
    expected: int


@dataclass
class Knowledge:
    """`looks` gives each of its year's photos the time of its last inspection, and the model.

    `listed` is the list that this copy was given in its own year. `partings` are those that it
    has seen, or learnt of.
    """

    year: int
    words: frozenset[Word] = frozenset()
    looks: dict[Photo, tuple[int, int]] = field(default_factory=dict)
    listed: Any = None
    partings: frozenset[Parting] = frozenset()

    def __post_init__(self):
        self._index()

    def copy(self):
        return Knowledge(self.year, self.words, dict(self.looks), self.listed, self.partings)

    def say(self, topic, value, subjects):
        knew = self.words
        if topic == "signed":  # one that is undone now, and made again later, stands by itself
            knew = frozenset(word for one in subjects for word in self.holding(topic, one))
        word = Word(topic, value, frozenset(subjects), knew, self.year)
        self.words |= {word}
        self._index()
        return word

    def learn(self, other):
        """Merging and carrying over are unions."""
        self.words |= other.words
        for photo, look in other.looks.items() if other.year == self.year else ():
            self.looks[photo] = max(look, self.looks.get(photo, look))
        self._index()

    def holding(self, topic, subject):
        """The words on it that are not undone."""
        return self._holding.get((topic, subject), ())

    def standing(self, topic, subject):
        """Those of them that no one has knowingly spoken over."""
        said = self.holding(topic, subject)
        return [word for word in said if not any(word in other.knew for other in said)]

    def values(self, topic, subject):
        return {word.value for word in self.standing(topic, subject)}

    def confirmed(self):
        """The sightings that a confirmation stands on, in photos that are in the survey."""
        return {seen for seen in self._confirmed() if not self.is_removed(seen.photo)}

    def is_rejected(self, sighting):
        return self.values("status", sighting) == {"rejected"}

    def is_removed(self, photo):
        if self.values("removed", photo) != {True}:
            return False
        known = frozenset().union(*(word.knew for word in self.standing("removed", photo)))
        return all(
            word in known or word.value != "confirmed"
            for seen in self._confirmed()
            if seen.photo is photo
            for word in self.standing("status", seen)
        )

    def is_repaired(self, sighting, defect):
        """A repair covers what it names, and other years' earlier photos of the same `defect`."""
        if self._is_reopened(sighting):
            return False
        for seen in defect:
            said = self.holding("repaired", seen)
            for repair in (word for word in said if word.value):
                if any(not word.value and repair in word.knew for word in said):
                    continue
                if sighting in repair.subjects:
                    is_covered = sighting.photo.day <= repair.value
                else:
                    years = {named.photo.year for named in repair.subjects & defect}
                    is_covered = sighting.photo.year not in years
                    is_covered &= sighting.photo.day < repair.value
                if is_covered:
                    return True
        return False

    def towers_of(self, photo):
        """Two people may have moved it to two."""
        return self.values("tower", photo) or {None if photo.is_stray else photo.tower}

    def is_unfit(self, photo):
        return False in self.values("judgeable", photo)

    def can_be_judged(self, photo):
        said = self.values("judgeable", photo)
        is_good = not photo.is_dark or said == {True}
        return is_good and False not in said and len(self.towers_of(photo)) == 1

    def least_count(self, tower):
        """Of its strings. Only this year's people overrule this year's list, at a listed tower."""
        listed = (self.listed and self.listed.counts[tower]) or 0
        counts = [
            (word.value[0] or listed) if word.year == self.year else max(word.value[0] or 0, listed)
            for word in self.standing("count", tower)
        ]
        return max(counts, default=listed)

    def sign_offs(self, tower):
        """This year's, unless one has been withdrawn."""
        said = [word.value for word in self.standing("signed", (self.year, tower))]
        return said if all(said) else []

    def _confirmed(self):
        subjects = (subject for topic, subject in self._holding if topic == "status")
        return [seen for seen in subjects if "confirmed" in self.values("status", seen)]

    def _is_reopened(self, sighting):
        return None in self.values("repaired", sighting)

    def _index(self):
        undoing = defaultdict(list)
        for undo in (word for word in self.words if word.topic == "undo"):
            for word in undo.subjects:
                undoing[word].append(undo)

        def holds(word):
            return not any(map(holds, undoing.get(word, ())))

        self._holding = defaultdict(list)
        for word in filter(holds, self.words):
            for subject in word.subjects:
                self._holding[word.topic, subject].append(word)
