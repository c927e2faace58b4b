"""What training and export need of every detector's network."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from linepatrol.inference.network import Array, Runner
from linepatrol.inference.views import STRIDE
from linepatrol.model.assembly import OwnArchitecture
from linepatrol.nets.targets import Targets


class Graph(nn.Module):
    """A method of a network that ships as an ONNX graph."""

    def __init__(self, net: nn.Module, method: Callable[..., tuple[Tensor, ...]]) -> None:
        super().__init__()
        self.net, self.method = net, method.__name__

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs: tuple[Tensor, ...] = getattr(self.net, self.method)(*inputs)
        return outputs

    @torch.no_grad()
    def run(self, *inputs: NDArray[Any]) -> list[Array]:
        """What `inference.engine.Engine` gives for the exported graph."""
        device = next(self.parameters()).device
        return [x.cpu().numpy() for x in self(*(torch.from_numpy(x).to(device) for x in inputs))]


@dataclass(frozen=True)
class Export:
    """A graph with an example of each input, the axes of those that vary, and its outputs."""

    graph: Graph
    examples: Mapping[str, Tensor]
    varying: Mapping[str, dict[int, Any]]
    outputs: tuple[str, ...]

    @classmethod
    def of_view(cls, graph: Graph, *outputs: str) -> "Export":
        """For a graph that takes one 8-bit view of any size in whole strides."""
        rows, columns = (torch.export.Dim(name, min=1, max=128) for name in ("rows", "columns"))
        pixels = torch.zeros(1, 7 * STRIDE, 10 * STRIDE, 3, dtype=torch.uint8)
        varying = {1: STRIDE * rows, 2: STRIDE * columns}
        return cls(graph, {"pixels": pixels}, {"pixels": varying}, outputs)

    @classmethod
    def of_boxes(cls, graph: Graph, width: int, **more: Tensor) -> "Export":
        """For a graph that takes a view's features, its size and any number of boxes."""
        examples = {
            "features": torch.zeros(1, width, 113, 82),
            "size": torch.tensor([320.0, 224]),
            "regions": torch.tensor([0.0, 0, 9, 9]).repeat(1, 11, 1),
        }
        any_size = torch.export.Dim.DYNAMIC
        varying = {"features": {2: any_size, 3: any_size}, "regions": {1: any_size}}
        return cls(graph, examples | more, varying, ("boxes", "scores"))


class DetectorNet(nn.Module, ABC):
    """Takes RGB in [0, 1], shaped (B, 3, H, W) with sides a multiple of 32.

    Its backbone is the attribute `backbone`, which gives a list of feature maps.
    """

    terms: tuple[str, ...]
    """The names of the loss terms."""
    architecture: OwnArchitecture
    """How inference joins the graphs."""
    neck_name = "pyramid"
    """The attribute that turns the backbone's maps into those that boxes are read from."""
    background = False
    """Whether the class outputs start with one for the background."""
    frozen_statistics = False
    """Whether batch norm keeps to its stored statistics in training too."""

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self.modules():
            if self.frozen_statistics and isinstance(layer, nn.BatchNorm2d):
                layer.eval()
        return self

    @abstractmethod
    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        """The terms. Their sum times the batch size is minimised."""

    def attack_loss(self, images: Tensor, targets: Targets, plain: bool) -> Tensor:
        """The loss as one number. With `plain`, no part of it gives up on the worst boxes."""
        return self.loss(images, targets).sum()

    @abstractmethod
    def candidates(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """One view's boxes (N, classes or 1, 4) and logits (N, classes), before suppression."""

    def presence(self, image: Tensor, labelled: Tensor) -> Tensor:
        """The cross-entropy against "all is background", in the classes `labelled` (1, classes)."""
        return (nn.functional.softplus(self.candidates(image)[1]) * labelled).sum()

    @abstractmethod
    def exports(self) -> dict[str, Export]:
        """The graphs that ship, by role."""

    def runners(self) -> dict[str, Runner]:
        """The same graphs, run in torch."""
        return {role: export.graph.run for role, export in self.exports().items()}

    @abstractmethod
    def class_outputs(self) -> list[str]:
        """The names of the parameters that have an equal run of rows for each class."""


def as_images(pixels: Tensor) -> Tensor:
    """8-bit (B, H, W, 3) as a network's input, which is then channels-last in memory."""
    return pixels.permute(0, 3, 1, 2).float() / 255


def full_precision(x: Tensor) -> torch.autocast:
    """A context for box arithmetic, which 16 bits would spoil."""
    return torch.autocast(x.device.type, enabled=False)
