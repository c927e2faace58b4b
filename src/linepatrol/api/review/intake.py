"""Getting photos into an open survey: those that are dropped, and those left uninspected."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from linepatrol.api.review.reading import SurveyReader
from linepatrol.core.errors import InputError
from linepatrol.photos.photo import MAX_BYTES
from linepatrol.survey.store import concluding, drops, unfinished
from linepatrol.survey.store.drops import Drop, DroppedFile
from linepatrol.survey.store.layout import DROPPED
from linepatrol.survey.store.ledger import forget_gone
from linepatrol.survey.store.opening import is_being_inspected
from linepatrol.survey.store.overview import to_resume


@dataclass(frozen=True)
class Unfinished:
    """Arguments for a call of `inspect` that goes on where one stopped."""

    photos: list[Path]
    towers_from_folders: bool


class Arrival(AbstractContextManager["Arrival"]):
    """A dropped file on its way in. Unless `keep` finds it whole, nothing is left of it."""

    def __init__(self, survey: SurveyReader, number: int) -> None:
        self._survey, self._number = survey, number
        with survey.reading() as db:
            self._path, self._size = drops.awaited(db, survey.folder, number)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # Outside the drop's folder, where an inspection would list it as an unfinished copy.
        self._draft = survey.folder / DROPPED / f"{number}.{secrets.token_hex(4)}.partial"
        self._file = self._draft.open("wb")

    def __exit__(self, *_: object) -> None:
        self._file.close()
        self._draft.unlink(missing_ok=True)

    def write(self, chunk: bytes) -> None:
        if self._file.tell() + len(chunk) > self._size:
            raise InputError(f"{self._path.name} has changed since it was dropped. Drop it again.")
        self._file.write(chunk)

    def keep(self) -> None:
        if self._file.tell() != self._size:
            raise InputError(f"Only part of {self._path.name} arrived. Drop it again.")
        self._file.close()
        if not self._path.exists():
            self._draft.replace(self._path)
        with self._survey.changing() as db:
            if drops.arrive(db, self._number, self._path):
                concluding.settle(db)


@dataclass(frozen=True)
class Intake:
    """Dropped files are announced, and then delivered one by one."""

    survey: SurveyReader

    def announce(self, files: Sequence[DroppedFile]) -> Drop:
        """From now on each file counts as not inspected, whether or not it arrives."""
        if large := [file.name for file in files if file.size > MAX_BYTES]:
            raise InputError(
                f"{large[0]} is over the limit of {MAX_BYTES // 10**9} GB for a drop, so nothing"
                " was copied. Choose its folder instead."
            )
        with self.survey.changing() as db:
            drop = drops.announce(db, self.survey.folder, files)
            concluding.settle(db)
        return drop

    def expect(self, number: int) -> Arrival:
        """The place for the bytes of an announced file."""
        return Arrival(self.survey, number)

    def unfinished(self) -> list[Unfinished]:
        with self.survey.reading() as db:
            left = to_resume(db, self.survey.folder)
        return [
            Unfinished([path for path in left if left[path] == by_folder], by_folder)
            for by_folder in sorted(set(left.values()))
        ]

    def forget_missing(self) -> None:
        """Stop counting the files that were never inspected and are not there."""
        if is_being_inspected(self.survey.folder):
            raise InputError("An inspection is running. Wait for it, or cancel it.")
        with self.survey.changing() as db:
            forget_gone(db)
            concluding.settle(db)
            is_abandoned = not all(map(Path.exists, unfinished.read(db, self.survey.folder)))
        if is_abandoned:
            from linepatrol.survey.pipeline.inspection import place_and_match  # slow to import

            place_and_match(self.survey.engine, self.survey.folder)
            with self.survey.changing() as db:
                unfinished.end(db, self.survey.folder, [])
