"""IDDet's residual diffusion of boxes: the schedules, and the sampler that runs its two graphs.

From "Insulator Defect Detection via a Residual Denoising Diffusion Mechanism", with gaps filled
from DiffusionDet (Chen et al., 2023) and RDDM (Liu et al., 2024).
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from linepatrol.core.boxes import Detections, Floats, Pixels, Size, centres, sides
from linepatrol.inference.network import Array, Network, Runner, decode
from linepatrol.recipes.schema import Sampling, Schedule

T = 1000
KEPT = 0.5
"""A box scored no higher is replaced with fresh noise for the next step."""
OVERLAP = 0.5


def mixture(time: int, schedule: Schedule) -> tuple[float, float]:
    """The weights of the true state and of the noise at a time from 0 to `T`."""
    if schedule == "cosine":
        now, start = (math.cos((t / T + 0.008) / 1.008 * math.pi / 2) for t in (time, 0))
        return now / start, math.sqrt(1 - (now / start) ** 2)
    residual = 1 - (T - time) * (T - time + 1) / (T * (T + 1))
    if schedule == "residual-only":
        return 1 - residual, residual
    return 1 - residual, math.sqrt(time * (time + 1) / (T * (T + 1)))


def diffuse(state: Floats, noise: Floats, time: int, schedule: Schedule) -> Floats:
    signal, spread = mixture(time, schedule)
    return signal * state + spread * noise


def to_state(boxes: Floats, size: Size, scale: float) -> Floats:
    """Boxes in pixels as centres and sides, each from -scale to scale."""
    shares = np.hstack([centres(boxes) / size, sides(boxes) / size])
    return scale * (2 * shares - 1)


def to_boxes(state: Floats, size: Size, scale: float) -> Floats:
    """Sides are at least a pixel: noise often collapses them, and no delta regrows nothing."""
    boxes = (np.clip(state / scale, -1, 1) + 1) / 2 * np.tile(size, 2)
    middle, half = boxes[:, :2], np.maximum(boxes[:, 2:], 1) / 2
    return np.hstack([middle - half, middle + half])


def sample(
    predict: Callable[[Floats, int], tuple[Array, Array]], size: Size, sampling: Sampling
) -> tuple[Array, Array]:
    """Every step's boxes and scores. `predict` maps noisy boxes and the time to one step's."""
    rng = np.random.default_rng(sampling.seed)
    state, steps = rng.standard_normal((sampling.boxes, 4)), []
    for now, then in pairwise(np.linspace(T, 0, sampling.steps + 1).round().astype(int).tolist()):
        boxes, scores = predict(to_boxes(state, size, sampling.scale), now)
        steps.append((boxes, scores))
        clean = to_state(boxes.astype(float), size, sampling.scale)
        signal, spread = mixture(now, sampling.schedule)
        state = diffuse(clean, (state - signal * clean) / spread, then, sampling.schedule)
        unlikely = scores.max(axis=1, keepdims=True) <= KEPT
        state = np.where(unlikely, rng.standard_normal(state.shape), state)
    return np.vstack([boxes for boxes, _ in steps]), np.vstack([scores for _, scores in steps])


def diffusion_network(
    encoder: Runner, decoder: Runner, names: Sequence[str], sampling: Sampling
) -> Network:
    def predict(features: Array, size: Size, boxes: Floats, time: int) -> tuple[Array, Array]:
        inputs = (np.asarray(x, np.float32) for x in (size, boxes[None], [time]))
        decoded, scores = decoder(features, *inputs)
        return decoded[0], scores[0]

    def look(view: Pixels) -> Detections:
        size, (features,) = (view.shape[1], view.shape[0]), encoder(view[None])
        return decode(*sample(partial(predict, features, size), size, sampling), names, OVERLAP)

    return lambda views: list(map(look, views))
