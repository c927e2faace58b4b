"""What the starting model adds to real photos' labels: axes, discs, and where it goes wrong."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from linepatrol.axes import Axis
from linepatrol.boxes import Detections, Floats, centres, inside, iou, sides
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.parallel import in_parallel
from linepatrol.photos.photo import Photo
from linepatrol.recipes.classes import Classes
from linepatrol.runtime.strips import StripLooks
from linepatrol.runtime.tracing import axis_in
from linepatrol.runtime.views import STRIDE
from linepatrol.runtime.warped import Warp

FITS = 0.6
"""An axis is kept if the box around it has this IoU with the true box."""
SUPPORT = 0.25
MISTAKE = 0.08
"""A false detection that scores this much is a hard negative."""


def self_labelled(
    samples: Sequence[Sample],
    looks: StripLooks,
    names: Mapping[str, str],
    classes: Classes,
    say: Callable[[str], None],
) -> list[Sample]:
    """Renders are exact already. Each string that gets no axis still trains as a box.

    `names` gives the name in `classes` of each class of the model.
    """
    say("Tracing the strings with the starting model, and looking for its false alarms.")

    def labelled(sample: Sample) -> Sample:
        if sample.rendered:
            return sample
        photo = Photo(sample.path)
        truth = replace(
            sample.truth, objects=_with_axes(photo, sample.truth.objects, looks, classes)
        )
        return replace(
            sample, truth=truth, mistakes=_mistakes(looks(photo).renamed(names), truth, classes)
        )

    done = list(in_parallel(labelled, samples))
    real = [sample for sample in done if not sample.rendered]
    strings = Detections.join(s.truth.objects.only(classes.parents) for s in real)
    axes = [axis for axis in strings.axes if axis]
    say(
        f"Of {len(strings)} strings, {len(axes)} have an axis and"
        f" {sum(axis.discs is not None for axis in axes)} their discs."
        f" Hard negatives: {sum(len(sample.mistakes) for sample in real)}."
    )
    return done


def _with_axes(
    photo: Photo, objects: Detections, looks: StripLooks, classes: Classes
) -> Detections:
    axes = list(objects.axes)
    twins: dict[int, Axis] = {}
    for i in np.flatnonzero(objects.among(classes.parents)).tolist():
        if axes[i] is None:
            axes[i], twin = _traced(photo, objects.boxes[i], int(objects.discs[i]), looks)
            twins |= {i: twin} if twin else {}
    # One box around a double string would teach that its second string is no string.
    for i, twin in twins.items():
        middle = twin.at(twin.length / 2)
        if not any(axis and axis.distance(middle)[0] < 0.3 for axis in axes):
            axes[i] = None
    return objects.with_axes(axes)


def _traced(
    photo: Photo, box: Floats, count: int, looks: StripLooks
) -> tuple[Axis | None, Axis | None]:
    """The axis in a true box, and any second one beside it. The box decides where it ends."""
    extent = np.maximum(sides(box), 1)
    scale = 256 / np.hypot(*extent) * np.clip(np.sqrt(extent.max() / extent.min() / 3), 1, 2)
    width, height = (np.ceil(extent * scale / STRIDE + 1).astype(int) * STRIDE).tolist()
    view = Warp.around(centres(box), np.eye(2) * scale, (width, height))
    there = view.from_photo(Detections.of([box], [""])).boxes[0]
    guess = axis_in(there, looks.see(view.pixels(photo), 1)[1]).moved(view.back)
    if not (traced := looks.along(photo, guess)[2]) or traced[0][1] < SUPPORT:
        return None, None
    axis, twin = traced[0][0], traced[1][0] if len(traced) > 1 else None
    first, last = np.sort(axis.locate(guess.ends)[:, 0])
    if max(abs(first), abs(last - axis.length)) > 0.75 * axis.width:
        axis = Axis(axis.at(np.linspace(first, last, 7)), axis.width)
    if axis.discs is not None and count not in (0, len(axis.discs)):
        axis = replace(axis, discs=None)
    fits = iou(axis.box(photo.size)[None], box[None])[0, 0] >= FITS
    return axis if fits else None, twin


def _mistakes(found: Detections, truth: Truth, classes: Classes) -> Detections:
    known = Detections.join([truth.objects, truth.ignored])
    found = found[found.scores >= MISTAKE].only(truth.labelled)
    is_part = [some.among(classes.parts) for some in (found, known)]
    touches = (inside(found.boxes, known.boxes) > 0.2) & (is_part[0][:, None] == is_part[1])
    return found[~touches.any(axis=1)]
