"""Cutting, turning and pasting training views, with the boxes following."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from linepatrol.core.boxes import (
    Detections,
    Floats,
    Mask,
    Pixels,
    Size,
    areas,
    centres,
    clip,
    intersections,
    moved,
    sides,
)
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.inference.views import GREY
from linepatrol.inference.warped import Warp
from linepatrol.training.views.photo_cache import PHOTO_CACHE

BORDER = (GREY,) * 3
SMALLEST = 6
"""An object shorter than this many pixels of the view can't be seen, so it is ignored."""


@dataclass(frozen=True)
class Cut:
    """A training view and its labels, in pixels of the view."""

    pixels: Pixels
    truth: Truth
    clear: Pixels | None = None
    """Its pixels before weather, if it got any."""

    @property
    def size(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]

    def transposed(self) -> Cut:
        return self._moved(cv2.transpose(self.pixels), np.array([[0.0, 1, 0], [1, 0, 0]]))

    def mirrored(self, across: bool, down: bool) -> Cut:
        if not (across or down):
            return self
        x, y = (-1 if across else 1), (-1 if down else 1)
        matrix = np.array([[x, 0.0, across * self.size[0]], [0, y, down * self.size[1]]])
        return self._moved(cv2.flip(self.pixels, -1 if across and down else int(across)), matrix)

    def pasted(self, patch: Cut, left: int, top: int, feather: float) -> Cut:
        """With `patch` blended in, fading out over its outer `feather` pixels."""
        width, height = patch.size
        x, y = (np.minimum(np.arange(n) + 1, n - np.arange(n)) / feather for n in patch.size)
        alpha = (np.minimum(y, 1)[:, None] * np.minimum(x, 1))[..., None]
        pixels = self.pixels.copy()
        under = pixels[top : top + height, left : left + width]
        under[:] = np.rint(patch.pixels * alpha + under * (1 - alpha))
        return Cut(pixels, together(self.truth, patch._cut_off()._shifted(left, top)))

    def beside(self, other: Cut, axis: int) -> Cut:
        """With `other` to its right (axis 0) or below it (axis 1)."""
        added = other._shifted(*(np.eye(2)[axis] * self.size))
        pixels = np.concatenate([self.pixels, other.pixels], 1 - axis)
        return Cut(pixels, together(self.truth, added))

    def cropped(self, box: Floats) -> Cut:
        x1, y1, x2, y2 = clip(np.rint(box), self.size).astype(int).tolist()
        matrix = np.array([[1.0, 0, -x1], [0, 1, -y1]])
        truth = _follow(self.truth, matrix, (x2 - x1, y2 - y1), frozenset())
        return Cut(self.pixels[y1:y2, x1:x2], truth)

    def ignoring(self, which: Mask) -> Cut:
        """With these objects as ignore regions."""
        objects = self.truth.objects
        ignored = Detections.join([self.truth.ignored, objects[which]])
        return replace(self, truth=replace(self.truth, objects=objects[~which], ignored=ignored))

    def _cut_off(self) -> Cut:
        """With axes that end at the view's edges."""
        truth = self.truth.mapped(
            lambda boxed: boxed.with_axes([axis and axis.within(self.size) for axis in boxed.axes])
        )
        return replace(self, truth=truth)

    def _shifted(self, left: float, top: float) -> Truth:
        return self._moved(self.pixels, np.array([[1.0, 0, left], [0, 1, top]])).truth

    def _moved(self, pixels: ArrayLike, matrix: Floats) -> Cut:
        truth = self.truth.mapped(
            lambda boxed: _axes_moved(boxed, matrix).with_boxes(_enclosing(boxed.boxes, matrix))
        )
        return Cut(np.ascontiguousarray(pixels, np.uint8), truth)


def together(a: Truth, b: Truth) -> Truth:
    """The labels of one view that shows both."""
    pairs = [a.objects, b.objects], [a.ignored, b.ignored], [a.absent, b.absent]
    objects, ignored, absent = map(Detections.join, pairs)
    return Truth(objects, ignored, a.labelled & b.labelled, absent)


