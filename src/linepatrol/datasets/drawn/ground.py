"""The ground behind the line, out of focus."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from linepatrol.core.boxes import Pixels, Size

Field = NDArray[np.float32]

GRASS = [(98, 122, 58), (122, 138, 72), (80, 104, 60)]
SOIL = [(158, 138, 98), (122, 102, 84), (150, 142, 122), (164, 134, 78)]
WIDTH = 640
"""The ground is blurred, so it is drawn at this width and then scaled."""


def noise(rng: Generator, size: Size, cells: int) -> Field:
    """Smooth noise with a spread of about 1 and `cells` bumps across."""
    coarse = rng.standard_normal((cells * size[1] // size[0] + 2, cells), dtype=np.float32)
    return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC), dtype=np.float32)


def draw_ground(rng: Generator, size: Size) -> Pixels:
    """Grass and soil, sometimes with furrows, a track or trees."""
    small = (WIDTH, max(WIDTH * size[1] // size[0], 1))
    y, x = np.indices(small[::-1], dtype=np.float32) / WIDTH
    turn = float(rng.uniform(0, np.pi))
    across = (x - 0.5) * np.cos(turn) + (y - 0.4) * np.sin(turn) + 0.012 * noise(rng, small, 4)
    rough = noise(rng, small, 30) * 0.5 + noise(rng, small, 90) * 0.6 + noise(rng, small, 260)

    bare = np.clip(0.45 * noise(rng, small, 5) + 0.16 * rough + rng.uniform(-0.1, 1), 0, 1)
    light = 1 + rng.uniform(0.07, 0.15) * rough + 0.05 * noise(rng, small, 9)
    if rng.random() < 0.3:
        light += 0.1 * bare * np.sin(across * rng.uniform(120, 260))
    if rng.random() < 0.35:
        ruts = np.exp(-(((np.abs(across - rng.uniform(-0.3, 0.3)) - 0.045) / 0.022) ** 2))
        bare, light = np.maximum(bare, ruts), light + 0.2 * ruts
    grass, soil = rng.choice(GRASS), rng.choice(SOIL)
    ground = (grass + bare[..., None] * (soil - grass)) * light[..., None]
    if rng.random() < 0.55:
        trees = np.clip(2 * noise(rng, small, 4) + 0.5 * rough - 0.6, 0, 1)[..., None]
        leaves = np.clip(1 + 0.3 * noise(rng, small, 44) + 0.22 * rough, 0.2, 2)
        ground += trees * (leaves[..., None] * (50, 70, 40) - ground)

    blurred = cv2.GaussianBlur(ground.clip(0, 255).astype(np.uint8), (0, 0), rng.uniform(0.6, 2.4))
    return np.asarray(cv2.resize(blurred, size, interpolation=cv2.INTER_LINEAR), dtype=np.uint8)
