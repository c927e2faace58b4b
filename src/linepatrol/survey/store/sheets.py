"""The string sheet: a tower's strings, each as strips of its best views, with what is on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from linepatrol.core.boxes import Box
from linepatrol.photos.earth import east_and_north
from linepatrol.survey.record.conclude import Conclusion, conclude
from linepatrol.survey.record.coverage import SEEN
from linepatrol.survey.record.facts import SpotNow
from linepatrol.survey.record.findings import where_of
from linepatrol.survey.record.observations import Point
from linepatrol.survey.record.sightings import NOT_LINED_UP, OUT_OF_FRAME, SHOWN, View, middle_of
from linepatrol.survey.record.statements import REJECTED
from linepatrol.survey.record.strings import WAITING, String
from linepatrol.survey.store.concluding import stored_unknowns
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.facts import read_facts, units_of
from linepatrol.survey.store.observations import homes
from linepatrol.survey.store.settings import read_setting
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.store.views import short_name

MARGIN = 0.9
"""A strip goes on past each end of its string, and to each side of its middle, by so many discs'
widths."""
AT_ONCE = 100
OVERRULED = "overruled"
"""The status of an alarm that other views have taken under the threshold. It is no finding."""


@dataclass(frozen=True)
class Cell:
    """A disc, or a stretch of a string that has no count, from `start` to `end` of its strip.

    `number` is from the tower end, if that is known. `here` is its state in this view, and `state`
    in the best that there is. `box` is around it in the photo.
    """

    number: int | None
    start: float
    end: float
    here: str
    state: str
    box: Box


@dataclass(frozen=True)
class StripMark:
    """A defect, from `start` to `end` of a strip. Another view may be the one that has its box."""

    finding: int | None
    label: str
    status: str
    start: float
    end: float


@dataclass(frozen=True)
class Strip:
    """A string in one photo. `line` runs along it, from the tower end if that is known.

    It is `reach` pixels to either side of that, and `ratio` times as long as it is high. `box` is
    the string's, and `flaw` why it can't be judged there.
    """

    photo: int
    name: str
    line: list[Point]
    reach: float
    ratio: float
    box: Box
    flaw: str | None
    cells: list[Cell]
    marks: list[StripMark]


@dataclass(frozen=True)
class StringView:
    """`where` is its `name` with its height. `seen` counts its `discs` that some view shows.

    Unless it `is_listed`, it may be one more view of a string that is. `plan` has its two ends, in
    metres east and north of the strings' middle. `overview` is its box in the photo that shows the
    most of its tower.
    """

    key: str
    name: str
    where: str
    kind: str
    discs: int | None
    seen: int | None
    state: str
    missing: str
    looked_by: str
    is_listed: bool
    is_oriented: bool
    height: float | None
    plan: tuple[Point, Point] | None
    views: int
    overview: tuple[int, Box]
    strips: list[Strip]
    findings: list[int]


@dataclass(frozen=True)
class DiscView:
    """A finding's disc in a photo that has no box of it. `state` is whether it shows there.

    `box` is the whole string's if the disc is out of frame, or if the view is not lined up.
    """

    photo: int
    name: str
    box: Box
    state: str


def conclusions(db: Db, towers: Collection[int] | None) -> Iterator[tuple[int, Conclusion]]:
    """Of these towers' structures, or of all, by the id of each one's first tower."""
    units, setting = units_of(db, tower_rows(db, towers), ()), read_setting(db)
    units = [unit for unit in units if unit.photos]
    for start in range(0, len(units), AT_ONCE):
        some = units[start : start + AT_ONCE]
        unknowns = stored_unknowns(db, [unit.towers[0].first for unit in some])
        for facts in read_facts(db, some, setting, unknowns):
            yield facts.towers[0].first, conclude(facts)


def sheets(db: Db, towers: Collection[int] | None = None) -> Iterator[tuple[int, list[StringView]]]:
    """As `conclusions`. No decision changes their order, so nothing moves under the pointer."""
    for first, conclusion in conclusions(db, towers):
        strings = conclusion.strings
        paths = homes(db, {view.photo.id for string in strings for view in string.views})
        sheet = _Sheet(conclusion, {key: short_name(path) for key, (path, _) in paths.items()})
        yield first, list(map(sheet.string, strings))


def other_views(db: Db, tower: int, finding: int) -> list[DiscView]:
    """Those that show it best come first."""
    for _, conclusion in conclusions(db, [tower]):
        ids = {spot.id for spot in conclusion.spots if spot.finding == finding}
        own = [one for one in conclusion.spots_now if one.spot.id in ids]
        places = [one.on for one in own if one.on and one.on.along is not None]
        on = max(places, key=lambda on: on.is_exact, default=None)
        string = next((s for s in conclusion.strings if on and s.key == on.string), None)
        if not string or not on or on.along is None:
            break
        boxed, count, cell = {one.photo.id for one in own}, string.discs, 1 / len(string.cells)
        views = [view for view in string.views if view.photo.id not in boxed]
        paths, shown = homes(db, [view.photo.id for view in views]), []
        for view in views:
            state = view.state_at(on.along, count, cell)
            is_there = state not in (OUT_OF_FRAME, NOT_LINED_UP)
            box = view.box_at(on.along, count) if is_there else view.seen.box
            name = short_name(paths[view.photo.id][0])
            shown.append(DiscView(view.photo.id, name, box, (is_there and view.flaw) or state))
        return sorted(shown, key=lambda view: view.state != SHOWN)
    return []


class _Sheet:
    def __init__(self, conclusion: Conclusion, names: dict[int, str]) -> None:
        self.names, self.outcomes = names, {spot.id: spot for spot in conclusion.spots}
        self.spots: dict[str | None, list[SpotNow]] = defaultdict(list)
        for one in conclusion.spots_now:
            if one.on and not one.is_apart and (one.is_shown or one.reported):
                self.spots[one.on.string].append(one)
        counted = [string for string in conclusion.strings if string.is_counted]
        self.has_counted = bool(counted)
        self.shows = Counter(view.photo.id for string in counted for view in string.views)
        places = [(s.located.latitude, s.located.longitude) for s in counted if s.located]
        known = [(a, b) for a, b in places if a is not None and b is not None]
        self.middle = known and (sum(a for a, _ in known) / len(known), known[0][1])
        east = [east_and_north(place, self.middle)[0] for place in known if self.middle]
        self.east = sum(east) / len(east) if east else 0

    def string(self, string: String) -> StringView:
        outcomes = [self.outcomes[one.spot.id] for one in self.spots[string.key]]
        findings = {spot.finding for spot in outcomes if spot.finding and spot.status != REJECTED}
        seen = sum(state in (SHOWN, WAITING) for state in string.states)
        widest = max(string.views, key=lambda view: (self.shows[view.photo.id], -view.width))
        located = string.located
        return StringView(
            *(string.key, string.name),
            where=where_of(string.name, *(located[6:8] if located else (None, None))),
            kind=string.kind,
            discs=string.discs,
            seen=seen if string.discs else None,
            state=string.state,
            missing="" if string.state == SEEN else string.missing,
            looked_by=string.looked_by,
            is_listed=string.is_counted or bool(findings) or not self.has_counted,
            is_oriented=string.is_oriented,
            height=located and located.height,
            plan=self._plan(string),
            views=len(string.views),
            overview=(widest.photo.id, widest.seen.box),
            strips=[self._strip(string, view) for view in string.best_views],
            findings=sorted(findings),
        )

    def _plan(self, string: String) -> tuple[Point, Point] | None:
        on = string.located
        if not on or not on.reach or not self.middle or on.latitude is None:
            return None
        east, north = east_and_north((on.latitude, on.longitude or 0), self.middle)
        east, (x, y, _) = east - self.east, on.reach
        return (east - x, north - y), (east + x, north + y)

    def _strip(self, string: String, view: View) -> Strip:
        length, reach = math.dist(*view.lining.ends) or 1, MARGIN * view.width
        margin, count = reach / length, string.discs

        def on_strip(share: float) -> float:
            place = (share + margin) / (1 + 2 * margin)
            return round(min(max(1 - place if view.is_reversed else place, 0), 1), 4)

        half, cells = 0.5 / len(string.cells), []
        for n, (along, here) in enumerate(zip(string.cells, string.states_in(view), strict=True)):
            ends = (on_strip(view.share_at(along + side, count)) for side in (-half, half))
            number = n + 1 if count and string.is_oriented else None
            states = here, string.states[n]
            cells.append(Cell(number, next(ends), next(ends), *states, view.box_at(along, count)))
        shares = [-margin, *(n / 6 for n in range(7)), 1 + margin][:: -1 if view.is_reversed else 1]
        return Strip(
            *(view.photo.id, self.names[view.photo.id]),
            line=[view.point_of(share) for share in shares],
            reach=reach,
            ratio=(length + 2 * reach) / (2 * reach),
            box=view.seen.box,
            flaw=view.flaw,
            cells=cells,
            marks=[
                StripMark(*said, *sorted(on_strip(share + side * margin / 2) for side in (-1, 1)))
                for said, share in self._marks(string, view)
            ],
        )

    def _marks(
        self, string: String, view: View
    ) -> Sequence[tuple[tuple[int | None, str, str], float]]:
        """One for each finding, at its own box if this view has one."""
        marks = {}
        for one in sorted(self.spots[string.key], key=lambda one: one.photo is view.photo):
            spot, along = self.outcomes[one.spot.id], one.on and one.on.along
            if one.photo is view.photo:
                share = view.share_of(middle_of(one.box))
            elif along is None or not view.lining.is_lined_up:
                continue
            else:
                share = view.share_at(along, string.discs)
            said = spot.finding, spot.label, spot.status if spot.finding else OVERRULED
            marks[spot.finding or -spot.id] = said, share
        return list(marks.values())
