"""Two surveys' changes as a report with pictures from before and after, or as a table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path

from linepatrol.core.boxes import Box
from linepatrol.core.parallel import in_parallel
from linepatrol.pages.render import write_page
from linepatrol.survey.exports import wording
from linepatrol.survey.exports.columns import REPORT_STATUS, Column, Source
from linepatrol.survey.exports.csv_file import write_table
from linepatrol.survey.exports.html_file import embedded
from linepatrol.survey.exports.report.contents import Cover, Tile, cover_of
from linepatrol.survey.exports.report.figure import Figure
from linepatrol.survey.exports.report.pictures import Pictures
from linepatrol.survey.exports.report.typesetting import PICTURE, Block, in_pieces, typeset
from linepatrol.survey.exports.table import Table
from linepatrol.survey.exports.workbook import PICTURED, new_book
from linepatrol.survey.record.compare import (
    GONE,
    KINDS,
    NEW,
    PERSISTING,
    UNMATCHED,
    UNSEEN,
    Change,
)
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.statements import CONFIRMED
from linepatrol.survey.record.survey import Inspected, Survey
from linepatrol.survey.store.contents import read_sheets
from linepatrol.survey.towers.register import Counterparts, TowerRow

MEANINGS = {
    NEW: "Only the later flight shows it.",
    PERSISTING: "Both flights show it, on the same disc of the same string.",
    UNMATCHED: "Both flights have such a defect at the tower, and it can't be told whether they"
    " are one. It may be new damage.",
    GONE: "Only the earlier flight shows it, and a person has searched the tower's new photos.",
    UNSEEN: "Only the earlier flight shows it, but the later one does not prove that it is gone.",
}
COLOURS = dict(zip(KINDS, ("#b42318", "#c2500a", "#8a6500", "#2f7d4f", "#6b4fbb"), strict=True))
COLUMNS: tuple[Column[Change], ...] = (
    Column("change", str, lambda c, _: c.kind, 14),
    Column("line", str, lambda c, _: c.finding.tower.line, 14),
    Column("tower", str, lambda c, _: c.finding.tower.name, 11),
    Column("label", str, lambda c, _: c.finding.label, 12),
    Column("status", str, lambda c, _: c.finding.status, 11),
    Column("severity", str, lambda c, _: c.finding.rating_in_words, 12),
    Column("where", str, lambda c, _: _where(c.finding), 28),
    Column("old_finding", int, lambda c, _: c.old.id if c.old else None, 9),
    Column("old_damage", str, lambda c, _: c.old.damage if c.old else None, 16),
    Column("new_finding", int, lambda c, _: c.new.id if c.new else None, 9),
    Column("new_damage", str, lambda c, _: c.new.damage if c.new else None, 16),
    Column("first_seen", date, lambda c, _: (c.old or c.finding).first_seen, 12),
    Column("repaired_on", date, lambda c, _: c.old.repaired_on if c.old else None, 12),
    Column("why", str, lambda c, _: c.why, 26),
)


@dataclass(frozen=True)
class ChangeRow:
    kind: str
    colour: str
    tower: str
    label: str
    where: str
    why: str
    before: str
    after: str


@dataclass(frozen=True)
class Pair:
    row: ChangeRow
    before: Figure | None
    after: Figure | None
    is_first: bool


class Flight:
    """One survey's pictures of what only the other has a finding for."""

    def __init__(self, survey: Survey, lacked: Iterable[Change]) -> None:
        self.folder, self.pictures = survey.folder, Pictures(survey)
        rows = [TowerRow(t.id, *t.ref, None, None, {}, None) for t in survey.towers if t.id]
        self.towers = Counterparts(rows)
        at = (self.towers.of(change.finding.tower.ref) for change in lacked if change.twins)
        self._views = {
            string.key: (self.pictures.photos[string.strips[0].photo], string.strips[0].box)
            for _, strings in read_sheets(survey.folder, {row.id for row in at if row})
            for string in strings
        }

    def string_of(self, change: Change) -> tuple[Inspected, Box] | None:
        """The best view of its string, if that is recognised."""
        return next(filter(None, map(self._views.get, change.twins)), None)

    def own(self, finding: Finding) -> Figure | None:
        caption = f"Finding {finding.id}: {self.pictures.caption(finding.sightings[0])}"
        return self.pictures.close_up(finding, caption)

    def place_of(self, change: Change) -> Figure | None:
        """Its string if that is recognised, and else its tower."""
        view = self.string_of(change)
        if figure := view and self.pictures.region(view[0], [view[1]], {}):
            return replace(figure, caption=f"The same string: {figure.caption}")
        tower = self.towers.of(change.finding.tower.ref)
        figure = self.pictures.visit(tower.id) if tower else None
        return figure and replace(figure, caption=f"The tower: {figure.caption}")


