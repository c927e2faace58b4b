"""Sources of features: any timm model, or one of the papers' own backbones."""

import math
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.inference.views import STRIDE
from linepatrol.nets.layers import faster_yolo, quick, yolo12
from linepatrol.recipes.schema import Net, Recipe

FIXED_SIZE = ("swin",)
"""Windows over a varying size stall the ONNX exporter, so these see each view on one square."""


class Stages(nn.ModuleList):
    """Four stages in series, which give features at strides 8, 16 and 32."""

    def __init__(self, stages: list[nn.Module], widths: Sequence[int]) -> None:
        super().__init__(stages)
        self.widths = list(widths[1:])

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = [images]
        for stage in self:
            maps.append(stage(maps[-1]))
        return maps[2:]


class Backbone(nn.Module):
    """Takes RGB in [0, 1], shaped (B, 3, H, W), and normalises it as the pretraining did.

    Where the model has no features at a stride, its nearest are resized. A plain vision
    transformer gives those of blocks in its second half, on a view enlarged to whole patches.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, recipe: Recipe, strides: Sequence[int], download: bool) -> None:
        super().__init__()
        net, self.strides = recipe.net, strides
        self.canvas = recipe.longest_side if net.backbone.startswith(FIXED_SIZE) else 0
        options = _options(net)
        described = _create(net, options).feature_info
        reductions, self.enlargement = described.reduction(), STRIDE
        chosen = [_nearest(reductions, stride) for stride in strides]
        if len(set(reductions)) == 1 and net.single_block:
            reductions = [reductions[0]] * len(described.info)
            chosen = [min(net.single_block, len(reductions)) - 1] * len(strides)
        elif len(set(reductions)) == 1:
            patch, depth = reductions[0], len(described.info)
            reductions, self.enlargement = [patch] * depth, patch * math.ceil(STRIDE / patch)
            chosen = torch.linspace(depth // 2, depth - 1, len(strides)).round().int().tolist()
        indices = sorted(set(chosen))
        try:
            self.model = _create(net, options | {"out_indices": indices}, download)
        except Exception as error:  # the hub, its HTTP client and timm each raise their own
            raise LinepatrolError(
                f"Could not get the pretrained weights of {net.backbone}: {error}\nThey are"
                " downloaded once. Without a network, start from a model with `start_from=default`."
            ) from error
        self.levels = [(indices.index(i), reductions[i]) for i in chosen]
        self.widths = [self.model.feature_info.channels()[level] for level, _ in self.levels]
        self.channels_last = getattr(self.model, "output_fmt", None) == "NHWC"
        levels = self.model.pretrained_cfg
        if net.conv_stem:
            quick.use_conv_stem(self.model)
            levels = {"mean": [quick.MEAN], "std": [quick.STD]}
        for name in ("mean", "std"):
            self.register_buffer(name, torch.tensor(levels[name]).view(-1, 1, 1))
        for name, parameter in self.model.named_parameters():
            frozen = net.pretrained and any(fnmatchcase(name, pattern) for pattern in net.frozen)
            parameter.requires_grad_(not frozen)

    def forward(self, images: Tensor) -> list[Tensor]:
        (height, width), pixels = images.shape[2:], (images - self.mean) / self.std
        if side := self.canvas:
            padded = functional.pad(pixels, (0, side - width, 0, side - height))
            pixels = padded.reshape(len(images), 3, side, side)
        seen, maps = pixels, []
        if self.enlargement != STRIDE:
            larger = [side // STRIDE * self.enlargement for side in pixels.shape[2:]]
            seen = functional.interpolate(pixels, larger, mode="bilinear")
        features = self.model(seen)
        for (level, reduction), stride in zip(self.levels, self.strides, strict=True):
            x = features[level].permute(0, 3, 1, 2) if self.channels_last else features[level]
            size = (pixels.shape[2] // stride, pixels.shape[3] // stride)
            if reduction != stride or x.shape[2:] != size:
                x = functional.interpolate(x, size, mode="bilinear")
            if self.canvas:
                rows, columns = (
                    torch.arange(n // stride, device=x.device) for n in (height, width)
                )
                x = x.index_select(2, rows).index_select(3, columns)
            maps.append(x)
        return maps


def build_backbone(recipe: Recipe, strides: Sequence[int], download: bool) -> Stages | Backbone:
    net = recipe.net
    if net.backbone == "yolo12n":
        return Stages(yolo12.yolo12_stages(light=net.blocks == "lr-relan"), yolo12.WIDTHS)
    if net.backbone == "fasternet":
        return Stages(faster_yolo.fasternet_stages(), faster_yolo.WIDTHS)
    return Backbone(recipe, strides, download)


def _options(net: Net) -> dict[str, Any]:
    """The settings that this model takes, of those that views of any shape need."""
    if not timm.is_model(net.backbone):
        raise InputError(f"timm has no model called '{net.backbone}'.")
    # TensorFlow's padding depends on the input's size, which stalls the ONNX exporter.
    options: dict[str, Any] = {"pad_type": ""} if net.backbone.startswith("tf_") else {}
    for wanted in (
        {"drop_path_rate": net.drop_path},
        {"dynamic_img_size": True, "dynamic_img_pad": True},
        {"strict_img_size": False, "always_partition": True},
    ):
        try:
            # Some models swallow settings that they don't know, and others refuse them.
            _create(net, options | wanted)
        except TypeError:
            continue
        except RuntimeError as error:
            raise InputError(f"{net.backbone} can't be a backbone: {error}") from None
        options |= wanted
    return options


def _create(net: Net, options: dict[str, Any], download: bool = False) -> Any:
    return timm.create_model(net.backbone, download, features_only=True, **options)


def _nearest(reductions: list[int], stride: int) -> int:
    """The index of the deepest features whose reduction is closest to `stride`."""
    gaps = [max(reduction / stride, stride / reduction) for reduction in reductions]
    return len(gaps) - 1 - gaps[::-1].index(min(gaps))
