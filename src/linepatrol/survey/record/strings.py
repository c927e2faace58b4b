"""A tower's strings: each one's name, and which of its discs some view shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, groupby
from typing import Any

from linepatrol.core.boxes import Box
from linepatrol.survey.record.coverage import FLAWS, PARTLY, SEEN, UNJUDGED
from linepatrol.survey.record.observations import LocatedString, OnDisc
from linepatrol.survey.record.sightings import NOT_LINED_UP, OUT_OF_FRAME, SHOWN, View, middle_of
from linepatrol.survey.record.statements import Kind, Said, Statement, not_overruled

WAITING = "waits for a look"
"""The state of one that shows whole, but is of a kind on which the model is unmeasured."""
CELLS = 12
"""A string whose discs are not counted is judged in so many stretches."""
MOST_ON_SHEET = 3
_HIDDEN = {
    "covered": "behind steel",
    "end-on": "seen only end on",
    "dark": "black against the sky",
    OUT_OF_FRAME: "out of frame",
    NOT_LINED_UP: "in no view that shows both ends",
}
"""Of several, the first is the one to tell."""

Twins = Mapping[str, Mapping[str, str]]
"""For a located string, the same string in each other batch that has it."""


@dataclass(eq=False)
class String:
    """A string in space, or else one sighting that has no place. It is of one flight.

    `said` is what people have said of it, in any flight. If it `is_own`, it is of this survey's.
    """

    key: str
    located: LocatedString | None
    views: list[View]
    is_own: bool
    said: Sequence[Statement] = ()
    name: str = ""

    @property
    def is_counted(self) -> bool:
        """Whether it is surely none of its tower's other such strings."""
        return bool(self.located and self.located.counted)

    @property
    def is_oriented(self) -> bool:
        """Whether its first disc is known to be at the tower end."""
        return bool(self.located and self.located.is_oriented)

    @cached_property
    def kind(self) -> str:
        kinds = Counter(view.seen.kind for view in self.views if view.seen.kind)
        return max(sorted(kinds), key=kinds.__getitem__, default="")

    @cached_property
    def discs(self) -> int | None:
        counted = self.located.discs if self.located else self.views[0].seen.discs
        return max(filter(None, self.given("discs")), default=counted)

    @property
    def cells(self) -> list[float]:
        """The middle of each disc or stretch, along it."""
        return [(n + 0.5) / (self.discs or CELLS) for n in range(self.discs or CELLS)]

    def given(self, name: str) -> list[Any]:
        """The values that stand, oldest first."""
        rivals = [statement for statement in self.said if name in statement.values]
        return [statement.values[name] for statement in not_overruled(rivals)]

    def states_in(self, view: View) -> list[str]:
        if view.lining.is_lined_up and not view.seen.hidden and view.is_counted(self.discs):
            return [SHOWN] * len(self.cells)
        cells = self.cells
        return [view.state_at(along, self.discs, 1 / len(cells)) for along in cells]

    @cached_property
    def looks(self) -> list[Statement]:
        """Those that found it sound. Where people differ, none does."""
        about = [s for s in self.said if "sound" in s.values and self._is_of_its_photos(s)]
        standing = not_overruled(about)
        return list(standing) if all(look.values["sound"] for look in standing) else []

    @cached_property
    def states(self) -> list[str]:
        """Of each of its `cells`, in the view that shows it best. They are empty if none can.

        A person who has looked along it knows better than the model what a photo shows.
        """
        best = [""] * len(self.cells)
        ranks = {state: rank for rank, state in enumerate((SHOWN, WAITING, *_HIDDEN, ""))}
        for view in (view for view in self.views if not view.flaw):
            is_looked = any(view.is_in(look.values["views"]) for look in self.looks)
            for n, state in enumerate(self.states_in(view)):
                if is_looked and state not in (OUT_OF_FRAME, NOT_LINED_UP):
                    best[n] = SHOWN
                elif state == SHOWN and self._is_unmeasured(view):
                    best[n] = min(best[n], WAITING, key=ranks.__getitem__)
                else:
                    best[n] = min(best[n], state, key=ranks.__getitem__)
            if set(best) == {SHOWN}:
                break
        return best

    @cached_property
    def state(self) -> str:
        states = set(self.states)
        if states <= {SHOWN, WAITING}:
            return WAITING if WAITING in states else SEEN
        return UNJUDGED if states == {""} else PARTLY

    @property
    def looked_by(self) -> str:
        return self.looks[-1].who if self.looks else ""

    @property
    def missing(self) -> str:
        """What no view shows, in words."""
        if self.state == UNJUDGED:
            flaws = Counter(view.flaw or "" for view in self.views)
            return FLAWS.get(flaws.most_common(1)[0][0], "not judged")
        runs, first = defaultdict(list), 1
        for state, run in groupby(self.states):
            runs[state].append((first, (first := first + len(list(run))) - 1))
        return ", ".join(
            f"{self._stretches(own)} {_HIDDEN[state]}"
            for state, own in runs.items()
            if state in _HIDDEN
        )

    @cached_property
    def best_views(self) -> list[View]:
        """The best, and those others that show what it hides."""
        states = {view: self.states_in(view) for view in self.views}
        chosen, unseen = list[View](), set(range(len(self.cells)))

        def gain(view: View) -> int:
            return sum(states[view][n] == SHOWN for n in unseen)

        def merit(view: View) -> tuple[bool, bool, bool, int, float]:
            x1, y1, x2, y2 = view.seen.box
            is_framed = OUT_OF_FRAME not in states[view]
            size = view.width * max(x2 - x1, y2 - y1)
            return (
                not view.flaw,
                view.lining.is_lined_up,
                is_framed or bool(chosen),
                gain(view),
                size,
            )

        while len(chosen) < MOST_ON_SHEET:
            best = max(self.views, key=merit)
            if chosen and (best.flaw or not gain(best)):
                break
            chosen.append(best)
            unseen -= {n for n in unseen if states[best][n] == SHOWN}
        return chosen

    def on_disc(self, view: View, box: Box) -> OnDisc:
        """Of a defect at that box in one of its views."""
        if (along := view.along(middle_of(box), self.discs)) is None:
            return OnDisc(self.key)
        disc = min(int(along * self.discs) + 1, self.discs) if self.discs else None
        views = len({view, *self.showing(along)})
        is_exact = view.is_counted(self.discs)
        return OnDisc(self.key, disc if self.is_oriented else None, along, views, is_exact)

    def showing(self, along: float) -> list[View]:
        """The views that show that place well enough to judge it."""
        cell = 1 / len(self.cells)
        good = (view for view in self.views if not view.flaw)
        return [view for view in good if view.state_at(along, self.discs, cell) == SHOWN]

    def _is_unmeasured(self, view: View) -> bool:
        """A view may take a composite string for one of discs."""
        alike = (other for other in self.views if other.seen.kind == self.kind)
        return view.seen.is_unmeasured or any(other.seen.is_unmeasured for other in alike)

    def _is_of_its_photos(self, statement: Statement) -> bool:
        return any(view.is_in(statement.values["views"]) for view in self.views)

    def _stretches(self, runs: Sequence[tuple[int, int]]) -> str:
        total = len(self.cells)
        if runs == [(1, total)]:
            return "all of it is"
        if self.discs and self.is_oriented:
            listed = " and ".join(f"{a} to {b}" if a < b else str(a) for a, b in runs)
            is_one = len(runs) == 1 and runs[0][0] == runs[0][1]
            return f"disc {listed} is" if is_one else f"discs {listed} are"
        ends = runs[0][0] == 1, runs[-1][1] == total
        if all(ends):
            return "both ends are"
        if any(ends):
            return (
                f"its {'tower' if ends[0] else 'line'} end is" if self.is_oriented else "an end is"
            )
        return "part of it is"


