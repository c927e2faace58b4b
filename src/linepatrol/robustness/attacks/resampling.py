"""Carrying a view's gradient back to the photo's own pixels.

`Photo.view` is linear but for rounding, whose gradient is taken as 1 (BPDA; Athalye, Carlini and
Wagner, 2018). So this is the transpose of Pillow's bicubic resize, or of OpenCV's warp.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.inference.views import SLACK, View
from linepatrol.inference.warped import Warp
from linepatrol.photos.photo import view_halvings
from linepatrol.photos.warping import reading


def add_to_photo(total: Tensor, gradient: Tensor, view: View) -> None:
    """Add a view's `gradient` (h, w, 3) to the photo's, `total` (H, W, 3)."""
    (x1, y1, x2, y2), (width, height) = view.box, view.size
    shrink = min((x2 - x1) / width, (y2 - y1) / height) * SLACK
    block = 2 ** view_halvings(shrink, (total.shape[1], total.shape[0]))
    columns, rows = total.shape[1] // block, total.shape[0] // block
    left, across = _spread(x1 / block, min(x2 / block, columns), width, columns)
    top, down = _spread(y1 / block, min(y2 / block, rows), height, rows)
    wide = (across @ gradient.transpose(0, 1).flatten(1)).unflatten(1, (height, 3))
    read = (down @ wide.transpose(0, 1).flatten(1)).unflatten(1, (-1, 3))
    _add_halved(total, read.permute(2, 0, 1)[None], left, top, block)


def add_warped_to_photo(total: Tensor, gradient: Tensor, view: Warp) -> None:
    """As `add_to_photo`, for a view at any angle."""
    size = np.array(total.shape[1::-1])
    halvings, is_cubic = reading(tuple(size), view.matrix, view.detail)
    block, back = 2**halvings, view.back
    rows, columns = np.indices(view.size[::-1]) + 0.5
    places = (np.dstack([columns, rows]) @ back[:, :2].T + back[:, 2]) / block
    low = np.floor(places.min(axis=(0, 1)) - 2).clip(0, size // block).astype(int)
    high = np.ceil(places.max(axis=(0, 1)) + 2).clip(0, size // block).astype(int)
    if (high <= low).any():
        return
    read = torch.zeros(1, 3, *(high - low)[::-1].tolist(), requires_grad=True)
    grid = torch.from_numpy((places - low) / (high - low) * 2 - 1).float()[None]
    seen = functional.grid_sample(read, grid, "bicubic" if is_cubic else "bilinear", "zeros", False)
    (slope,) = torch.autograd.grad(seen, read, gradient.permute(2, 0, 1)[None])
    _add_halved(total, slope, int(low[0]), int(low[1]), block)


def _add_halved(total: Tensor, slope: Tensor, left: int, top: int, block: int) -> None:
    """`slope` (1, 3, h, w) is of pixels that each average a square of side `block`."""
    full = functional.interpolate(slope / block**2, scale_factor=block)[0].permute(1, 2, 0)
    left, top = left * block, top * block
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
