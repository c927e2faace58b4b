"""The two interfaces: networks see views, detectors see photos."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Detections, Floats, Pixels, Size, suppress
from linepatrol.photos.photo import Photo

Network = Callable[[Sequence[Pixels]], list[Detections]]
"""Maps views to the detections in each, in pixels of the view."""
Detector = Callable[[Photo], Detections]
"""Maps a photo to its detections down to `LOWEST_SCORE`, in pixels of the upright photo."""
Array = NDArray[np.float32]
Runner = Callable[..., list[Array]]
"""Maps a graph's inputs to its outputs, in ONNX Runtime or in torch."""

LOWEST_SCORE = 0.001
MAX_DETECTIONS = 300
CANDIDATES = 300
"""Of each class, so that many cells on strings can't crowd out a faint defect."""
OVERLAP = 0.7
STRIDES = (8, 16, 32)
"""Of a dense graph's levels, whose cells come in this order, row by row."""


def dense_network(graph: Runner, names: Sequence[str]) -> Network:
    """For a graph from a view (1, H, W, 3) to boxes (1, A, 4) and scores (1, A, classes)."""

    def look(view: Pixels) -> Detections:
        boxes, scores = graph(view[None])
        return decode(boxes[0], scores[0], names, OVERLAP)

    return lambda views: list(map(look, views))


def with_half_turn(graph: Runner) -> Runner:
    """A dense graph's mean, cell by cell, over a view and the same view upside down."""

    return lambda pixels: half_turn_mean(graph, pixels, *graph(pixels))


def half_turn_mean(graph: Runner, pixels: Pixels, boxes: Array, scores: Array) -> list[Array]:
    """`boxes` and `scores` are the graph's for the view as it is."""
    height, width = pixels.shape[1:3]
    cells = [height * width // stride**2 for stride in STRIDES]
    # A half turn reverses the cells of each level.
    order = np.concatenate([x[::-1] for x in np.split(np.arange(sum(cells)), np.cumsum(cells))])
    turned = graph(pixels[:, ::-1, ::-1].copy())
    back = half_turned(turned[0][:, order], (width, height))
    return [(boxes + back) / 2, (scores + turned[1][:, order]) / 2]


def half_turned(boxes: NDArray[Any], view: Size) -> NDArray[Any]:
    return np.asarray(np.array(view * 2, boxes.dtype) - boxes[..., [2, 3, 0, 1]])


def decode(
    boxes: Array,
    scores: Array,
    names: Sequence[str],
    overlap: float,
    least: float | Floats = LOWEST_SCORE,
) -> Detections:
    """`scores` are (A, classes), and `boxes` (A, 4) or one for each class, (A, classes, 4).

    `least` may be one score a class.
    """
    parts, floors = [], np.maximum(least, np.full(len(names), LOWEST_SCORE)).tolist()
    for i, (name, column, floor) in enumerate(zip(names, scores.T, floors, strict=True)):
        if len(cells := (column >= floor).nonzero()[0]):
            cells = cells[np.argsort(-column[cells], kind="stable")[:CANDIDATES]]
            chosen = boxes[cells] if boxes.ndim == 2 else boxes[cells, i]
            candidates = Detections.of(chosen, [name] * len(cells), column[cells])
            parts.append(suppress(candidates, overlap))
    return parts[0] if len(parts) == 1 else Detections.join(parts).ranked()


def survivors(boxes: Array, scores: Array, overlap: float) -> NDArray[np.intp]:
    """Non-maximum suppression for thousands of boxes: the indices kept, best first."""
    import cv2  # not at start-up, since the default model has no use for it

    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    # To OpenCV, a box that is inside out overlaps every smaller one.
    real = np.flatnonzero((sized[:, 2:] > 0).all(axis=1))
    kept = cv2.dnn.NMSBoxes(sized[real].tolist(), scores[real].tolist(), 0, overlap)
    return real[np.array(kept, dtype=np.intp)]
