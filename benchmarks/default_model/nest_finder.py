"""Where a photo that has no labels of nests may show one.

Frozen DINOv2 patches are whitened and scored against the mean patch of the boxed nests, which is
linear discriminant analysis. The rest of such a photo then counts as having none.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import timm
import torch

from linepatrol.core.boxes import Detections, Floats, centres, sides
from linepatrol.datasets.sample import Sample
from linepatrol.nets.base import as_images
from linepatrol.nets.hardware import choose_hardware
from linepatrol.photos.photo import Photo

BACKBONE, PATCH, PATCHES = "vit_small_patch14_reg4_dinov2.lvd142m", 14, 560
CAUGHT = 0.85
"""The share of the boxed nests that reach the score from which a patch is in doubt."""


class NestFinder:
    """Fitted to the boxes in `nests`. The `others` show what is usual."""

    def __init__(self, nests: Sequence[Sample], others: Sequence[Sample]) -> None:
        self.hardware = choose_hardware()
        model = timm.create_model(BACKBONE, pretrained=True, dynamic_img_size=True)
        self.model = model.to(self.hardware.device).eval()
        boxed = [patches for sample in nests for patches in self._in_boxes(sample)]
        usual = np.vstack(
            [self._patches(Photo(s.path)).reshape(-1, model.embed_dim) for s in others]
        )
        spread = np.cov(usual.T)
        spread += np.eye(len(spread)) * 0.01 * spread.trace() / len(spread)
        typical = np.mean([patches.mean(axis=0) for patches in boxed], axis=0)
        self.direction = np.linalg.solve(spread, typical - usual.mean(axis=0))
        self.least = np.quantile(
            [(patches @ self.direction).max() for patches in boxed], 1 - CAUGHT
        )

    def doubts(self, photo: Photo) -> Detections:
        is_like = self._patches(photo) @ self.direction >= self.least
        around = cv2.dilate(is_like.astype(np.uint8), np.ones((3, 3), np.uint8))
        places = cv2.connectedComponentsWithStats(around)[2][1:, :4]
        cell = np.divide(photo.size, is_like.shape[::-1])
        boxes = np.hstack([places[:, :2] * cell, (places[:, :2] + places[:, 2:]) * cell])
        return Detections.of(boxes, ["nest"] * len(boxes))

    def _in_boxes(self, sample: Sample) -> list[Floats]:
        """For each nest, the patches (N, channels) of the middle of its box."""
        patches, boxes = self._patches(Photo(sample.path)), sample.truth.objects.boxes
        cell = np.divide(sample.size, patches.shape[1::-1])
        low, high = ((centres(boxes) + x * sides(boxes)) // cell for x in (-0.25, 0.25))
        corners = np.hstack([low, high + 1]).astype(int).tolist()
        return [np.vstack(patches[y1:y2, x1:x2]) for x1, y1, x2, y2 in corners]

    @torch.no_grad()
    def _patches(self, photo: Photo) -> Floats:
        """(rows, columns, channels)."""
        columns, rows = np.rint(np.multiply(photo.size, np.sqrt(PATCHES / np.prod(photo.size))))
        pixels = torch.from_numpy(photo.view(size=(int(columns) * PATCH, int(rows) * PATCH)))
        config = self.model.pretrained_cfg
        mean, std = (torch.tensor(config[key]).view(3, 1, 1) for key in ("mean", "std"))
        with self.hardware.precision():
            images = ((as_images(pixels[None]) - mean) / std).to(self.hardware.device)
            tokens = self.model.forward_features(images)[0, self.model.num_prefix_tokens :]
        return tokens.double().cpu().numpy().reshape(int(rows), int(columns), -1)
