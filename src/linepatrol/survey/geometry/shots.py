"""What placing is given: each photo's tags, and the strings that a model saw in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import KINDS, Detections, Floats, Mask, Size, centres, sides
from linepatrol.survey.geometry.cameras import unit
from linepatrol.survey.geometry.optics import Optics

SLENDERNESS = 7
"""A string that has only a box is taken to be this many discs' widths long."""
AT_EDGE = 0.5
"""A string that ends within this many disc widths of the frame may go on beyond it."""
DOUBLE = 2.4
"""The strings of a double lie within this many disc widths of each other."""


@dataclass(frozen=True, eq=False)
class Shot:
    """A photo with a position, in metres `east` and `north`. Angles are in degrees.

    `time` is in seconds, and `laser` in metres over the ground to where the range finder hit.
    Of its `strings`, those that are not `reported` score under the model's threshold, and those
    that are `certain` are surely distinct.
    """

    size: Size
    east: float
    north: float
    yaw: float | None
    pitch: float | None
    optics: Optics
    strings: Detections
    reported: Mask
    certain: Mask
    time: float | None = None
    laser: float | None = None

    @property
    def is_tagged(self) -> bool:
        """Whether its tags alone place its strings."""
        has_height = self.optics.height is not None or self.optics.altitude is not None
        return has_height and None not in (self.yaw, self.pitch, self.optics.focal)

    @cached_property
    def sightings(self) -> "Sightings":
        return Sightings.of(self.strings, self.size)

    @cached_property
    def members(self) -> list[list[int]]:
        """The strings of each set: one, or those that run side by side, as a double's do."""
        first = np.arange(len(self.strings))
        for i, j in _side_by_side(self.sightings):
            first[first == first[j]] = first[i]
        return [np.flatnonzero(first == i).tolist() for i in dict.fromkeys(first.tolist())]

    @cached_property
    def sets(self) -> "Sightings":
        """Each of the `members` as one string between them. The nearer hides some of the others."""
        seen = self.sightings
        whole = [max(own, key=lambda i: (seen.discs[i], seen.lengths[i])) for own in self.members]
        sets = seen.only(np.array(whole, np.intp))
        for number, (i, own) in enumerate(zip(whole, self.members, strict=True)):
            beside = (seen.middles[own].mean(axis=0) - seen.middles[i]) @ seen.across[i]
            sets.ends[number] += beside * seen.across[i]
            sets.widths[number] = seen.widths[own].max()
        return sets


@dataclass(frozen=True, eq=False)
class Sightings:
    """A photo's strings as arrays, in pixels from its middle. `ends` and `is_cut` are (N, 2, ...).

    One that `is_boxed` has no axis, so its ends may as well be mirrored, and its width is a guess.
    `kinds` index `KINDS`.
    """

    ends: Floats
    widths: Floats
    is_cut: Mask
    is_boxed: Mask
    discs: NDArray[np.intp]
    kinds: NDArray[np.intp]

    @classmethod
    def of(cls, strings: Detections, size: Size) -> "Sightings":
        lines = [
            _in_box(box) if axis is None else (axis.ends, axis.width)
            for box, axis in zip(strings.boxes, strings.axes, strict=True)
        ]
        ends = np.reshape([ends for ends, _ in lines], (-1, 2, 2)) - np.divide(size, 2)
        widths = np.array([max(width, 1) for _, width in lines])
        is_boxed = np.array([axis is None for axis in strings.axes], bool)
        room = (np.divide(size, 2) - np.abs(ends)).min(axis=2)
        is_cut = room < (AT_EDGE + 0.3 * is_boxed[:, None]) * widths[:, None]
        kinds = np.array([KINDS.index(kind or "disc") for kind in strings.kind.tolist()], np.intp)
        return cls(ends, widths, is_cut, is_boxed, strings.discs, kinds)

    @classmethod
    def join(cls, parts: Sequence["Sightings"]) -> "Sightings":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def only(self, some: NDArray[np.intp]) -> "Sightings":
        return Sightings(**{name: array[some] for name, array in vars(self).items()})

    def __len__(self) -> int:
        return len(self.widths)

    @property
    def middles(self) -> Floats:
        return np.asarray(self.ends.mean(axis=1))

    @property
    def spans(self) -> Floats:
        return self.ends[:, 1] - self.ends[:, 0]

    @property
    def across(self) -> Floats:
        return unit(self.spans)[:, ::-1] * [-1, 1]

    @property
    def lengths(self) -> Floats:
        """In disc widths."""
        return np.asarray(np.linalg.norm(self.spans, axis=1) / self.widths)


def mirrored(ends: Floats) -> Floats:
    """(..., 2, 2): the other diagonal of the same box."""
    return np.stack([ends[..., 0], ends[..., ::-1, 1]], -1)


def _in_box(box: Floats) -> tuple[Floats, float]:
    """The ends and width of the string of the usual slenderness that fills it."""
    span = (sides(box) - sides(box)[::-1] / SLENDERNESS).clip(0) / (1 - SLENDERNESS**-2)
    return centres(box) + np.outer([-0.5, 0.5], span), float(np.hypot(*span)) / SLENDERNESS


def _side_by_side(seen: Sightings) -> list[list[int]]:
    along, offsets = unit(seen.spans), seen.middles - seen.middles[:, None]
    ahead, beside = (
        np.abs((offsets * way[:, None]).sum(-1)) / seen.widths[:, None]
        for way in (along, seen.across)
    )
    longer = np.maximum.outer(seen.lengths, seen.lengths)
    is_near = (beside > 0.15) & (beside < DOUBLE) & (ahead < 0.25 * longer)
    is_alike = (np.abs(along @ along.T) > 0.996) & (seen.widths / seen.widths[:, None] < 1.45)
    is_pair = is_near & is_alike & ~seen.is_boxed & (seen.lengths > 2)
    return list(np.argwhere(np.triu(is_pair & is_pair.T)).tolist())
