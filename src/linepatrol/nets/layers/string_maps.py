"""A head that maps strings' centre lines, discs, widths and directions, and its targets."""

from collections.abc import Collection

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import KINDS, Detections, Size, centres, sides
from linepatrol.datasets.sample import Truth
from linepatrol.inference.network import STRIDES
from linepatrol.inference.tracing import CELL, SIGHTS, USUAL_WIDTH

LINE, DISC, WIDTH, COS, SIN, LINE_KNOWN, DISC_KNOWN, KIND, SIGHT = range(9)
"""The channels of a target. The head gives the first five, the first two as logits. The last two
hold a place in `KINDS` and in `SIGHTS`, from 1, or 0 where that is not known."""
ON_LINE = 0.3
"""Traits are learnt where the centre line's target reaches this."""
FINEST_PITCH = 9
"""Discs closer than this many pixels can't be told apart in the maps."""


class MapHead(nn.Sequential):
    """From the finest level (B, C, H / 8, W / 8) to maps (B, 5, H / 4, W / 4)."""

    def __init__(self, width: int) -> None:
        finer = STRIDES[0] // CELL
        last = nn.Conv2d(48, 5 * finer**2, 3, padding=1)
        last.bias = nn.Parameter(torch.tensor([-4.0, -4, 0, 0, 0]).repeat_interleave(finer**2))
        super().__init__(
            nn.Conv2d(width, 48, 3, padding=1), nn.SiLU(), last, nn.PixelShuffle(finer)
        )


