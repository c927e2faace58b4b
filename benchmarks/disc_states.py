"""How often a model calls a disc shown, by its true state.

In a set from `data render`, the states are exact. In a real set, each damaged string is also seen
with a drawn bar of steel over its damage, and with the photo cut short of it.

    python benchmarks/disc_states.py SET [SET ...]
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Detections, centres, hosts, iou
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Sample
from linepatrol.datasets.synthetic import steel
from linepatrol.model.loading import Model, load_model
from linepatrol.photos.photo import Photo

Cases = Iterator[tuple[str, bool]]
"""What was true, and whether the model said "shown"."""


def rendered(model: Model, sample: Sample) -> Cases:
    true, said = (x.only(["insulator"]) for x in (sample.truth.objects, model.detect(sample.path)))
    for axis, overlap in zip(true.axes, iou(true.boxes, said.boxes), strict=True):
        if overlap.max(initial=0) < 0.5:
            continue
        middle = axis.at(axis.length / 2)
        seen = min(said.axes[overlap >= 0.5], key=lambda x: x.distance(middle)[0]).visibility
        for point, state in zip(axis.visibility.points, axis.visibility.states, strict=True):
            if (point > axis.width).all() and (point + axis.width < sample.size).all():
                yield state, seen.shown[np.linalg.norm(seen.points - point, axis=1).argmin()]


def is_all_shown(found: Detections, spot: Detections) -> bool:
    """Whether a string is reported at the spot, with every disc shown."""
    strings = found.only(["insulator"])
    (host,) = hosts(spot, strings, reach=1.5)
    return bool(host >= 0 and strings.axes[host].visibility.shown.all())


def spoilt(model: Model, sample: Sample) -> Cases:
    pixels, rng = Photo(sample.path).view(), np.random.default_rng(0)
    spot, found = sample.truth.objects.only(model.classes.parts)[:1], model.detect(pixels)
    strings = found.only(["insulator"])
    if not len(spot) or (host := hosts(spot, strings)[0]) < 0:
        return
    axis, middle = strings.axes[host], centres(spot.boxes[0])
    if "out-of-frame" not in axis.visibility.states:
        yield "strings in the frame", is_all_shown(found, spot)
    if not is_all_shown(found, spot):
        return
    layer, barred = np.zeros((*pixels.shape[:2], 4), np.uint8), pixels.copy()
    ends = middle + np.outer([-8, 8], axis.frame[1] + 0.3 * axis.frame[0]) * axis.width
    steel.draw_bar(rng, layer, ends, 0.6 * axis.width, steel.steel_colour(rng))
    steel.lay(barred, steel.weathered(rng, layer, 0))
    yield "those strings, barred", is_all_shown(model.detect(barred), spot)
    along = int(np.abs(axis.frame[0]).argmax())
    low, high = spot.boxes[0, [along, along + 2]].astype(int)
    keeps_start = middle[along] > axis.ends.mean(axis=0)[along]
    kept = np.arange(low) if keeps_start else np.arange(high, sample.size[along])
    rest = spot.with_boxes(spot.boxes - np.tile(np.eye(2)[along], 2) * kept[0])
    yield "those strings, cut", is_all_shown(model.detect(pixels.take(kept, 1 - along)), rest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--model", default="default")
    options = parser.parse_args()
    model = load_model(options.model)
    for place in options.sets:
        samples = [sample.in_terms_of(model.classes) for sample in load_dataset(place).samples]
        cases = Counter(x for s in samples for x in (rendered if s.rendered else spoilt)(model, s))
        for name in sorted({name for name, _ in cases}):
            count = cases[name, True] + cases[name, False]
            print(f"{place.name}, {name}: {cases[name, True]} of {count} shown")


if __name__ == "__main__":
    main()
