"""A tower's strings and defects in space, and photos of them: a known right answer.

OpenCV does the projecting, so that nothing here shares geometry with what is tested.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache

import cv2
import numpy as np
from flown import place
from PIL import ExifTags, Image

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections
from linepatrol.datasets.drawn.tags import Shot, exif, xmp

DISCS, PITCH, WIDTH = 14, 0.17, 0.32
STRINGS = [
    (np.array([arm, 0.6 * side, 20.0]), np.array([0, 0.98 * side, -0.2]))
    for arm in (-4.5, 0, 4.5)
    for side in (-1, 1)
]
"""Each string's tower end in metres east, north and up, and its direction."""
FILM = 28
"""The focal length, as on 35 mm film."""


@dataclass(frozen=True)
class View:
    centre: np.ndarray
    yaw: float
    pitch: float
    size: tuple[int, int] = (800, 600)
    film: float = FILM

    @property
    def rotation(self):
        yaw, pitch = np.radians([self.yaw, self.pitch])
        ahead = np.array([np.sin(yaw) * np.cos(pitch), np.cos(yaw) * np.cos(pitch), np.sin(pitch)])
        right = np.array([np.cos(yaw), -np.sin(yaw), 0])
        return np.array([right, np.cross(ahead, right), ahead])

    @property
    def lens(self):
        focal = self.film / 34.6 * self.size[0]
        return np.array([[focal, 0, self.size[0] / 2], [0, focal, self.size[1] / 2], [0, 0, 1]])

    def pixels(self, points):
        turn, shift = cv2.Rodrigues(self.rotation)[0], -self.rotation @ self.centre
        return cv2.projectPoints(np.array(points, float), turn, shift, self.lens, None)[0][:, 0]

    def across(self, point):
        """A disc's width there, in pixels."""
        return WIDTH * self.lens[0, 0] / ((point - self.centre) @ self.rotation[2])


def orbit(bearings, seed=0, **more):
    """From about 11 m off and 7 m above the strings, at these bearings from the tower."""
    rng, views = np.random.default_rng(seed), []
    for bearing in bearings:
        away, turn = rng.uniform(10, 11.5), np.radians(bearing)
        centre = np.array([away * np.sin(turn), away * np.cos(turn), rng.uniform(26.5, 28)])
        views.append(View(centre, bearing + 180 + rng.normal(0, 2), rng.normal(-36, 2), **more))
    return views


def disc_at(string, disc):
    start, direction = string
    return start + direction * PITCH * (disc - 0.5)


def sighted(view, defects, strings=STRINGS, with_axes=True):
    """What a perfect model sees. `defects` are (string, disc), and each string is followed by its.

    Also gives, for each box, the index of its string or the defect itself.
    """
    parts, truth = [], []
    for number, string in enumerate(strings):
        ends = view.pixels([disc_at(string, 0.5), disc_at(string, DISCS + 0.5)])
        if not ((ends > 0) & (ends < view.size)).all():
            continue
        width, is_turned = view.across(disc_at(string, DISCS / 2)), ends[0, 0] > ends[1, 0]
        centres = view.pixels([disc_at(string, n + 1) for n in range(DISCS)])
        axis = Axis.of(*(ends[::-1], width, centres[::-1]) if is_turned else (ends, width, centres))
        found = Detections.of([axis.box(view.size)], ["insulator"], [0.95])
        parts.append(replace(found, discs=np.array([DISCS])).with_axes([axis]))
        truth.append(number)
        for defect in (defect for defect in defects if defect[0] == number):
            (middle,) = view.pixels([disc_at(string, defect[1])])
            found = Detections.of(
                [[*middle - width / 2, *middle + width / 2]],
                ["broken"],
                [0.8 + 0.01 * (number < 4)],
            )
            disc = DISCS + 1 - defect[1] if is_turned else defect[1]
            parts.append(replace(found, disc=np.array([disc])))
            truth.append(defect)
    found = Detections.join(parts)
    return found if with_axes else Detections.of(found.boxes, found.labels, found.scores), truth


@cache
def _ground():
    """Tufts of all sizes, over 200 m."""
    rng, side = np.random.default_rng(0), 2500
    octaves = (rng.normal(0, 16, (side // n,) * 2).astype(np.float32) for n in (3, 7, 16, 40))
    return (110 + sum(cv2.resize(one, (side, side)) for one in octaves)).clip(0, 255).astype("u1")


def _drawn(view):
    to_metres = np.array([[0.08, 0, -100], [0, 0.08, -100], [0, 0, 1]])
    plane = np.column_stack([view.rotation[:, :2], -view.rotation @ view.centre])
    grey = cv2.warpPerspective(_ground(), view.lens @ plane @ to_metres, view.size, borderValue=110)
    pixels = np.dstack([grey // 2, grey, grey // 3])
    for string in STRINGS:
        discs = [disc_at(string, n + 1) for n in range(DISCS)]
        middles = view.pixels(discs).round().astype(int).tolist()
        for disc, middle in zip(discs, middles, strict=True):
            cv2.circle(pixels, middle, round(view.across(disc) / 2), (170, 220, 220), -1)
            cv2.circle(pixels, middle, round(view.across(disc) / 2), (30, 40, 40), 1)
    return pixels


def photograph(path, view, second, drift=(0, 0), pixels=None):
    """GPS is 0.3 m off from photo to photo, and by `drift` throughout."""
    pixels = _drawn(view) if pixels is None else pixels
    east, north = view.centre[:2] + drift + np.random.default_rng(second).normal(0, 0.3, 2)
    taken = datetime(2025, 6, 1) + timedelta(seconds=second)
    shot = Shot(taken, *place(east, north), view.centre[2], view.yaw, view.pitch)
    tags = exif(shot)
    tags[ExifTags.IFD.Exif] |= {ExifTags.Base.FocalLengthIn35mmFilm: view.film}
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, quality=92, exif=tags, xmp=xmp(shot))
    return path
