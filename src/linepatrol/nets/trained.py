"""The torch network of a finished model, for whatever needs its gradients."""

from collections.abc import Sequence

from linepatrol.core.settings import validated
from linepatrol.model.architecture import Diffusion
from linepatrol.model.loading import Model
from linepatrol.nets.base import DetectorNet
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.nets.weights import load_weights
from linepatrol.recipes.schema import Recipe


def load_net(model: Model, names: Sequence[str] = ()) -> DetectorNet:
    """Frozen and in evaluation mode, on a GPU if there is one. An ACR refiner is not part of it.

    With `names`, it scores those of its classes, in that order.
    """
    card, names = model.card, names or model.classes.names
    stored = {key: value for key, value in card.recipe.items() if key != "acr"}
    if isinstance(card.architecture, Diffusion):
        stored["sampling"] = card.architecture.sampling  # users may have edited it since training
    net = build_net(validated(Recipe, stored, card.name), len(names))
    load_weights(net, names, model.folder)
    return choose_hardware().place(net).eval().requires_grad_(False)
