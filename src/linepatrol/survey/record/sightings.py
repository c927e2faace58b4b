"""A string in one photo: where each part of the string is there, and whether it shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from linepatrol.core.boxes import Box
from linepatrol.survey.record.observations import Lining, ModelBox, PhotoFacts, Point

SHOWN, OUT_OF_FRAME, NOT_LINED_UP = "shown", "out-of-frame", "not lined up"
"""A part of a string is one of these, or hidden in another of `DISC_STATES`."""
SAME_BOX = 0.5


@dataclass(frozen=True, eq=False)
class View:
    """The box at `index` in a photo's look. Places `along` the string run from 0 to 1.

    `flaw` is why it can't be judged there.
    """

    photo: PhotoFacts
    index: int
    flaw: str | None = None

    @property
    def seen(self) -> ModelBox:
        return self.photo.look.boxes[self.index]

    @cached_property
    def lining(self) -> Lining:
        """One that has not been placed is taken for the whole of its string."""
        if placed := self.photo.placing.linings.get(self.index):
            return placed
        x1, y1, x2, y2 = self.seen.box
        x, y = (x1 + x2) / 2, (y1 + y2) / 2
        ends = ((x1, y), (x2, y)) if x2 - x1 >= y2 - y1 else ((x, y1), (x, y2))
        if self.seen.axis:
            (x1, y1), *_, (x2, y2) = self.seen.axis[0]
            ends = (x1, y1), (x2, y2)
        return Lining(ends, [0, 1])

    @property
    def is_reversed(self) -> bool:
        return self.lining.marks[0] > self.lining.marks[-1]

    @property
    def width(self) -> float:
        """Of a disc, in pixels."""
        if self.seen.axis:
            return self.seen.axis[1]
        x1, y1, x2, y2 = self.seen.box
        return min(x2 - x1, y2 - y1, math.dist(*self.lining.ends) / 5)

    @property
    def has_direction(self) -> bool:
        """Whether it is known which way it runs on its string, as it is on a string of its own."""
        placing = self.photo.placing
        return self.index in placing.linings or self.index not in placing.strings

    def is_counted(self, discs: int | None) -> bool:
        """Whether it has the centre of each of so many discs."""
        return bool(discs and self.lining.is_lined_up and len(self._centres) == discs)

    def share_of(self, point: Point) -> float:
        (x1, y1), (x2, y2) = self.lining.ends
        along = (point[0] - x1) * (x2 - x1) + (point[1] - y1) * (y2 - y1)
        return along / ((x2 - x1) ** 2 + (y2 - y1) ** 2 or 1)

    def along(self, point: Point, discs: int | None) -> float | None:
        """If it `is_counted`, that is the middle of the nearest disc."""
        if not self.has_direction or not self.lining.is_lined_up:
            return None
        share = self.share_of(point)
        if discs and self.is_counted(discs):
            disc = min(range(discs), key=lambda n: abs(self._centres[n] - share))
            return ((discs - 1 - disc if self.is_reversed else disc) + 0.5) / discs
        return min(max(_between(share, self._even, self.lining.marks), 0), 1)

    def share_at(self, along: float, discs: int | None) -> float:
        """From its axis's first end. It is outside 0 to 1 if the view does not reach there."""
        marks, shares = self.lining.marks, self._even
        if discs and self.is_counted(discs) and discs > 1:
            marks = [(n + 0.5) / discs for n in range(discs)][:: -1 if self.is_reversed else 1]
            shares = self._centres
        step = -1 if self.is_reversed else 1
        return _between(along, marks[::step], shares[::step])

    def point_at(self, along: float, discs: int | None) -> Point:
        return self.point_of(self.share_at(along, discs))

    def point_of(self, share: float) -> Point:
        """The pixel at that share of its axis, which follows its sag."""
        (x1, y1), (x2, y2) = self.lining.ends
        if not self.seen.axis or not 0 < share < 1:
            return x1 + share * (x2 - x1), y1 + share * (y2 - y1)
        path = self.seen.axis[0]
        shares = [self.share_of((x, y)) for x, y in path]
        x, y = (_between(share, shares, side) for side in zip(*path, strict=True))
        return x, y

    def box_at(self, along: float, discs: int | None) -> Box:
        """Around the disc there."""
        (x, y), reach = self.point_at(along, discs), 0.55 * self.width
        return x - reach, y - reach, x + reach, y + reach

    def state_at(self, along: float, discs: int | None, cell: float) -> str:
        """Of the `cell` of the string's length there. Without a count it may be half a cell off."""
        if not self.lining.is_lined_up:
            return NOT_LINED_UP
        reach = 0 if self.is_counted(discs) else 0.49 * cell
        first, last = sorted(self.share_at(along + side, discs) for side in (-reach, reach))
        for start, end, state in self.seen.hidden:
            if start <= last and first <= end:
                return state
        if not -0.01 < (first + last) / 2 < 1.01:
            edge = float(last > 1)
            states = (state for start, end, state in self.seen.hidden if start <= edge <= end)
            return next(states, "covered")
        return SHOWN

    def is_in(self, boxes: dict[str, Sequence[float]]) -> bool:
        """Whether it is among the views that a person has named, as a box by a photo's digest.

        The two of a double have much the same box, so only the likest in its photo is.
        """
        if not (box := boxes.get(self.photo.digest)):
            return False
        strings = (other for other in self.photo.look.boxes if other.is_reported_string)
        best = max(_overlap(box, other.box) for other in strings)
        return _overlap(box, self.seen.box) >= max(best, SAME_BOX)

    @cached_property
    def _centres(self) -> list[float]:
        centres = self.seen.axis[2] if self.seen.axis else None
        return [self.share_of((x, y)) for x, y in centres or ()]

    @property
    def _even(self) -> list[float]:
        return [n / (len(self.lining.marks) - 1) for n in range(len(self.lining.marks))]


def middle_of(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _between(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """Linear interpolation in rising `xs`, which goes straight on past their ends.

    >>> _between(3, [0, 1, 2], [0, 10, 30])
    50.0
    """
    for (x1, y1), (x2, y2) in pairwise(zip(xs, ys, strict=True)):  # noqa: B007
        if x <= x2:
            break
    return y1 + (y2 - y1) * (x - x1) / (x2 - x1 or 1)


def _overlap(a: Sequence[float], b: Sequence[float]) -> float:
    both = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    either = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - both
    return both / (either or 1)
