"""Frozen DINOv2-S with registers (Oquab and others, 2023; Darcet and others, 2023)."""

import os
from pathlib import Path
from typing import Any

import timm
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file

from linepatrol.core.boxes import Pixels
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.inference.patches import BACKBONE, Vectors
from linepatrol.nets.base import as_images
from linepatrol.nets.hardware import choose_hardware

REPOSITORY, FILE = f"timm/{BACKBONE}", "model.safetensors"
VARIABLE = "LINEPATROL_BACKBONE"


class PatchNet:
    """Maps a view (height, width, 3) to its patch tokens (rows, columns, channels)."""

    def __init__(self, weights: Path) -> None:
        self.hardware = choose_hardware()
        net: Any = timm.create_model(BACKBONE, pretrained=False, dynamic_img_size=True)
        try:
            net.load_state_dict(load_file(weights))
        except (OSError, RuntimeError, SafetensorError):
            raise InputError(f"{weights} is damaged, or is not {REPOSITORY}.") from None
        self.net = net.to(self.hardware.device).eval()
        self.mean, self.std = (
            torch.tensor(net.pretrained_cfg[key]).view(3, 1, 1) for key in ("mean", "std")
        )

    def __call__(self, view: Pixels) -> Vectors:
        images = (as_images(torch.from_numpy(view)[None]) - self.mean) / self.std
        with torch.no_grad(), self.hardware.precision():
            tokens = self.net.forward_features(images.to(self.hardware.device))
        grid = self.net.patch_embed.dynamic_feat_size(view.shape[:2])
        patches = tokens[0, self.net.num_prefix_tokens :].reshape(*grid, -1)
        vectors: Vectors = patches.float().cpu().numpy()
        return vectors


def find_weights(folder: Path | None, download: bool) -> Path:
    """In `folder`, or the variable's, or the Hugging Face cache. Only `download` uses a network."""
    if given := folder or os.environ.get(VARIABLE):
        if not (path := Path(given, FILE)).is_file():
            raise InputError(f"{given} has no {FILE}. It is the file of {REPOSITORY}.")
        return path
    if isinstance(cached := try_to_load_from_cache(REPOSITORY, FILE), str):
        return Path(cached)
    if not download:
        raise InputError(
            "A search needs the DINOv2 network, which is not on this computer. `download=True`"
            f" gets it, once (88 MB). Without a network, set {VARIABLE} to a folder that has it."
        )
    try:
        return Path(hf_hub_download(REPOSITORY, FILE))
    except Exception as error:  # the hub and its HTTP client each raise their own
        raise LinepatrolError(f"Could not download {REPOSITORY}: {error}") from error
