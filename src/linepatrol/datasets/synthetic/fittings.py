"""The metal at a string's end: links, yokes, rings, horns, clamps and conductors.

A bare cap at the end of a string must differ from all of these, so they vary widely.
"""

import numpy as np
from numpy.random import Generator

from linepatrol.core.boxes import Floats
from linepatrol.datasets.synthetic.meshes import Mesh, lathe, loop, plate, tube


def end_fittings(rng: Generator, tips: Floats, side: int, scale: float) -> list[Mesh]:
    """For the strings that end at `tips` (1 or 2, 3), outward along x by the sign `side`."""
    out, middle = np.array([side * scale, 0, 0]), tips.mean(axis=0)
    across, normal = _square_to_x(rng, scale)
    parts = list[Mesh]()
    if rng.random() < 0.55:
        seed = rng.integers(2**32)
        sockets = [_socket(np.random.default_rng(seed), tip, out) for tip in tips]
        parts = [part for socket, _ in sockets for part in socket]
        tips = np.array([end for _, end in sockets])
    start = tips.mean(axis=0)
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
    elif rng.random() < 0.3:
        for sign in rng.permutation([-1, 1])[: rng.integers(1, 3)]:
            parts += _horn(rng, middle + 0.3 * out, out, across * sign)
    return parts + (_clamp(rng, end, out) if rng.random() < 0.6 else [])


def _socket(rng: Generator, start: Floats, out: Floats) -> tuple[list[Mesh], Floats]:
    """A socket clevis, or a shackle with its nut, which is as bulky as a cap; and where it ends."""
    across, normal = _square_to_x(rng, abs(out[0]))
    long, half = rng.uniform(0.25, 0.5), rng.uniform(0.08, 0.15)
    end = start + long * out
    bolt = end - 0.08 * out + np.outer([-1.7, -1.1, -1, 1, 1.1, 1.8], half * normal)
    parts = [tube(bolt, np.array([0.07, 0.07, 0.035, 0.035, 0.075, 0.075]), 6)]
    if rng.random() < 0.5:
        return [*parts, loop((start + end) / 2, 0.6 * long * out, half * normal, 0.05)], end
    body = lathe([(0, 1e-3), (0, 0.7 * half), (0.04, half), (0.16, half), (0.2, 1e-3)], 6)
    parts.append(Mesh(body.vertices * [out[0], 1, 1] + start, body.faces, body.colours))
    cheek = [start + 0.1 * out - half * across, start + 0.1 * out + half * across]
    cheek += [end + 0.7 * half * across, end - 0.7 * half * across]
    return parts + [
        plate(cheek, 0.05 * normal).shifted(x * half * normal) for x in (-0.7, 0.7)
    ], end


def _horn(rng: Generator, root: Floats, out: Floats, across: Floats) -> list[Mesh]:
    """An arcing horn, which may end in a ball or a racket."""
    reach, back = across * rng.uniform(0.7, 1.4), out * rng.uniform(0.4, 1.3)
    tip, ending = root + reach - back, rng.random()
    parts = [tube([root, root + 0.8 * reach, root + reach - 0.3 * back, tip], 0.03)]
    if ending < 0.3:
        radii = np.array([0.04, 0.08, 0.08, 0.04])
        parts.append(tube(tip + np.outer([-0.08, -0.03, 0.03, 0.08], out), radii))
    elif ending < 0.55:
        parts.append(loop(tip - 0.25 * out, 0.25 * out, 0.2 * np.cross(across, out), 0.03))
    return parts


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
