"""Training views for a detector that follows strings: wide views, strips and close squares."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Floats, Size, centres, hosts, sides
from linepatrol.datasets.sample import Sample
from linepatrol.inference.traits import upright_axis
from linepatrol.inference.warped import Warp
from linepatrol.training.augment.cutting import Cut, cut, cut_by, rotation, within
from linepatrol.training.views.look_views import LookViews, between, stretched

ON_MISTAKE = 0.3
"""The share of a photo's views that go where the starting model was wrong, if it was."""
ON_FITTING = 0.3
"""The share of views of a sound stretch that go just past its end, where a fitting is no defect."""
NEAR = 0.35
"""The share of batches of strips that are as a near string's."""
FAINT = {"wide": 16, "close": 9}
"""A part shorter than this many pixels of the view is ignored."""
Viewer = Callable[[np.random.Generator, Size], Cut]


@dataclass(frozen=True)
class StripViews(LookViews):
    """The three kinds differ in shape, so a batch holds one kind."""

    def kind(self, rng: np.random.Generator, wide: Size) -> tuple[Viewer, Size]:
        """How to make the views of one batch, and their size. A wide view's is `wide`."""
        strips, chance = self.recipe.strips, rng.random() / (self.recipe.views.close or 1e-9)
        if chance >= 1:
            return self._first_look, wide
        if chance < strips.close_share:
            return self._square, (strips.close_size, strips.close_size)
        strips = strips.for_near() if rng.random() < NEAR else strips
        return partial(self._strip, strips.disc), (4 * strips.height, strips.height)

    def _first_look(self, rng: np.random.Generator, size: Size) -> Cut:
        view = (
            self._far(rng, size) if rng.random() < self.recipe.views.far else self._scene(rng, size)
        )
        view = view if view.size == size else view.transposed()
        objects = view.truth.objects
        is_faint = sides(objects.boxes).max(axis=1, initial=0) < FAINT["wide"]
        return view.ignoring(objects.among(self.classes.parts) & is_faint)

    def _scene(self, rng: np.random.Generator, size: Size) -> Cut:
        """Turned only if every string has an axis, from which its new box follows."""
        sample = self.pick(rng)
        shrinks = rng.random() < 0.25 and not sample.rendered  # renders have far strings already
        zoom = between(rng, 0.45, 0.8) if shrinks else between(rng, 0.8, 1.45)
        scale = stretched(rng, self.recipe.looks.size / max(sample.size) * zoom)
        strings = sample.truth.objects.only(self.classes.parents)
        boxes, centre = self._wholes(sample), rng.random(2) * sample.size
        if len(sample.mistakes) and rng.random() < ON_MISTAKE:
            boxes = sample.mistakes.boxes
        size = self._along(np.r_[0, 0, sample.size], size)
        if len(boxes) and rng.random() < 0.9:
            box = rng.choice(boxes)
            if max(size) < 1.1 * (scale * sample.size).min():  # or much of it would be blank
                size = self._along(box, size)
            slack = np.abs(np.array(size) / scale - sides(box)) / 2
            centre = centres(box) + rng.uniform(-1, 1, 2) * slack
        turns = all(strings.axes) and rng.random() < 0.4
        degrees = rng.uniform(-1, 1) * self.recipe.views.rotation * turns
        centre = within(centre, np.array(size) / scale, sample.size)
        return cut(sample, centre, scale, size, degrees, rigid=frozenset(self.classes.parents))

    def _strip(self, disc: int, rng: np.random.Generator, size: Size) -> Cut:
        """A little askew, off centre and out of scale, as the first look's axes are."""
        sample, axis, spot = self._spot(rng, self.recipe.views.on_defect / 1.3)
        scale = stretched(rng, disc / axis.width * between(rng, 0.72, 1.35))
        window = size[0] / scale[0]
        along = axis.locate(spot)[0, 0] + rng.uniform(-0.42, 0.42) * window
        spare = min(1.6 * axis.width, window / 2)
        low, high = sorted((window / 2 - spare, axis.length - window / 2 + spare))
        centre = axis.at(np.clip(along, low, high))[0]
        centre += axis.frame[1] * rng.normal(0, 0.13) * axis.width
        askew = rotation(rng.normal(0, rng.choice([1.5, 1.5, 6])))
        return self._closely(rng, sample, centre, scale[:, None] * askew @ axis.frame, size)

    def _square(self, rng: np.random.Generator, size: Size) -> Cut:
        sample, axis, spot = self._spot(rng, self.recipe.views.on_defect)
        disc = self.recipe.strips.close_disc * between(rng, 0.68, 1.35)
        scale = stretched(rng, disc / axis.width)
        centre = spot + rng.uniform(-0.25, 0.25, 2) * size / scale
        # Upright boxes fit worse the more they are turned.
        degrees = rng.uniform(-1, 1) * self.recipe.views.rotation * (rng.random() < 0.3)
        view = self._closely(rng, sample, centre, rotation(degrees) * scale, size)
        return view.transposed() if rng.random() < 0.5 else view

    def _spot(self, rng: np.random.Generator, on_defect: float) -> tuple[Sample, Axis, Floats]:
        """A defect, a mistake of the starting model, a string's end or middle, or anywhere."""
        sample, wants_defect = self.pick(rng), rng.random() < on_defect
        for _ in range(3 * wants_defect):
            if not sample.truth.objects.among(self.classes.parts).any():
                sample = self.pick(rng)
        strings = sample.truth.objects.only(self.classes.parents)
        rows = zip(strings.boxes, strings.axes, strings.kind.tolist(), strict=True)
        axes = [
            axis or (upright_axis if kind == "pin" else _guess)(box) for box, axis, kind in rows
        ]
        marks = sample.truth.objects.only(self.classes.parts)[: None if wants_defect else 0]
        if not len(marks) and rng.random() < 2 * ON_MISTAKE:
            marks = sample.mistakes
        if len(marks):
            mark = marks[[int(rng.integers(len(marks)))]]
            (host,), spot = hosts(mark, strings), centres(mark.boxes[0])
            return (
                sample,
                mark.axes[0] or (axes[host] if host >= 0 else _guess(mark.boxes[0])),
                spot,
            )
        if axes and rng.random() < 0.9:
            widths = np.array([min(axis.width, 40) for axis in axes])
            axis = axes[rng.choice(len(axes), p=widths / widths.sum())]
            along = rng.uniform(-0.15, 1.15) * axis.length
            along = np.clip(along, -0.7 * axis.width, axis.length + 0.7 * axis.width)
            if rng.random() < ON_FITTING:
                beyond = rng.uniform(0, 1.2) * axis.width
                along = rng.choice([-beyond, axis.length + beyond])
            return sample, axis, axis.at(along)[0]
        spot, width = rng.random(2) * sample.size, max(sample.size) * between(rng, 0.012, 0.08)
        reach = 3 * width * rotation(rng.uniform(0, 180))[0]
        return sample, Axis(np.array([spot - reach, spot + reach]), width), spot

    def _closely(
        self, rng: np.random.Generator, sample: Sample, centre: Floats, linear: Floats, size: Size
    ) -> Cut:
        """Only the maps learn strings here, except pins, which are boxed in a close square too.

        Some views are as coarse as a distant string's.
        """
        detail = rng.uniform(0.3, 0.7) if rng.random() < 0.25 else 1.0
        view = cut_by(sample, Warp.around(centre, linear, size, detail))
        objects = view.truth.objects
        is_faint = sides(objects.boxes).max(axis=1, initial=0) < FAINT["close"]
        is_boxed = objects.among(self.classes.parts) | (objects.kind == "pin") & (
            size[0] == size[1]
        )
        return view.ignoring(~is_boxed | is_faint)


def _guess(box: Floats) -> Axis:
    """Along the box's longer side, for a string whose axis is not known."""
    extent = np.maximum(sides(box), 1)
    reach = np.eye(2)[extent.argmax()] * extent.max() / 2
    width = min(extent.min(), math.hypot(*extent) / 4.5)
    return Axis(np.array([centres(box) - reach, centres(box) + reach]), 0.85 * width)
