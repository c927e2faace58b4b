"""The pictures that reports show. Each is kept with the survey's previews once it is drawn."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import PurePosixPath

import numpy as np

from linepatrol.core.boxes import Box, Detections, hosts
from linepatrol.core.errors import PhotoError
from linepatrol.pages.render import FOUND
from linepatrol.photos.photo import unchanged
from linepatrol.photos.pictures import marked, overview, surroundings
from linepatrol.photos.strips import straightened
from linepatrol.survey.exports.photo_folders import delivered_paths
from linepatrol.survey.exports.report.figure import Figure
from linepatrol.survey.record.coverage import BLIND, WIDE
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.findings import Finding, Sighting
from linepatrol.survey.record.survey import Inspected, Survey, ThermalFrame
from linepatrol.survey.store.layout import PREVIEWS
from linepatrol.survey.store.previews import preview_names, previews, store
from linepatrol.survey.store.sheets import Strip
from linepatrol.survey.store.thermal import thumbnail

STRIP = 128, 1400
"""A strip's height, and its greatest length, in pixels."""
_EVERYTHING = (0, 0, 10**6, 10**6)


def best_view(findings: Sequence[Finding]) -> list[tuple[Finding, Sighting]]:
    """Of the photos that show the first of them, the one that shows the most."""
    counts = Counter(seen.digest for finding in findings for seen in finding.sightings)
    digest = max(findings[0].sightings, key=lambda seen: counts[seen.digest]).digest
    return [(f, seen) for f in findings for seen in f.sightings if seen.digest == digest]


