"""Measure each kind of heat map on the true defects that a model finds.

python benchmarks/heat_maps.py DATA/idid/test [--model MODEL] [--most N]
"""

import argparse
import time
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Detections, areas, iou
from linepatrol.datasets.load import load_dataset
from linepatrol.explanation.maps import METHODS, Mapper
from linepatrol.explanation.measures import points_at
from linepatrol.model.loading import load_model
from linepatrol.photos.photo import Photo
from linepatrol.robustness.checks import spread


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--most", type=int, default=40)
    options = parser.parse_args()
    model, cases = load_model(options.model), []
    for sample in load_dataset(options.data).samples:
        found = model.detect(sample.path).only(model.classes.defects)
        truth = sample.in_terms_of(model.classes).truth.objects
        overlap = iou(found.boxes, truth.boxes) * (found.labels[:, None] == truth.labels)
        for i in np.flatnonzero((overlap >= 0.5).any(axis=1)).tolist():
            cases.append((sample.path, found[[i]], truth[[int(overlap[i].argmax())]]))
    chosen = [cases[i] for i in spread(range(len(cases)), options.most)]
    print(f"{len(chosen)} of {len(cases)} true defects found")
    print("method, peak in the true box, by chance, deletion area, random's, beats it, seconds")
    mapper = Mapper(model, Photo(chosen[0][0]))
    for method in METHODS:
        rows = []
        for path, target, true in chosen:
            mapper.clean, started = Photo(path), time.perf_counter()
            rows.append([*measured(mapper, method, target, true), time.perf_counter() - started])
        print(method, *(f"{value:.2f}" for value in np.mean(rows, axis=0)), sep=", ", flush=True)


def measured(mapper: Mapper, method: str, target: Detections, true: Detections) -> list[float]:
    made = mapper.map(method, target, mapper.clean)
    there, here = made.probe.box, target.boxes[0]
    scale = np.tile((there[2:] - there[:2]) / (here[2:] - here[:2]), 2)
    box = (true.boxes[0] - np.tile(here[:2], 2)) * scale + np.tile(there[:2], 2)
    own, random = made.measures.areas or (np.nan, np.nan)
    chance = float(areas(box)) / made.heat.size
    return [points_at(made.heat, box), chance, own, random, own < random]


if __name__ == "__main__":
    main()
