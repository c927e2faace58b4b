"""The frames of a video that are worth a look: the sharpest of each stretch of movement."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Pixels
from linepatrol.core.errors import PhotoError
from linepatrol.core.progress import OnProgress, Progress

# With several streams in a file, OpenCV can take a run of other packets for the end.
os.environ.setdefault("OPENCV_FFMPEG_READ_ATTEMPTS", "1000000")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
import cv2

RATE = 6
"""Frames a second that are considered."""
STRETCH = 0.15
"""A stretch ends once the picture has moved by this share of its width..."""
LONGEST = 10
"""...or after this many seconds."""
SMALL = 640
Grey = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Frame:
    second: float
    bgr: Pixels

    @property
    def pixels(self) -> Pixels:
        return np.asarray(cv2.cvtColor(self.bgr, cv2.COLOR_BGR2RGB), np.uint8)


def sharp_frames(path: Path, on_progress: OnProgress) -> Iterator[Frame]:
    """If the video ends early, `PhotoError` follows the frames that it did have."""
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        rate, total = video.get(cv2.CAP_PROP_FPS), int(video.get(cv2.CAP_PROP_FRAME_COUNT))
        step, count, moved, start = max(1, round(rate / RATE)), 0, 0.0, 0.0
        best: tuple[float, Frame] | None = None
        before: Grey | None = None
        while video.grab():
            count += 1
            if (count - 1) % step or (stored := video.retrieve()[1]) is None:
                continue
            on_progress(Progress("reading", count, max(total, count), path.name))
            second = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            scale = min(1, SMALL / max(stored.shape))
            full = cv2.cvtColor(stored, cv2.COLOR_BGR2GRAY)
            small = cv2.resize(full, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            grey = np.asarray(small, np.uint8)
            moved += 0 if before is None else _movement(before, grey)
            if best and (moved > STRETCH or second - start > LONGEST):
                yield best[1]
                best, moved, start = None, 0, second
            before, sharpness = grey, float(cv2.Laplacian(grey, cv2.CV_32F).var())
            if not best or sharpness > best[0]:
                best = sharpness, Frame(second, np.asarray(stored, np.uint8))
        if best:
            yield best[1]
    finally:
        video.release()
    if not count:
        raise PhotoError(
            str(path), "the video is damaged, cut short or of a kind that can't be read"
        )
    if count < total - max(rate, 0.01 * total):
        raise PhotoError(str(path), f"the video breaks off after {count} of its {total} frames")


def _movement(before: Grey, after: Grey) -> float:
    """As a share of the width. A string is nearer than the ground, so the faster points count."""
    corners = cv2.goodFeaturesToTrack(before, 150, 0.01, 8)
    if corners is None:
        return float(np.abs(after.astype(np.int16) - before).mean() > 5)
    there, is_tracked, error = cv2.calcOpticalFlowPyrLK(
        before, after, corners, corners.copy(), maxLevel=4
    )
    if (kept := (is_tracked.ravel() > 0) & (error.ravel() < 30)).mean() < 0.4:
        return 1
    moves = np.linalg.norm((there - corners)[kept, 0], axis=1)
    return float(np.percentile(moves, 85) / before.shape[1])
