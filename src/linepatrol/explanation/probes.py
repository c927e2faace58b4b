"""Finding the view in which a detection was made, so that it can be changed and scored again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Detections, Pixels, centres, clip, iou, sides
from linepatrol.inference.looks import OneLook, TwoLooks
from linepatrol.inference.network import LOWEST_SCORE, Network
from linepatrol.inference.strips import StripLooks
from linepatrol.inference.views import STRIDE, Framed, View
from linepatrol.inference.warped import Warp
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo

Heat = NDArray[np.float32]
"""A value of 0 or more for each pixel of a probe's window."""
Window = tuple[slice, slice]
CONTEXT = 3
"""A small window is this many times as wide and high as the detection..."""
REACH = (40, 64)
"""...but adds at least and at most this many pixels of the view on each side."""
ALIKE = 0.7
"""A cheaper probe will do if the detection keeps this share of its score there."""
LARGE = 60_000
"""Pixels of a view."""
WHOLE = 1280
"""The long side at which a detector with no views of its own is tried first."""


@dataclass(frozen=True, eq=False)
class Probe:
    """`look` detects in pixels shaped as `pixels`, of which only the `window` is explained.

    `target` is the one detection, in those pixels.
    """

    pixels: Pixels
    window: Window
    target: Detections
    look: Callable[[Pixels], Detections]

    @property
    def shown(self) -> Pixels:
        return self.pixels[self.window]

    @property
    def box(self) -> NDArray[np.float64]:
        """The target's box in pixels of the window."""
        rows, columns = self.window
        return np.asarray(self.target.boxes[0] - [columns.start, rows.start] * 2)

    def score(self, shown: Pixels | None = None) -> float:
        """The best IoU times score of the target's class, with `shown` put in the window."""
        pixels = self.pixels.copy()
        if shown is not None:
            pixels[self.window] = shown
        detections = self.look(pixels).only(self.target.labels.tolist())
        return float(
            (iou(detections.boxes, self.target.boxes)[:, 0] * detections.scores).max(initial=0)
        )

    def near(self) -> "Probe":
        """With a window of only the target's surroundings."""
        box = self.target.boxes[0]
        reach = sides(box) / 2 + (sides(box) * (CONTEXT - 1) / 2).clip(*REACH)
        low, high = np.floor(centres(box) - reach), np.ceil(centres(box) + reach)
        rows, columns = (
            slice(max(int(low[axis]), span.start), min(int(high[axis]), span.stop))
            for axis, span in zip((1, 0), self.window, strict=True)
        )
        return replace(self, window=(rows, columns))

    def halved(self) -> "Probe":
        """The network gets it at about half the size, if it is large."""
        size = np.array(self.pixels.shape[1::-1])
        if size.prod() < LARGE:
            return self
        width, height = smaller = -(-size // (2 * STRIDE)) * STRIDE

        def look(pixels: Pixels) -> Detections:
            small = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
            detections = self.look(np.asarray(small, np.uint8))
            return detections.with_boxes(detections.boxes * np.tile(size / smaller, 2))

        return replace(self, look=look)

    def cut(self, margin: int = 0) -> "Probe":
        """Down to the window and `margin` strides more, so that the network's cells stay put."""
        rows, columns = (
            slice(
                max(span.start // STRIDE - margin, 0) * STRIDE,
                (margin - -span.stop // STRIDE) * STRIDE,
            )
            for span in self.window
        )
        down, across = (
            slice(span.start - outer.start, span.stop - outer.start)
            for span, outer in zip(self.window, (rows, columns), strict=True)
        )
        target = self.target.with_boxes(self.target.boxes - [columns.start, rows.start] * 2)
        return Probe(self.pixels[rows, columns].copy(), (down, across), target, self.look)


@dataclass(frozen=True)
class Vantage:
    """A way to probe one detection, chosen on the clean photo and then good for changed copies.

    `model` is the one whose network looks, or whose whole detector does.
    """

    model: Model
    probe: Callable[[Photo], Probe]


def own_vantage(model: Model, photo: Photo, target: Detections) -> Vantage:
    """Of all the views that the model's networks with weights take, the one that sees it best."""
    members = [single for single in model.singles if single.has_weights]
    vantages = (vantage for member in members for vantage in _vantages(member, photo, target))
    return max(vantages, key=lambda vantage: vantage.probe(photo).score())


def small_vantage(model: Model, photo: Photo, target: Detections) -> Vantage:
    """The cheapest that still shows the detection, with a window of only its surroundings."""
    if model.looks and not model.card.refining:
        best = max(
            _vantages(model, photo, target), key=lambda vantage: vantage.probe(photo).score()
        )
        ways: list[Callable[[Probe], Probe]] = [
            lambda near: near.cut().halved(),
            *(partial(Probe.cut, margin=margin) for margin in (0, 1, 3)),
            lambda near: near,
        ]
        *cheap, full = (Vantage(model, partial(_changed, best, way)) for way in ways)
    else:
        scales = (min(WHOLE / max(photo.size), 1), 1)
        *cheap, full = (_whole(model, photo, target, scale) for scale in scales)
    least = ALIKE * full.probe(photo).score()
    return next((vantage for vantage in cheap if vantage.probe(photo).score() >= least), full)


def _changed(vantage: Vantage, way: Callable[[Probe], Probe], seen: Photo) -> Probe:
    return way(vantage.probe(seen).near())


def _vantages(model: Model, photo: Photo, target: Detections) -> Iterator[Vantage]:
    looks, named = model.looks, target.renamed(_names(model, target))
    assert looks
    if not len(named):
        return
    if isinstance(looks, StripLooks):
        yield Vantage(model, _strip_probe(looks, photo, named))
        return
    for view, network in _views(looks, photo, is_part=bool(named.among(model.classes.parts)[0])):

        def probe(seen: Photo, view: View = view, network: Network = network) -> Probe:
            framed = Framed.of(seen, view)
            there = framed.from_photo(named)
            return Probe(framed.pixels, framed.window, there, lambda x: network([x])[0])

        yield Vantage(model, probe)


def _strip_probe(looks: StripLooks, photo: Photo, target: Detections) -> Callable[[Photo], Probe]:
    """A part is probed in its close look, which is upright, and all else in the first look."""
    view, is_part = looks.first(photo), target.among(looks.classes.parts)[0]
    if is_part:
        box, side = target.boxes[0], looks.strips.close_size

        def off_centre(view: Warp) -> float:
            return float(np.abs(centres(view.from_photo(target).boxes) / side - 0.5).max())

        taken = [view for view in looks.second_views(photo)[1] if off_centre(view) < 0.4]
        fresh = Warp.close(centres(box), 1.5 * float(sides(box).max()), looks.strips)
        view = min(taken, key=off_centre, default=fresh)
    window = (slice(0, view.size[1]), slice(0, view.size[0]))
    there = target.with_boxes(clip(view.from_photo(target).boxes, view.size))
    least = np.where(np.isin(looks.classes.names, target.labels), LOWEST_SCORE, 2)
    look = looks.see_closely if is_part else lambda pixels: looks.see(pixels, least)[0]
    return lambda seen: Probe(view.pixels(seen), window, there, look)


def _views(looks: OneLook | TwoLooks, photo: Photo, is_part: bool) -> list[tuple[View, Network]]:
    first = looks.first(photo)
    if isinstance(looks, OneLook) or not is_part:
        return [(first.view, looks.network)]
    second = looks.second_views(first.look(looks.network), photo.size)
    return [(first.view, looks.network), *((view, looks.second_network) for view in second)]


def _whole(model: Model, photo: Photo, target: Detections, scale: float) -> Vantage:
    width, height = (max(1, round(side * scale)) for side in photo.size)
    named = target.renamed(_names(model, target))
    there = named.with_boxes(named.boxes * scale)

    def probe(seen: Photo) -> Probe:
        pixels, everywhere = seen.view(size=(width, height)), (slice(0, height), slice(0, width))
        return Probe(pixels, everywhere, there, lambda x: model.detector(Photo(x))).near()

    return Vantage(model, probe)


def _names(model: Model, target: Detections) -> dict[str, str]:
    return {old: new for old in target.labels.tolist() if (new := model.classes.resolve(old))}
