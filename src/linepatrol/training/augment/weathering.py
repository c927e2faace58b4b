"""Weather on training views."""

import math

import cv2
import numpy as np

from linepatrol.core.boxes import Pixels
from linepatrol.recipes.schema import Augment
from linepatrol.robustness.weather import weathered

FINENESS = (0.5, 2.5)
"""Weather falls on a photo, and a view shows that at any scale: photo pixels per view pixel."""


def in_weather(pixels: Pixels, rng: np.random.Generator, augment: Augment) -> Pixels:
    """A view in one of the recipe's kinds of weather, at a random level."""
    kind = augment.weather_kinds[rng.integers(len(augment.weather_kinds))]
    level = int(rng.integers(1, augment.weather_level + 1))
    fineness = math.exp(rng.uniform(*np.log(FINENESS)))
    photo = cv2.resize(pixels, None, fx=fineness, fy=fineness, interpolation=cv2.INTER_CUBIC)
    changed = weathered(np.asarray(photo, np.uint8), kind, level, rng)
    method = cv2.INTER_AREA if fineness > 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(changed, pixels.shape[1::-1], interpolation=method), np.uint8)
