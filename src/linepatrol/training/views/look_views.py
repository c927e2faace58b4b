"""Choosing training views that resemble what each look will see."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from linepatrol.core.boxes import Floats, Size, centres, inside, sides
from linepatrol.core.classes import Classes
from linepatrol.datasets.sample import Sample
from linepatrol.inference.views import zoom
from linepatrol.recipes.schema import Recipe
from linepatrol.training.augment.cutting import Cut, cut, free_place, within


@dataclass(frozen=True)
class LookViews:
    """Close, wide and far views. `pick` draws one of the `samples` by its weight."""

    samples: Sequence[Sample]
    pick: Callable[[np.random.Generator], Sample]
    classes: Classes
    recipe: Recipe

    def view(self, rng: np.random.Generator, size: Size) -> Cut:
        views, sample = self.recipe.views, self.pick(rng)
        if rng.random() < views.close and sample.truth.objects.among(self.classes.parents).any():
            view = self._close(rng, sample, size)
        elif rng.random() < views.far:
            view = self._far(rng, size)
        else:
            view = self._wide(rng, sample, size)
        return view if view.size == size else view.transposed()

    def _close(self, rng: np.random.Generator, sample: Sample, size: Size) -> Cut:
        """Around a defect, on any stretch of a string (healthy ones teach too), or on ground."""
        strings = sample.truth.objects.only(self.classes.parents).boxes
        parts = sample.truth.objects.only(self.classes.parts).boxes
        if on_defect := len(parts) > 0 and rng.random() < self.recipe.views.on_defect:
            part = rng.choice(parts)
            string = strings[inside(part[None], strings)[0].argmax()]
        else:
            string = rng.choice(strings)
        size = self._along(string, size)
        scale = stretched(rng, zoom(tuple(string), self.recipe.looks) * between(rng, 0.62, 1.35))
        window = np.array(size) / scale
        if on_defect:
            # Lean towards the string's middle, so that most of the view is string, not ground.
            reach = np.maximum(window - sides(part), 0) * 0.42
            lean = np.clip(centres(string) - centres(part), -reach, reach) * rng.random()
            centre = centres(part) + lean + rng.uniform(-1, 1, 2) * (reach - np.abs(lean))
        elif rng.random() < 0.15:
            centre = rng.random(2) * sample.size
        else:
            reach = np.maximum(sides(string) - window, 0) / 2 + 0.15 * window
            centre = centres(string) + rng.uniform(-1, 1, 2) * reach
        return cut(
            sample,
            within(centre, window, sample.size),
            scale,
            size,
            degrees=rng.uniform(-1, 1) * self.recipe.views.rotation * (rng.random() < 0.4),
            detail=rng.uniform(0.35, 0.8) if rng.random() < 0.15 else 1.0,
            rigid=frozenset(self.classes.parents),
        )

    def _wide(self, rng: np.random.Generator, sample: Sample, size: Size) -> Cut:
        """At about the first look's scale, usually around an object."""
        scale = stretched(rng, self.recipe.looks.size / max(sample.size) * between(rng, 0.6, 1.25))
        wholes = self._wholes(sample)
        centre = rng.random(2) * sample.size
        if len(wholes) and rng.random() < 0.85:
            box = rng.choice(wholes)
            size = self._along(box, size)
            slack = np.abs(np.array(size) / scale - sides(box)) / 2
            centre = centres(box) + rng.uniform(-1, 1, 2) * slack
        return cut(sample, within(centre, np.array(size) / scale, sample.size), scale, size)

    def _far(self, rng: np.random.Generator, size: Size) -> Cut:
        """Small strings set on the ground of another photo."""
        ground = self.samples[int(rng.integers(len(self.samples)))]
        scale = stretched(rng, self.recipe.looks.size / max(ground.size) * between(rng, 1, 2.2))
        centre = within(rng.random(2) * ground.size, np.array(size) / scale, ground.size)
        view = cut(ground, centre, scale, size)
        taken = np.vstack([view.truth.objects.boxes, view.truth.ignored.boxes])
        for _ in range(5):
            sample = self.pick(rng)
            wholes = self._wholes(sample)
            if not len(wholes):
                continue
            box = rng.choice(wholes)
            length = self.recipe.looks.size * between(rng, self.recipe.views.smallest_string, 0.3)
            scale = stretched(rng, length / sides(box).max())
            feather = rng.uniform(2, 10)
            wanted = sides(box) * scale + 2 * feather + rng.random(2) * min(1.5 * length, 50)
            extent = np.ceil(np.minimum(np.minimum(wanted, scale * sample.size), size)).astype(int)
            if (place := free_place(rng, tuple(extent), size, taken, tries=8)) is None:
                continue
            # Some patches hold no string, or the seam itself would give strings away.
            centre = centres(box) if rng.random() < 0.75 else rng.random(2) * sample.size
            centre = within(centre, extent / scale, sample.size)
            patch = cut(sample, centre, scale, tuple(extent.tolist()))
            view = view.pasted(patch, int(place[0]), int(place[1]), feather)
            taken = np.vstack([taken, place])
        return view

    def _along(self, box: Floats, size: Size) -> Size:
        """`size`, turned to lie as the box does, if the view may be turned back afterwards."""
        if self.recipe.upright:
            return size
        width, height = sides(box)
        return (max(size), min(size)) if width > height else (min(size), max(size))

    def _wholes(self, sample: Sample) -> Floats:
        """The boxes that the first look must find."""
        objects = sample.truth.objects
        return objects.boxes[~objects.among(self.classes.parts)]


def between(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def stretched(rng: np.random.Generator, scale: float) -> Floats:
    stretch = between(rng, 0.89, 1.12)
    return np.array([scale * stretch, scale / stretch])
