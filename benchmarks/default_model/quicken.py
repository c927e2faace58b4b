"""Give a model the layers that stay in 8 bits: a conv stem, and hardswish for GELU and SiLU.

The stem learns to give what the old one gave. The result is only a start: train it on with the old
model as its teacher, as train.sh does.

    python benchmarks/default_model/quicken.py OLD NEW SET [SET ...]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from linepatrol.core.settings import validated
from linepatrol.datasets.load import load_dataset
from linepatrol.model.card import write_graph
from linepatrol.model.loading import Model
from linepatrol.nets.base import as_images
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.nets.trained import load_net
from linepatrol.nets.weights import compact, save_weights
from linepatrol.recipes.schema import Recipe
from linepatrol.training.output.export import to_onnx
from linepatrol.training.views.sampler import ViewSampler

STRETCH = 1.702
"""GELU(x) is about SiLU(STRETCH * x) / STRETCH, and hardswish is about SiLU."""
BATCHES, STEPS = 330, 4000


def examples(old: nn.Module, sampler: ViewSampler) -> list[tuple[Tensor, Tensor]]:
    """Pairs of views, with the features that enter the old backbone's second stage."""
    model, pairs = old.backbone.model, []
    front = nn.Sequential(model.stem_0, model.stem_1, model.stages_0, model.stages_1.downsample)
    for step in range(BATCHES):
        pixels = torch.from_numpy(np.stack([view.pixels for view in sampler.batch(step)]))
        with choose_hardware().precision():
            features = front((as_images(pixels) - old.backbone.mean) / old.backbone.std)
        pairs += zip(pixels.chunk(2), features.chunk(2), strict=True)
    return pairs


def fit_stem(backbone: nn.Module, pairs: list[tuple[Tensor, Tensor]]) -> None:
    """Each channel counts by its own spread. The first pairs are left out, to report on."""
    stem, started = backbone.model.stem_0, time.monotonic()
    cells = torch.cat([x.permute(0, 2, 3, 1).flatten(0, 2) for _, x in pairs[::8]]).float()
    mean, spread = (x.view(-1, 1, 1) for x in (cells.mean(0), cells.std(0)))

    def error(pixels: Tensor, wanted: Tensor) -> Tensor:
        with choose_hardware().precision():
            given = stem((as_images(pixels) - backbone.mean) / backbone.std)
        return functional.mse_loss(given.float(), (wanted - mean) / spread)

    def as_matrix(kernel: Tensor) -> Tensor:  # Muon takes only matrices; this shares the memory
        return kernel.detach().permute(0, 2, 3, 1).view(len(kernel), -1)

    layers = [layer for layer in stem.requires_grad_().modules() if isinstance(layer, nn.Conv2d)]
    matrices = [as_matrix(layer.weight) for layer in layers]
    optimisers = [
        torch.optim.Muon(matrices, 3e-3, 0.01, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam([layer.bias for layer in layers], 3e-3),
    ]
    schedules = [torch.optim.lr_scheduler.LinearLR(one, 1, 0, STEPS) for one in optimisers]
    for step, i in enumerate(np.random.default_rng(0).integers(20, len(pairs), STEPS), 1):
        stem.zero_grad()
        error(*pairs[i]).backward()
        for matrix, layer in zip(matrices, layers, strict=True):
            matrix.grad = as_matrix(layer.weight.grad)
        for each in (*optimisers, *schedules):
            each.step()
        if step % 500 == 0:
            left = np.mean([error(*pair).item() for pair in pairs[:20]])
            print(f"{time.monotonic() - started:.0f} s: {left:.1%} of the variance is left")
    with torch.no_grad():
        layers[-1].weight *= spread[..., None]
        layers[-1].bias.mul_(spread.flatten()).add_(mean.flatten())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    options = parser.parse_args()
    torch.manual_seed(0)
    model = Model(options.old)
    old, stored = load_net(model), model.card.recipe
    quick = stored["net"] | {"conv_stem": True, "hardswish": True}
    recipe = validated(Recipe, stored | {"net": quick}, model.card.name)
    net = choose_hardware().place(build_net(recipe, len(model.classes.names)))
    factors = {"fc1.weight": STRETCH, "fc1.bias": STRETCH, "fc2.weight": 1 / STRETCH}
    kept = {
        name: value * factors.get(name.partition(".mlp.")[2], 1)
        for name, value in old.state_dict().items()
        if name not in ("backbone.mean", "backbone.std")
    }
    net.load_state_dict(kept, strict=False)

    sets = [load_dataset(place).splits["train"] for place in options.sets]
    samples = [sample.in_terms_of(model.classes) for own in sets for sample in own]
    weights = np.concatenate([np.full(len(own), 1 / len(own)) for own in sets])
    fit_stem(net.backbone, examples(old, ViewSampler(samples, weights, model.classes, recipe, 0)))

    options.new.mkdir()
    save_weights(compact(net.state_dict()), options.new)
    graph = to_onnx(net.cpu().eval().exports()["detector"])
    changes = {
        "recipe": recipe.model_dump(mode="json"),
        "graphs": {"detector": write_graph(options.new, "detector", graph, model.classes.names)},
        "agreement": None,
    }
    model.card.model_copy(update=changes).write(options.new)


if __name__ == "__main__":
    main()
