"""Drawing each step's training views."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from linepatrol.core.boxes import Floats, Size
from linepatrol.core.classes import Classes
from linepatrol.datasets.sample import Sample
from linepatrol.recipes.schema import Recipe
from linepatrol.training.augment.colour import jitter, recolour, ringed, stamped
from linepatrol.training.augment.cutting import Cut
from linepatrol.training.augment.grafting import graft
from linepatrol.training.augment.mixing import copy_paste, mixup
from linepatrol.training.augment.occluding import behind_steel
from linepatrol.training.augment.warps import elastic_warp, grid_warp
from linepatrol.training.augment.weathering import in_weather
from linepatrol.training.views.look_views import LookViews
from linepatrol.training.views.strip_views import StripViews, Viewer
from linepatrol.training.views.whole import letterbox, mosaic

MOST_SMALL = 4
"""A batch of strips or close squares holds up to this many for each wide view of another."""


@dataclass(frozen=True)
class ViewSampler:
    """Draws views of `samples`, each photo as often as its `weights` say.

    A batch depends only on the seed and the step, so a resumed run sees what an unbroken one does.
    """

    samples: Sequence[Sample]
    weights: Floats
    classes: Classes
    recipe: Recipe
    seed: int
    mosaics: bool = True
    taught: bool = False
    """Whether a teacher needs each view as it was before any weather."""
    reviewed: bool = False
    """Whether some photos are known only inside the boxes that a person decided on."""

    def batch(self, step: int) -> list[Cut]:
        """The views of one step, all of one size."""
        rng = np.random.default_rng([self.seed, step])
        views = self.recipe.views
        size = views.shapes[rng.integers(len(views.shapes))]
        if not views.whole and rng.random() >= 0.5:
            size = (size[1], size[0])
        count = self.recipe.optimiser.views_a_step
        viewer: Viewer = self._plain_view
        if self.recipe.net.axes:
            viewer, shape = StripViews(self.samples, self._pick, self.classes, self.recipe).kind(
                rng, size
            )
            count *= min(MOST_SMALL, max(1, round(math.prod(size) / math.prod(shape))))
            size = shape
        return [
            self._augmented(rng, partial(self._mirrored, viewer, rng, size)) for _ in range(count)
        ]

    def _augmented(self, rng: np.random.Generator, draw: Callable[[], Cut]) -> Cut:
        augment, view = self.recipe.augment, draw()
        if _happens(rng, augment.graft) and view.truth.objects.among(self.classes.parts).any():
            view = graft(rng, view, draw(), self.classes)
        if _happens(rng, augment.copy_paste):
            view = copy_paste(rng, view, draw(), self.classes)
        if _happens(rng, augment.mixup):
            view = mixup(rng, view, draw())
        for warp, chance in ((grid_warp, augment.grid), (elastic_warp, augment.elastic)):
            view = warp(rng, view) if _happens(rng, chance) else view
        if _happens(rng, augment.steel):
            view = behind_steel(rng, view, self.classes)
        pixels = view.pixels
        if _happens(rng, augment.marks):
            could_hide = view.truth.objects.among(self.classes.parts).any()
            pixels = (ringed if could_hide or rng.random() < 0.35 else stamped)(pixels, rng)
        if strength := self.recipe.views.colour:
            pixels = recolour(pixels, rng, strength)
        pixels = jitter(pixels, rng, augment)
        if _happens(rng, augment.weather):
            return replace(view, pixels=in_weather(pixels, rng, augment), clear=pixels)
        return replace(view, pixels=pixels)

    def _plain_view(self, rng: np.random.Generator, size: Size) -> Cut:
        recipe = self.recipe
        if not recipe.views.whole:
            return LookViews(self.samples, self._pick, self.classes, recipe).view(rng, size)
        if self.mosaics and _happens(rng, recipe.augment.mosaic):
            return mosaic(rng, [self._pick(rng) for _ in range(4)], size, recipe)
        return letterbox(rng, self._pick(rng), size, recipe)

    def _mirrored(self, viewer: Viewer, rng: np.random.Generator, size: Size) -> Cut:
        view, recipe = viewer(rng, size), self.recipe
        across = rng.random() < recipe.augment.flip
        return view.mirrored(across, down=rng.random() < 0.5 and not recipe.upright)

    def _pick(self, rng: np.random.Generator) -> Sample:
        return self.samples[int(self._reach.searchsorted(rng.random() * self._reach[-1], "right"))]

    @cached_property
    def _reach(self) -> Floats:
        return np.cumsum(self.weights, dtype=float)


def _happens(rng: np.random.Generator, chance: float) -> bool:
    return chance > 0 and rng.random() < chance
