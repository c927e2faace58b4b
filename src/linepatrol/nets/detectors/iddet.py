"""IDDet: a decoder that turns noisy boxes into detections. `inference.diffusion` has its sampler.

From "Insulator Defect Detection via a Residual Denoising Diffusion Mechanism".
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from linepatrol.core.boxes import Floats, Size
from linepatrol.inference import diffusion
from linepatrol.inference.network import Array
from linepatrol.model.architecture import Diffusion
from linepatrol.nets.base import DetectorNet, Export, Graph, as_images, full_precision
from linepatrol.nets.layers import pyramid
from linepatrol.nets.layers.backbone import Backbone
from linepatrol.nets.layers.iddet_stage import Stage
from linepatrol.nets.losses.set_loss import set_loss
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Recipe

DRAWS = 20


class IDDet(DetectorNet):
    terms = ("class", "l1", "giou")

    def __init__(self, recipe: Recipe, classes: int, download: bool = False) -> None:
        super().__init__()
        self.width = width = recipe.net.width
        self.gains, self.sampling = recipe.loss, recipe.sampling
        self.architecture = Diffusion(sampling=recipe.sampling)
        self.backbone = Backbone(recipe, pyramid.STRIDES, download)
        self.pyramid = pyramid.Pyramid(self.backbone.widths, width)
        self.timing = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, 4 * width)
        )
        self.stages = nn.ModuleList(
            Stage(width, classes, recipe.decoder) for _ in range(recipe.decoder.stages)
        )

    def forward(self, images: Tensor) -> Tensor:
        return pyramid.stack(self.pyramid(self.backbone(images)))

    def denoise(
        self, features: Tensor, size: Tensor, boxes: Tensor, time: Tensor
    ) -> list[tuple[Tensor, Tensor]]:
        """Each stage's boxes (B, N, 4) and logits, from noisy `boxes` at `time` (B,)."""
        half, device = self.width // 2, boxes.device
        rates = torch.exp(torch.arange(half, device=device) * (-math.log(10_000) / (half - 1)))
        angles = time[:, None] * rates
        embedded = self.timing(torch.cat([angles.sin(), angles.cos()], 1))
        views = torch.arange(len(boxes), device=device)[:, None].expand(boxes.shape[:2]).flatten()
        vectors, results = None, []
        for stage in self.stages:
            boxes = within(boxes.detach(), size)
            pooled = pyramid.pool(features, size, boxes.flatten(0, 1), views)
            if vectors is None:
                vectors = pooled.mean(1).view(len(boxes), -1, self.width)
            vectors, boxes, logits = stage(vectors, pooled, boxes, embedded)
            results.append((boxes, logits))
        return results

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        times = torch.randint(1, diffusion.T + 1, (len(images),))
        return self._loss_at(times, self(images), images, targets)

    def attack_loss(self, images: Tensor, targets: Targets, plain: bool) -> Tensor:
        """The mean over draws of the noise that sampling starts from (EOT)."""
        features, times = self(images), torch.full((len(images),), diffusion.T)
        leaf, value = features.detach().requires_grad_(), features.new_zeros(())
        gradient = torch.zeros_like(leaf)
        for _ in range(DRAWS):  # one at a time, or they would not fit in memory
            loss = self._loss_at(times, leaf, images, targets).sum() / DRAWS
            gradient += torch.autograd.grad(loss, leaf)[0]
            value += loss.detach()
        total: Tensor = value + ((features - features.detach()) * gradient).sum()
        return total

    def candidates(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """From the seeded noise that the detector itself uses."""
        features, size, steps = self(image), pyramid.size_of(image), []

        def predict(noisy: Floats, time: int) -> tuple[Array, Array]:
            start = torch.from_numpy(noisy[None]).to(size)
            boxes, logits = self.denoise(features, size, start, size.new_tensor([time]))[-1]
            steps.append((boxes := within(boxes[0], size), logits[0]))
            return boxes.numpy(force=True), logits[0].sigmoid().numpy(force=True)

        diffusion.sample(predict, (image.shape[3], image.shape[2]), self.sampling)
        boxes, logits = (torch.cat(part) for part in zip(*steps, strict=True))
        return boxes[:, None], logits

    def _loss_at(self, times: Tensor, features: Tensor, images: Tensor, targets: Targets) -> Tensor:
        size, view = pyramid.size_of(images), (images.shape[3], images.shape[2])
        labels = zip(targets.boxes.cpu(), targets.labels.cpu(), times.tolist(), strict=True)
        noisy = [self._noisy(boxes[real >= 0].numpy(), view, time) for boxes, real, time in labels]
        start = torch.from_numpy(np.stack(noisy)).to(size)
        stages = self.denoise(features, size, start, times.to(size))
        with full_precision(images):
            return torch.stack(
                [set_loss(*stage, targets, size, self.gains) for stage in stages]
            ).sum(0)

    def _noisy(self, true: Floats, size: Size, time: int) -> Floats:
        """The true boxes, padded with random ones that are never targets, diffused to `time`."""
        count, scale = self.sampling.boxes, self.sampling.scale
        padding, noise = torch.randn(2, count, 4).numpy()
        state = scale * padding / 3  # in shares of the view: mean 0.5, deviation 1/6
        chosen = true[torch.randperm(len(true)).numpy()[:count]]
        state[: len(chosen)] = diffusion.to_state(chosen, size, scale)
        state = diffusion.diffuse(state, noise, time, self.sampling.schedule)
        return diffusion.to_boxes(state, size, scale)

    def encode(self, pixels: Tensor) -> tuple[Tensor]:
        return (self(as_images(pixels)),)

    def decode(
        self, features: Tensor, size: Tensor, noisy: Tensor, time: Tensor
    ) -> tuple[Tensor, Tensor]:
        boxes, logits = self.denoise(features, size, noisy, time)[-1]
        return within(boxes, size), logits.sigmoid()

    def exports(self) -> dict[str, Export]:
        decoder = Export.of_boxes(Graph(self, self.decode), self.width, time=torch.ones(1))
        return {"encoder": Export.of_view(Graph(self, self.encode), "features"), "decoder": decoder}

    def class_outputs(self) -> list[str]:
        last = (f"stages.{i}.to_classes" for i in range(len(self.stages)))
        return [f"{layer}.{kind}" for layer in last for kind in ("weight", "bias")]


def within(boxes: Tensor, size: Tensor) -> Tensor:
    """The part of each box that lies in the view, at least a pixel each way."""
    low = torch.minimum(boxes[..., :2].clamp(min=0), size - 1)
    return torch.cat([low, torch.maximum(torch.minimum(boxes[..., 2:], size), low + 1)], -1)
