"""The metal at a string's end: links, yokes, rings, horns, clamps and conductors.

A bare cap at the end of a string must differ from all of these, so they vary widely.
"""

import numpy as np
from numpy.random import Generator

from linepatrol.core.boxes import Floats
from linepatrol.datasets.synthetic.meshes import Mesh, loop, plate, tube


def end_fittings(rng: Generator, tips: Floats, side: int, scale: float) -> list[Mesh]:
    """For the strings that end at `tips` (1 or 2, 3), outward along x by the sign `side`."""
    out, middle = np.array([side * scale, 0, 0]), tips.mean(axis=0)
    across, normal = _square_to_x(rng, scale)
    parts, start = list[Mesh](), middle
    if len(tips) == 2:
        across = (tips[1] - tips[0]) / np.linalg.norm(tips[1] - tips[0]) * scale
        normal = np.cross(across, out) / scale
        seed, count = rng.integers(2**32), int(rng.integers(1, 4))
        ends: list[Floats] = []
        for tip in tips:
            chain, end = _links(np.random.default_rng(seed), tip, out, count)
            parts, ends = parts + chain, [*ends, end]
        start = np.mean(ends, axis=0) + out * rng.uniform(0.35, 0.9)
        nose = across * rng.choice([0.1, 0.15, 0.6])
        outline = [ends[0] - 0.15 * (across + out), ends[1] + 0.15 * (across - out)]
        outline += [ends[1] + 0.15 * across, start + nose, start - nose, ends[0] - 0.15 * across]
        parts.append(plate(outline, 0.06 * normal))
    chain, end = _links(rng, start, out, int(rng.integers(1, 6)))
    parts += chain
    if rng.random() < 0.25:
        span = float(np.linalg.norm(tips[-1] - tips[0])) / scale / 2
        radius, centre = rng.uniform(0.55, 1), middle + out * rng.uniform(-0.7, 0.3)
        parts.append(
            loop(centre, across * (radius + span), normal * radius, rng.uniform(0.03, 0.09))
        )
        parts += [tube([start + 0.3 * out, centre + x * radius * normal], 0.025) for x in (-1, 1)]
    elif rng.random() < 0.15:
        reach = across * rng.choice([-1, 1]) * rng.uniform(0.8, 1.4)
        root = middle + 0.3 * out
        parts.append(
            tube([root, root + 0.8 * reach, root + reach - 0.3 * out, root + reach - out], 0.03)
        )
    return parts + (_clamp(rng, end, out) if rng.random() < 0.6 else [])


def _links(rng: Generator, start: Floats, out: Floats, count: int) -> tuple[list[Mesh], Floats]:
    """A chain of shackles, straps and ball-and-socket pieces, and where it ends."""
    parts, scale = [], abs(out[0])
    across, normal = _square_to_x(rng, scale)
    for _ in range(count):
        step, kind, half = out * rng.uniform(0.2, 0.55), rng.random(), rng.uniform(0.06, 0.12)
        end = start + step
        if kind < 0.4:
            parts.append(loop(start + step / 2, 0.58 * step, half * across, 0.034 * scale))
        elif kind < 0.7:
            wide = half * rng.choice([1, 1, 2.5]) * across
            outline = [start - half * across, start + half * across, end + wide, end - wide]
            parts += [plate(outline, 0.03 * normal).shifted(x * normal) for x in (-0.05, 0.05)]
        else:
            radii = np.array([0.04, half, half * rng.uniform(0.5, 1), 0.04, 0.06]) * scale
            parts.append(tube(start + np.outer([0, 0.12, 0.5, 0.62, 1], step), radii, 10))
        if rng.random() < 0.7:
            bolt = end - 0.12 * step + np.outer([-0.16, -0.1, -0.09, 0.09, 0.1, 0.14], normal)
            parts.append(tube(bolt, np.array([0.05, 0.05, 0.025, 0.025, 0.05, 0.05]) * scale, 6))
        start, across, normal = start + 0.92 * step, normal, across
    return parts, start


def _clamp(rng: Generator, start: Floats, out: Floats) -> list[Mesh]:
    """A suspension clamp across the string, or a tension clamp in line with it and its jumper."""
    across, _ = _square_to_x(rng, abs(out[0]))
    wire = rng.uniform(0.035, 0.06) * abs(out[0])
    if rng.random() < 0.5:
        steps = np.array([-1.4, -0.5, -0.45, 0, 0.45, 0.5, 1.4])
        path = start + np.outer(steps, across) + np.outer(0.1 * steps**2, out)
        return [tube(path, wire * np.array([1, 1, 2, 2.8, 2, 1, 1]))]
    body = tube(start + np.outer([0, 0.9, 1, 1.5], out), wire * np.array([1.9, 1.9, 1, 1]))
    return [
        body,
        tube(start + np.outer([0.2, 0.4, 0.3], out) + np.outer([0, 0.6, 1.3], across), wire),
    ]


def _square_to_x(rng: Generator, scale: float) -> tuple[Floats, Floats]:
    turn = rng.uniform(0, 2 * np.pi)
    cos, sin = scale * np.cos(turn), scale * np.sin(turn)
    return np.array([0, cos, sin]), np.array([0, -sin, cos])
