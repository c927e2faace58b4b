"""Geometric evidence that two photos show the same things.

Discs look alike, and so do a tower's strings. So the photos must agree under one mapping on
distinctive features, some of them off the strings and some near the thing in question, and the
thing itself must look the same. Where that can't be shown, two sightings stay two.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from linepatrol.boxes import Floats, centres, inside, iou, sides

FEATURES = 1200
RATIO = 0.75
"""A feature's best match must be this much closer than its next, which rules out repeated discs."""
ERROR = 3.0
AGREEING, OFF_STRING, NEARBY = 25, 8, 5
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
        keys, descriptors = cv2.ORB.create(FEATURES, fastThreshold=10).detectAndCompute(grey, None)
        points = np.array([key.pt for key in keys]).reshape(-1, 2)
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


def overlap(a: Sketch, b: Sketch, strings_in_b: Floats) -> Overlap | None:
    if min(len(a.points), len(b.points)) < AGREEING:
        return None
    found = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(a.descriptors, b.descriptors, 2)
    distinct = [best for best, other in found if best.distance < RATIO * other.distance]
    if len(distinct) < AGREEING:
        return None
    here = a.points[[match.queryIdx for match in distinct]]
    there = b.points[[match.trainIdx for match in distinct]]
    mapping, agreeing = cv2.findHomography(here, there, cv2.USAC_DEFAULT, ERROR)
    if mapping is None:
        return None
    points = np.unique(there[agreeing.ravel() > 0], axis=0)
    on_string = inside(np.hstack([points, points + 1]), strings_in_b * b.scale).any(axis=1)
    if len(points) < AGREEING or (~on_string).sum() < OFF_STRING:
        return None
    return Overlap(a, b, np.asarray(mapping, float), points)
