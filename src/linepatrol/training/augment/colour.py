"""Changes of light, glaze and camera that leave the boxes where they are."""

import math
import string
from statistics import NormalDist

import cv2
import numpy as np
from numpy.typing import ArrayLike

from linepatrol.core.boxes import Pixels
from linepatrol.recipes.schema import Augment

_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])
_FROM_YIQ = np.linalg.inv(_TO_YIQ)
_QUANTILES = np.array([NormalDist().inv_cdf((i + 0.5) / 256) for i in range(256)])


def recolour(pixels: Pixels, rng: np.random.Generator, strength: float) -> Pixels:
    """Random hue, saturation, white balance and tone; sometimes blur, noise or JPEG loss."""

    def spread(limit: float) -> float:
        return rng.uniform(-limit, limit) * strength

    def sometimes(chance: float) -> bool:
        return rng.random() < chance * strength

    # Glazes and glass come in more colours than any one data set shows.
    hue = spread(np.pi) if sometimes(0.15) else spread(0.25)
    cos, sin = np.exp(spread(0.5)) * np.array([np.cos(hue), np.sin(hue)])
    mix = _FROM_YIQ @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]]) @ _TO_YIQ
    balance = np.exp([[spread(0.06)] for _ in range(3)])
    changed = cv2.transform(pixels, balance * mix)

    tone = np.linspace(0, 1, 256) ** np.exp(spread(0.35))
    tone = ((tone - 0.5) * np.exp(spread(0.25)) + 0.5) * np.exp(spread(0.2))
    changed = cv2.LUT(changed, np.rint(tone.clip(0, 1) * 255).astype(np.uint8))

    if sometimes(0.1):
        changed = cv2.GaussianBlur(changed, (0, 0), rng.uniform(0.5, 1.3))
    if sometimes(0.12):
        changed = _noisy(np.asarray(changed, np.uint8), rng, rng.uniform(2, 9))
    if sometimes(0.12):
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 90))]
        encoded = cv2.imencode(".jpg", cv2.cvtColor(changed, cv2.COLOR_RGB2BGR), quality)[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.uint8)
    return np.asarray(changed, np.uint8)


def ringed(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """With a red ring, bold or mostly erased. Sets have them around defects, as a giveaway."""
    size = np.array(pixels.shape[1::-1])
    centre, radii = rng.uniform(0.15, 0.85, 2) * size, rng.uniform(30, 140) * rng.uniform(0.6, 1, 2)
    ink = rng.uniform((150, 0, 0), (255, 90, 90)).tolist()
    ring = (centre.astype(int).tolist(), radii.astype(int).tolist(), 0, 0, 360)
    drawn = cv2.ellipse(pixels.copy(), *ring, ink, int(rng.integers(1, 5)), cv2.LINE_AA)
    strength = rng.uniform(0.3, 1) ** 2
    return np.asarray(cv2.addWeighted(drawn, strength, pixels, 1 - strength, 0), np.uint8)


def stamped(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """With a date or a caption, which a model that has seen none takes for a row of discs."""
    signs = string.digits + "/:. -" if rng.random() < 0.5 else string.ascii_letters + " " * 9
    text = "".join(rng.choice(list(signs), rng.integers(8, 28)))
    corner = (rng.uniform((-0.1, 0.2), (0.6, 1)) * pixels.shape[1::-1]).astype(int).tolist()
    ink = rng.choice([(255, 255, 255)] * 2 + [(250, 220, 30), (250, 130, 20), (10, 10, 10)])
    size = len(pixels) ** -0.5 * 10 * math.exp(rng.uniform(-0.7, 1))
    drawn, style = pixels.copy(), (int(rng.integers(5)), size)
    if rng.random() < 0.5:
        for shift in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
            cv2.putText(drawn, text, np.add(corner, shift).tolist(), *style, (0, 0, 0))
    cv2.putText(drawn, text, corner, *style, ink.tolist(), int(rng.integers(1, 3)), cv2.LINE_AA)
    return drawn


def jitter(pixels: Pixels, rng: np.random.Generator, limits: Augment) -> Pixels:
    """The papers' changes of hue, saturation, value, brightness and contrast, and their noise."""
    levels = np.arange(256)
    if limits.hsv:
        hue, saturation, value = rng.uniform(-limits.hsv, limits.hsv, 3)
        columns = [
            np.rint(levels + hue * 180) % 180,
            levels * (1 + saturation),
            levels * (1 + value),
        ]
        changed = cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV), _bytes(np.dstack(columns)))
        pixels = np.asarray(cv2.cvtColor(changed, cv2.COLOR_HSV2RGB), np.uint8)
    if limits.brightness or limits.contrast:
        brightness, contrast = 1 + rng.uniform(-1, 1, 2) * (limits.brightness, limits.contrast)
        tone = _bytes(((levels - 128) * contrast + 128) * brightness)
        pixels = np.asarray(cv2.LUT(pixels, tone), np.uint8)
    if limits.noise and rng.random() < 0.5:
        pixels = _noisy(pixels, rng, 255 * limits.noise)
    return pixels


def _noisy(pixels: Pixels, rng: np.random.Generator, deviation: float) -> Pixels:
    """Random bytes pick quantiles of the normal curve, far more quickly than drawing from it."""
    picks = np.frombuffer(rng.bytes(pixels.size), np.uint8).reshape(pixels.shape)
    noise = cv2.LUT(picks, np.rint(_QUANTILES * deviation).astype(np.int16))
    return np.asarray(cv2.add(pixels, noise, dtype=cv2.CV_8U), np.uint8)


def _bytes(values: ArrayLike) -> Pixels:
    return np.asarray(np.rint(values).clip(0, 255), np.uint8)
