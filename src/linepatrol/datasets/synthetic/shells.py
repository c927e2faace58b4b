"""The shapes and colours of shells, and their damage. A disc is 1 wide, with its cap toward -x."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from linepatrol.core.boxes import Floats
from linepatrol.datasets.synthetic.meshes import Mesh, lathe

COLOURS = {
    "glass": [
        (0.50, 0.86, 0.80), (0.45, 0.76, 0.88), (0.55, 0.82, 0.62), (0.84, 0.92, 0.90),
        (0.22, 0.66, 0.58), (0.66, 0.84, 0.86), (0.70, 0.80, 0.68),
    ],
    "porcelain": [
        (0.13, 0.035, 0.02), (0.76, 0.76, 0.73), (0.36, 0.40, 0.45), (0.36, 0.10, 0.03),
        (0.04, 0.025, 0.025), (0.62, 0.62, 0.56), (0.12, 0.18, 0.27), (0.20, 0.09, 0.07),
    ],
    "pin": [
        (0.13, 0.035, 0.02), (0.04, 0.025, 0.025), (0.2, 0.09, 0.06), (0.36, 0.12, 0.04),
        (0.74, 0.74, 0.7), (0.36, 0.4, 0.45), (0.3, 0.24, 0.17), (0.5, 0.66, 0.6),
    ],
    "coated": [(0.33, 0.13, 0.10), (0.36, 0.22, 0.19), (0.6, 0.6, 0.57), (0.3, 0.33, 0.35)],
    "composite": [(0.34, 0.08, 0.06), (0.25, 0.14, 0.12), (0.36, 0.39, 0.43), (0.14, 0.13, 0.14)],
}  # fmt: skip
BISCUIT = np.array([0.86, 0.82, 0.72])
"""Porcelain under its glaze."""
FINE = 96
"""Vertices around a damaged shell."""


@dataclass(frozen=True)
class Unit:
    """One design of cap-and-pin disc. `dome` is how far its rim lies past the foot of its cap."""

    pitch: float
    dome: float
    cap: float
    shell: Floats
    metal: Floats


def design_unit(rng: Generator, material: str) -> Unit:
    """A standard, fog, open or double-skirted profile."""
    kind = rng.choice(4, p=[0.5, 0.25, 0.1, 0.15] if material != "glass" else [0.6, 0.3, 0.1, 0])
    pitch, dome, cap = rng.uniform((0.44, 0.05, 0.135), (0.62, 0.17, 0.2))
    pitch *= 0.85 if kind == 2 else 1
    round_off, wall = rng.uniform(1.1, 3), rng.uniform(0.025, 0.05)
    out = np.linspace(0, 1, 7)
    radii, top = cap + out * (0.49 - cap), dome * out**round_off
    shell = [(-0.03, 0.04), *zip(top, radii, strict=True), (dome + wall / 2, 0.5)]
    shell.append((dome + wall, 0.485))
    if kind == 3:
        low = dome + rng.uniform(0.1, 0.16)
        shell += [(wall + 0.02, 0.24), (low - 0.05, 0.24), (low, 0.45), (low + wall, 0.45)]
        shell.append((low, 0.18))
    elif kind != 2:
        depth = rng.uniform(0.1, 0.2) if kind == 1 else rng.uniform(0, 0.07)
        for radius in np.linspace(0.4, 0.16, rng.integers(3, 5)):
            root, tip = np.interp(radius, radii, top) + wall, dome + wall + depth * rng.uniform(0.5)
            shell += [(root, radius + 0.028), (tip, radius + 0.012), (tip, radius - 0.012)]
            shell.append((root, radius - 0.028))
    shell.append((wall, 0.04))
    tall, neck = pitch - rng.uniform(0.1, 0.2), rng.uniform(0.5, 0.8) * cap
    metal = [(-tall, 1e-3), (-tall, neck), (-0.68 * tall, neck), (-0.52 * tall, 0.9 * cap)]
    metal += [(-0.05, cap), (-0.035, 1.12 * cap), (0, 1.1 * cap), (0.02, 0.6 * cap), (0.06, 0.045)]
    metal.append((pitch - tall + 0.02, 0.035))
    return Unit(pitch, dome, cap, np.array(shell), np.array(metal))


def sheds(rng: Generator, length: float) -> Mesh:
    """A composite insulator's housing, from x = 0, with sheds of one size or of several in turn."""
    core, gap, slope = rng.uniform((0.09, 0.16, 0.03), (0.2, 0.42, 0.12))
    sizes = [0.5, *[rng.uniform(0.3, 0.44)] * rng.integers(3)]
    profile = [(0.0, core)]
    for i, x in enumerate(np.arange(0.05, length - slope, gap)):
        rim = sizes[i % len(sizes)]
        profile += [(x, core), (x + slope, rim), (x + slope + 0.025, rim), (x + slope + 0.01, core)]
    return lathe([*profile, (length, core)], 24)


