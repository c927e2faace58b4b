"""Views at any angle: a straightened strip of a string, or a close upright square."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections, Floats, Pixels, Size, areas, clip, moved
from linepatrol.inference.views import GREY, STRIDE, whole_view
from linepatrol.photos.photo import Photo
from linepatrol.photos.warping import warped
from linepatrol.recipes.schema import Strips

BEYOND = 0.8
"""How far a strip goes on past each end of its string, in disc widths."""
LONGEST = 2048


@dataclass(frozen=True, eq=False)
class Warp:
    """The view of `size` into which `matrix` (2, 3) maps the photo.

    It may hold only the share `detail` of what its size could, if that saves a decode.
    """

    matrix: Floats
    size: Size
    detail: float = 1.0

    @classmethod
    def whole(cls, photo: Size, long_side: int) -> Warp:
        size = whole_view(photo, long_side).size
        return cls(np.column_stack([np.diag(np.divide(size, photo)), [0, 0]]), size)

    @classmethod
    def around(cls, centre: Floats, linear: Floats, size: Size, detail: float = 1.0) -> Warp:
        return cls(np.column_stack([linear, np.divide(size, 2) - linear @ centre]), size, detail)

    @classmethod
    def along(cls, axis: Axis, strips: Strips) -> Warp:
        """The whole string, level, with its first end on the left."""
        extent = axis.length + 2 * BEYOND * axis.width
        scale = min(strips.disc / axis.width, LONGEST / extent)
        size = (math.ceil(extent * scale / STRIDE - 0.25) * STRIDE, strips.height)
        middle = (axis.ends.mean(axis=0) + axis.at(axis.length / 2)[0]) / 2
        return cls.around(middle, axis.frame * scale, size, strips.detail)

    @classmethod
    def close(cls, centre: Floats, width: float, strips: Strips) -> Warp:
        """Around a spot on a string whose discs are `width` pixels wide."""
        linear = np.eye(2) * strips.close_disc / width
        return cls.around(centre, linear, (strips.close_size,) * 2, strips.detail)

    @cached_property
    def back(self) -> Floats:
        """The map from the view to the photo."""
        return np.linalg.inv(np.vstack([self.matrix, [0, 0, 1]]))[:2]

    def pixels(self, photo: Photo) -> Pixels:
        return warped(photo, self.matrix, self.size, self.detail, GREY)

    def to_photo(self, detections: Detections, photo: Size) -> Detections:
        if not len(detections):  # as in most strips
            return detections
        boxes = clip(moved(clip(detections.boxes, self.size), self.back), photo)
        return detections.with_boxes(boxes)[areas(boxes) > 0]

    def from_photo(self, detections: Detections) -> Detections:
        """Boxes may reach beyond the view."""
        return detections.with_boxes(moved(detections.boxes, self.matrix))
