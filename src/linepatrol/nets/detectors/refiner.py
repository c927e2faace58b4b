"""ACR's network. `inference.refining` says how it is used."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from linepatrol.inference.refining import MAX_OFFSET
from linepatrol.nets.base import Export, Graph, as_images


class Refiner(nn.Module):
    """Maps 8-bit crops (N, S, S, 3) and their boxes' corners (N, 4) to offsets (N, 4).

    Corners and offsets are in shares of the crop. Untrained, it moves nothing.
    """

    def __init__(self, channel_gate: bool) -> None:
        super().__init__()
        self.features = nn.Sequential()
        for inputs, width in pairwise((3, 16, 32, 64, 128)):
            conv = nn.Conv2d(inputs, width, 3, 2, 1, bias=False)
            self.features.extend([conv, nn.BatchNorm2d(width), nn.ReLU()])
        self.channels = None
        if channel_gate:
            squeeze, excite = nn.Linear(128, 8, bias=False), nn.Linear(8, 128, bias=False)
            self.channels = nn.Sequential(squeeze, nn.ReLU(), excite, nn.Sigmoid())
        self.places = nn.Sequential(nn.Conv2d(2, 1, 7, padding=3, bias=False), nn.Sigmoid())
        self.corners = nn.Sequential(nn.Linear(4, 16), nn.ReLU())
        self.offsets = nn.Sequential(nn.Linear(144, 64), nn.ReLU(), nn.Linear(64, 4), nn.Tanh())
        for parameter in self.offsets[2].parameters():
            nn.init.zeros_(parameter)

    def forward(self, crops: Tensor, corners: Tensor) -> tuple[Tensor]:
        x = self.features(as_images(crops))
        if self.channels:
            x = x * self.channels(x.mean((2, 3)))[..., None, None]
        x = x * self.places(torch.stack([x.mean(1), x.amax(1)], 1))
        return (MAX_OFFSET * self.offsets(torch.cat([x.mean((2, 3)), self.corners(corners)], 1)),)

    def export(self, side: int) -> Export:
        crops = torch.zeros(3, side, side, 3, dtype=torch.uint8)
        examples, count = {"pixels": crops, "corners": torch.zeros(3, 4)}, torch.export.Dim("crops")
        varying = {name: {0: count} for name in examples}
        return Export(Graph(self, self.forward), examples, varying, ("offsets",))
