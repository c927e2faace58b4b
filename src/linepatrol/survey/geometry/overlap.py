"""Geometric evidence that two photos show the same things.

Discs look alike, and so do a tower's strings. So distinctive features must agree on a mapping, some
of them near the thing in question; the thing must look the same under it; and what is off the
strings must match too. Where that can't be shown, two sightings stay two.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Floats, Mask, centres, inside, iou, sides

FEATURES = 1200
RATIO = 0.75
"""A feature's best match must be this much closer than its next, which rules out repeated discs."""
ERROR = 3.0
AGREEING, OFF_STRING, NEARBY = 25, 8, 5
HOPEFUL = (4, 11, AGREEING)
"""Matches needed after each third of the features. Most pairs of photos stop at the first."""
SAME_BOX, SAME_LOOK = 0.4, 0.75
Grey = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Sketch:
    """A photo's small grey copy, `scale` times its size, and the features of that."""

    grey: Grey
    scale: float
    points: Floats
    descriptors: Grey

    @classmethod
    def of(cls, grey: Grey, photo_width: int) -> "Sketch":
        finder = cv2.ORB.create(FEATURES, fastThreshold=10)
        keys, descriptors = finder.detectAndCompute(grey, None)
        points = np.array(cv2.KeyPoint.convert(keys), float).reshape(-1, 2)
        return cls(grey, grey.shape[1] / photo_width, points, np.asarray(descriptors))


@dataclass(frozen=True, eq=False)
class Overlap:
    """`mapping` takes the pixels of `a` to those of `b`, where the features at `points` agree."""

    a: Sketch
    b: Sketch
    mapping: Floats
    points: Floats

    def pairs(self, in_a: Floats, in_b: Floats) -> list[tuple[int, int]]:
        """The boxes, by index, that are each other's only counterpart."""
        if not len(in_a) or not len(in_b):
            return []
        there = in_b * self.b.scale
        corners = (in_a * self.a.scale)[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
        moved = np.asarray(cv2.perspectiveTransform(corners, self.mapping), float)
        same = iou(np.hstack([moved.min(axis=1), moved.max(axis=1)]), there) >= SAME_BOX
        only = same & (same.sum(axis=0) == 1) & (same.sum(axis=1, keepdims=True) == 1)
        return [(i, j) for i, j in np.argwhere(only).tolist() if self._is_borne_out(there[j])]

    def _is_borne_out(self, box: Floats) -> bool:
        """A mapping fitted to the ground can be a whole disc off on the string."""
        reach = max(2 * sides(box).max(), 0.1 * max(self.b.grey.shape))
        if (np.linalg.norm(self.points - centres(box), axis=1) < reach).sum() < NEARBY:
            return False
        margin = np.tile(np.maximum(sides(box) / 4, 6), 2) * [-1, -1, 1, 1]
        x1, y1, x2, y2 = (box + margin).clip(0, self.b.grey.shape[::-1] * 2).astype(int).tolist()
        into = np.array([[1, 0, -x1], [0, 1, -y1], [0, 0, 1]]) @ self.mapping
        ours = cv2.warpPerspective(
            self.a.grey, into, (x2 - x1, y2 - y1), borderMode=cv2.BORDER_REPLICATE
        )
        likeness = cv2.matchTemplate(ours, self.b.grey[y1:y2, x1:x2], cv2.TM_CCOEFF_NORMED)
        return bool(ours.std() > 1 and likeness[0, 0] >= SAME_LOOK)


def overlap(a: Sketch, b: Sketch, strings_in_a: Floats, strings_in_b: Floats) -> Overlap | None:
    """A string is nearer than the ground, so if the camera has moved, each has its own mapping."""
    parts = []
    for third in (slice(start, None, 3) for start in range(3)):
        ours = a.points[third], a.descriptors[third] if len(a.points) else a.descriptors
        parts.append(_matched(*ours, b.points, b.descriptors, cv2.NORM_HAMMING))
        if sum(len(here) for here, _ in parts) < HOPEFUL[len(parts) - 1]:
            return None
    here, there = map(np.vstack, zip(*parts, strict=True))
    boxes = strings_in_b * b.scale
    whole, on_string = _fitted(here, there, ERROR), _within(there, boxes)
    if whole and (~_within(whole[1], boxes)).sum() < OFF_STRING:
        whole = None
    own = _fitted(here[on_string], there[on_string], ERROR)
    enough = 2 * _within(whole[1], boxes).sum() if whole else 0
    if own and len(own[1]) >= enough and (whole or _same_ground(a, b, strings_in_a, strings_in_b)):
        return Overlap(a, b, *own)
    return whole and Overlap(a, b, *whole)


def _same_ground(a: Sketch, b: Sketch, strings_in_a: Floats, strings_in_b: Floats) -> bool:
    """By SIFT, which is slower but finds features in a background that is out of focus."""
    described = []
    for sketch, strings in ((a, strings_in_a), (b, strings_in_b)):
        mask = np.full_like(sketch.grey, 255)
        for x1, y1, x2, y2 in (strings * sketch.scale).clip(0).astype(int):
            mask[y1:y2, x1:x2] = 0
        keys, descriptors = cv2.SIFT.create(600, contrastThreshold=0.01).detectAndCompute(
            sketch.grey, mask
        )
        described.append(
            (np.array([key.pt for key in keys]).reshape(-1, 2), np.asarray(descriptors))
        )
    matches = _matched(*described[0], *described[1], cv2.NORM_L2)
    return bool(_fitted(*matches, 2 * ERROR, 2 * OFF_STRING))


def _matched(
    a: Floats, of_a: np.ndarray, b: Floats, of_b: np.ndarray, norm: int
) -> tuple[Floats, Floats]:
    """The points of `a` whose descriptor has one clear match in `b`, and those matches."""
    nearest_two = cv2.BFMatcher(norm).knnMatch(of_a, of_b, 2) if min(len(a), len(b)) > 1 else ()
    clear = [best for best, other in nearest_two if best.distance < RATIO * other.distance]
    return a[[match.queryIdx for match in clear]], b[[match.trainIdx for match in clear]]


def _fitted(
    here: Floats, there: Floats, error: float, least: int = AGREEING
) -> tuple[Floats, Floats] | None:
    """The mapping that at `least` so many matches agree on, and the points of `there` that do."""
    if len(here) < least:
        return None
    mapping, agreeing = cv2.findHomography(here, there, cv2.USAC_DEFAULT, error, maxIters=500)
    if mapping is None:
        return None
    points = np.unique(there[agreeing.ravel() > 0], axis=0)
    return (np.asarray(mapping, float), points) if len(points) >= least else None


def _within(points: Floats, boxes: Floats) -> Mask:
    return np.asarray(inside(np.hstack([points, points + 1]), boxes).any(axis=1))