def torn_sheds(rng: Generator, housing: Mesh, at: float) -> tuple[Mesh, Floats]:
    """With a piece torn from the sheds near x = `at`; and points on the tear."""
    vertices = housing.vertices.copy()
    around = vertices[:, 1] + 1j * vertices[:, 2]
    radius, core = np.abs(around), np.abs(around).min()
    turn = np.angle(around * np.exp(-1j * (rng.choice([0, np.pi]) + rng.normal(0, 0.4))))
    left = core + rng.uniform(0, 0.1) + rng.uniform(0, 0.04, len(radius))
    is_near = np.abs(vertices[:, 0] - at) < rng.uniform(0.25, 0.55)
    gone = is_near & (np.abs(turn) < rng.uniform(1, 3.3)) & (radius > left)
    vertices[gone, 1:] *= (left / radius)[gone, None]
    return replace(housing, vertices=vertices), np.vstack([vertices[gone], housing.vertices[gone]])


def whole_shell(unit: Unit, colour: Floats) -> Mesh:
    return lathe(unit.shell).painted(colour)


def broken_shell(
    rng: Generator, unit: Unit, colour: Floats, facing: float, whole: bool
) -> tuple[Mesh, Floats]:
    """With a chip out at the angle `facing`, or the `whole` skirt gone; and points on the break."""
    mesh, radius, turn = _fine_shell(unit, colour, facing)
    jagged = np.interp(turn, np.linspace(-np.pi, np.pi, 24), rng.normal(0, 0.018, 24))
    if whole:
        left = unit.cap + rng.uniform(0.02, 0.09) + jagged
    else:
        half, depth = rng.uniform((0.35, 0.08), (1.5, 0.46 - unit.cap))
        bite = (1 - np.abs(turn / half) ** rng.uniform(1.5, 5)).clip(0)
        left = 0.51 - bite * depth + jagged * (bite > 0)
    gone, vertices = radius > left, mesh.vertices.copy()
    vertices[gone, 1:] *= (left / radius)[gone, None]
    vertices[gone, 0] *= rng.uniform(0.4, 0.8)
    flaked = (radius > left - rng.uniform(0.005, 0.04)) & (left < 0.47)
    colours = np.where(flaked[:, None], BISCUIT * rng.uniform(0.7, 1.1), mesh.colours)
    return Mesh(vertices, mesh.faces, colours), vertices[flaked]


def burnt_shell(rng: Generator, unit: Unit, colour: Floats, facing: float) -> tuple[Mesh, Floats]:
    """With the glaze burnt off a patch, inside a ring of soot; and points on the patch."""
    mesh, radius, turn = _fine_shell(unit, colour, facing)
    middle, deep, wide = rng.uniform((unit.cap + 0.04, 0.07, 0.09), (0.42, 0.15, 0.22))
    waves = sum(np.sin(mesh.vertices @ rng.normal(0, 22, 3) + phase) for phase in range(5))
    apart = np.hypot((radius - middle) / deep, turn * radius / wide) + 0.1 * waves
    soot = np.exp(-(((apart - 0.95) / 0.22) ** 2))[:, None] * rng.uniform(0.3, 0.95)
    bare = ((0.9 - apart) * 5).clip(0, 1)[:, None] * rng.uniform(0.6, 1)
    is_pale = colour.mean() > 0.45
    scar = np.array([0.3, 0.22, 0.13]) if is_pale else BISCUIT * rng.uniform(0.5, 1)
    scar = scar * (1 + 0.12 * np.asarray(waves)[:, None])
    colours = (mesh.colours * (1 - bare) + scar * bare) * (1 - soot)
    return replace(mesh, colours=colours), mesh.vertices[apart < 1]


def _fine_shell(unit: Unit, colour: Floats, facing: float) -> tuple[Mesh, Floats, Floats]:
    """The mesh, and each vertex's radius and angle from `facing`."""
    steps = np.arange(len(unit.shell))
    finer = np.linspace(0, steps[-1], 3 * steps[-1] + 1)
    profile = np.column_stack([np.interp(finer, steps, column) for column in unit.shell.T])
    mesh = lathe(profile, FINE).painted(colour)
    around = (mesh.vertices[:, 1] + 1j * mesh.vertices[:, 2]) * np.exp(-1j * facing)
    return mesh, np.abs(around), np.angle(around)
