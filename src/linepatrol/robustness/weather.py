"""Weather and camera faults at five levels. No effect moves anything, so the labels stay true.

The levels of fog, snow, brightness, noise, motion blur and JPEG are those of ImageNet-C (Hendrycks
and Dietterich, 2019).
"""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from linepatrol.core.boxes import Pixels, Size
from linepatrol.recipes.schema import WeatherKind

Light = NDArray[np.float32]
"""Values from 0 to 1: RGB shaped (height, width, 3), or one layer (height, width)."""
FINEST = 2_000_000
"""Over this many pixels, flakes, streaks and blur grow with the photo, or they would vanish."""


def fog(x: Light, level: int, rng: Generator) -> Light:
    density, decay = ((1.5, 2), (2, 2), (2.5, 1.7), (2.5, 1.5), (3, 1.4))[level - 1]
    height, width = x.shape[:2]
    cloud = _plasma(rng, decay)
    shown = np.ceil(np.array([height, width]) * len(cloud) / max(height, width)).astype(int)
    layer, top = _resized(cloud[: shown[0], : shown[1]], (width, height)), float(x.max())
    return np.asarray((x + density * layer[..., None]) * (top / (top + density)), np.float32)


def rain(x: Light, level: int, rng: Generator) -> Light:
    size = np.array(_coarse(x))
    count = max(1, round(200 * level * size.prod() / 1e6))
    angles = np.radians(rng.uniform(-10, 10) + rng.uniform(-5, 5, count))
    halves = rng.uniform(10, 25, (count, 1)) * np.column_stack([np.sin(angles), np.cos(angles)])
    middles = rng.random((count, 2)) * size
    streaks = np.rint(np.stack([middles - halves, middles + halves], 1)).astype(np.int32)
    drawn = np.zeros(size[::-1], np.uint8)
    cv2.polylines(drawn, list(streaks), False, (255,), 1, cv2.LINE_AA)
    cover = _resized(drawn.astype(np.float32) * (0.8 / 255), _size(x))
    return x + (1 - x) * cover[..., None]


def snow(x: Light, level: int, rng: Generator) -> Light:
    kept, mean, zoom, least, reach, blur = (
        (0.8, 0.1, 3, 0.5, 10, 4),
        (0.7, 0.2, 2, 0.5, 12, 4),
        (0.7, 0.55, 4, 0.9, 12, 8),
        (0.65, 0.55, 4.5, 0.85, 12, 8),
        (0.55, 0.55, 2.5, 0.85, 12, 12),
    )[level - 1]
    width, height = _coarse(x)
    seeds = rng.standard_normal((math.ceil(height / zoom), math.ceil(width / zoom)), np.float32)
    flakes = _resized(mean + 0.3 * seeds, (width, height))
    flakes = _smeared(np.minimum(flakes, 1) * (flakes >= least), reach, blur, rng.uniform(45, 135))
    flakes = _resized(flakes + flakes[::-1, ::-1], _size(x))
    grey = np.asarray(cv2.cvtColor(x, cv2.COLOR_RGB2GRAY), np.float32)
    whitened = np.maximum(x, 1.5 * grey[..., None] + 0.5)
    return np.asarray(kept * x + (1 - kept) * whitened + flakes[..., None], np.float32)


def glare(x: Light, level: int, rng: Generator) -> Light:
    spread = min(x.shape[:2]) / 5
    down, across = (
        np.exp(-0.5 * np.square((np.arange(n, dtype=np.float32) - rng.uniform(0, n)) / spread))
        for n in x.shape[:2]
    )
    return np.asarray(x + (0.2 * level * np.outer(down, across))[..., None], np.float32)


def low_light(x: Light, level: int, rng: Generator) -> Light:
    return x * (1 - 0.16 * level) + rng.standard_normal(x.shape, np.float32) * (0.01 * level)


def brightness(x: Light, level: int, rng: Generator) -> Light:
    hsv = cv2.cvtColor(x, cv2.COLOR_RGB2HSV)
    hsv[..., 2] = np.minimum(hsv[..., 2] + 0.1 * level, 1)
    return np.asarray(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB), np.float32)


def noise(x: Light, level: int, rng: Generator) -> Light:
    return x + rng.standard_normal(x.shape, np.float32) * (0.08, 0.12, 0.18, 0.26, 0.38)[level - 1]


