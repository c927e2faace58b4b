"""What a review says of each place in a training view."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Detections, Size
from linepatrol.datasets.sample import Truth
from linepatrol.inference.network import STRIDES

CELL = STRIDES[0]
UNKNOWN, REJECTED, LABELLED = range(3)
"""A place that is `LABELLED` is left to the detector's own loss."""


def verdicts(truth: Truth, names: Sequence[str], size: Size) -> NDArray[np.uint8]:
    """(classes, H / 8, W / 8) for a view of `size`. A true box wins over a rejected one."""
    width, height = (math.ceil(side / CELL) for side in size)
    said = np.full((len(names), height, width), UNKNOWN, np.uint8)
    boxed = Detections.join([truth.objects, truth.ignored])
    for boxes, verdict in ((truth.absent, REJECTED), (boxed, LABELLED)):
        for box, _, label in boxes:
            x1, y1, x2, y2 = np.maximum(box, 0) / CELL
            rows, columns = slice(int(y1), math.ceil(y2)), slice(int(x1), math.ceil(x2))
            said[names.index(label), rows, columns] = verdict
    said[[name in truth.labelled for name in names]] = LABELLED
    return said
