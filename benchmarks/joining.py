"""Count right and wrong joins of true defects, which needs no model.

Each photo is matched with a copy seen from a little elsewhere, where each defect should join
itself, and with every other photo. Joins of the second kind are listed, to be looked at.

    python benchmarks/joining.py DATA/idid/val
"""

import sys
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from linepatrol.core.boxes import Floats, inside
from linepatrol.datasets.load import load_dataset
from linepatrol.photos.photo import Photo
from linepatrol.survey.geometry.overlap import Sketch, overlap

Shot = tuple[Sketch, Floats, Floats]
"""With its defects and its strings."""


def joins(a: Shot, b: Shot) -> list[tuple[int, int]]:
    shared = overlap(a[0], b[0], a[2], b[2])
    return shared.pairs(a[1], b[1]) if shared else []


def elsewhere(shot: Shot, rng: np.random.Generator) -> Shot:
    """Each corner moves by up to an eighth of the photo, and the exposure by up to a fifth."""
    grey, scale = shot[0].grey, shot[0].scale
    size = grey.shape[::-1]
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    moved = corners + rng.uniform(-1 / 8, 1 / 8, (4, 2)) * size
    mapping = cv2.getPerspectiveTransform(corners.astype(np.float32), moved.astype(np.float32))
    seen = cv2.warpPerspective(grey, mapping, size) * rng.uniform(0.8, 1.2)
    seen = (seen + rng.normal(0, 3, grey.shape)).clip(0, 255).astype(np.uint8)

    def carried(boxes: Floats) -> Floats:
        points = (boxes * scale)[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
        points = cv2.perspectiveTransform(points, mapping) / scale
        return np.hstack([points.min(axis=1), points.max(axis=1)])

    return Sketch.of(seen, round(size[0] / scale)), carried(shot[1]), carried(shot[2])


def main() -> None:
    shots, rng = {}, np.random.default_rng(0)
    for sample in load_dataset(Path(sys.argv[1])).samples:
        size = tuple(round(side * min(1, 800 / max(sample.size))) for side in sample.size)
        grey = cv2.cvtColor(Photo(sample.path).view(size=size), cv2.COLOR_RGB2GRAY)
        objects = sample.truth.objects
        if not (is_string := objects.among(["insulator"])).all():
            boxes = objects.boxes[~is_string], objects.boxes[is_string]
            shots[sample.path.name] = Sketch.of(grey, sample.size[0]), *boxes
    right = wrong = total = 0
    for shot in shots.values():
        other = elsewhere(shot, rng)
        frame = np.array([[0, 0, *shot[0].grey.shape[::-1]]]) / shot[0].scale
        total += int((inside(other[1], frame) > 0.5).sum())
        right += (same := sum(i == j for i, j in joins(shot, other)))
        wrong += len(joins(shot, other)) - same
    print(f"With a moved copy: {right} of {total} defects joined themselves, and {wrong} another.")
    pairs = list(combinations(shots, 2))
    joined = [f"{a} {b}" for a, b in pairs if joins(shots[a], shots[b])]
    print(f"With other photos: joins in {len(joined)} of {len(pairs)} pairs.", *joined, sep="\n")


if __name__ == "__main__":
    main()
