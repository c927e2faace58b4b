"""The tables that every export shares, with the client's titles and the tower list's columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from linepatrol.core.errors import InputError
from linepatrol.pages.tables import Value
from linepatrol.survey.exports.columns import (
    FINDINGS,
    REPORT_STATUS,
    STRINGS,
    TOWERS,
    Column,
    Row,
    Source,
)
from linepatrol.survey.record.states import Tower

Which = Literal["findings", "towers", "refly", "strings"]


@dataclass(frozen=True)
class Table:
    """`titles` has those of its `columns` that a file shows, in order, each with its title."""

    columns: Mapping[str, Column[Any]]
    rows: list[dict[str, Value]]
    titles: Mapping[str, str]

    @classmethod
    def of(cls, columns: Sequence[Column[Row]], rows: Iterable[Row], source: Source) -> "Table":
        cells = [{column.name: column.cell(row, source) for column in columns} for row in rows]
        titles = {column.name: column.title or column.name for column in columns}
        return cls({column.name: column for column in columns}, cells, titles)

    def shown_rows(self) -> Iterator[list[Value]]:
        return ([row[name] for name in self.titles] for row in self.rows)


@dataclass(frozen=True)
class Tables(Source):
    """A survey's tables, and `which` of them is asked for."""

    which: Which = "findings"

    def __getitem__(self, which: Which) -> Table:
        if which == "findings":
            return self._findings
        if which == "strings":
            return Table.of(
                self._with_extras(STRINGS, lambda s: s.tower), self.strings.listed, self
            )
        towers = self.survey.refly if which == "refly" else self.survey.chosen_towers
        return Table.of(self._with_extras(TOWERS, lambda tower: tower), towers, self)

    @cached_property
    def _findings(self) -> Table:
        whole = Table.of(self._with_extras(FINDINGS, lambda f: f.tower), self.survey.defects, self)
        if not (wanted := self.survey.profile.columns):
            return whole
        known = {name.casefold(): name for name in whole.columns}
        if unknown := [name for name in wanted if name.casefold() not in known]:
            raise InputError(
                f"The profile's columns name '{unknown[0]}', but the findings table has"
                f" {', '.join(whole.columns)}."
            )
        titles = {known[name.casefold()]: title for name, title in wanted.items()}
        # Without its column, a suggestion would leave a due date with no severity to explain it.
        if "suggested_severity" not in titles:
            for row, defect in zip(whole.rows, self.survey.defects, strict=True):
                row["severity"] = defect.rating_in_words
        # Without its column, a draft would pass for final.
        if self.survey.is_draft:
            titles.setdefault(REPORT_STATUS, REPORT_STATUS)
        return replace(whole, titles=titles)

    def _with_extras(
        self, columns: Sequence[Column[Row]], tower_of: Callable[[Row], Tower]
    ) -> list[Column[Row]]:
        """The list's other columns follow. One that is named like ours starts with `tower_`."""
        taken = {"crop", "fid", "geom", "name", "description", *(c.name for c in columns)}

        def extra(listed: str) -> Column[Row]:
            name = listed
            while name.casefold() in taken:
                name = f"tower_{name}"
            taken.add(name.casefold())
            return Column(name, str, lambda row, _: tower_of(row).extra.get(listed))

        extras = dict.fromkeys(name for tower in self.survey.towers for name in tower.extra)
        return [*columns, *map(extra, extras)]
