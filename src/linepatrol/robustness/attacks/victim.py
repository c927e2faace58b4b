"""A goal's gradient on a photo's own pixels, through every look that the detector takes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from linepatrol.boxes import Pixels, inside
from linepatrol.datasets.sample import Truth
from linepatrol.nets.base import DetectorNet, as_images
from linepatrol.nets.targets import Targets
from linepatrol.photos.photo import Photo
from linepatrol.recipes.classes import Classes
from linepatrol.robustness.attacks.goals import Goal, Reader
from linepatrol.robustness.attacks.resampling import add_to_photo
from linepatrol.runtime.looks import OneLook, TwoLooks
from linepatrol.runtime.network import half_turned
from linepatrol.runtime.views import Framed, View

SHOWN = 0.5
"""A true box with less than this share of it in a view is ignored there."""


@dataclass(frozen=True)
class Victim:
    """A network in evaluation mode, and the looks that plan its views."""

    net: DetectorNet
    looks: OneLook | TwoLooks
    classes: Classes
    thresholds: Mapping[str, float]

    def slope(self, goal: Goal, truth: Truth, x: Tensor) -> tuple[float, Tensor]:
        """The goal at `x` (H, W, 3), from 0 to 255, once that is rounded; and its gradient.

        It is the mean of the two looks, so it doesn't fall when the attack hides every string.
        """
        names, device = self.classes.names, next(self.net.parameters()).device
        levels = torch.tensor([self.thresholds[name] for name in names]).logit(1e-6)
        defects = torch.tensor([name in self.classes.defects for name in names])
        reader = Reader(self.net, levels.to(device), defects.to(device))
        value, total = 0.0, torch.zeros_like(x)
        for framed, labels, weight, is_turned in self._views(Photo(rounded(x)), truth):
            pixels = torch.from_numpy(framed.pixels).to(device).float().requires_grad_()
            seen, there = _turned(pixels, labels) if is_turned else (pixels, labels)
            targets = Targets(*(one.to(device) for one in Targets.of([there], names)))
            reached = weight * goal(reader, as_images(seen[None]), targets)
            (gradient,) = torch.autograd.grad(reached, pixels)
            add_to_photo(total, gradient[framed.window].cpu(), framed.view)
            value += float(reached.detach())
        return value, total

    def _views(self, photo: Photo, truth: Truth) -> Iterator[tuple[Framed, Truth, float, bool]]:
        first = self.looks.first(photo)
        second = self._second(first, photo, truth)
        yield first, _labels(truth, first, self.classes.names), 0.5 if second else 1, False
        turns = [False, True] if isinstance(self.looks, TwoLooks) and self.looks.closer else [False]
        for view in second:
            framed = Framed.of(photo, view)
            labels = _labels(truth, framed, self.classes.parts)
            yield from ((framed, labels, 0.5 / len(second) / len(turns), turn) for turn in turns)

    def _second(self, first: Framed, photo: Photo, truth: Truth) -> list[View]:
        """Those that the detector would take now. An attack can conjure up dozens of strings, so
        only one more than the true strings need are followed, those with most true parts first.
        """
        if isinstance(self.looks, OneLook):
            return []
        views = self.looks.second_views(first.look(self.looks.network), photo.size)
        most = len(self.looks.second_views(truth.objects, photo.size)) + 1
        regions = np.array([view.box for view in views]).reshape(-1, 4)
        shown = (inside(truth.objects.only(self.classes.parts).boxes, regions) >= SHOWN).sum(axis=0)
        return [views[i] for i in np.argsort(-shown, kind="stable")[:most]]


def rounded(x: Tensor) -> Pixels:
    return x.round().clamp_(0, 255).to(torch.uint8).numpy()


def _turned(pixels: Tensor, truth: Truth) -> tuple[Tensor, Truth]:
    size, both = (pixels.shape[1], pixels.shape[0]), (truth.objects, truth.ignored)
    objects, ignored = (one.with_boxes(half_turned(one.boxes, size)) for one in both)
    return pixels.flip(0, 1), Truth(objects, ignored, truth.labelled)


def _labels(truth: Truth, framed: Framed, used: list[str]) -> Truth:
    """In pixels of the view, for the classes that the detector takes from it."""
    objects = truth.objects.only(used)
    share = inside(objects.boxes, np.array([framed.view.box]))[:, 0]
    ignored = objects.join([truth.ignored.only(used), objects[(share > 0) & (share < SHOWN)]])
    shown = framed.from_photo(objects[share >= SHOWN])
    return Truth(shown, framed.from_photo(ignored), truth.labelled & set(used))
