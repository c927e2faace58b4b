"""Ways to run a finished trial's networks, each against its own, on the photos of its folds.

python benchmarks/default_model/looks.py DATA runs closer
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from compare import Table
from trials import CLASSES, FOLDS, load_sets, recipe_of, trained

from linepatrol.boxes import Detections, Pixels, iou
from linepatrol.datasets.sample import Sample
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Looks
from linepatrol.runtime.engine import Engine
from linepatrol.runtime.int8 import quantized
from linepatrol.runtime.kinds import Dense
from linepatrol.runtime.looks import TwoLooks
from linepatrol.runtime.network import LOWEST_SCORE, OVERLAP, Detector, Runner, decode
from linepatrol.runtime.wiring import wire
from linepatrol.training.export import to_onnx


@dataclass(frozen=True)
class Fold:
    graph: bytes
    looks: Looks
    examples: list[Sample]

    def detector(self, runner: Runner | None = None, **changes: int) -> Detector:
        looks = self.looks.model_copy(update=changes)
        return wire(Dense(), {"detector": runner or Engine(self.graph, "")}, CLASSES, looks)


def voting(fold: Fold) -> TwoLooks:
    """Each box becomes the mean, by score, of the cells' boxes that overlap it."""
    engine = Engine(fold.graph, "")

    def look(view: Pixels) -> Detections:
        (boxes,), (scores,) = engine(view[None])
        found = decode(boxes, scores, CLASSES.names, OVERLAP)
        votes = scores.T[[CLASSES.names.index(name) for name in found.labels]]
        votes = votes * (votes >= LOWEST_SCORE) * (iou(found.boxes, boxes) > 0.6)
        return found.with_boxes(votes @ boxes / votes.sum(axis=1, keepdims=True).clip(1e-9))

    return TwoLooks(lambda views: list(map(look, views)), CLASSES, fold.looks)


def in_int8(fold: Fold) -> Detector:
    engine, examples = Engine(fold.graph, ""), []
    noting = fold.detector(lambda pixels: examples.append([pixels]) or engine(pixels))
    for sample in fold.examples:
        noting(Photo(sample.path))
    return fold.detector(Engine(quantized(fold.graph, examples), ""))


WAYS: dict[str, Callable[[Fold], Detector]] = {
    "as trained": Fold.detector,
    "diagonal 448": partial(Fold.detector, string_diagonal=448, string_width=112),
    "diagonal 640": partial(Fold.detector, string_diagonal=640, string_width=160),
    "half turn": partial(Fold.detector, half_turn=True),
    "box voting": voting,
    "INT8": in_int8,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "runs"):
        parser.add_argument(name, type=Path)
    parser.add_argument("trial")
    options = parser.parse_args()
    sets, folds = load_sets(options.data, options.runs), {}
    for name in FOLDS:
        graph = to_onnx(trained(options.runs, options.trial, name).exports()["detector"])
        folds[name] = Fold(graph, recipe_of(options.trial).looks, sets.training(name).train[::25])
    table = Table(sets)
    for way, make in WAYS.items():
        found = [one for name, fold in folds.items() for one in sets.found(name, make(fold))]
        table.add(way, found, "as trained")
