"""A goal's gradient on a photo's own pixels, through every look that the detector takes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from linepatrol.core.boxes import Detections, Floats, Pixels, clip, inside
from linepatrol.core.classes import Classes
from linepatrol.datasets.sample import Truth
from linepatrol.inference.looks import OneLook, TwoLooks
from linepatrol.inference.network import half_turned
from linepatrol.inference.strips import StripLooks
from linepatrol.inference.views import Framed
from linepatrol.inference.warped import Warp
from linepatrol.model.assembly import OwnLooks
from linepatrol.nets.base import DetectorNet, as_images
from linepatrol.nets.targets import Targets
from linepatrol.photos.photo import Photo
from linepatrol.robustness.attacks.goals import Goal, Reader
from linepatrol.robustness.attacks.resampling import add_to_photo, add_warped_to_photo

SHOWN = 0.5
"""A true box with less than this share of it in a view is ignored there."""


@dataclass(frozen=True, eq=False)
class Shown:
    """A view and its labels. `carry` adds a gradient on its pixels to the photo's."""

    pixels: Pixels
    truth: Truth
    carry: Callable[[Tensor, Tensor], None]
    turns: bool = False
    """Whether the detector also takes it upside down."""


Planned = tuple[Shown, list[Shown], int]
"""The first look, the later ones, and how many of those the true objects would need."""


@dataclass(frozen=True)
class Victim:
    """A network in evaluation mode, and the looks that plan its views."""

    net: DetectorNet
    looks: OwnLooks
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
        for view, weight, is_turned in self._views(Photo(rounded(x)), truth):
            pixels = torch.from_numpy(view.pixels).to(device).float().requires_grad_()
            seen, there = _turned(pixels, view.truth) if is_turned else (pixels, view.truth)
            targets = Targets(*(tensor.to(device) for tensor in Targets.of([there], names)))
            reached = weight * goal(reader, as_images(seen[None]), targets)
            (gradient,) = torch.autograd.grad(reached, pixels)
            view.carry(total, gradient.cpu())
            value += float(reached.detach())
        return value, total

    def _views(self, photo: Photo, truth: Truth) -> Iterator[tuple[Shown, float, bool]]:
        """Each with its weight, and whether the network gets it upside down."""
        looks = self.looks
        first, second, needed = (
            self._strips(looks, photo, truth)
            if isinstance(looks, StripLooks)
            else self._uprights(looks, photo, truth)
        )
        # An attack can conjure up dozens of strings, so only one more view than the true objects
        # need is followed, those with most true parts first.
        second = sorted(second, key=lambda view: -len(view.truth.objects))[: needed + 1]
        yield first, 0.5 if second else 1, False
        for view in second:
            turns = [False, True] if view.turns else [False]
            yield from ((view, 0.5 / len(second) / len(turns), turn) for turn in turns)

    def _strips(self, looks: StripLooks, photo: Photo, truth: Truth) -> Planned:
        parts, (strips, close) = self.classes.parts, looks.second_views(photo)
        second = [_warped(photo, view, truth, parts) for view in strips]
        for shown in (_warped(photo, view, truth, parts) for view in close):
            second.append(replace(shown, turns=looks.turns(looks.graph(shown.pixels[None])[1])))
        needed = len(truth.objects.only([*self.classes.parents, *parts]))
        return _warped(photo, looks.first(photo), truth, self.classes.names), second, needed

    def _uprights(self, looks: OneLook | TwoLooks, photo: Photo, truth: Truth) -> Planned:
        whole = looks.first(photo)
        first = _framed(whole, truth, self.classes.names)
        if isinstance(looks, OneLook):
            return first, [], 0
        views = looks.second_views(whole.look(looks.network), photo.size)
        shown = (_framed(Framed.of(photo, view), truth, self.classes.parts) for view in views)
        second = [replace(each, turns=bool(looks.closer)) for each in shown]
        return first, second, len(looks.second_views(truth.objects, photo.size))


def rounded(x: Tensor) -> Pixels:
    return x.round().clamp_(0, 255).to(torch.uint8).numpy()


def _turned(pixels: Tensor, truth: Truth) -> tuple[Tensor, Truth]:
    size, both = (pixels.shape[1], pixels.shape[0]), (truth.objects, truth.ignored)
    objects, ignored = (boxed.with_boxes(half_turned(boxed.boxes, size)) for boxed in both)
    return pixels.flip(0, 1), Truth(objects, ignored, truth.labelled)


def _framed(framed: Framed, truth: Truth, used: list[str]) -> Shown:
    def carry(total: Tensor, gradient: Tensor) -> None:
        add_to_photo(total, gradient[framed.window], framed.view)

    objects = truth.objects.only(used)
    share = inside(objects.boxes, np.array([framed.view.box]))[:, 0]
    return Shown(framed.pixels, _labels(truth, used, share, framed.from_photo), carry)


def _warped(photo: Photo, view: Warp, truth: Truth, used: list[str]) -> Shown:
    def place(detections: Detections) -> Detections:
        return detections.with_boxes(clip(view.from_photo(detections).boxes, view.size))

    there = view.from_photo(truth.objects.only(used)).boxes
    share = inside(there, np.array([[0, 0, *view.size]]))[:, 0]
    labels = _labels(truth, used, share, place)
    return Shown(view.pixels(photo), labels, partial(add_warped_to_photo, view=view))


def _labels(
    truth: Truth, used: list[str], share: Floats, place: Callable[[Detections], Detections]
) -> Truth:
    """In pixels of the view, for the classes that the detector takes from it.

    `share` is how much of each object of those classes is in the view.
    """
    objects = truth.objects.only(used)
    ignored = objects.join([truth.ignored.only(used), objects[(share > 0) & (share < SHOWN)]])
    return Truth(place(objects[share >= SHOWN]), place(ignored), truth.labelled & set(used))
