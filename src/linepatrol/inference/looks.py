"""Detectors that take one look at a photo, or two: find the strings, then zoom in on each."""

from dataclasses import dataclass, replace

import numpy as np

from linepatrol.core.boxes import Detections, Floats, Mask, Size, inside, suppress
from linepatrol.core.classes import Classes
from linepatrol.inference.network import MAX_DETECTIONS, Network
from linepatrol.inference.views import Framed, View, string_views, whole_view, zoom
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Looks

SAME_STRING = 0.6
SAME_PART = 0.4
NESTED = 0.7
SECOND_OPINION = 0.5
"""What a first-look score counts for where the second look had a closer view."""
EDGE = 3
"""A box this many view pixels from a view's edge may be cut by it."""


@dataclass(frozen=True)
class OneLook:
    """A detector that gives what the network sees in the whole photo, letterboxed."""

    network: Network
    size: int

    def __call__(self, photo: Photo) -> Detections:
        photo.decode()
        return self.first(photo).look(self.network)[:MAX_DETECTIONS]

    def first(self, photo: Photo) -> Framed:
        size = np.rint(np.array(photo.size) * self.size / max(photo.size)).astype(int).clip(1)
        return Framed.of(photo, View((0, 0, *photo.size), tuple(size.tolist())))


@dataclass(frozen=True)
class TwoLooks:
    """A detector. With no class that is `part_of` another, it takes only the first look."""

    network: Network
    classes: Classes
    looks: Looks
    closer: Network | None = None
    """Takes the second look, if not `network`."""

    @property
    def second_network(self) -> Network:
        return self.closer or self.network

    def __call__(self, photo: Photo) -> Detections:
        photo.decode()
        first = self.first(photo).look(self.network)
        is_part = first.among(self.classes.parts)
        wholes = suppress(first[~is_part], SAME_STRING)
        views = self.second_views(wholes, photo.size)
        network = self.second_network
        second = [Framed.of(photo, view).look(network).only(self.classes.parts) for view in views]
        parts = _merged(first[is_part], second, views, photo.size)
        return Detections.join([wholes, parts]).ranked()[:MAX_DETECTIONS]

    def first(self, photo: Photo) -> Framed:
        return Framed.of(photo, whole_view(photo.size, self.looks.size))

    def second_views(self, detections: Detections, photo: Size) -> list[View]:
        """Views of each likely string, unless those of a better one already show it as closely."""
        strings = suppress(detections.only(self.classes.parents), SAME_STRING)
        chosen: list[Floats] = []
        for box in strings.boxes[strings.scores >= self.looks.zoom_score]:
            if not any(self._shows(other, box) for other in chosen):
                chosen.append(box)
        chosen = chosen[: self.looks.max_strings]
        return [view for box in chosen for view in string_views(tuple(box), photo, self.looks)]

    def _shows(self, outer: Floats, inner: Floats) -> bool:
        closeness = zoom(tuple(outer), self.looks) / zoom(tuple(inner), self.looks)
        return bool(inside(inner[None], outer[None])[0, 0] > 0.9 and closeness > 0.6)


def _merged(
    first: Detections, second: list[Detections], views: list[View], photo: Size
) -> Detections:
    """One box a part. A view that shows it whole and close counts for more than any other."""
    whole = [~_cut(seen.boxes, view, photo) for seen, view in zip(second, views, strict=True)]
    parts = []
    for i, of_view in enumerate([*second, first]):
        others = np.array([view.box for j, view in enumerate(views) if j != i]).reshape(-1, 4)
        outdone = (inside(of_view.boxes, others) > 0.99).any(axis=1)
        if i < len(second):
            outdone &= ~whole[i]
        parts.append(replace(of_view, scores=of_view.scores * np.where(outdone, SECOND_OPINION, 1)))
    return suppress(Detections.join(parts).ranked()[: 5 * MAX_DETECTIONS], SAME_PART, NESTED)


def _cut(boxes: Floats, view: View, photo: Size) -> Mask:
    """Which boxes touch an edge of the view that is not an edge of the photo."""
    edges = np.array(view.box)
    near = EDGE * (edges[2] - edges[0]) / view.size[0]
    inner = np.abs(edges - [0, 0, *photo]) > near
    return np.asarray(((np.abs(boxes - edges) < near) & inner).any(axis=1))
