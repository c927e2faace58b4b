"""Things that a search can tell apart by colour, and a stand-in for DINOv2 that sees colours."""

import numpy as np
from painted import paint

from linepatrol.inference.patches import PATCH
from linepatrol.survey.pipeline.describing import Backbone

STRAW, TWIGS, RAG = (255, 128, 0), (128, 0, 0), (0, 128, 0)
NEST, DECOY = (STRAW, TWIGS), (STRAW, TWIGS, RAG, RAG)
"""The colours of a thing's stripes. A decoy is half like a nest."""


def with_things(objects, *things):
    """`things` are (colours, box). They have no blue, so that no painted model sees a string."""
    pixels = paint(objects, ground=40)
    for colours, (x1, y1, x2, y2) in things:
        pixels[y1:y2, x1:x2] = np.array(colours)[np.arange(y1, y2)[:, None] // 16 % len(colours)]
    return pixels


def by_colours(view):
    """How much of each patch has each of 27 colours."""
    codes = view // 86 @ np.array([9, 3, 1], np.uint8)
    rows, columns = np.indices(codes.shape) // PATCH
    shape = (rows.max() + 1, columns.max() + 1, 27)
    counts = np.bincount(
        np.ravel_multi_index((rows, columns, codes), shape).ravel(), None, np.prod(shape)
    )
    return counts.reshape(shape).astype(np.float32)


def stand_in(monkeypatch):
    """Gives the list of the views that it is shown."""
    shown = []
    monkeypatch.setattr(Backbone, "load", lambda _: lambda v: shown.append(v) or by_colours(v))
    return shown
