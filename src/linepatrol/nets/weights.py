"""Saving a network's weights in a model folder, and starting from them."""

from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from linepatrol.errors import InputError
from linepatrol.nets.one_stage import OneStage
from linepatrol.runtime.card import WEIGHTS_FILE, read_card


def compact(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Kernels and matrices in half precision, which halves the file. Statistics stay exact."""
    return {
        name: (value.half() if name.endswith("weight") and value.ndim > 1 else value)
        .cpu()
        .contiguous()
        for name, value in weights.items()
    }


def save_weights(weights: dict[str, Tensor], folder: Path) -> None:
    (folder / WEIGHTS_FILE).write_bytes(save(weights))


def load_weights(net: OneStage, names: Sequence[str], folder: Path) -> None:
    """Start `net`, whose classes are `names`, from a model. A class new to it starts fresh."""
    path, known = folder / WEIGHTS_FILE, read_card(folder).roles
    try:
        weights = load(path.read_bytes())
    except (OSError, SafetensorError) as error:
        raise InputError(f"{folder} has no usable weights to train on from: {error}") from None
    fresh = net.state_dict()
    try:
        for key in net.class_outputs():
            old, weights[key] = weights[key], fresh[key].clone()
            for row, name in enumerate(names):
                if same := known.resolve(name):
                    weights[key][row] = old[known.names.index(same)]
        net.load_state_dict(weights)
    except (KeyError, RuntimeError):
        raise InputError(
            f"The weights in {folder} don't fit the recipe's network. Leave out --recipe, or give"
            " it that model's backbone and width."
        ) from None