def gather(
    views: Iterable[View], located: Mapping[str, LocatedString], twins: Twins, said: Said, own: str
) -> list[String]:
    """The strings of these views: this survey's own first, those that count first among them."""
    by_key = defaultdict(list)
    for view in sorted(views, key=lambda view: (-view.width, view.photo.digest, view.index)):
        loose = f"{view.photo.digest[:20]}#{view.index}"
        by_key[view.photo.placing.strings.get(view.index, loose)].append(view)
    strings = {
        key: String(key, located.get(key), some, some[0].photo.flight == own)
        for key, some in by_key.items()
    }
    looks = said.of_kind(Kind.LOOK)
    for string in strings.values() if looks else ():
        same = (strings.get(key) for key in (string.key, *twins.get(string.key, {}).values()))
        every = [view for one in same if one for view in one.views]
        string.said = [s for s in looks if any(view.is_in(s.values["views"]) for view in every)]
    ordered = sorted(strings.values(), key=_order)
    _name([string for string in ordered if string.is_own], located, twins, strings)
    for string in (string for string in ordered if not string.is_own):
        string.name = _given_name(string) or (string.located.name if string.located else "")
    return ordered


def _order(string: String) -> tuple[bool, bool, bool, str, str]:
    located, photo = string.located, string.views[0].photo
    name = located.name if located else str(photo.taken)
    return not string.is_own, not string.is_counted, not located, name, string.key


def _given_name(string: String) -> str:
    return str(["", *string.given("named")][-1])


def _name(
    strings: Sequence[String],
    located: Mapping[str, LocatedString],
    twins: Twins,
    every: Mapping[str, String],
) -> None:
    """A person's name comes first, then that of an earlier flight, and no two get one."""
    earlier = {s.located.batch: s.views[0].photo.day for s in every.values() if s.located}
    for string in (string for string in strings if string.located):
        earlier.pop(string.located.batch if string.located else "", None)

    def claim(string: String) -> tuple[int, str]:
        same = twins.get(string.key, {})
        before = sorted((earlier[batch], same[batch]) for batch in same.keys() & earlier.keys())
        names = [_given_name(string), next((located[k].name for _, k in before), "")]
        names.append(string.located.name if string.located else "")
        return next(((rank, name) for rank, name in enumerate(names) if name), (3, ""))

    taken: set[str] = set()
    for (_, name), string in sorted(((claim(s), s) for s in strings), key=lambda pair: pair[0][0]):
        free = (f"{name} ({n})" if n > 1 else name for n in count(1))
        string.name = name and next(name for name in free if name.casefold() not in taken)
        taken.add(string.name.casefold())
