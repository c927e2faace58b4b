"""The two interfaces: networks see views, detectors see photos."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from linepatrol.boxes import Detections, Pixels, suppress
from linepatrol.photos.photo import Photo

Network = Callable[[Sequence[Pixels]], list[Detections]]
"""Maps views to the detections in each, in pixels of the view."""
Detector = Callable[[Photo], Detections]
"""Maps a photo to its detections down to `LOWEST_SCORE`, in pixels of the upright photo."""
Outputs = tuple[NDArray[np.float32], NDArray[np.float32]]
"""For the A cells of one view: boxes (A, 4) and scores (A, classes)."""

LOWEST_SCORE = 0.001
CANDIDATES = 300
"""Of each class, so that many cells on strings can't crowd out a faint defect."""
OVERLAP = 0.7


def as_network(graph: Callable[[Pixels], Outputs], names: Sequence[str]) -> Network:
    """A network from anything that gives a view's raw outputs, in ONNX Runtime or in torch."""
    return lambda views: [_decode(*graph(view), names) for view in views]


def _decode(
    boxes: NDArray[np.float32], scores: NDArray[np.float32], names: Sequence[str]
) -> Detections:
    parts = []
    for name, column in zip(names, scores.T, strict=True):
        cells = np.flatnonzero(column >= LOWEST_SCORE)
        found = Detections.of(boxes[cells], [name] * len(cells), column[cells])
        parts.append(suppress(found.ranked()[:CANDIDATES], OVERLAP))
    return Detections.join(parts).ranked()
