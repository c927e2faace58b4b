"""Any timm model as a source of features at strides 8, 16 and 32."""

import timm
import torch
from torch import Tensor, nn

from linepatrol.nets.head import STRIDES
from linepatrol.recipes.schema import Net


class Backbone(nn.Module):
    """Takes RGB in [0, 1], shaped (B, 3, H, W), and normalises it as the pretraining did."""

    mean: Tensor
    std: Tensor

    def __init__(self, net: Net, download: bool) -> None:
        super().__init__()
        self.model = timm.create_model(
            net.backbone, pretrained=download, features_only=True, drop_path_rate=net.drop_path, out_indices=(1, 2, 3)
        )
        self.widths = self.model.feature_info.channels()
        for name in ("mean", "std"):
            self.register_buffer(name, torch.tensor(self.model.pretrained_cfg[name]).view(3, 1, 1))
        for name, parameter in self.model.named_parameters():
            parameter.requires_grad_(not name.startswith(net.frozen))

    def forward(self, images: Tensor) -> list[Tensor]:
        return self.model((images - self.mean) / self.std)
