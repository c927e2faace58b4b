"""Running Faster R-CNN's two graphs: choosing among the proposals happens between them."""

from collections.abc import Sequence

import numpy as np

from linepatrol.boxes import Detections, Pixels
from linepatrol.runtime.network import Network, Runner, decode, survivors

CANDIDATES, PROPOSALS = 3000, 300
SAME_PROPOSAL, OVERLAP = 0.7, 0.5


def proposal_network(encoder: Runner, decoder: Runner, names: Sequence[str]) -> Network:
    def look(view: Pixels) -> Detections:
        size = np.array(view.shape[1::-1], np.float32)
        features, anchored, objectness = encoder(view[None])
        best = np.argsort(-objectness[0], kind="stable")[:CANDIDATES]
        proposals = np.clip(anchored[0, best], 0, np.tile(size, 2))
        kept = survivors(proposals, objectness[0, best], SAME_PROPOSAL)[:PROPOSALS]
        boxes, scores = decoder(features, size, proposals[None, kept])
        return decode(boxes[0], scores[0], names, OVERLAP)

    return lambda views: list(map(look, views))
