"""D-RISE (Petsiuk et al., 2021): hide random parts of a view, and see when the detection fades."""

import cv2
import numpy as np

from linepatrol.core.boxes import Pixels
from linepatrol.core.parallel import in_parallel
from linepatrol.explanation.probes import Heat, Probe
from linepatrol.inference.views import GREY

MASKS = 400
CELLS = 8


def d_rise(probe: Probe, masks: int, rng: np.random.Generator) -> Heat:
    """How much more the detection scores with each pixel shown than with it hidden.

    Each mask is paired with its opposite. Every pixel is then shown equally often, and the
    unevenness of a few hundred masks can't pass for heat.
    """
    shown = probe.shown

    def pair(seed: np.random.Generator) -> Heat:
        mask = smooth((seed.random((CELLS + 1,) * 2) < 0.5).astype(np.float32), shown, seed)
        gain = probe.score(faded(shown, mask)) - probe.score(faded(shown, 1 - mask))
        return (2 * mask - 1) * np.float32(gain)

    pairs, total = -(-masks // 2), np.zeros(shown.shape[:2], np.float32)
    for part in in_parallel(pair, rng.spawn(pairs)):
        total += part
    return np.maximum(total / pairs, 0)


def smooth(grid: Heat, like: Pixels, rng: np.random.Generator) -> Heat:
    """`grid` stretched one cell past the size of `like`, and cut to it at a random place."""
    height, width = like.shape[:2]
    down, across = (-(-side // (len(grid) - 1)) for side in (height, width))
    stretched = cv2.resize(grid, (width + across, height + down))
    top, left = rng.integers(down + 1), rng.integers(across + 1)
    return np.asarray(stretched[top : top + height, left : left + width], np.float32)


def faded(pixels: Pixels, mask: Heat) -> Pixels:
    """To grey where `mask` is 0."""
    return np.asarray(cv2.blendLinear(pixels, np.full_like(pixels, GREY), mask, 1 - mask), np.uint8)
