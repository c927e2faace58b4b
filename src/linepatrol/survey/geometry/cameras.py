"""A pinhole camera as seven numbers, so that many can be worked on at once.

They are metres east, north and up; yaw, pitch and roll in radians; and the log of the focal length
in pixels. Pixels count from the middle of the upright photo.
"""

import numpy as np

from linepatrol.core.boxes import Floats

YAW, PITCH, ROLL, FOCAL = 3, 4, 5, 6


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def axes_of(cameras: Floats) -> Floats:
    """(..., 3, 3): right, down and ahead, as rows."""
    angles = cameras[..., YAW:FOCAL]
    sin_yaw, sin_pitch, sin_roll = np.moveaxis(np.sin(angles), -1, 0)
    cos_yaw, cos_pitch, cos_roll = np.moveaxis(np.cos(angles), -1, 0)
    right = np.stack([cos_yaw, -sin_yaw, 0 * sin_yaw], -1)
    down = np.stack([sin_yaw * sin_pitch, cos_yaw * sin_pitch, -cos_pitch], -1)
    ahead = np.stack([sin_yaw * cos_pitch, cos_yaw * cos_pitch, sin_pitch], -1)
    sine, cosine = sin_roll[..., None], cos_roll[..., None]
    return np.stack([cosine * right + sine * down, cosine * down - sine * right, ahead], -2)


def project(cameras: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The pixels (..., N, 2) of points (..., N, 3), and how many pixels a metre is at each.

    >>> pixels, scale = project(np.array([0, 0, 0, 0, 0, 0, np.log(1000)]), np.array([[1, 10, 2]]))
    >>> pixels.round().tolist(), scale.round().tolist()
    ([[100.0, -200.0]], [100.0])
    """
    seen = (points - cameras[..., None, :3]) @ np.swapaxes(axes_of(cameras), -1, -2)
    scale = np.exp(cameras[..., None, FOCAL]) / seen[..., 2].clip(0.05)
    return seen[..., :2] * scale[..., None], scale


def rays(cameras: Floats, pixels: Floats) -> Floats:
    """Unit vectors (..., N, 3) through pixels (..., N, 2)."""
    flat = pixels / np.exp(cameras[..., None, None, FOCAL])
    return unit(np.concatenate([flat, np.ones_like(flat[..., :1])], -1) @ axes_of(cameras))


def stretch(cameras: Floats, middles: Floats, across: Floats) -> Floats:
    """How much a wide lens draws out a disc at `middles` (..., 2), in the direction `across`."""
    return np.asarray(np.hypot(1, (middles * across).sum(-1) / np.exp(cameras[..., FOCAL])))
