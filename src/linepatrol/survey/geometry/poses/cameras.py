"""Posed cameras, and the scenes that they form."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from linepatrol.core.boxes import Floats, Mask, Size


@dataclass(frozen=True, eq=False)
class Camera:
    """A pinhole with one term of radial distortion. Pixels are those of the upright photo.

    `rotation` (3, 3) turns the scene's axes into the camera's: right, down and ahead.

    >>> camera = Camera(np.eye(3), np.zeros(3), focal=1000, distortion=0, size=(800, 600))
    >>> camera.project(np.array([[1.0, 0, 10]])).tolist()
    [[500.0, 300.0]]
    """

    rotation: Floats
    centre: Floats
    focal: float
    distortion: float
    size: Size

    def project(self, points: Floats) -> Floats:
        """The pixels (N, 2) of points (N, 3). One that is behind or beside it is far outside."""
        seen = (points - self.centre) @ self.rotation.T
        is_ahead = seen[:, 2:] > 0.3 * np.linalg.norm(seen, axis=1, keepdims=True)
        flat = seen[:, :2] / np.where(is_ahead, seen[:, 2:], 1)
        # Beyond the frame the polynomial would fold points back in.
        bend = 1 + self.distortion * np.square(flat).sum(axis=1, keepdims=True).clip(max=1)
        return np.where(is_ahead, flat * bend * self.focal + np.divide(self.size, 2), -1e6)

    def shows(self, points: Floats) -> Mask:
        pixels = self.project(points)
        return np.asarray(((pixels >= 0) & (pixels <= self.size)).all(axis=1))

    def rays(self, pixels: Floats) -> Floats:
        """Unit vectors (N, 3) from the centre through pixels (N, 2)."""
        flat = bent = (pixels - np.divide(self.size, 2)) / self.focal
        for _ in range(8):
            flat = bent / (1 + self.distortion * np.square(flat).sum(1, keepdims=True).clip(max=1))
        return unit(np.column_stack([flat, np.ones(len(flat))]) @ self.rotation)


@dataclass(frozen=True, eq=False)
class Scene:
    """Cameras that were posed together, by their photos' ids.

    With a `slack`, GPS has placed it: its axes are metres east, north and up, and what it shows
    may be that many metres off. If it `has_height`, up counts from where the drone took off.
    Photos with one number in `bunches` share many features. Other links may be a little bent.
    """

    cameras: dict[int, Camera]
    slack: float | None = None
    has_height: bool = False
    bunches: dict[int, int] = field(default_factory=dict)

    def moved(self, scale: float, turn: Floats, shift: Floats) -> Scene:
        """With each point `p` at `scale * turn @ p + shift`."""
        cameras = {
            photo: replace(
                camera,
                rotation=camera.rotation @ turn.T,
                centre=scale * turn @ camera.centre + shift,
            )
            for photo, camera in self.cameras.items()
        }
        return replace(self, cameras=cameras)


def as_poses(scenes: list[Scene]) -> dict[int, dict[str, Any]]:
    """What is stored with each posed photo."""
    return {
        photo: {"scene": number, "slack": scene.slack, "has_height": scene.has_height}
        | {"bunch": scene.bunches.get(photo, 0)}
        | {"rotation": camera.rotation.tolist(), "centre": camera.centre.tolist()}
        | {"focal": camera.focal, "distortion": camera.distortion, "size": camera.size}
        for number, scene in enumerate(scenes)
        for photo, camera in scene.cameras.items()
    }


def from_poses(poses: dict[int, dict[str, Any]]) -> list[Scene]:
    scenes: dict[int, Scene] = {}
    for photo, pose in poses.items():
        scene = scenes.setdefault(pose["scene"], Scene({}, pose["slack"], pose["has_height"]))
        place = np.array(pose["rotation"]), np.array(pose["centre"])
        width, height = pose["size"]
        scene.bunches[photo] = pose.get("bunch", 0)
        scene.cameras[photo] = Camera(*place, pose["focal"], pose["distortion"], (width, height))
    return [scenes[number] for number in sorted(scenes)]


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def about_up(angle: float) -> Floats:
    """The turn by `angle` radians, from east toward north."""
    cosine, sine = np.cos(angle), np.sin(angle)
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
