"""Photos that show one and the same object, as when a cut-out is pasted on many backgrounds."""

import math
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Detections, Floats, areas, sides
from linepatrol.photos.photo import Photo

PIXELS = 40_000
FEATURES, INDEXED = 400, 96
DIMENSIONS = 32
"""The index holds only this many principal components of a descriptor's 128."""
NEIGHBOURS, VOTES = 5, 3
CANDIDATES, MOST_CANDIDATES = 6, 24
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


class FeatureFile:
    """A list of `Features` in a scratch file, since each photo's take 50 kB."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._starts, self.counts = file, list[int](), list[int]()

    def append(self, features: Features) -> None:
        self._starts.append(self._file.seek(0, os.SEEK_END))
        self.counts.append(len(features.points))
        self._file.write(features.points.astype(np.float32).tobytes())
        self._file.write(features.descriptors.tobytes())

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, i: int) -> Features:
        self._file.seek(self._starts[i])
        points = np.frombuffer(self._file.read(8 * self.counts[i]), np.float32)
        descriptors = np.frombuffer(self._file.read(128 * self.counts[i]), np.uint8)
        return Features(points.reshape(-1, 2).astype(float), descriptors.reshape(-1, 128))


def same_objects(
    features: FeatureFile, known: Callable[[int, int], bool]
) -> Iterator[tuple[int, int]]:
    """Pairs, by index. Those that are already `known` to belong together are not compared."""
    for i, ranked in _candidates(features):
        turns = CANDIDATES
        for j, mirror in ranked:
            agreeing = 0
            if not known(i, j):
                agreeing = _agreeing(features[i].mirrored() if mirror else features[i], features[j])
            if agreeing >= AGREEING:
                yield i, j
            # After a near miss, another photo of that object may well match, so it earns turns.
            is_near = AGREEING / 2 < agreeing < AGREEING
            if not (turns := CANDIDATES if is_near else turns - 1):
                break


def _candidates(features: FeatureFile) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Each photo, with those worth comparing it to, and 1 where it is to be mirrored first.

    Nearest features vote for them, and the likeliest come first.
    """
    owners = np.repeat(np.arange(len(features)), np.minimum(features.counts, INDEXED))
    if len(owners) <= NEIGHBOURS:
        return
    described = np.flatnonzero(features.counts).tolist()
    some = [features[i].descriptors for i in described[:: 1 + len(described) // 100]]
    spread = np.cov(np.concatenate(some).T)
    axes = np.linalg.eigh(spread)[1][:, -DIMENSIONS:].astype(np.float32)
    every = np.empty((len(owners), DIMENSIONS), np.float32)
    for i, start in zip(described, owners.searchsorted(described), strict=True):
        own = features[i].descriptors[:INDEXED]
        every[start : start + len(own)] = own @ axes
    cv2.setRNGSeed(0)
    index = cv2.flann.Index(every, {"algorithm": 1, "trees": 2})
    for i in described:
        both = features[i], features[i].mirrored()
        asked = np.concatenate([each.descriptors for each in both]) @ axes
        nearest = index.knnSearch(asked, NEIGHBOURS, params={"checks": 16})[0]
        keys = 2 * owners[nearest.astype(int)] + (np.arange(len(asked)) >= len(asked) // 2)[:, None]
        chosen, votes = np.unique(keys[keys // 2 != i], return_counts=True)
        ranked = np.argsort(-votes, kind="stable")[:MOST_CANDIDATES]
        yield i, [divmod(key, 2) for key in chosen[ranked[votes[ranked] >= VOTES]].tolist()]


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
