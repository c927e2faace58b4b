"""Running a detector that Ultralytics exported, so that it gives the boxes it gives there."""

from dataclasses import dataclass

import cv2
import numpy as np

from linepatrol.boxes import Detections, Floats, Pixels, areas, clip
from linepatrol.photos.photo import Photo
from linepatrol.runtime.kinds import Ultralytics
from linepatrol.runtime.network import (
    LOWEST_SCORE,
    MAX_DETECTIONS,
    OVERLAP,
    Array,
    Runner,
    survivors,
)
from linepatrol.runtime.views import GREY


@dataclass(frozen=True)
class Imported:
    """A detector. It takes one look at the fully decoded photo, as the model was trained to."""

    graph: Runner
    wiring: Ultralytics

    def __call__(self, photo: Photo) -> Detections:
        view, content = self._framed(photo.view())
        planes = view.transpose(2, 0, 1)[None].astype(np.float32) / 255
        batch = planes.repeat(self.wiring.batch, 0).astype("f2" if self.wiring.half else "f4")
        boxes, scores, classes = self._read(self.graph(batch)[0][0].astype(np.float32))
        corner, extent = np.tile(content[:2], 2), np.tile(content[2:] - content[:2], 2)
        boxes = clip((boxes - corner) / extent * np.tile(photo.size, 2), photo.size)
        names = np.array([name or "" for name in self.wiring.outputs])[classes]
        found = Detections.of(boxes, names, scores)
        wanted = (scores >= LOWEST_SCORE) & (names != "") & (areas(boxes) > 0)
        return found[wanted].ranked()[:MAX_DETECTIONS]

    def _framed(self, pixels: Pixels) -> tuple[Pixels, Floats]:
        """The graph's input, and the box that the photo fills in it."""
        frame, photo = np.array(self.wiring.size), np.array(pixels.shape[1::-1])
        is_stretched = self.wiring.layout.endswith("queries")
        size = frame if is_stretched else np.rint(photo * (frame / photo).min()).astype(int).clip(1)
        spare = (frame - size) % self.wiring.stride if self.wiring.any_size else frame - size
        (left, top), (right, bottom) = (spare // 2).tolist(), (spare - spare // 2).tolist()
        resized = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_LINEAR)
        framed = cv2.copyMakeBorder(
            resized, top, bottom, left, right, cv2.BORDER_CONSTANT, value=[GREY] * 3
        )
        return np.asarray(framed, np.uint8), np.array([left, top, *(size + spare // 2)], float)

    def _read(self, output: Array) -> tuple[Floats, Floats, np.typing.NDArray[np.intp]]:
        """Boxes in pixels of the input, with each one's score and class."""
        layout = self.wiring.layout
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
        unit = np.tile(self.wiring.size, 2) if layout.endswith("queries") else 1
        return boxes.astype(float) * unit, scores.astype(float), classes
