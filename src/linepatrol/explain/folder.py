"""Writing explanations into a folder: pictures, clouds, a JSON summary and one page."""

import base64
import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from matplotlib import colormaps

from linepatrol.explain.clouds import HEIGHT, VIRIDIS, Cloud
from linepatrol.explain.explain import Explained, Scene
from linepatrol.explain.maps import METHODS, HeatMap
from linepatrol.explain.measures import SHARES
from linepatrol.pages.plots import line_plot
from linepatrol.pages.render import FOUND, Picture, write_page
from linepatrol.photos.pictures import close_up, marked, overview

SUMMARY, PAGE = "explanation.json", "explanation.html"
PICTURE = 480
OPACITY = 0.7


def write_explanation(
    folder: Path, scenes: Sequence[Scene], explained: Sequence[Explained], facts: dict[str, Any]
) -> dict[str, Any]:
    """Files are named by the time, so those of an earlier run stay. Gives the summary."""
    stamp, rows, shown = f"{datetime.now():%Y%m%d-%H%M%S}", [], []
    for number, one in enumerate(explained, 1):
        ((box, score, label),) = one.target
        stem = "_".join([stamp, str(number), re.sub(r"[^\w-]+", "-", label)[:40]])
        maps, pictures = [], []
        for method, some in one.maps.items():
            for scene, heat_map in zip(scenes, some, strict=True):
                name = f"{stem}_{method}{f'_{scene.name}' * (len(scenes) > 1)}.jpg"
                (folder / name).write_bytes(content := _overlay(heat_map))
                pictures.append(Picture(content, "image/jpeg", f"{method}, {scene.name}"))
                maps.append({"method": method, "file": name} | _measured(scene, one, heat_map))
        rows.append(
            {
                "label": label,
                "score": round(score, 5),
                "box": [round(edge, 2) for edge in box],
                "maps": maps,
                "stride": one.cloud.stride,
                "clouds": {kind: _saved(one.cloud, kind, folder, stem) for kind in one.cloud.kept},
            }
        )
        close = close_up(scenes[0].photo, box, [(box, FOUND)])
        shown.append(
            {
                "close_up": Picture(close, "image/jpeg", label),
                "maps": pictures,
                "curves": _curves(one),
                "cloud": _packed(one.cloud),
            }
        )
    summary = facts | {"deleted_shares": SHARES, "detections": rows}
    (folder / SUMMARY).write_text(json.dumps(summary, indent=1), "utf-8")
    write_page(
        folder / PAGE,
        "explanation.html",
        summary=summary,
        scenes=[(scene.name, scene.mapper.model.card.name, *_overview(scene)) for scene in scenes],
        shown=shown,
        about=METHODS,
        viridis=VIRIDIS.tolist(),
        height=HEIGHT,
    )
    return summary


def _measured(scene: Scene, one: Explained, heat_map: HeatMap) -> dict[str, Any]:
    (score, reported), measures = scene.verdict(one.target), heat_map.measures
    own, random = measures.areas or (None, None)
    verdict = {"scene": scene.name, "score": round(score, 5), "reported": reported}
    areas = {"deletion_area": own, "random_deletion_area": random}
    return verdict | {"blank": not heat_map.heat.any()} | asdict(measures) | areas


def _saved(cloud: Cloud, kind: str, folder: Path, stem: str) -> dict[str, Any]:
    npy, ply = (f"{stem}_{kind}.{ending}" for ending in ("npy", "ply"))
    cloud.save(kind, folder / npy, folder / ply)
    kept = int(cloud.kept[kind].sum())
    return {"points": kept, "removed": 1 - kept / len(cloud.points), "npy": npy, "ply": ply}


def _overlay(heat_map: HeatMap) -> bytes:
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


def _overview(scene: Scene) -> tuple[Picture, int]:
    said = scene.found.above(scene.mapper.model.card.thresholds)
    content = overview(scene.photo, [(box, FOUND) for box, _, _ in said])
    return Picture(content, "image/jpeg", scene.name), len(said)


def _curves(one: Explained) -> Picture:
    lines = {}
    for method, (clean, *_) in one.maps.items():
        lines[method] = (SHARES, clean.measures.deletion)
        lines[f"random, for {method}"] = (SHARES, clean.measures.random_deletion)
    return line_plot("Score as the hottest pixels are hidden", "share hidden", lines, sparse=True)


def _packed(cloud: Cloud) -> dict[str, Any]:
    """For the page's script: a byte a point."""
    layers = {"grey": cloud.grey, **cloud.kept}
    texts = {name: base64.b64encode(layer.tobytes()).decode() for name, layer in layers.items()}
    return texts | {"columns": cloud.grey.shape[1]}
