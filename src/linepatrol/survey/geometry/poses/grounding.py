"""Placing a scene on the ground: level by the gimbal, then sized and turned by GPS."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.survey.geometry.poses.cameras import Scene, about_up, unit

SPREAD = 2.0
"""Metres that the cameras must spread, as a root of summed squares, for GPS to size a scene."""
MISPOSED = 4.0
"""A camera this many metres from its GPS position was fooled, as by a tower's alike sides."""
COMPASS = 1.0
"""The weight of the compass, in square metres of GPS baseline. It matters in a vertical climb."""
DRIFT, NOISE, STAND_OFF = 2.5, 0.7, 15
"""Metres: GPS error from minute to minute and from photo to photo; and a string's usual range."""


@dataclass(frozen=True)
class Fix:
    """What a photo's tags say: metres east and north, metres up, and degrees."""

    place: tuple[float, float] | None = None
    height: float | None = None
    yaw: float | None = None
    pitch: float | None = None

    @property
    def position(self) -> Floats:
        return np.array([*(self.place or (None, None)), self.height], float)


def grounded(scene: Scene, fixes: Mapping[int, Fix]) -> Scene:
    """Without the cameras that GPS contradicts. Where GPS says too little, it stays as it is."""
    cameras = dict(scene.cameras)
    while len(cameras) > 0.6 * len(scene.cameras):
        known = [photo for photo in cameras if fixes[photo].place]
        if not (placed := _placed(Scene(cameras), known, fixes)):
            return Scene(cameras)
        off = [np.hypot(*(placed.cameras[p].centre - fixes[p].position)[:2]) for p in known]
        if max(off) <= MISPOSED:
            return placed
        del cameras[known[int(np.argmax(off))]]
    return Scene({})


def _placed(scene: Scene, known: list[int], fixes: Mapping[int, Fix]) -> Scene | None:
    if len(known) < 2:
        return None
    scene = scene.moved(1, _levelling(scene, fixes), np.zeros(3))
    ours = np.array([scene.cameras[photo].centre for photo in known])
    theirs = np.array([fixes[photo].position for photo in known])
    has_height = not np.isnan(theirs).any()
    axes = np.array([1, 1, has_height])
    theirs = np.nan_to_num(theirs) * axes
    a, b = (ours - ours.mean(axis=0)) * axes, theirs - theirs.mean(axis=0)
    if (spread := float(np.linalg.norm(b))) < SPREAD or not a.any():
        return None
    scale = spread / float(np.linalg.norm(a))
    # On the ground, a turn is a product of complex numbers.
    turn = scale * np.vdot(a[:, 0] + 1j * a[:, 1], b[:, 0] + 1j * b[:, 1])
    for photo in known:
        if (yaw := fixes[photo].yaw) is not None:
            right = complex(*scene.cameras[photo].rotation[0, :2])
            turn += COMPASS / len(known) * np.exp(-1j * np.radians(yaw)) * right.conjugate()
    rotation = about_up(float(np.angle(turn)))
    moved = scene.moved(scale, rotation, theirs.mean(axis=0) - scale * rotation @ ours.mean(axis=0))
    slack = DRIFT + NOISE * STAND_OFF / max(abs(turn), 0.1) ** 0.5
    return replace(moved, slack=float(slack), has_height=has_height)


def _levelling(scene: Scene, fixes: Mapping[int, Fix]) -> Floats:
    """A gimbal keeps a photo's rows level, and may say how far down it looked."""
    rotations = np.array([camera.rotation for camera in scene.cameras.values()])
    pitches = np.radians(np.array([fixes[photo].pitch for photo in scene.cameras], float))
    weights = np.where(np.isnan(pitches), 0.002, 1)
    pitches = np.nan_to_num(pitches)[:, None]
    ups = np.sin(pitches) * rotations[:, 2] - np.cos(pitches) * rotations[:, 1]
    rows = rotations[:, 0]
    up = unit(np.linalg.solve(rows.T @ rows + weights.sum() * np.eye(3), weights @ ups))
    north = unit(np.cross(up, np.eye(3)[np.abs(up).argmin()]))
    return np.array([np.cross(north, up), north, up])
