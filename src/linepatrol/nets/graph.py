"""A network as it ships: 8-bit views in, boxes and scores out."""

import torch
from torch import Tensor, nn

from linepatrol.boxes import Pixels
from linepatrol.nets.one_stage import OneStage, as_images
from linepatrol.runtime.network import Outputs


class Graph(nn.Module):
    """Maps pixels (B, H, W, 3) to boxes (B, A, 4) and scores (B, A, classes)."""

    def __init__(self, net: OneStage) -> None:
        super().__init__()
        self.net = net

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        prediction = self.net(as_images(pixels))
        return prediction.boxes(), prediction.class_logits.sigmoid()

    @torch.no_grad()
    def run(self, view: Pixels) -> Outputs:
        """What `runtime.engine.Engine` gives for the exported graph."""
        boxes, scores = self(torch.from_numpy(view)[None].to(next(self.parameters()).device))
        return boxes[0].cpu().numpy(), scores[0].cpu().numpy()
