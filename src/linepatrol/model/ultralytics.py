"""Running a detector that Ultralytics exported, so that it gives the boxes it gives there."""

from dataclasses import dataclass

import numpy as np

from linepatrol.core.boxes import Detections, Floats, Size, areas
from linepatrol.inference.network import (
    LOWEST_SCORE,
    MAX_DETECTIONS,
    OVERLAP,
    Array,
    Runner,
    survivors,
)
from linepatrol.inference.views import View, padded
from linepatrol.model.architecture import Ultralytics
from linepatrol.photos.photo import Photo


@dataclass(frozen=True)
class Imported:
    """A detector. It takes one look at the fully decoded photo, as the model was trained to."""

    graph: Runner
    architecture: Ultralytics

    def __call__(self, photo: Photo) -> Detections:
        import cv2  # not at start-up, since the default model has no use for it

        size, spare = self._framing(photo.size)
        resized = cv2.resize(photo.view(), size, interpolation=cv2.INTER_LINEAR)
        pixels, shift = padded(np.asarray(resized, np.uint8), spare)
        planes = pixels.transpose(2, 0, 1)[None].astype(np.float32) / 255
        batch = planes.repeat(self.architecture.batch, 0).astype(
            "f2" if self.architecture.half else "f4"
        )
        boxes, scores, classes = self._read(self.graph(batch)[0][0].astype(np.float32))
        names = np.array([name or "" for name in self.architecture.outputs])[classes]
        view = View((0, 0, *photo.size), size)
        detections = view.to_photo(Detections.of(boxes - shift, names, scores))
        wanted = (scores >= LOWEST_SCORE) & (names != "") & (areas(detections.boxes) > 0)
        return detections[wanted].ranked()[:MAX_DETECTIONS]

    def _framing(self, photo: Size) -> tuple[Size, np.typing.NDArray[np.intp]]:
        """The photo's size in the graph's input, and the padding that makes up the rest."""
        frame = np.array(self.architecture.size)
        is_stretched = self.architecture.layout.endswith("queries")
        fitted = np.rint(np.array(photo) * (frame / photo).min()).astype(int).clip(1)
        size = frame if is_stretched else fitted
        spare = (
            (frame - size) % self.architecture.stride
            if self.architecture.any_size
            else frame - size
        )
        return tuple(size.tolist()), spare

    def _read(self, output: Array) -> tuple[Floats, Floats, np.typing.NDArray[np.intp]]:
        """Boxes in pixels of the input, with each one's score and class."""
        layout = self.architecture.layout
        rows = output.T if layout == "cells" else output
        if layout in ("cells", "queries"):
            scores, classes = rows[:, 4:].max(axis=1), rows[:, 4:].argmax(axis=1)
        else:
            scores, classes = rows[:, 4], rows[:, 5].astype(np.intp)
        boxes = rows[:, :4]
        if layout != "boxes":
            middle, half = boxes[:, :2], boxes[:, 2:] / 2
            boxes = np.hstack([middle - half, middle + half])
        if layout == "cells":
            likely = scores >= LOWEST_SCORE
            groups = (np.flatnonzero(likely & (classes == i)) for i in np.unique(classes))
            kept = np.concatenate([g[survivors(boxes[g], scores[g], OVERLAP)] for g in groups])
            boxes, scores, classes = boxes[kept], scores[kept], classes[kept]
        unit = np.tile(self.architecture.size, 2) if layout.endswith("queries") else 1
        return boxes.astype(float) * unit, scores.astype(float), classes
