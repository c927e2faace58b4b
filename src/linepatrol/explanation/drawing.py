"""Heat maps and clouds in the forms that pages show."""

import base64
from typing import Any

import cv2
import numpy as np
from matplotlib import colormaps

from linepatrol.explanation.clouds import HEIGHT, Cloud
from linepatrol.explanation.maps import HeatMap
from linepatrol.pages.render import FOUND
from linepatrol.photos.pictures import marked

PICTURE = 480
OPACITY = 0.7


def overlay(heat_map: HeatMap) -> bytes:
    """The window in grey, under the heat in colour."""
    probe, scale = heat_map.probe, PICTURE / max(heat_map.heat.shape)
    size = [max(1, round(side * scale)) for side in heat_map.heat.shape[::-1]]
    grey = cv2.cvtColor(probe.shown, cv2.COLOR_RGB2GRAY)
    under = cv2.resize(grey, size, interpolation=cv2.INTER_CUBIC)[..., None]
    heat = cv2.resize(heat_map.heat / (heat_map.heat.max() or 1), size).clip(0, 1)
    cover = OPACITY * np.sqrt(heat)[..., None]
    mixed = (
        under * (1 - cover) + colormaps["inferno"](0.15 + 0.8 * heat, bytes=True)[..., :3] * cover
    )
    return marked(mixed.astype(np.uint8), [(tuple(probe.box * scale), FOUND)])


def packed(cloud: Cloud) -> dict[str, Any]:
    """For the page's script: a byte a point."""
    layers = {"grey": cloud.grey, **cloud.kept}
    texts = {name: base64.b64encode(layer.tobytes()).decode() for name, layer in layers.items()}
    return texts | {"columns": cloud.grey.shape[1], "white": HEIGHT}
