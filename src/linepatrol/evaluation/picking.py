"""Choosing the photos most worth labelling, by uncertainty and variety.

It is greedy k-centre selection (Sener and Savarese, 2018), with each distance weighted by doubt.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linepatrol.core.boxes import Detections, Floats, Pixels
from linepatrol.core.classes import Classes
from linepatrol.photos.photo import Photo

SIDE, BINS = 32, 4
COMPONENT = 0.25
"""What doubt about a string counts for, beside doubt about a defect."""
FLOOR = 0.05
"""A photo with no doubt may still show what the model is blind to."""
SAME = 0.01


@dataclass(frozen=True)
class Candidate:
    """`looks` describes the photo's colours and layout, and its strings' colours."""

    doubt: float
    looks: Floats

    @classmethod
    def of(
        cls, photo: Photo, detections: Detections, classes: Classes, thresholds: Mapping[str, float]
    ) -> "Candidate":
        """`detections` include those under the thresholds."""
        limit = np.clip([thresholds[name] for name in detections.labels.tolist()], 1e-3, 1 - 1e-3)
        scores = detections.scores
        nearness = np.minimum(scores / limit, (1 - scores) / (1 - limit))  # 1 at the threshold
        weights = np.where(detections.among(classes.defects), 1, COMPONENT)
        doubt = float(np.log1p((weights * nearness**2).sum()))

        whole = photo.view(size=(SIDE, SIDE))
        strings = detections.only(classes.components).above(thresholds)[:4]
        crops = [photo.view(box, (SIDE, SIDE)) for box, _, _ in strings] or [whole]
        layout = whole.reshape(8, SIDE // 8, 8, SIDE // 8, 3).mean(axis=(1, 3, 4)).ravel()
        layout = (layout - layout.mean()) / (np.linalg.norm(layout - layout.mean()) + 1)
        return cls(doubt, np.concatenate([_colours(whole), _colours(np.vstack(crops)), layout / 2]))


def most_worth_labelling(candidates: Sequence[Candidate], count: int) -> list[int]:
    """Indices, best first. There are fewer than `count` if the rest are copies of those."""
    looks = np.array([candidate.looks for candidate in candidates])
    worth = np.array([candidate.doubt for candidate in candidates]) + FLOOR
    distance, picked = np.ones(len(looks)), list[int]()
    while len(picked) < count and distance.max() > SAME:
        picked.append(best := int((worth * distance * (distance > SAME)).argmax()))
        distance = np.minimum(distance, np.linalg.norm(looks - looks[best], axis=1))
    return picked


def _colours(pixels: Pixels) -> Floats:
    """The root of a histogram, so that distances are Hellinger's."""
    counts = np.histogramdd(pixels.reshape(-1, 3), BINS, [(0, 256)] * 3)[0].ravel()
    return np.asarray(np.sqrt(counts / counts.sum()))
