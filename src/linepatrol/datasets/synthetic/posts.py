"""A pin or post insulator on its cross-arm, with its conductor. Its head is toward -x."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from linepatrol.core.boxes import Floats
from linepatrol.datasets.synthetic import shells
from linepatrol.datasets.synthetic.meshes import Mesh, lathe, loop, plate, tube

POST = 0.35
"""The share that are posts, with many sheds of one size. A pin has a few skirts, which shrink."""


def design_skirts(rng: Generator) -> list[tuple[shells.Unit, float]]:
    """Each skirt with its place along x. The widest is 1 wide."""
    if rng.random() < POST:
        count, (pitch, dome, core) = (
            rng.integers(4, 11),
            rng.uniform((0.13, 0.04, 0.24), (0.26, 0.12, 0.36)),
        )
        sizes: Floats = np.ones(count)
    else:
        count, (pitch, dome, core) = (
            rng.integers(1, 4),
            rng.uniform((0.14, 0.1, 0.13), (0.3, 0.26, 0.22)),
        )
        sizes = np.asarray(rng.uniform(0.68, 0.95) ** np.arange(count), float)
        sizes = sizes[::-1] if rng.random() < 0.2 else sizes
    out, wall, round_off = np.linspace(0, 1, 7), rng.uniform(0.03, 0.06), rng.uniform(1.2, 3)
    skirts = []
    for i, size in enumerate(sizes):
        radii, top = core + out * (0.485 * size - core), dome * out**round_off
        profile = [(-pitch, 0.9 * core), *zip(top, radii, strict=True)]
        profile += [(dome + wall / 2, 0.5 * size), *zip(top[::-1] + wall, radii[::-1], strict=True)]
        profile += [(dome + wall + 0.05, core), (dome + wall + 0.05, 0.6 * core), (wall, 0.04)]
        skirts.append(
            (shells.Unit(pitch, dome, core, np.array(profile), np.empty((0, 2))), i * pitch)
        )
    return skirts


def head(rng: Generator, top: shells.Unit) -> Mesh:
    """The knob above the first skirt, with a groove for the tie wire."""
    tall, wide = top.pitch + rng.uniform(0.03, 0.14), top.cap * rng.uniform(1, 1.35)
    profile = [(-tall, 1e-3), (-tall, 0.7 * wide), (0.04 - tall, wide), (0.1 - tall, wide)]
    return lathe([*profile, (0.13 - tall, 0.85 * top.cap), (0, 0.85 * top.cap)], 20)


def mounting(rng: Generator, top: float, foot: float, core: float) -> list[Mesh]:
    """The conductor at x = `top`, and below `foot` the pin and a cross-arm of wood or concrete."""
    turn = rng.uniform(0, np.pi)
    along, across = (np.array([0, np.cos(t), np.sin(t)]) for t in (turn, turn + np.pi / 2))
    down, dark = np.array([1.0, 0, 0]), np.full(3, rng.uniform(0.05, 0.5))
    seat = foot + rng.uniform(0.05, 0.5)
    stem = rng.uniform(0.05, 0.09) if core < 0.23 else core * rng.uniform(0.5, 1)
    parts = [
        tube(np.outer([foot - 0.2, seat], down), stem, 12).painted(dark),
        loop((top + 0.12) * down, core * along, core * across, 0.02).painted(dark),
    ]
    if rng.random() < 0.85:
        wire = top * down + np.outer([-1, 1], across) * rng.uniform(0.8, 1.6)
        parts.append(tube(wire, rng.uniform(0.015, 0.05)).painted(dark))
    deep, thick = rng.uniform(0.35, 0.7, 2)
    left, right = rng.uniform(0.4, 1.7, 2)
    corners = [(seat, -left), (seat, right), (seat + deep, right), (seat + deep, -left)]
    arm = plate([x * down + y * along for x, y in corners], thick * across)
    tone: Floats = np.power([1, 0.85, 0.65], rng.uniform(0, 1.6)) * rng.uniform(0.08, 0.7)
    return [*parts, replace(arm, colours=arm.colours * tone)]
