"""What the starting model adds to real photos' labels: strings, axes, kinds and its mistakes."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections, Floats, centres, inside, iou, sides
from linepatrol.core.classes import Classes
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, quiet, tracked
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.evaluation.run import detect_each
from linepatrol.inference.strips import StripLooks, same_line
from linepatrol.inference.tracing import axis_in
from linepatrol.inference.traits import kind_in
from linepatrol.inference.views import STRIDE
from linepatrol.inference.warped import Warp
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo

log = logging.getLogger(__name__)

FITS, FITS_COUNTED = 0.68, 0.55
"""An axis is kept if the box around it has this IoU with the true box; less, if its discs show."""
SUPPORT, SUPPORT_ALONE = 0.35, 0.65
MISTAKE = 0.08
"""A false detection that scores this much is a hard negative."""
MOST_MINED = 600
"""Photos that are searched for those, from the start of the list."""


def with_strings(
    samples: Sequence[Sample], model: Model, classes: Classes, on_progress: OnProgress = quiet
) -> list[Sample]:
    """Photos whose labels box only the parts get their strings from `model`."""
    ours = {
        old: new for old, new in classes.matching(model.classes).items() if new in classes.parents
    }
    lacking = [sample for sample in samples if set(ours.values()) - sample.truth.labelled]
    if lacking:
        log.info(f"{len(lacking)} photos have no string boxed, so {model.card.name} finds those.")
    truths = {}
    found = detect_each(model.detector, lacking, on_progress)
    for sample, detections in zip(lacking, found, strict=True):
        strings, truth = detections.above(model.card.thresholds).renamed(ours), sample.truth
        strings = strings[~strings.among(truth.labelled)]
        truths[sample.path] = replace(truth, objects=Detections.join([truth.objects, strings]))
    return [replace(sample, truth=truths.get(sample.path, sample.truth)) for sample in samples]


def self_labelled(
    samples: Sequence[Sample],
    looks: StripLooks,
    names: Mapping[str, str],
    classes: Classes,
    on_progress: OnProgress = quiet,
) -> list[Sample]:
    """Renders are exact already. Each string that gets no axis still trains as a box.

    `names` gives the name in `classes` of each class of the model.
    """
    log.info("Tracing the strings with the starting model, and looking for its false alarms.")

    mined = {s.path for s in [s for s in samples if not s.rendered][:MOST_MINED]}

    def labelled(sample: Sample) -> Sample:
        if sample.rendered:
            return sample
        photo = Photo(sample.path)
        truth = with_axes(photo, sample.truth, looks, classes)
        mistakes = [truth.absent]
        if sample.path in mined:
            mistakes.append(_mistakes(looks(photo).renamed(names), truth, classes))
        return replace(sample, truth=truth, mistakes=Detections.join(mistakes))

    done = list(tracked(in_parallel(labelled, samples), "tracing", len(samples), on_progress))
    real = [sample for sample in done if not sample.rendered]
    strings = Detections.join(s.truth.objects.only(classes.parents) for s in real)
    axes = [axis for axis in strings.axes if axis]
    log.info(
        f"Of {len(strings)} strings, {len(axes)} have an axis and"
        f" {sum(axis.discs is not None for axis in axes)} their discs."
        f" Hard negatives: {sum(len(sample.mistakes) for sample in real)}."
    )
    return done


def with_axes(photo: Photo, truth: Truth, looks: StripLooks, classes: Classes) -> Truth:
    """Where one box holds a double string, the second string becomes an ignore region."""
    objects, axes, kinds = truth.objects, list(truth.objects.axes), truth.objects.kind.tolist()
    seconds: list[tuple[int, Axis]] = []
    for i in np.flatnonzero(objects.among(classes.parents)).tolist():
        if axes[i] is None:
            guess, kind = _in_box(photo, objects.boxes[i], looks)
            kinds[i] = kinds[i] or kind
            if kinds[i] == "pin":
                continue
            traced = _traced(photo, guess, objects.boxes[i], int(objects.discs[i]), looks)
            new = [axis for axis in traced if not _is_among(axis, axes)]
            axes[i], seconds = next(iter(new), None), seconds + [(i, axis) for axis in new[1:]]
    twins = [
        objects[[i]].with_boxes(axis.box(photo.size)[None]).with_axes([axis])
        for i, axis in seconds
        if not _is_among(axis, axes)
    ]
    ignored = Detections.join([truth.ignored, *twins])
    objects = replace(objects, kind=np.array(kinds, np.str_)).with_axes(axes)
    return replace(truth, objects=objects, ignored=ignored)


def _is_among(axis: Axis, others: Sequence[Axis | None]) -> bool:
    return any(other and same_line(axis, other) for other in others)


def _in_box(photo: Photo, box: Floats, looks: StripLooks) -> tuple[Axis, str]:
    """A first guess at the axis in a true box, and the string's kind."""
    extent = np.maximum(sides(box), 1)
    scale = 256 / np.hypot(*extent) * np.clip(np.sqrt(extent.max() / extent.min() / 3), 1, 2)
    width, height = (np.ceil(extent * scale / STRIDE + 1).astype(int) * STRIDE).tolist()
    view = Warp.around(centres(box), np.eye(2) * scale, (width, height))
    there = view.from_photo(Detections.of([box], [""])).boxes[0]
    maps = looks.see(view.pixels(photo), 1)[1]
    return axis_in(there, maps).moved(view.back), kind_in(maps, there)


def _traced(photo: Photo, guess: Axis, box: Floats, count: int, looks: StripLooks) -> list[Axis]:
    """The axis in a true box and any second one beside it, if they fill the box."""
    traced = looks.along(photo, guess)[2]
    axes = [_ended(one.axis, guess, count) for one in traced if one.support >= SUPPORT]
    # A faint, lone line with no discs is often a double string taken for one.
    if not axes or (len(axes) == 1 and axes[0].discs is None and traced[0].support < SUPPORT_ALONE):
        return []
    boxes = np.array([axis.box(photo.size) for axis in axes])
    both = np.r_[boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)]
    fit = iou(np.array([boxes[0], both]), box[None]).max()
    return axes if fit >= (FITS if axes[0].discs is None else FITS_COUNTED) else []


def _ended(axis: Axis, guess: Axis, count: int) -> Axis:
    """The true box decides where it ends, and a true count whether its discs are right."""
    first, last = np.sort(axis.locate(guess.ends)[:, 0])
    if max(abs(first), abs(last - axis.length)) > 0.9 * axis.width:
        return Axis(axis.at(np.linspace(first, last, 7)), axis.width)
    is_wrong = axis.discs is not None and count not in (0, len(axis.discs))
    return replace(axis, discs=None) if is_wrong else axis


def _mistakes(detections: Detections, truth: Truth, classes: Classes) -> Detections:
    known = Detections.join([truth.objects, truth.ignored])
    detections = detections[detections.scores >= MISTAKE].only(truth.labelled)
    is_part = [boxed.among(classes.parts) for boxed in (detections, known)]
    touches = (inside(detections.boxes, known.boxes) > 0.2) & (is_part[0][:, None] == is_part[1])
    return detections[~touches.any(axis=1)]
