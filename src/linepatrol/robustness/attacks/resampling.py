"""Carrying a view's gradient back to the photo's own pixels.

`Photo.view` is linear but for rounding, whose gradient is taken as 1 (BPDA; Athalye, Carlini and
Wagner, 2018). So this is the transpose of Pillow's bicubic resize.
"""

import math

import torch
from torch import Tensor

from linepatrol.runtime.views import View


def add_to_photo(total: Tensor, gradient: Tensor, view: View) -> None:
    """Add a view's `gradient` (h, w, 3) to the photo's, `total` (H, W, 3)."""
    (x1, y1, x2, y2), (width, height) = view.box, view.size
    left, across = _spread(x1, x2, width, total.shape[1])
    top, down = _spread(y1, y2, height, total.shape[0])
    wide = (across @ gradient.transpose(0, 1).flatten(1)).unflatten(1, (height, 3))
    full = (down @ wide.transpose(0, 1).flatten(1)).unflatten(1, (-1, 3))
    total[top : top + full.shape[0], left : left + full.shape[1]] += full


def _spread(low: float, high: float, length: int, limit: int) -> tuple[int, Tensor]:
    """Along one axis: the first photo pixel that the view reads, and from there on the weight of
    each photo pixel (rows) in each of `length` view pixels (columns), as a sparse matrix.
    """
    scale = (high - low) / length
    stretch = max(scale, 1)
    middles = low + (torch.arange(length, dtype=torch.float64)[:, None] + 0.5) * scale
    read = (middles - 2 * stretch).floor().long() + torch.arange(math.ceil(4 * stretch) + 2)
    weights = _cubic((read + 0.5 - middles).abs() / stretch) * ((read >= 0) & (read < limit))
    weights /= weights.sum(1, keepdim=True)
    column, tap = weights.nonzero(as_tuple=True)
    first = int(read[column, tap].min())
    places = torch.stack([read[column, tap] - first, column])
    values = weights[column, tap].float()
    return first, torch.sparse_coo_tensor(places, values, check_invariants=False).coalesce()


def _cubic(distance: Tensor) -> Tensor:
    """Keys' kernel with a = -0.5."""
    near = (1.5 * distance - 2.5) * distance**2 + 1
    far = -0.5 * (((distance - 5) * distance + 8) * distance - 4)
    return torch.where(distance < 1, near, far * (distance < 2))
