"""One porcelain disc with its cap, seen obliquely from above: healthy, chipped or burnt.

Distances are in disc radii from the disc's centre: `u` runs across the string and `v` down it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from linepatrol.core.boxes import Floats, Mask
from linepatrol.datasets.drawn.ground import noise

REACH = 1.1
"""Half the side of a disc's picture."""
RIM = 0.11


@dataclass(frozen=True)
class Look:
    """What the discs of one string share. `squash` is a disc's apparent depth over its width."""

    radius: float
    squash: float
    glaze: Floats
    metal: Floats
    sun: float


def draw_disc(rng: Generator, look: Look, defect: str | None = None) -> tuple[Floats, Mask]:
    """A square RGBA picture with premultiplied colours, and which of its pixels are the defect."""
    side = int(2 * REACH * look.radius) + 2
    steps = (np.arange(side) - (side - 1) / 2) / look.radius
    u, v = steps[None, :], steps[:, None]
    w = v / look.squash
    far = np.hypot(u, w)
    grain = noise(rng, (side, side), 22) + 0.5 * noise(rng, (side, side), 60)
    picture, mark = np.zeros((side, side, 4)), np.zeros((side, side), dtype=bool)

    def within(depth: Floats) -> Floats:
        return np.clip(depth * look.radius * 0.6 + 0.5, 0, 1)

    def paint(cover: Floats, colour: Floats) -> None:
        picture[...] *= 1 - cover[..., None]
        picture[..., :3] += cover[..., None] * colour
        picture[..., 3] += cover

    def swept(cover: Floats, length: float) -> Floats:
        """The side wall under a flat shape."""
        shifts = range(int(length * look.radius) + 2)
        return np.asarray(np.max([np.roll(cover, shift, axis=0) for shift in shifts], axis=0))

    whole = top = within(1 - far)
    # Defects lie on the near half, which the disc above does not hide.
    bearing = rng.uniform(0.25, np.pi - 0.25)
    out = u * np.cos(bearing) + w * np.sin(bearing)
    along = w * np.cos(bearing) - u * np.sin(bearing)
    if defect == "broken":
        jags = np.interp(along, np.linspace(-1, 1, 13), rng.normal(0, 0.055, 13))
        intact = rng.uniform(0.42, 0.66) + rng.uniform(0, 0.6) * along**2 + jags - out
        top = whole * within(intact)

    wall = swept(top, RIM)
    paint(wall, look.glaze * (0.55 + 0.2 * look.sun * u)[..., None])
    shade = 0.92 + 0.3 * look.sun * u + 0.1 * w - 0.22 * far**8 + 0.012 * grain
    shade *= 1 - 0.5 * np.clip((0.85 - np.hypot(u + 0.35 * look.sun, w + 0.45)) * 7, 0, 1)
    gloss = 0.6 * np.exp(-(((far - 0.8) / 0.05) ** 2) - ((u - 0.55 * look.sun) / 0.16) ** 2)
    gloss = gloss * (w > 0) + 0.2 * np.exp(-(((far - 0.93) / 0.04) ** 2)) + 0.07 * far**2
    glaze = look.glaze * shade[..., None]
    paint(top, glaze + gloss[..., None] * ((235, 242, 255) - glaze))

    if defect == "broken":
        flaked = top * within(rng.uniform(0.05, 0.13) + 0.025 * grain - intact)
        fracture = np.maximum(flaked, swept(flaked, RIM) * (1 - top))
        paint(fracture, (0.95 + 0.04 * grain - 0.1 * (1 - top))[..., None] * (250, 246, 236))
        mark = (fracture > 0.5) | ((whole - top > 0.5) & (w > 0))
    elif defect == "flashover":
        spread = np.hypot((out - 0.68) / rng.uniform(0.2, 0.28), along / rng.uniform(0.2, 0.42))
        spread += 0.12 * grain + 0.14 * noise(rng, (side, side), 9)
        halo = top * np.clip((1.3 - spread) * 2.2, 0, 0.8)
        paint(halo, look.glaze * 0.2 + (38, 26, 14))
        ash = top * np.clip((0.85 - spread) * 5, 0, 1) * np.clip(0.85 + 0.25 * grain, 0.2, 1)
        paint(ash, np.array([232, 218, 190]) * rng.uniform(0.85, 1.05))
        mark = halo > 0.25

    girth = 0.37 + 0.13 * np.clip(v, -0.7, 0)
    cap = within(girth - np.hypot(u, (v - np.clip(v, -0.6, -0.04)) / look.squash))
    lit = 0.85 + 0.25 * look.sun * u / girth - 0.28 * (u / girth) ** 2 + 0.25 * v + 0.03 * grain
    lit -= 0.18 * np.exp(-(((np.hypot(u, w + 0.12 / look.squash) - 0.36) / 0.03) ** 2)) * (v > -0.1)
    paint(cap, look.metal * lit[..., None])
    return picture, mark & (cap < 0.5)