@dataclass(frozen=True)
class Pictures:
    """Each is None if it is not stored and its photo is gone."""

    survey: Survey

    def caption(self, photo: Inspected | Sighting) -> str:
        """Its name in a delivery, and its time. No delivery has a carried defect's photo."""
        path = self._paths.get(photo.id if isinstance(photo, Inspected) else photo.photo_id)
        name = PurePosixPath(path).name if path else "An earlier photo"
        return f"{name}, {in_words(photo.taken)} {photo.taken:%H:%M}" if photo.taken else name

    def close_up(self, finding: Finding, caption: str = "") -> Figure | None:
        return self._preview(finding.sightings[0], 0, caption or f"Finding {finding.id}")

    def whole(self, finding: Finding) -> Figure | None:
        """Its best photo, with its box."""
        return self._preview(finding.sightings[0], 1, self.caption(finding.sightings[0]))

    def string(self, view: list[tuple[Finding, Sighting]], strings: Detections) -> Figure | None:
        """A `best_view` with its findings numbered. `strings` are that photo's."""
        seen, boxes = view[0][1], [seen.box for _, seen in view]
        on = [i for i in hosts(Detections.of(boxes, [""] * len(boxes)), strings).tolist() if i >= 0]
        return self.region(
            seen,
            [*boxes, *map(tuple, strings.boxes[on].tolist())],
            {str(finding.id): seen.box for finding, seen in view},
        )

    def region(
        self, photo: Inspected | Sighting, around: Sequence[Box], marks: dict[str, Box]
    ) -> Figure | None:
        """The part of a photo that holds the boxes `around`."""
        edges = np.array(around)
        box = (*edges[:, :2].min(0).tolist(), *edges[:, 2:].max(0).tolist())
        path = photo.path if isinstance(photo, Inspected) else photo.photo

        def draw() -> bytes:
            boxes = [(mark, FOUND) for mark in marks.values()]
            return surroundings(unchanged(path, photo.digest), box, boxes, list(marks))

        return self._kept((photo.digest, box, marks), draw, self.caption(photo))

    def visit(self, tower: int | None) -> Figure | None:
        """The photo that best shows that the tower was visited: a wide one, and surely of it."""
        for photo in sorted(self._at_tower.get(tower, ()), key=_as_proof)[:3]:
            if figure := self._kept(photo.digest, partial(_overview, photo), self.caption(photo)):
                return figure
        return None

    def widest(self, number: int, box: Box, name: str) -> Figure | None:
        """All of the photo with that id, with `name` at the box."""
        if not (photo := self.photos.get(number)):
            return None
        figure = self.region(photo, [_EVERYTHING], {name: box})
        return figure and replace(figure, caption=f"Its place on the tower: {figure.caption}")

    def strips(self, strips: Sequence[Strip]) -> list[Figure | None]:
        """Without marks, so that no decision outdates them. Each photo is decoded once."""
        opened = lru_cache(maxsize=1)(unchanged)

        def draw(photo: Inspected, strip: Strip) -> bytes:
            whole = opened(photo.path, photo.digest)
            return marked(straightened(whole, strip.line, strip.reach, *STRIP), [])

        figures: list[Figure | None] = [None] * len(strips)
        for i, strip in sorted(enumerate(strips), key=lambda pair: pair[1].photo):
            if photo := self.photos.get(strip.photo):
                key = photo.digest, np.round([*np.ravel(strip.line), strip.reach]).tolist()
                figures[i] = self._kept(key, partial(draw, photo, strip), self.caption(photo))
        return figures

    def thermal(self, view: Sequence[tuple[Finding, Sighting]]) -> Figure | None:
        """The thermal frame that was taken with the first of these sightings that has one."""
        for finding, seen in view:
            photo = self.photos.get(seen.photo_id)
            if frame := photo and (self._frames.get(photo.id) or self._frames.get(photo.capture)):
                caption = f"The thermal frame taken with finding {finding.id}"
                draw = partial(thumbnail, frame.path, 400)
                return self._kept((seen.digest, frame.path.name), draw, caption)
        return None

    @cached_property
    def photos(self) -> dict[int, Inspected]:
        return {photo.id: photo for photo in self.survey.outcomes}

    @cached_property
    def _paths(self) -> dict[int, str]:
        return delivered_paths(self.survey)[0]

    @cached_property
    def _frames(self) -> dict[int | None, ThermalFrame]:
        return {frame.twin: frame for frame in self.survey.thermal}

    @cached_property
    def _at_tower(self) -> dict[int | None, list[Inspected]]:
        """Listed towers at one position share their photos."""
        own = defaultdict(list)
        for photo in self.survey.outcomes:
            own[photo.tower_id].append(photo)
        ids = {tower.title: tower.id for tower in self.survey.towers}
        return {
            tower.id: [
                p for title in (tower.title, *tower.shared_with) for p in own[ids.get(title)]
            ]
            for tower in self.survey.towers
            if tower.id
        }

    def _preview(self, seen: Sighting, which: int, caption: str) -> Figure | None:
        folder = self.survey.folder
        if (path := folder / preview_names(seen.digest, seen.box)[which]).exists():
            return Figure(path, caption)
        pictures = previews(folder, seen.photo, seen.digest, seen.box)
        return pictures and Figure(path if path.exists() else pictures[which], caption)

    def _kept(self, key: object, draw: Callable[[], bytes | None], caption: str) -> Figure | None:
        code = hashlib.sha256(ascii(key).encode()).hexdigest()
        name = f"{PREVIEWS}/{code[:2]}/{code[:16]}-report.jpg"
        if (path := self.survey.folder / name).exists():
            return Figure(path, caption)
        try:
            if not (content := draw()):
                return None
        except PhotoError:
            return None
        with suppress(OSError):  # the survey may be read-only
            store(self.survey.folder, {name: content})
            return Figure(path, caption)
        return Figure(content, caption)


def _as_proof(photo: Inspected) -> tuple[bool, bool, int]:
    is_spoilt = photo.flaw not in (None, WIDE, BLIND)
    return photo.is_doubtful, is_spoilt, -(photo.strings or 0)


def _overview(photo: Inspected) -> bytes:
    return overview(unchanged(photo.path, photo.digest), [])
