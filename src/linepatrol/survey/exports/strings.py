"""A survey's strings, for its table and its report. They are concluded anew, so only once."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from linepatrol.core.wording import counted
from linepatrol.survey.exports.orders import WorkOrder, gravest_first
from linepatrol.survey.record.states import Tower
from linepatrol.survey.record.survey import Survey
from linepatrol.survey.store.contents import read_sheets
from linepatrol.survey.store.sheets import StringView

SHEETS = 200
"""The most towers whose string sheets a report holds."""


@dataclass(frozen=True)
class TowerString:
    """`name` is never empty, and `photo` is the id of its best view.

    Its `view` has strips only if the report has its tower's sheet.
    """

    tower: Tower
    name: str
    photo: int
    view: StringView


@dataclass(frozen=True)
class Strings:
    """The listed strings of `survey.chosen_towers`. `paths` are its photos' in a delivery."""

    survey: Survey
    paths: Mapping[int, str]

    @cached_property
    def at_tower(self) -> dict[int | None, list[TowerString]]:
        """Listed towers at one position have the same strings, which name the first of them."""
        towers = {tower.id: tower for tower in self.survey.chosen_towers if tower.id}
        sheeted, found = self._sheeted(), dict[int | None, list[TowerString]]()
        for ids, views in read_sheets(self.survey.folder, filter(None, towers)):
            listed = [view for view in views if view.is_listed]
            strings = list(self._named(towers[ids[0]], listed, not sheeted.isdisjoint(ids)))
            found |= dict.fromkeys(ids, strings)
        return {tower: found[tower] for tower in towers if found.get(tower)}

    @property
    def structures(self) -> list[list[TowerString]]:
        """Each one's strings, along the line."""
        return [own for tower, own in self.at_tower.items() if own[0].tower.id == tower]

    @property
    def listed(self) -> list[TowerString]:
        return [string for strings in self.structures for string in strings]

    def _sheeted(self) -> set[int | None]:
        """Of too many, those with the gravest defects, and then those that wait for a look."""
        towers = [tower for tower in self.survey.chosen_towers if tower.id and tower.photos]
        if len(towers) > SHEETS:
            damaged = (order.lead.tower for order in gravest_first(self.survey))
            towers = [tower for tower in damaged if tower.id and tower.photos]
            towers += self.survey.waiting
        return set(list(dict.fromkeys(tower.id for tower in towers))[:SHEETS])

    def _named(
        self, tower: Tower, views: Sequence[StringView], has_sheet: bool
    ) -> Iterator[TowerString]:
        """One with no place is told by its photo, and by its turn from the left there."""
        loose = [view for view in views if not view.name]
        loose.sort(key=lambda view: (self._file(view), view.strips[0].box))
        totals, turns = Counter(map(self._file, loose)), Counter[str]()
        for view in (*(view for view in views if view.name), *loose):
            if not (name := view.name):
                turns[file := self._file(view)] += 1
                turn = f" {turns[file]}" if totals[file] > 1 else ""
                name = f"string{turn} in {file}"
            kept = view if has_sheet else replace(view, strips=[])
            yield TowerString(tower, name, view.strips[0].photo, kept)

    def _file(self, view: StringView) -> str:
        best = view.strips[0]
        return PurePosixPath(self.paths.get(best.photo, best.name)).name


def string_of(order: WorkOrder, strings: Sequence[TowerString]) -> TowerString | None:
    """Among its tower's. A carried defect has one only if this flight has recognised it."""
    numbers = {finding.id for finding in order.findings}
    places = [finding.located for finding in order.findings if finding.located]
    keys = {key for on in places for key in (on.string, *on.twins.values())}
    own = (s for s in strings if s.view.key in keys or numbers.intersection(s.view.findings))
    return min(own, key=lambda string: string.view.name != order.lead.string_name, default=None)


def looked_by(strings: Sequence[TowerString]) -> str:
    """How many of them a person has looked along, and who, in words."""
    if not (people := [string.view.looked_by for string in strings if string.view.looked_by]):
        return ""
    return f"{counted(len(people), 'string')} looked along by {', '.join(sorted(set(people)))}"
