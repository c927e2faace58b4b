"""True labels of a batch as padded tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Truth


class Targets(NamedTuple):
    """For B views, in pixels of the view. Label -1 pads."""

    boxes: Tensor  # (B, N, 4)
    labels: Tensor  # (B, N)
    ignored_boxes: Tensor  # (B, M, 4)
    ignored_labels: Tensor  # (B, M)
    labelled: Tensor  # (B, classes): whether the lack of a box means the lack of an object
    maps: Tensor  # (B, 9, H / 4, W / 4), as `string_maps` has them; or (B, 0)
    clear: Tensor  # (B, H, W, 3): for a teacher, the 8-bit views before any weather; or (B, 0)
    verdicts: Tensor  # (B, classes, H / 8, W / 8): what a review says of each place; or (B, 0)

    @classmethod
    def of(cls, truths: Sequence[Truth], names: Sequence[str]) -> Targets:
        return cls(
            *_padded([truth.objects for truth in truths], names),
            *_padded([truth.ignored for truth in truths], names),
            torch.tensor([[name in truth.labelled for name in names] for truth in truths]),
            *torch.zeros(3, len(truths), 0),
        )

    def padded(self, multiple: int) -> Targets:
        """With N and M rounded up, so that batches come in few shapes."""

        def longer(x: Tensor, value: int) -> Tensor:
            return functional.pad(
                x, (*(0, 0) * (x.ndim - 2), 0, -x.shape[1] % multiple), value=value
            )

        boxes, labels, ignored_boxes, ignored_labels = map(longer, self[:4], (0, -1, 0, -1))
        return Targets(boxes, labels, ignored_boxes, ignored_labels, *self[4:])

    def known(self, within: Tensor) -> Tensor:
        """(B, A, classes): where the lack of a true box shows that nothing is there.

        `within` (B, M, A) says which of A places lie in each ignore region.
        """
        classes = torch.arange(self.labelled.shape[1], device=self.labelled.device)
        of_class = self.ignored_labels[..., None] == classes
        return self.labelled[:, None] & (within.transpose(1, 2).float() @ of_class.float() == 0)


def _padded(views: Sequence[Detections], names: Sequence[str]) -> tuple[Tensor, Tensor]:
    most = max(1, *map(len, views))
    boxes, labels = torch.zeros(len(views), most, 4), torch.full((len(views), most), -1)
    for i, objects in enumerate(views):
        boxes[i, : len(objects)] = torch.from_numpy(objects.boxes)
        labels[i, : len(objects)] = torch.tensor([names.index(n) for n in objects.labels.tolist()])
    return boxes, labels
