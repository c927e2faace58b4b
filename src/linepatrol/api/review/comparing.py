"""An open survey beside an earlier one, as the page shows it."""

from dataclasses import dataclass
from pathlib import Path

from linepatrol.api.review.reading import SurveyReader
from linepatrol.api.surveys.compare import Comparison, compared
from linepatrol.core.errors import InputError
from linepatrol.photos.photo import unchanged
from linepatrol.photos.pictures import surroundings
from linepatrol.survey.exports.comparison import Flight
from linepatrol.survey.record.compare import Change
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.store.previews import previews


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
        report = compared(earlier, survey.folder)
        self._changes, self.counts = report.changes, Comparison(report.changes).counts
        self._before, self._after = report.flights()
        self.changes = [
            ChangeView(
                *(change.tower, change.kind, change.finding.label),
                where=", ".join(filter(None, [change.finding.place, change.finding.whereabouts])),
                why=change.why,
                before=_side(self._before, change.old, change),
                after=_side(self._after, change.new, change),
            )
            for change in self._changes
        ]

    def picture(self, index: int, is_after: bool) -> bytes:
        """A JPEG of one side of the change at that index."""
        for change in self._changes[index : index + 1]:
            flight, finding = (self._after, change.new) if is_after else (self._before, change.old)
            if picture := _picture(flight, finding, change):
                return picture
        raise InputError("That change has no such picture.")


def _side(flight: Flight, finding: Finding | None, change: Change) -> SideView | None:
    if finding:
        return SideView(finding.id, finding.status, finding.rating_in_words, finding.damage)
    return SideView(None) if flight.string_of(change) else None


def _picture(flight: Flight, finding: Finding | None, change: Change) -> bytes | None:
    if finding:
        digest = finding.sightings[0].digest
        both = previews(flight.folder, finding.photo, digest, finding.box, keep=False)
        return both[0] if both else None
    if not (view := flight.string_of(change)):
        return None
    photo, box = view
    return surroundings(unchanged(photo.path, photo.digest), box, [], [])