class TraitHead(nn.Sequential):
    """From the finest level to logits (B, 6, H / 4, W / 4): three of kind, then three of sight."""

    def __init__(self, width: int) -> None:
        super().__init__(
            nn.Conv2d(width, 64, 1),
            nn.ReLU(),
            nn.Conv2d(64, len(KINDS) + len(SIGHTS), 1),
            nn.Upsample(scale_factor=STRIDES[0] // CELL),
        )

    def probabilities(self, level: Tensor) -> Tensor:
        *layers, enlarge = self
        for layer in layers:
            level = layer(level)
        # Before it is enlarged, and spelt out: ONNX Runtime's softmax across channels is slow.
        odds = [logits.clamp(-20, 20).exp() for logits in level.chunk(2, 1)]
        enlarged: Tensor = enlarge(torch.cat([x / x.sum(1, keepdim=True) for x in odds], 1))
        return enlarged


def trait_loss(traits: Tensor, wanted: Tensor) -> Tensor:
    """(2,): the cross-entropy of kind and of sight. Each view that has any counts about equally."""
    terms = []
    for logits, places in zip(traits.chunk(2, 1), wanted[:, KIND:].unbind(1), strict=True):
        each = functional.cross_entropy(
            logits, places.long() - 1, ignore_index=-1, reduction="none"
        )
        terms.append((each.sum((1, 2)) / (places > 0).sum((1, 2)).clamp(min=30)).mean())
    return torch.stack(terms)


def map_loss(maps: Tensor, wanted: Tensor) -> Tensor:
    """(3,): the divergence of the line map and the disc map, and the error in width and angle."""
    heat, known = wanted[:, :WIDTH], wanted[:, LINE_KNOWN:KIND]
    entropy = -torch.xlogy(heat, heat) - torch.xlogy(1 - heat, 1 - heat)
    cross = functional.binary_cross_entropy_with_logits(maps[:, :WIDTH], heat, reduction="none")
    mass = (heat * known).sum((0, 2, 3)).clamp(min=50 * len(maps))
    # A thin string covers few cells, and its width and angle matter as much as a thick one's.
    on_line = heat[:, LINE] * (-wanted[:, WIDTH]).exp().clamp(0.3, 3)
    errors = (maps[:, WIDTH:] - wanted[:, WIDTH:LINE_KNOWN]).abs()
    shape = (errors.sum(1) + errors[:, 0]).mul(on_line).sum() / on_line.sum().clamp(min=20)
    return torch.cat([((cross - entropy) * known).sum((0, 2, 3)) / mass, shape[None]])


def map_targets(truth: Truth, parents: Collection[str], size: Size) -> NDArray[np.float32]:
    """(9, H / 4, W / 4) for a view of `size`. Nothing is known in a string's box with no axis."""
    wanted = np.zeros((9, size[1] // CELL, size[0] // CELL), np.float32)
    wanted[LINE_KNOWN:KIND] = all(name in truth.labelled for name in parents)
    strings = Detections.join([truth.objects, truth.ignored]).only(parents)
    for box, axis, kind in zip(strings.boxes, strings.axes, strings.kind.tolist(), strict=True):
        place = KINDS.index(kind) + 1 if kind else 0
        if axis is not None:
            _draw(wanted, axis, place)
            continue
        wanted[LINE_KNOWN:KIND, *_window(box, CELL)] = 0
        if place:
            middle = np.tile(centres(box), 2)
            wanted[KIND, *_window(middle, max(sides(box).min() / 4, CELL))] = place
    return wanted


def _draw(wanted: NDArray[np.float32], axis: Axis, kind: int) -> None:
    rows, columns = _window(np.r_[axis.path.min(0), axis.path.max(0)], 0.6 * axis.width + 2 * CELL)
    part = wanted[:, rows, columns]
    y, x = np.indices(part.shape[1:]).reshape(2, -1)
    points = (np.column_stack([x + columns.start, y + rows.start]) + 0.5) * CELL
    along, beside = axis.locate(points).T.reshape(2, *part.shape[1:])
    fade = max(0.12 * axis.width, CELL)
    inside = (np.minimum(along, axis.length - along) / fade + 0.5).clip(0, 1)
    line = inside * np.exp(-0.5 * np.square(beside / max(0.09 * axis.width, 0.65 * CELL)))
    x, y = axis.frame[0]
    shape = np.array([np.log(axis.width / USUAL_WIDTH), x * x - y * y, 2 * x * y])
    part[WIDTH:LINE_KNOWN, line > part[LINE]] = shape[:, None]
    own = line > np.maximum(part[LINE], ON_LINE)
    part[KIND, own], part[SIGHT, own] = kind, _sights(axis, along[own])
    part[LINE] = np.maximum(part[LINE], line)
    if axis.discs is not None and not len(axis.discs):
        return
    places = np.empty(0) if axis.discs is None else axis.locate(axis.discs)[:, 0]
    if len(places) < 2 or (pitch := np.ptp(places) / (len(places) - 1)) < FINEST_PITCH:
        near = np.hypot(along - along.clip(0, axis.length), beside) < 0.5 * axis.width + CELL
        part[DISC_KNOWN, near] = 0
        return
    nearest = places[np.rint(np.interp(along, places, np.arange(len(places)))).astype(int)]
    apart = np.hypot(
        (along - nearest) / max(0.17 * pitch, 0.6 * CELL), beside / (0.16 * axis.width)
    )
    part[DISC] = np.maximum(part[DISC], np.exp(-0.5 * apart**2))


def _sights(axis: Axis, along: NDArray[np.float64]) -> NDArray[np.intp] | int:
    """The target of the nearest disc to each of these distances along the axis."""
    if axis.visibility is None:
        return 0
    places = axis.locate(axis.visibility.points)[:, 0]
    states = [SIGHTS.index(x) + 1 if x in SIGHTS else 0 for x in axis.visibility.states]
    return np.asarray(np.array(states)[np.abs(along[:, None] - places).argmin(axis=1)])


def _window(box: NDArray[np.float64], margin: float) -> tuple[slice, slice]:
    """The rows and columns of cells around a box."""
    x1, y1, x2, y2 = np.ceil((box + np.array([-1, -1, 1, 1]) * margin) / CELL - 0.5).clip(0)
    return slice(int(y1), int(y2)), slice(int(x1), int(x2))
