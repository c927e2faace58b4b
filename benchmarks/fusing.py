"""How often other views would overrule true damage, on strings that are rendered from all round.

    python benchmarks/fusing.py DATA/ground/test --strings 40

Each damaged string of discs is turned about its own axis. Every alarm on true damage is then fused
with the views within 45 degrees of it, and with all views, as `inspect` would fuse it.
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.random import Generator

import linepatrol
from linepatrol.core.boxes import centres
from linepatrol.datasets.synthetic import cutouts
from linepatrol.datasets.synthetic.assembly import Assembly, assemble
from linepatrol.photos.photo import Photo
from linepatrol.survey.pipeline.fusing import NEAR, fused, look_closely

SEED = 77
"""No model has learnt these renders."""
ROLLS = np.array([0, 20, -20, 40, -40, 90, 180])


def rolled(built: Assembly, degrees: float) -> Assembly:
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[1, 0, 0], [0, cosine, sine], [0, -sine, cosine]])
    shells, metal = (
        [replace(mesh, vertices=mesh.vertices @ turn) for mesh in meshes]
        for meshes in (built.shells, built.metal)
    )
    damage = [replace(one, surface=one.surface @ turn) for one in built.damage]
    return replace(built, shells=shells, metal=metal, damage=damage)


def photographed(index: int, roll: float, ground: Photo) -> tuple[Photo, cutouts.Cutout]:
    """In the middle of a photo that is twice as wide."""

    def turned(rng: Generator) -> Assembly:
        return rolled(assemble(rng), roll)

    with patch.object(cutouts, "assemble", turned):
        cutout = cutouts.render_cutout(SEED, index)
    height, width = cutout.pixels.shape[:2]
    pixels, alpha = ground.view(size=(2 * width, max(width, height))), cutout.pixels[..., 3:] / 255
    there = pixels[: len(alpha), width // 2 : width // 2 + width]
    there[:] = there * (1 - alpha) + cutout.pixels[..., :3] * alpha
    return Photo(pixels), cutout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ground", type=Path)
    parser.add_argument("--strings", type=int, default=40)
    parser.add_argument("--model", default="default")
    given = parser.parse_args()
    model, tally = linepatrol.load_model(given.model), Counter[tuple[str, str]]()
    grounds = sorted(given.ground.glob("*.jpg"))
    every = ((n, assemble(np.random.default_rng([SEED, 0, n]))) for n in count())
    chosen = (pair for pair in every if pair[1].kind == "disc" and len(pair[1].rims) == 1)
    damaged = (pair for pair in chosen if pair[1].damage and len(pair[1].rims[0]) < 16)
    for _, (index, built) in zip(range(given.strings), damaged, strict=False):
        scores = np.zeros((2, len(built.damage), len(ROLLS)))  # as reported, and at best
        for view, roll in enumerate(ROLLS):
            ground = Photo(grounds[(index + view) % len(grounds)])
            photo, cutout = photographed(index, roll, ground)
            parts, axis = model.detect(photo).only(model.classes.parts), cutout.objects.axes[0]
            for i, damage in enumerate(built.damage):
                place = axis.discs[damage.disc - 1] + (cutout.pixels.shape[1] // 2, 0)
                is_near = np.linalg.norm(centres(parts.boxes) - place, axis=1) < NEAR * axis.width
                scores[:, i, view] = parts.scores[is_near].max(initial=0)
                closely = look_closely(photo, place, axis.width, model)
                scores[1, i, view] = max(scores[1, i, view], closely)
        for damage, reported, best in zip(built.damage, *scores, strict=True):
            name = "missing shell" if damage.outline is not None else damage.label
            least = model.card.thresholds[damage.label]
            if not len(alarms := np.flatnonzero(reported).tolist()):
                continue
            tally[name, "defects"] += 1
            print(name, reported.round(2), best.round(2), flush=True)
            for rule, reach in (("near views", 45), ("all views", 180)):
                is_near = np.abs(ROLLS - ROLLS[:, None]) <= reach
                others = [np.delete(best, i)[np.delete(is_near[i], i)].tolist() for i in alarms]
                is_kept = (
                    len(views) < 2 or fused(reported[i], views) >= least
                    for i, views in zip(alarms, others, strict=True)
                )
                tally[name, f"lost by {rule}"] += not any(is_kept)
    print(*(f"{name}: {number} {what}" for (name, what), number in sorted(tally.items())), sep="\n")


if __name__ == "__main__":
    main()