@dataclass(frozen=True)
class ChangeReport:
    """It is for the client of the `new` survey."""

    old: Survey
    new: Survey
    changes: list[Change]

    def flights(self) -> tuple[Flight, Flight]:
        return (
            Flight(self.old, (change for change in self.changes if not change.old)),
            Flight(self.new, (change for change in self.changes if not change.new)),
        )

    def write_csv(self, path: Path) -> None:
        status = "draft" if self._cover.is_draft else "final"
        columns = [*COLUMNS, Column[Change](REPORT_STATUS, str, lambda *_: status)]
        write_table(Table.of(columns, self._ordered, Source(self.new)), path)

    def write_workbook(self, path: Path) -> None:
        cover, before = self._cover, 5
        pictures = [Column[Change](name, str, lambda *_: None, 20) for name in ("before", "after")]
        columns = [*COLUMNS[:before], *pictures, *COLUMNS[before:]]
        titled = [replace(c, title=c.name.replace("_", " ").capitalize()) for c in columns]
        table = Table.of(titled, self._ordered, Source(self.new))
        with new_book(path, self.new, cover.is_draft) as book:
            name = "Changes (draft)" if cover.is_draft else "Changes"
            sheet = book.sheet(name, table, least=PICTURED)
            for row, pair in enumerate(self._pairs(), 1):
                figures = enumerate((pair.before, pair.after), before)
                book.add_pictures(sheet, row, {i: figure for i, figure in figures if figure})
            said = [f"{title}: {text}" for title, text in (*cover.details, *MEANINGS.items())]
            book.about(cover.title, [*cover.notices, *said])

    def write_html(self, path: Path) -> None:
        write_page(
            path,
            "survey/comparison.html",
            cover=self._cover,
            mark=wording.MARK,
            tiles=self._tiles,
            meanings=MEANINGS.items(),
            rows=list(map(_row, self._ordered)),
            pairs=self._pairs(),
            source=embedded,
        )

    def write_pdf(self, path: Path) -> None:
        def blocks() -> Iterator[Block]:
            front = {"tiles": self._tiles, "meanings": list(MEANINGS.items())}
            yield Block("comparison", front | {"is_empty": not self.changes})
            yield from in_pieces("changes", "", list(map(_row, self._ordered)), row_weight=2)
            yield from (Block("pair", pair, 7 * PICTURE) for pair in self._pairs())

        typeset(path, self._cover, blocks())

    @cached_property
    def _ordered(self) -> list[Change]:
        """New damage first, and of each kind the gravest."""
        rank = self.new.profile.rank
        return sorted(self.changes, key=lambda c: (KINDS.index(c.kind), rank(c.finding.rating)))

    @cached_property
    def _cover(self) -> Cover:
        cover = cover_of(self.new, "Changes between two inspections")
        surveys = {"Before": self.old, "After": self.new}
        flights = [(when, survey.details.flown or "no date") for when, survey in surveys.items()]
        drafts = [f"{when}: {wording.standing(s)}" for when, s in surveys.items() if s.is_draft]
        kept = [pair for pair in cover.details if pair[0] in ("Client", "Contractor", "Reference")]
        notices = [*dict.fromkeys(s.notice for s in surveys.values() if s.notice), *drafts]
        return replace(cover, details=[*flights, *kept], notices=notices, is_draft=bool(drafts))

    @property
    def _tiles(self) -> list[Tile]:
        counts = Counter(change.kind for change in self.changes)
        return [Tile(f"{counts[kind]:,}", kind, COLOURS[kind]) for kind in KINDS]

    def _pairs(self) -> Iterator[Pair]:
        old, new = self.flights()

        def pair(change: Change) -> Pair:
            return Pair(
                _row(change),
                old.own(change.old) if change.old else old.place_of(change),
                new.own(change.new) if change.new else new.place_of(change),
                is_first=change is self._ordered[0],
            )

        return in_parallel(pair, self._ordered)


WRITERS = {
    ".pdf": ChangeReport.write_pdf,
    ".html": ChangeReport.write_html,
    ".xlsx": ChangeReport.write_workbook,
    ".csv": ChangeReport.write_csv,
}


def _where(finding: Finding) -> str:
    return "; ".join(filter(None, [finding.place, finding.whereabouts]))


def _row(change: Change) -> ChangeRow:
    def in_words(finding: Finding | None) -> str:
        if not finding:
            return "no finding is surely the same" if change.kind == UNMATCHED else "no finding"
        unreviewed = "" if finding.status == CONFIRMED else finding.status
        return ", ".join(filter(None, [finding.rating_in_words, finding.damage, unreviewed]))

    return ChangeRow(
        *(change.kind, COLOURS[change.kind], change.tower, change.finding.label),
        *(_where(change.finding), change.why, in_words(change.old), in_words(change.new)),
    )
