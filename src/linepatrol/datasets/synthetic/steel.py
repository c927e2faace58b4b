"""Lattice steel and wires, drawn on a clear RGBA layer. `disc` is a disc's width in pixels."""

import itertools
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Floats, Mask, Pixels

HIDES_DEFECT, HIDES_STRING = 0.3, 0.7
"""Anything with a larger share of it behind something else is an ignore region."""


def steel_colour(rng: Generator) -> Floats:
    """Galvanised, in any light, or rusty."""
    if rng.random() < 0.35:
        return np.asarray(np.power([1, 0.78, 0.7], rng.uniform(0.4, 1.4)) * rng.uniform(45, 140))
    return rng.uniform((0.9, 0.97, 0.93), (1.03, 1, 1.1)) * rng.uniform(60, 255)


def draw_bar(rng: Generator, layer: Pixels, ends: Floats, width: float, colour: Floats) -> None:
    """An angle iron: a lit flange beside a shaded one, with bolts near its ends."""
    (start, end), span = ends, ends[1] - ends[0]
    side = np.array([-span[1], span[0]]) / max(float(np.hypot(*span)), 1e-6) * width
    fold = rng.uniform(-0.3, 0.3)
    shades = rng.permutation([rng.uniform(0.85, 1.2), rng.uniform(0.35, 0.9)])
    for (low, high), shade in zip(((-0.5, fold), (fold, 0.5)), shades, strict=True):
        corners = [start + low * side, start + high * side, end + high * side, end + low * side]
        fixed = np.rint(np.array(corners) * 8).astype(np.int32)
        cv2.fillConvexPoly(layer, fixed, _opaque(colour * shade), cv2.LINE_AA, 3)
    if width > 9:
        tone, step = _opaque(colour * rng.choice([0.4, 1.3])), np.array([side[1], -side[0]]) * 0.7
        for i in range(1, rng.integers(1, 7)):
            for bolt in (start + i * step, end - i * step):
                cv2.circle(layer, bolt.astype(int).tolist(), int(width / 7), tone, -1, cv2.LINE_AA)


def draw_lattice(
    rng: Generator, layer: Pixels, spot: Floats, disc: float, colour: Floats, at: float = 0
) -> None:
    """A braced tower body or cross-arm with the share `at` of its length before `spot`."""
    turn, yaw, lean = rng.uniform(0, 2 * np.pi), rng.uniform(0, np.pi / 2), rng.uniform(-0.7, 0.7)
    along = np.array([np.cos(turn), np.sin(turn)])
    across = np.array([-along[1], along[0]])
    half, growth, level = disc * rng.uniform(0.3, 4.5), rng.uniform(0.02, 0.2), 0.0
    legs, bar = yaw + np.arange(4) * np.pi / 2, disc * rng.uniform(0.12, 0.4)
    floors = []
    for _ in range(rng.integers(3, 10)):
        depth = level + half * np.sin(legs) * lean
        floors.append(spot + np.outer(depth, along) + np.outer(half * np.cos(legs), across))
        rise = max(half, 1.5 * disc) * rng.uniform(0.7, 1.6)
        level, half = level + rise, half + growth * rise
    floors = [floor - at * level * along for floor in floors]
    for leg in np.argsort(np.sin(legs)):
        other, lit = (leg + 1) % 4, colour * (0.85 + 0.15 * np.sin(legs[leg]))
        for low, high in itertools.pairwise(floors):
            braces = [(low[leg], high[other]), (low[other], high[leg]), (low[leg], low[other])]
            for ends in braces[: rng.integers(1, 4)]:
                draw_bar(rng, layer, np.array(ends), 0.6 * bar, lit)
            draw_bar(rng, layer, np.array([low[leg], high[leg]]), bar, lit)


