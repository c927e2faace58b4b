"""A model of several networks, each of which alone reports some of its classes.

It is how training adds a class without touching the others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from linepatrol.core.boxes import Detections
from linepatrol.inference.network import Detector
from linepatrol.photos.photo import Photo


@dataclass(frozen=True)
class CombinedDetector:
    """Each member comes with our name for each class that it is to report."""

    members: Sequence[tuple[Detector, Mapping[str, str]]]

    def __call__(self, photo: Photo) -> Detections:
        each = (detector(photo).renamed(names) for detector, names in self.members)
        return Detections.join(each).ranked()
