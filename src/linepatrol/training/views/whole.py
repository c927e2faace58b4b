"""Views of whole photos, as the papers train on: one in a letterbox, or four in a mosaic."""

from collections.abc import Sequence

import numpy as np

from linepatrol.core.boxes import Floats, Size
from linepatrol.datasets.sample import Sample
from linepatrol.recipes.schema import Recipe
from linepatrol.training.augment.cutting import Cut, cut, within


def letterbox(rng: np.random.Generator, sample: Sample, size: Size, recipe: Recipe) -> Cut:
    scale = _scale(rng, sample, size, recipe)
    shift = rng.uniform(-1, 1, 2) * recipe.augment.shift * size / scale
    return cut(sample, np.array(sample.size) / 2 + shift, scale, size, _degrees(rng, recipe))


def mosaic(rng: np.random.Generator, samples: Sequence[Sample], size: Size, recipe: Recipe) -> Cut:
    """A part of each of four photos, at the scale of its letterbox, meeting at a random point."""
    x, y = np.rint(rng.uniform(0.25, 0.75, 2) * size).astype(int).tolist()
    tiles = []
    shapes = ((width, height) for height in (y, size[1] - y) for width in (x, size[0] - x))
    for sample, shape in zip(samples, shapes, strict=True):
        scale = _scale(rng, sample, size, recipe)
        centre = within(rng.random(2) * sample.size, np.array(shape) / scale, sample.size)
        tiles.append(cut(sample, centre, scale, shape, _degrees(rng, recipe)))
    return tiles[0].beside(tiles[1], axis=0).beside(tiles[2].beside(tiles[3], axis=0), axis=1)


def _scale(rng: np.random.Generator, sample: Sample, size: Size, recipe: Recipe) -> Floats:
    """Around the scale at which the detector will see the photo, if that fits in the view."""
    fitting = min(recipe.looks.size, max(size)) / max(sample.size)
    return np.full(2, fitting * (1 + rng.uniform(-1, 1) * recipe.augment.scale))


def _degrees(rng: np.random.Generator, recipe: Recipe) -> float:
    # A turned box is only an estimate, so half of the views keep their exact ones.
    return rng.uniform(-1, 1) * recipe.views.rotation * (rng.random() < 0.5)