def draw_wire(rng: Generator, layer: Pixels, start: Floats, heading: Floats, disc: float) -> None:
    """A conductor, or a jumper that curves away, sometimes with a vibration damper."""
    steps = np.linspace(0, disc * rng.uniform(10, 60), 24)[:, None]
    bend = np.array([-heading[1], heading[0]]) * rng.normal(0, rng.choice([0.002, 0.05])) / disc
    path, tone = (
        start + steps * heading + steps**2 * bend,
        _opaque(np.full(3, rng.uniform(25, 235))),
    )
    thick = max(1, round(disc * rng.uniform(0.06, 0.12)))
    cv2.polylines(layer, [np.rint(path * 8).astype(np.int32)], False, tone, thick, cv2.LINE_AA, 3)
    if rng.random() < 0.3:
        middle = path[rng.integers(1, 5)] + np.array([-heading[1], heading[0]]) * 0.3 * disc
        for low, high, size in ((-0.8, 0.8, 1), (-0.8, -0.35, 3), (0.35, 0.8, 3)):
            a, b = ((middle + x * disc * heading).astype(int).tolist() for x in (low, high))
            cv2.line(layer, a, b, tone, max(1, round(size * 0.07 * disc)), cv2.LINE_AA)


def draw_in_front(rng: Generator, layer: Pixels, spot: Floats, disc: float, colour: Floats) -> None:
    """A lattice or a few bars that pass over `spot`."""
    if rng.random() < 0.55:
        draw_lattice(rng, layer, spot + rng.normal(0, disc, 2), disc, colour, rng.uniform(0.2, 0.8))
        return
    for _ in range(rng.integers(1, 5)):
        through, reach = spot + rng.normal(0, 2 * disc, 2), rng.normal(0, 12 * disc, 2)
        width = disc * np.exp(rng.uniform(-2.6, -0.6))
        draw_bar(rng, layer, through + np.outer([-1, 1], reach), width, colour)


def weathered(rng: Generator, layer: Pixels, blur: float) -> Pixels:
    """Drawn steel with streaks of light and dirt."""
    cells = (len(layer) // 16 + 2, layer.shape[1] // 16 + 2)
    stains = np.dstack([rng.uniform(190, 255, cells)] * 3 + [np.full(cells, 255)])
    smooth = cv2.resize(stains.astype(np.uint8), layer.shape[1::-1])
    stained = cv2.multiply(layer, smooth, scale=1 / 255)
    return np.asarray(cv2.GaussianBlur(stained, (0, 0), 0.5 + min(blur, 3)), np.uint8)


def lay(pixels: Pixels, layer: Pixels) -> Mask:
    """Put a premultiplied RGBA layer over the pixels. Gives where it covers them."""
    alpha = cv2.extractChannel(layer, 3)
    x, y, width, height = cv2.boundingRect(alpha)
    if width:
        part = np.s_[y : y + height, x : x + width]
        clear = cv2.cvtColor(cv2.bitwise_not(alpha[part]), cv2.COLOR_GRAY2RGB)
        under = cv2.multiply(pixels[part], clear, scale=1 / 255)
        pixels[part] = cv2.add(under, cv2.cvtColor(layer[part], cv2.COLOR_RGBA2RGB))
    return alpha > 127


def behind(axis: Axis, covered: Mask) -> Axis:
    """With the discs marked as covered on which a defect would be hidden."""
    if axis.visibility is None:
        return axis
    footprint = np.mgrid[-0.15:0.15:3j, -0.45:0.45:9j].reshape(2, -1).T * axis.width @ axis.frame
    points = (axis.visibility.points[:, None] + footprint).astype(int)
    x, y = points.clip(0, np.array(covered.shape[::-1]) - 1).T
    is_hidden = covered[y, x].mean(axis=0) > HIDES_DEFECT
    return replace(axis, visibility=axis.visibility.hiding(is_hidden, "covered"))


def _opaque(colour: Floats) -> list[float]:
    return [*colour.clip(0, 255).tolist(), 255]
