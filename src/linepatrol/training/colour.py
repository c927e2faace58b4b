"""Changes of light, glaze and camera that leave the boxes where they are."""

import cv2
import numpy as np

from linepatrol.boxes import Pixels

_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])
_FROM_YIQ = np.linalg.inv(_TO_YIQ)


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
        noise = rng.standard_normal(changed.shape, dtype=np.float32) * rng.uniform(2, 9)
        changed = np.clip(changed + noise, 0, 255).astype(np.uint8)
    if sometimes(0.12):
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 90))]
        encoded = cv2.imencode(".jpg", changed[..., ::-1], quality)[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.uint8)
    return np.asarray(changed, np.uint8)