def within(centre: Floats, window: Floats, photo: Size) -> Floats:
    """The nearest centre at which the window is inside the photo, or the photo inside it."""
    low, high = window / 2, np.array(photo) - window / 2
    return np.clip(centre, np.minimum(low, high), np.maximum(low, high))


def free_place(
    rng: np.random.Generator, extent: Size, size: Size, taken: Floats, tries: int
) -> Floats | None:
    """A random box of `extent` in a view of `size` that touches none of the boxes `taken`."""
    corners = rng.integers(np.array(size) - extent + 1, size=(tries, 2))
    places = np.hstack([corners, corners + extent]).astype(float)
    return next(iter(places[~intersections(places, taken).any(axis=1)]), None)


def cut(
    sample: Sample,
    centre: Floats,
    scale: Floats,
    size: Size,
    degrees: float = 0.0,
    detail: float = 1.0,
    rigid: frozenset[str] = frozenset(),
) -> Cut:
    """A view of `size` around `centre`, with `scale` (x, y) view pixels per photo pixel.

    `detail` under 1 reads the photo more coarsely than the view, as if it were taken from afar.
    In a rotated view a box becomes that of its inscribed ellipse, which suits a chip or a burn.
    It does not suit the long classes named in `rigid`, so those become ignore regions, unless
    they have an axis.
    """
    return cut_by(sample, Warp.around(centre, rotation(degrees) * scale, size, detail), rigid)


def rotation(degrees: float) -> Floats:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def cut_by(sample: Sample, view: Warp, rigid: frozenset[str] = frozenset()) -> Cut:
    truth = _follow(sample.truth, view.matrix, view.size, rigid)
    return Cut(view.pixels(PHOTO_CACHE.photo(sample)), truth)


def _follow(truth: Truth, matrix: Floats, size: Size, rigid: frozenset[str]) -> Truth:
    objects, whole = truth.objects, moved(truth.objects.boxes, matrix)
    seen, around = clip(whole, size), clip(_enclosing(objects.boxes, matrix), size)

    # A long, thin object stays a target when a stretch of it shows at nearly its full width.
    narrow, long = np.sort(sides(whole), axis=1).T
    seen_narrow, seen_long = np.sort(sides(seen), axis=1).T
    stretch = (long > 2.5 * narrow) & (seen_narrow > 0.8 * narrow) & (seen_long > 1.3 * narrow)
    clear = ((areas(seen) > 0.6 * areas(whole)) | stretch) & (seen_long >= SMALLEST)
    if matrix[0, 1]:
        clear &= ~objects.among(rigid)

    objects = _axes_moved(objects, matrix, areas(around) > 0)
    for i, axis in enumerate(objects.axes):
        if axis and (matrix[0, 1] or (seen[i] != whole[i]).any()):
            seen[i] = around[i] = axis.box(size)
            shown = axis.within(size)
            least = max(min(0.6 * axis.length, 1.5 * axis.width), SMALLEST)
            clear[i] = bool(shown and shown.length >= least and areas(seen[i]) > 0)

    regions = clip(_enclosing(truth.ignored.boxes, matrix), size)
    unclear = _axes_moved(truth.ignored, matrix, areas(regions) > 0).with_boxes(regions)
    ignored = Detections.join([unclear, objects.with_boxes(around)[~clear]])
    absent = truth.absent.with_boxes(clip(moved(truth.absent.boxes, matrix), size))
    ignored, absent = (boxed[areas(boxed.boxes) > 0] for boxed in (ignored, absent))
    return Truth(objects.with_boxes(seen)[clear], ignored, truth.labelled, absent)


def _axes_moved(detections: Detections, matrix: Floats, wanted: ArrayLike = True) -> Detections:
    """Axes that are not `wanted` are dropped."""
    axes = zip(detections.axes, np.broadcast_to(wanted, len(detections)), strict=True)
    return detections.with_axes(
        [axis.moved(matrix) if axis and keep else None for axis, keep in axes]
    )


def _enclosing(boxes: Floats, matrix: Floats) -> Floats:
    """The boxes around `boxes` after the affine map `matrix` (2, 3)."""
    middle = centres(boxes) @ matrix[:, :2].T + matrix[:, 2]
    half = sides(boxes) / 2 @ np.abs(matrix[:, :2]).T
    return np.hstack([middle - half, middle + half])
