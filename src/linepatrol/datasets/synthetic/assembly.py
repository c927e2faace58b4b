"""A single or double string in space, with its fittings and damage. It is seen from about +z."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from linepatrol.core.boxes import Floats
from linepatrol.datasets.synthetic import posts, shells
from linepatrol.datasets.synthetic.fittings import end_fittings
from linepatrol.datasets.synthetic.meshes import Mesh, lathe, tube

MATERIALS = {"glass": 0.45, "porcelain": 0.2, "coated": 0.08, "composite": 0.13, "pin": 0.14}
DOUBLE = 0.35
DAMAGED = 0.55


@dataclass(frozen=True, eq=False)
class Damage:
    """It can be seen if some of its `surface` points can. A missing shell has an `outline`."""

    label: str
    disc: int
    surface: Floats
    outline: Floats | None = None

    def shifted(self, by: Floats) -> "Damage":
        outline = None if self.outline is None else self.outline + by
        return replace(self, surface=self.surface + by, outline=outline)


@dataclass
class Assembly:
    """`rims` holds, for each string, the centres (N, 3) of its discs or of some of its sheds."""

    material: str
    colour: Floats
    shells: list[Mesh] = field(default_factory=list)
    metal: list[Mesh] = field(default_factory=list)
    rims: list[Floats] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.material if self.material in ("composite", "pin") else "disc"


def assemble(rng: Generator) -> Assembly:
    material = str(rng.choice(list(MATERIALS), p=list(MATERIALS.values())))
    colour = np.array(rng.choice(shells.COLOURS[material])) ** rng.uniform(0.75, 1.3)
    built = Assembly(material, colour * rng.uniform(0.92, 1.08, 3))
    if material == "pin":
        _add_pin(rng, built)
        return built
    is_composite, places = material == "composite", np.zeros((1, 3))
    if rng.random() < DOUBLE * (0.5 if is_composite else 1):
        turn, apart = rng.uniform(0.12, np.pi / 2) * rng.choice([-1, 1]), rng.uniform(1.35, 2)
        apart *= 1.6 if is_composite else 1
        places = np.outer([-0.5, 0.5], [0, np.sin(turn), np.cos(turn)]) * apart
    tips = (_add_composite if is_composite else _add_discs)(rng, built, places)
    is_rusty = rng.random() < 0.2
    steel = np.array([0.27, 0.14, 0.08]) if is_rusty else rng.uniform((0.43, 0.47, 0.44), 0.5)
    steel = steel * rng.uniform(0.2, 1.5)
    for side, tip in zip((-1, 1), tips, strict=True):
        ends = places + np.array([tip, 0, 0])
        scale = rng.uniform(1.3, 1.9) if is_composite else rng.uniform(0.85, 1.2)
        built.metal += end_fittings(rng, ends, side, scale)
    built.metal = [part.painted(steel * rng.uniform(0.85, 1.15)) for part in built.metal]
    return built


def _add_composite(rng: Generator, built: Assembly, places: Floats) -> tuple[float, float]:
    """Gives the x of both tips."""
    length, socket = rng.uniform(4, 20), rng.uniform(0.5, 1)
    housing = shells.sheds(rng, length).painted(built.colour)
    for place in places:
        shown = housing
        if rng.random() < DAMAGED / 2:
            shown, tear = shells.torn_sheds(rng, housing, rng.uniform(0.3, length - 0.3))
            built.damage.append(Damage("broken", 0, tear).shifted(place))
        built.shells.append(shown.shifted(place))
        built.rims.append(place + np.outer(np.linspace(0.1, length - 0.1, 5), [1, 0, 0]))
        for ends in ((-socket, 0), (length, length + socket)):
            built.metal.append(tube(place + np.outer(ends, [1, 0, 0]), 0.17, 12))
    return -socket, length + socket


def _add_pin(rng: Generator, built: Assembly) -> None:
    skirts = posts.design_skirts(rng)
    damaged = rng.integers(len(skirts)) if rng.random() < DAMAGED / 1.5 else None
    built.shells.append(knob := posts.head(rng, skirts[0][0]).painted(built.colour))
    for i, (unit, x) in enumerate(skirts):
        shell: Mesh | None = shells.whole_shell(unit, built.colour)
        if i == damaged:
            shell, damage = _damage(rng, "pin", unit, built.colour, 0)
            built.damage.append(damage.shifted(np.array([x, 0, 0])))
        built.shells += [shell.shifted([x, 0, 0])] if shell else []
    top, foot = knob.vertices[:, 0].min(), built.shells[-1].vertices[:, 0].max()
    built.rims.append(np.outer(np.linspace(top + 0.2, max(foot - 0.1, top + 0.25), 3), [1, 0, 0]))
    built.metal += posts.mounting(rng, top, foot, skirts[0][0].cap)


def _add_discs(rng: Generator, built: Assembly, places: Floats) -> tuple[float, float]:
    """Gives the x of both tips."""
    unit = shells.design_unit(rng, built.material)
    count = int(rng.integers(*rng.choice([(2, 6), (6, 17), (17, 31)], p=[0.14, 0.66, 0.2])))
    along = np.arange(count) * unit.pitch
    sag = rng.normal(0, 0.006) * (along * (along[-1] - along)) / max(1, along[-1] / 8)
    # Some utilities mark every fifth disc with another colour, which is no defect.
    marker = np.array(rng.choice(shells.COLOURS["porcelain"])) if rng.random() < 0.1 else None
    cap = lathe(unit.metal, 16)
    for place in places:
        centres = place + np.column_stack([along, sag, 0 * along])
        built.rims.append(centres + np.array([unit.dome, 0, 0]))
        damaged = _damaged_discs(rng, count)
        for i, centre in enumerate(centres):
            is_marked = marker is not None and i % 5 == 4 and built.material != "glass"
            colour = (marker if marker is not None and is_marked else built.colour).copy()
            colour *= rng.uniform(0.9, 1.08)
            shell: Mesh | None = shells.whole_shell(unit, colour)
            if i in damaged:
                shell, damage = _damage(rng, built.material, unit, colour, i + 1)
                built.damage.append(damage.shifted(centre))
            built.shells += [shell.shifted(centre)] if shell else []
            built.metal.append(cap.shifted(centre))
    return unit.metal[0, 0], along[-1] + unit.metal[-1, 0]


def _damaged_discs(rng: Generator, count: int) -> set[int]:
    if rng.random() > DAMAGED or count < 3:
        return set()
    first = int(rng.choice([0, count - 1]) if rng.random() < 0.2 else rng.integers(count))
    others = rng.integers(count, size=rng.choice(3, p=[0.6, 0.3, 0.1]) * (count > 6)).tolist()
    return {first, *others, *[first + 1] * (count > 6 and rng.random() < 0.1)}


def _damage(
    rng: Generator, material: str, unit: shells.Unit, colour: Floats, disc: int
) -> tuple[Mesh | None, Damage]:
    """Toughened glass shatters whole, coated or not. Porcelain chips, breaks and burns."""
    if material in ("glass", "coated"):
        stub = lathe([(-0.2, unit.cap + 0.01), (0, 1.15 * unit.cap), (0.1, 0.06)], 12).vertices
        gap = lathe([(-0.22, 0.45), (unit.dome + 0.12, 0.45)], 12).vertices
        crumbs = lathe([(-0.01, unit.cap), (0.03, 1.05 * unit.cap), (0.05, 0.04)], 12)
        shell = crumbs.painted(colour**0.5) if rng.random() < 0.7 else None
        return shell, Damage("broken", disc, stub, gap)
    kind, facing = rng.random(), rng.normal(np.pi / 2, 0.8)
    if kind < 0.3:
        burnt, patch = shells.burnt_shell(rng, unit, colour, facing)
        return burnt, Damage("flashover", disc, patch)
    is_whole = kind > 0.65 and material != "pin"
    broken, edge = shells.broken_shell(rng, unit, colour, facing, is_whole)
    return broken, Damage("broken", disc, edge)
