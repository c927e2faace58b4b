"""Photos that show one and the same object, as when a cut-out is pasted on many backgrounds."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Detections, Floats, areas, sides
from linepatrol.photos.photo import Photo

PIXELS = 40_000
FEATURES, INDEXED = 400, 96
NEIGHBOURS, VOTES, CANDIDATES = 5, 3, 6
RATIO, ERROR = 0.8, 2.5
AGREEING = 15
Descriptors = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Features:
    """SIFT features of a photo's largest labelled object, strongest first."""

    points: Floats
    descriptors: Descriptors

    @classmethod
    def of(cls, photo: Photo, objects: Detections) -> "Features":
        if not len(objects):  # whole photos would match on a camera's printed caption
            return cls(np.empty((0, 2)), np.empty((0, 128), np.uint8))
        box = objects.boxes[areas(objects.boxes).argmax()]
        scale = min(1.5, math.sqrt(PIXELS / areas(box)))
        width, height = (sides(box) * scale).round().clip(1, 2000).astype(int).tolist()
        grey = cv2.cvtColor(photo.view(tuple(box.tolist()), (width, height)), cv2.COLOR_RGB2GRAY)
        keys, described = cv2.SIFT.create(FEATURES, contrastThreshold=0.02).detectAndCompute(
            grey, None
        )
        order = np.argsort([-key.response for key in keys]).astype(int)
        points = np.array([key.pt for key in keys]).reshape(-1, 2)
        return cls(
            points[order], np.array(described if keys else (), np.uint8).reshape(-1, 128)[order]
        )

    def mirrored(self) -> "Features":
        """A descriptor is 4 x 4 cells of 8 directions, so a mirror only reorders it."""
        cells = self.descriptors.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)]
        return Features(self.points * [-1, 1], cells.reshape(-1, 128))


def same_objects(
    features: list[Features], known: Callable[[int, int], bool]
) -> Iterator[tuple[int, int]]:
    """Pairs, by index. Those that are already `known` to belong together are not compared."""
    for i, j, mirror in _candidates(features):
        described = features[i].mirrored() if mirror else features[i]
        if not known(i, j) and _agreeing(described, features[j]) >= AGREEING:
            yield i, j


def _candidates(features: list[Features]) -> Iterator[tuple[int, int, bool]]:
    """Pairs worth comparing, and whether the first is mirrored. Nearest features vote for them."""
    indexed = [feature.descriptors[:INDEXED] for feature in features]
    owners = np.repeat(np.arange(len(features)), list(map(len, indexed)))
    if len(owners) <= NEIGHBOURS:
        return
    cv2.setRNGSeed(0)
    every = np.concatenate(indexed).astype(np.float32)
    index = cv2.flann.Index(every, {"algorithm": 1, "trees": 2})
    for i, described in enumerate(features):
        asked = np.concatenate([described.descriptors, described.mirrored().descriptors])
        if not len(asked):
            continue
        nearest = index.knnSearch(asked.astype(np.float32), NEIGHBOURS, params={"checks": 16})[0]
        keys = 2 * owners[nearest.astype(int)] + (np.arange(len(asked)) >= len(asked) // 2)[:, None]
        chosen, votes = np.unique(keys[keys // 2 != i], return_counts=True)
        for best in np.argsort(-votes, kind="stable")[:CANDIDATES]:
            if votes[best] >= VOTES:
                yield i, int(chosen[best] // 2), bool(chosen[best] % 2)


def _agreeing(a: Features, b: Features) -> int:
    """How many distinctive features fit one flat mapping. A string's like discs give none."""
    if min(len(a.points), len(b.points)) < AGREEING:
        return 0
    pairs = cv2.BFMatcher().knnMatch(
        a.descriptors.astype(np.float32), b.descriptors.astype(np.float32), 2
    )
    good = {
        best.trainIdx: best.queryIdx
        for best, other in pairs
        if best.distance < RATIO * other.distance
    }
    if len(good) < 4:
        return 0
    here, there = a.points[list(good.values())], b.points[list(good)]
    mapping, fits = cv2.estimateAffine2D(here, there, ransacReprojThreshold=ERROR)
    if mapping is None or not 0.1 < np.linalg.det(mapping[:, :2]) < 10:
        return 0
    return len(np.unique(there[fits.ravel() > 0].round(), axis=0))
