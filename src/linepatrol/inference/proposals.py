"""Running Faster R-CNN's two graphs: choosing among the proposals happens between them."""

from collections.abc import Sequence

import numpy as np

from linepatrol.core.boxes import Detections, Pixels
from linepatrol.inference.network import Array, Network, Runner, decode, survivors

CANDIDATES, PROPOSALS = 3000, 300
SAME_PROPOSAL, OVERLAP = 0.7, 0.5


def propose(anchored: Array, objectness: Array, size: Array) -> Array:
    """The best of every anchor's box (A, 4), inside a view of `size`."""
    best = np.argsort(-objectness, kind="stable")[:CANDIDATES]
    boxes: Array = np.clip(anchored[best], 0, np.tile(size, 2))
    return boxes[survivors(boxes, objectness[best], SAME_PROPOSAL)[:PROPOSALS]]


def proposal_network(encoder: Runner, decoder: Runner, names: Sequence[str]) -> Network:
    def look(view: Pixels) -> Detections:
        size = np.array(view.shape[1::-1], np.float32)
        features, anchored, objectness = encoder(view[None])
        boxes, scores = decoder(features, size, propose(anchored[0], objectness[0], size)[None])
        return decode(boxes[0], scores[0], names, OVERLAP)

    return lambda views: list(map(look, views))
