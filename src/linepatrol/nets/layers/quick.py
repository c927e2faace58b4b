"""Layers that stay in 8 bits once a graph is rounded, in place of those that can't."""

from timm.layers import GELU
from torch import Tensor, nn

from linepatrol.inference.views import GREY

MEAN, STD = GREY / 255, 0.25
"""The same for all channels, so that rounding the input to 8 bits loses nothing."""


class ConvStem(nn.Module):
    """Overlapping convolutions from a view (B, 3, H, W) to features (B, `width`, H / 8, W / 8).

    It stands in for ConvNeXt's patches and first stage, which are a third of its time.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.patches = nn.Sequential(nn.Conv2d(3, 48, 6, 4, 1), nn.ReLU())
        self.fine = nn.Sequential(nn.Conv2d(48, 48, 3, 1, 1), nn.ReLU())
        self.shrink = nn.Sequential(nn.Conv2d(48, 96, 4, 2, 1), nn.ReLU())
        self.coarse = nn.Sequential(nn.Conv2d(96, 96, 3, 1, 1), nn.ReLU(), nn.Conv2d(96, 96, 1))
        self.out = nn.Sequential(nn.ReLU(), nn.Conv2d(96, width, 1))

    def forward(self, images: Tensor) -> Tensor:
        shrunk = self.shrink(self.fine(self.patches(images)))
        features: Tensor = self.out(shrunk + self.coarse(shrunk))
        return features


def use_conv_stem(convnext: nn.Module) -> None:
    """Change a timm ConvNeXt that was made with `features_only`."""
    stem = ConvStem(convnext.get_parameter("stages_1.downsample.1.bias").numel())
    convnext.set_submodule("stem_0", stem)
    for name in ("stem_1", "stages_0", "stages_1.downsample"):
        convnext.set_submodule(name, nn.Identity())


def use_hardswish(net: nn.Module) -> None:
    """In place of every GELU and SiLU."""
    for name, layer in list(net.named_modules()):
        if isinstance(layer, GELU | nn.GELU | nn.SiLU):
            net.set_submodule(name, nn.Hardswish())