def motion_blur(x: Light, level: int, rng: Generator) -> Light:
    reach, blur = ((10, 3), (15, 5), (15, 8), (15, 12), (20, 15))[level - 1]
    return _smeared(x, round(reach * _grain(x)), blur * _grain(x), rng.uniform(-45, 45))


def jpeg(x: Light, level: int, rng: Generator) -> Light:
    quality = (25, 18, 15, 10, 7)[level - 1]
    _, encoded = cv2.imencode(".jpg", _bytes(x[..., ::-1]), [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.float32) / np.float32(255)


EFFECTS: dict[WeatherKind, Callable[[Light, int, Generator], Light]] = {
    "fog": fog,
    "rain": rain,
    "snow": snow,
    "glare": glare,
    "low-light": low_light,
    "brightness": brightness,
    "noise": noise,
    "motion-blur": motion_blur,
    "jpeg": jpeg,
}


def weathered(pixels: Pixels, kind: WeatherKind, level: int, rng: Generator) -> Pixels:
    """`pixels` at a level from 1 to 5 of one kind of weather.

    >>> grey = np.full((2, 2, 3), 100, np.uint8)
    >>> weathered(grey, "brightness", 2, np.random.default_rng(0))[0, 0].tolist()
    [151, 151, 151]
    """
    return _bytes(EFFECTS[kind](pixels.astype(np.float32) / np.float32(255), level, rng))


def photo_rng(digest: str, seed: int) -> Generator:
    """Random numbers that depend on a photo's content, not on its name or its place in a set."""
    return np.random.default_rng([seed, int(digest[:16], 16)])


def _plasma(rng: Generator, decay: float) -> Light:
    """A 256 x 256 fractal from 0 to 1, by diamond-square steps. Finer steps would not show."""
    grid = np.zeros((1, 1))
    for octave in range(8):
        bumps = rng.uniform(-1, 1, (3, *grid.shape)) / decay ** (2 * octave)
        across, down = grid + np.roll(grid, -1, 1), grid + np.roll(grid, -1, 0)
        middles = (across + np.roll(across, -1, 0)) / 4 + bumps[0]
        finer = np.empty((2 * len(grid),) * 2)
        finer[::2, ::2], finer[1::2, 1::2] = grid, middles
        finer[::2, 1::2] = (across + middles + np.roll(middles, 1, 0)) / 4 + bumps[1]
        finer[1::2, ::2] = (down + middles + np.roll(middles, 1, 1)) / 4 + bumps[2]
        grid = finer
    return np.asarray((grid - grid.min()) / np.ptp(grid), np.float32)


def _smeared(x: Light, reach: int, blur: float, degrees: float) -> Light:
    """Dragged for twice `reach` pixels with a fading trail, whose centre of mass stays put."""
    along = np.arange(2 * reach + 1)
    weights = np.exp(-0.5 * np.square(along / blur))
    weights /= weights.sum()
    turn = math.radians(degrees)
    offsets = np.rint(np.outer([math.sin(turn), math.cos(turn)], along - along @ weights))
    corner = offsets.min(axis=1).astype(int)
    cells = offsets.astype(int) - corner[:, None]
    kernel = np.zeros(cells.max(axis=1) + 1, np.float32)
    np.add.at(kernel, tuple(cells), weights)
    anchor = (-corner[::-1]).tolist()
    smeared = cv2.filter2D(x, -1, kernel, anchor=anchor, borderType=cv2.BORDER_REPLICATE)
    return np.asarray(smeared, np.float32)


def _size(x: Light) -> Size:
    return x.shape[1], x.shape[0]


def _grain(x: Light) -> float:
    return max(1.0, math.sqrt(x.shape[0] * x.shape[1] / FINEST))


def _coarse(x: Light) -> Size:
    """The size at which a layer is drawn."""
    return math.ceil(x.shape[1] / _grain(x)), math.ceil(x.shape[0] / _grain(x))


def _resized(layer: Light, size: Size) -> Light:
    return np.asarray(cv2.resize(layer, size), np.float32)


def _bytes(x: Light) -> Pixels:
    return np.asarray(np.rint(x.clip(0, 1) * 255), np.uint8)
