"""A feature pyramid at strides 4 to 32, and pooling boxes from it, for the two-graph detectors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import FeaturePyramidNetwork, roi_align

STRIDES = (4, 8, 16, 32)
POOLED, SAMPLES = 7, 2


class Pyramid(nn.Module):
    """Maps a backbone's features to four maps of `width` channels."""

    def __init__(self, widths: Sequence[int], width: int) -> None:
        super().__init__()
        self.levels = FeaturePyramidNetwork(list(widths), width)

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        # Some backbones' levels differ in scale so much that one would drown out the others.
        even = (functional.layer_norm(x.permute(0, 2, 3, 1), x.shape[1:2]) for x in features)
        named = {str(i): x.permute(0, 3, 1, 2) for i, x in enumerate(even)}
        return list(self.levels(named).values())


def stack(levels: Sequence[Tensor]) -> Tensor:
    """The levels one below another in a single map, each with its edge repeated once.

    One RoIAlign then serves every box, and the graph needs no branch on a box's size.
    """
    width = levels[0].shape[3]
    edged = (functional.pad(x.float(), (1, 1, 1, 1), mode="replicate") for x in levels)
    return torch.cat([functional.pad(x, (0, width + 2 - x.shape[3])) for x in edged], 2)


def pool(stacked: Tensor, size: Tensor, boxes: Tensor, views: Tensor) -> Tensor:
    """(N, 49, channels) for `boxes` (N, 4), which lie inside the `views` (N,) of `size`."""
    extent = boxes[:, 2:] - boxes[:, :2]
    # floor(4 + log2(sqrt(area) / 224)), limited to 2..5, in comparisons that can't round apart.
    steps = boxes.new_tensor([112.0**2, 224.0**2, 448.0**2])
    above = (extent[:, :1] * extent[:, 1:] >= steps).float()
    finer = boxes.new_tensor(STRIDES[:3])
    stride = STRIDES[0] + (above * finer).sum(1, keepdim=True)
    top = (above * (size[1] / finer + 2)).sum(1, keepdim=True)
    placed = boxes / stride + 1 + top * boxes.new_tensor([0.0, 1, 0, 1])
    if stacked.is_cpu and stacked.requires_grad and not torch.compiler.is_exporting():
        return _align_by_rows(stacked, placed, views)
    regions = torch.cat([views[:, None].float(), placed], 1)
    pooled: Tensor = roi_align(stacked, regions, POOLED, sampling_ratio=SAMPLES, aligned=True)
    return pooled.flatten(2).mT


def _align_by_rows(maps: Tensor, boxes: Tensor, views: Tensor) -> Tensor:
    """RoIAlign as weighted sums of whole pixels, which trains several times faster on a CPU."""
    _, channels, height, width = maps.shape
    shares = (torch.arange(POOLED * SAMPLES) + 0.5) / (POOLED * SAMPLES)
    at = boxes[:, :2, None] + shares * (boxes[:, 2:] - boxes[:, :2])[..., None] - 0.5
    near = torch.stack([at.floor(), at.floor() + 1], -1)
    weights = (1 - (near - at[..., None]).abs()).view(len(boxes), 2, POOLED, -1) / SAMPLES
    x, y = near.long().view(len(boxes), 2, POOLED, -1).unbind(1)
    rows = (y.clamp(0, height - 1) + views.long()[:, None, None] * height) * width
    pixels = rows[:, :, None, :, None] + x.clamp(0, width - 1)[:, None, :, None]
    weights = weights[:, 1, :, None, :, None] * weights[:, 0, None, :, None]
    taps = (2 * SAMPLES) ** 2
    table = maps.permute(0, 2, 3, 1).reshape(-1, channels)
    pooled = functional.embedding_bag(
        pixels.reshape(-1, taps), table, mode="sum", per_sample_weights=weights.reshape(-1, taps)
    )
    return pooled.view(len(boxes), POOLED**2, channels)


def size_of(images: Tensor) -> Tensor:
    """(2,): width and height."""
    return torch.tensor(images.shape[:1:-1], dtype=torch.float32, device=images.device)
