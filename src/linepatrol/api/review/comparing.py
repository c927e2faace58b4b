"""An open survey beside an earlier one, as the page shows it."""

from dataclasses import dataclass
from pathlib import Path

from linepatrol.api.review.reading import SurveyReader
from linepatrol.api.surveys.compare import compare
from linepatrol.core.boxes import Box
from linepatrol.core.errors import InputError
from linepatrol.photos.photo import unchanged
from linepatrol.photos.pictures import surroundings
from linepatrol.survey.record.compare import Change
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.store.contents import best_views
from linepatrol.survey.store.opening import reading
from linepatrol.survey.store.previews import previews
from linepatrol.survey.store.views import stored_photos


@dataclass(frozen=True)
class SideView:
    """A change in one survey: its `finding` there, or else only a picture of its string."""

    finding: int | None
    status: str = ""
    rating: str = ""
    damage: str = ""


@dataclass(frozen=True)
class ChangeView:
    """A side is None if that survey has nothing to show of it."""

    tower: str
    kind: str
    label: str
    where: str
    why: str
    before: SideView | None
    after: SideView | None


class Compared:
    """The `changes` by tower and their `counts` by kind, as they were when it was made."""

    def __init__(self, survey: SurveyReader, earlier: Path) -> None:
        if earlier.resolve() == survey.folder:
            raise InputError("That is this survey. Choose an earlier one of the same line.")
        comparison = compare(earlier, survey.folder)
        self._changes, self.counts = comparison.changes, comparison.counts
        self._before, self._after = _Flight(earlier), _Flight(survey.folder)
        self.changes = [
            ChangeView(
                *(change.tower, change.kind, change.finding.label),
                where=", ".join(filter(None, [change.finding.place, change.finding.whereabouts])),
                why=change.why,
                before=self._before.side(change.old, change),
                after=self._after.side(change.new, change),
            )
            for change in self._changes
        ]

    def picture(self, index: int, is_after: bool) -> bytes:
        """A JPEG of one side of the change at that index."""
        for change in self._changes[index : index + 1]:
            flight, finding = (self._after, change.new) if is_after else (self._before, change.old)
            if picture := flight.picture(finding, change):
                return picture
        raise InputError("That change has no such picture.")


class _Flight:
    def __init__(self, folder: Path) -> None:
        self.folder, self.strings = folder, best_views(folder)

    def side(self, finding: Finding | None, change: Change) -> SideView | None:
        if finding:
            return SideView(finding.id, finding.status, finding.rating_in_words, finding.damage)
        return SideView(None) if self._string_of(change) else None

    def picture(self, finding: Finding | None, change: Change) -> bytes | None:
        if finding:
            digest = finding.sightings[0].digest
            both = previews(self.folder, finding.photo, digest, finding.box, keep=False)
            return both[0] if both else None
        if not (view := self._string_of(change)):
            return None
        with reading(self.folder) as db:
            (stored,) = stored_photos(db, [view[0]])
        return surroundings(unchanged(stored.path, stored.digest), view[1], [], [])

    def _string_of(self, change: Change) -> tuple[int, Box] | None:
        return next(filter(None, map(self.strings.get, change.twins)), None)
