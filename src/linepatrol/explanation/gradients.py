"""Heat maps from inside a network. They need torch."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from linepatrol.core.boxes import iou
from linepatrol.explanation.probes import Heat, Probe
from linepatrol.model.loading import Model
from linepatrol.nets.base import DetectorNet, as_images
from linepatrol.nets.trained import load_net

MATCH = 0.5


class Insight:
    """A network in evaluation mode, and the names of its classes."""

    def __init__(self, net: DetectorNet, names: list[str]) -> None:
        self.net, self.names = net, names

    @classmethod
    def of(cls, model: Model) -> "Insight":
        return cls(load_net(model), model.classes.names)

    def grad_cam(self, probe: Probe) -> Heat:
        """Selvaraju et al. (2017), at the backbone's last layer, as Faster-YOLOv12n's paper has."""
        last, gradient = self._traced(probe, self.net.get_submodule("backbone"))[-1]
        return _heat([(gradient.mean((1, 2), keepdim=True) * last).sum(0).relu()], probe)

    def detection_cam(self, probe: Probe) -> Heat:
        """Without Grad-CAM's average, which forgets which object was meant.

        Only the level of the neck that made the detection has a gradient.
        """
        levels = self._traced(probe, self.net.get_submodule(self.net.neck_name))
        return _heat([(gradient * level).relu().sum(0) for level, gradient in levels], probe)

    def eigen_cam(self, probe: Probe) -> Heat:
        """Muhammad and Yeasin (2020). The sign is arbitrary, so the stronger end counts as hot."""
        last, _ = self._traced(probe, self.net.get_submodule("backbone"))[-1]
        cells = last.flatten(1).T
        first = torch.linalg.svd(cells - cells.mean(0), full_matrices=False).U[:, 0]
        upright = first * first[first.abs().argmax()].sign()
        return _heat([upright.view(last.shape[1:]).relu()], probe)

    def _traced(self, probe: Probe, layer: nn.Module) -> list[tuple[Tensor, Tensor]]:
        """Each map (C, h, w) that `layer` gives, and the gradient on it of the target's logit."""
        maps: list[Tensor] = []

        def keep(_: nn.Module, __: object, given: list[Tensor]) -> list[Tensor]:
            maps.extend(level.detach().requires_grad_() for level in given)
            return list(maps)

        pixels = torch.from_numpy(probe.pixels[None]).to(next(self.net.parameters()).device)
        with layer.register_forward_hook(keep):
            boxes, logits = self.net.candidates(as_images(pixels))
        column = self.names.index(probe.target.labels[0])
        own = boxes.expand(-1, len(self.names), -1)[:, column].numpy(force=True)
        overlap = iou(own.astype(np.float64), probe.target.boxes)[:, 0]
        matching = torch.from_numpy(overlap >= min(MATCH, overlap.max())).to(logits.device)
        gradients = torch.autograd.grad(
            logits[matching, column].max(), maps, materialize_grads=True
        )
        return [(level[0].detach(), slope[0]) for level, slope in zip(maps, gradients, strict=True)]


def _heat(maps: list[Tensor], probe: Probe) -> Heat:
    size = probe.pixels.shape[:2]
    full = [functional.interpolate(map[None, None], size, mode="bilinear") for map in maps]
    return torch.cat(full).sum(0)[0].numpy(force=True)[probe.window]
