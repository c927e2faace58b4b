"""Which views of a photo to take, and how they map to it. Inference and training share this."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Box, Detections, Pixels, Size, areas, clip
from linepatrol.inference.network import Network
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Looks

STRIDE = 32
GREY = 114
"""What a network sees beyond the edge of a photo."""
MARGIN = 16
"""Context on each side of a string, in pixels of the view."""
MAX_ENLARGEMENT = 4.0
SLACK = 1.3
"""A view may have this many times less detail than it could hold, if that saves a decode."""
MAX_PIECES = 4
OVERLAP = 0.25


@dataclass(frozen=True)
class View:
    """A box of the photo and the size at which the network sees it."""

    box: Box
    size: Size

    def to_photo(self, detections: Detections) -> Detections:
        """Move detections from pixels of the view to pixels of the photo."""
        x1, y1, x2, y2 = self.box
        scale = np.tile([(x2 - x1) / self.size[0], (y2 - y1) / self.size[1]], 2)
        return detections.with_boxes(clip(detections.boxes, self.size) * scale + [x1, y1, x1, y1])


@dataclass(frozen=True, eq=False)
class Framed:
    """A view's pixels as the network gets them, `shift` (x, y, x, y) into any grey padding."""

    view: View
    pixels: Pixels
    shift: NDArray[np.intp]

    @classmethod
    def of(cls, photo: Photo, view: View) -> "Framed":
        """Padded to whole strides."""
        return cls(
            view, *padded(photo.view(view.box, view.size, SLACK), -np.array(view.size) % STRIDE)
        )

    @property
    def window(self) -> tuple[slice, slice]:
        """The rows and columns that are not padding."""
        (left, top), (width, height) = self.shift[:2].tolist(), self.view.size
        return slice(top, top + height), slice(left, left + width)

    def to_photo(self, detections: Detections) -> Detections:
        return self.view.to_photo(detections.with_boxes(detections.boxes - self.shift))

    def from_photo(self, detections: Detections) -> Detections:
        (x1, y1, x2, y2), size = self.view.box, self.view.size
        moved = (detections.boxes - [x1, y1, x1, y1]) * np.tile(
            np.divide(size, (x2 - x1, y2 - y1)), 2
        )
        return detections.with_boxes(clip(moved, size) + self.shift)

    def look(self, network: Network) -> Detections:
        """What `network` sees here, in pixels of the photo."""
        (seen,) = network([self.pixels])
        detections = self.to_photo(seen)
        return detections[areas(detections.boxes) > 0]


def whole_view(photo: Size, long_side: int) -> View:
    """All of the photo, stretched a little so that both sides are whole strides."""
    width, height = (_strides(side * long_side / max(photo)) for side in photo)
    return View((0, 0, *photo), (width, height))


def padded(pixels: Pixels, spare: NDArray[np.intp]) -> tuple[Pixels, NDArray[np.intp]]:
    """Centred in `spare` (x, y) more pixels of grey, and how far that moves a box's corners."""
    before = spare // 2
    (left, top), (right, bottom) = before, spare - before
    edges = ((top, bottom), (left, right), (0, 0))
    return np.pad(pixels, edges, constant_values=GREY), np.tile(before, 2)


def zoom(string: Box, looks: Looks) -> float:
    """View pixels per photo pixel in the second look at this string."""
    narrow, long = sorted((max(string[2] - string[0], 1), max(string[3] - string[1], 1)))
    wanted = max(looks.string_diagonal / math.hypot(narrow, long), looks.string_width / narrow)
    longest = looks.piece * (1 + (MAX_PIECES - 1) * (1 - OVERLAP)) - 2 * MARGIN
    return min(wanted, longest / long, MAX_ENLARGEMENT)


def string_views(string: Box, photo: Size, looks: Looks) -> list[View]:
    """Views shaped like the string that together cover it, overlapping if there are several."""
    scale = zoom(string, looks)
    columns = _spans(string[0], string[2], photo[0], scale, looks.piece)
    rows = _spans(string[1], string[3], photo[1], scale, looks.piece)
    return [View((x1, y1, x2, y2), (w, h)) for y1, y2, h in rows for x1, x2, w in columns]


def _spans(
    low: float, high: float, limit: int, scale: float, piece: int
) -> list[tuple[float, float, int]]:
    """Along one axis: each piece's start and end in the photo, and its length in the view."""
    low, high = max(low - MARGIN / scale, 0), min(high + MARGIN / scale, limit)
    length = (high - low) * scale
    count = max(1, math.ceil((length / piece - OVERLAP) / (1 - OVERLAP) - 1e-9))
    needed = length / (1 + (count - 1) * (1 - OVERLAP))
    pixels = _strides(needed)
    extent = min(max(pixels, needed) / scale, limit)
    starts = np.linspace(low, high - extent, count) if count > 1 else [(low + high - extent) / 2]
    inside = np.clip(starts, 0, limit - extent).tolist()
    return [(start, min(start + extent, limit), pixels) for start in inside]


def _strides(length: float) -> int:
    return max(1, round(length / STRIDE)) * STRIDE
