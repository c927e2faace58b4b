"""Quick views at any angle, for strips, for training and for pictures."""

import numpy as np

from linepatrol.core.boxes import Box, Floats, Pixels, Size
from linepatrol.photos.photo import COARSEST, Photo, halvings_for

SHORTFALL = 0.85
"""A level serves a view that wants a little more detail, so none is shrunk by over 1.7."""


def reading(photo: Size, matrix: Floats, detail: float) -> tuple[int, bool]:
    """How often `warped` halves the photo first, and whether it then reads it with a cubic."""
    scale = float(np.linalg.norm(matrix[:, :2], axis=0).max())
    halvings = halvings_for(scale * detail * SHORTFALL, photo)
    return halvings, scale > 0.9 * 0.5**halvings


def warped(
    photo: Photo, matrix: Floats, size: Size, detail: float = 1.0, border: int | None = None
) -> Pixels:
    """The view of `size` into which `matrix` (2, 3) maps the photo.

    It may hold only the share `detail` of what its size could. Beyond the photo it is the grey
    `border`, or else repeats the edge.
    """
    import cv2  # not at start-up: a photo with no finding has no use for it

    halvings, is_cubic = reading(photo.size, matrix, detail)
    pixels, held = photo.level(0.5**halvings)
    step = matrix[:, :2] / held
    # OpenCV puts coordinates at pixel centres; boxes put them at pixel corners.
    view = cv2.warpAffine(
        pixels,
        np.column_stack([step, matrix[:, 2] + step.sum(1) / 2 - 0.5]),
        size,
        flags=cv2.INTER_CUBIC if is_cubic else cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE if border is None else cv2.BORDER_CONSTANT,
        borderValue=(border or 0,) * 3,
    )
    return np.asarray(view, np.uint8)


def glance(photo: Photo, box: Box, size: Size) -> Pixels:
    """About what `photo.view(box, size)` gives, in a fraction of the time."""
    corner = np.array(box[:2])
    scale = size / np.maximum(box[2:] - corner, 1e-6)
    detail = 0.57 if scale.max() > COARSEST / max(photo.size) else 1  # it may save a decode
    return warped(photo, np.column_stack([np.diag(scale), -corner * scale]), size, detail)
