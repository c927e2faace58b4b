"""Saving a network's weights in a model folder, and starting from them."""

from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from linepatrol.core.errors import InputError
from linepatrol.model.card import WEIGHTS_FILE, read_card
from linepatrol.nets.base import DetectorNet

MAPS = ("maps.", "traits.")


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


def load_weights(net: DetectorNet, names: Sequence[str], folder: Path) -> None:
    """Start `net`, whose classes are `names`, from a model. A class new to it starts fresh."""
    path, known = folder / WEIGHTS_FILE, read_card(folder).roles
    try:
        weights = load(path.read_bytes())
    except (OSError, SafetensorError) as error:
        raise InputError(f"{folder} has no usable weights to train on from: {error}") from None
    # A box loss's running mean belongs to the run, not to the network.
    fresh = net.state_dict()
    weights = {key: value for key, value in weights.items() if not key.startswith("box_loss.")}
    weights |= {key: value for key, value in fresh.items() if key.startswith("box_loss.")}
    # Only some networks map strings, and either kind may start from the other.
    weights = {key: x for key, x in weights.items() if key in fresh or not key.startswith(MAPS)}
    weights = {key: x for key, x in fresh.items() if key.startswith(MAPS)} | weights
    ours, theirs = ([None] * net.background + list(listed) for listed in (names, known.names))
    try:
        for key in net.class_outputs():
            old = weights[key].unflatten(0, (len(theirs), -1))
            weights[key] = fresh[key].clone()
            for rows, name in zip(weights[key].unflatten(0, (len(ours), -1)), ours, strict=True):
                if (same := name and known.resolve(name)) or name is None:
                    rows.copy_(old[theirs.index(same)])
        net.load_state_dict(weights)
    except (KeyError, RuntimeError):
        raise InputError(
            f"The weights in {folder} don't fit the recipe's network. Leave out `recipe=`, or give"
            " it that model's [net] settings."
        ) from None
