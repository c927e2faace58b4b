"""Writing explanations into a folder: pictures, clouds, a JSON summary and one page."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from linepatrol.explanation.clouds import VIRIDIS, Cloud
from linepatrol.explanation.drawing import overlay, packed
from linepatrol.explanation.explain import Explained, Scene
from linepatrol.explanation.maps import METHODS, HeatMap
from linepatrol.explanation.measures import SHARES
from linepatrol.explanation.results import Explanation
from linepatrol.pages.plots import line_plot
from linepatrol.pages.render import FOUND, Picture, write_page
from linepatrol.photos.pictures import close_up, overview

SUMMARY, PAGE = "explanation.json", "explanation.html"


def write_explanation(
    folder: Path, scenes: Sequence[Scene], explained: Sequence[Explained], facts: Explanation
) -> Explanation:
    """Files are named by the time, so those of an earlier run stay. Gives `facts`, filled in."""
    stamp, rows, shown = f"{datetime.now():%Y%m%d-%H%M%S}", [], []
    for number, item in enumerate(explained, 1):
        ((box, score, label),) = item.target
        stem = "_".join([stamp, str(number), re.sub(r"[^\w-]+", "-", label)[:40]])
        maps, pictures = [], []
        for method, heat_maps in item.maps.items():
            for scene, heat_map in zip(scenes, heat_maps, strict=True):
                name = f"{stem}_{method}{f'_{scene.name}' * (len(scenes) > 1)}.jpg"
                (folder / name).write_bytes(content := overlay(heat_map))
                pictures.append(Picture(content, "image/jpeg", f"{method}, {scene.name}"))
                maps.append({"method": method, "file": name} | _measured(scene, item, heat_map))
        rows.append(
            {
                "label": label,
                "score": round(score, 5),
                "box": [round(edge, 2) for edge in box],
                "maps": maps,
                "stride": item.cloud.stride,
                "clouds": {
                    kind: _saved(item.cloud, kind, folder, stem) for kind in item.cloud.kept
                },
            }
        )
        close = close_up(scenes[0].photo, box, [(box, FOUND)])
        shown.append(
            {
                "close_up": Picture(close, "image/jpeg", label),
                "maps": pictures,
                "curves": _curves(item),
                "cloud": packed(item.cloud),
            }
        )
    explanation = Explanation.model_validate(facts.model_dump() | {"detections": rows})
    summary = explanation.model_dump(mode="json")
    (folder / SUMMARY).write_text(json.dumps(summary, indent=1), "utf-8")
    write_page(
        folder / PAGE,
        "explanation.html",
        summary=summary,
        scenes=[(scene.name, scene.mapper.model.card.name, *_overview(scene)) for scene in scenes],
        shown=shown,
        about=METHODS,
        viridis=VIRIDIS.tolist(),
    )
    return explanation


def _measured(scene: Scene, explained: Explained, heat_map: HeatMap) -> dict[str, Any]:
    (score, reported), measures = (
        scene.verdict(explained.target, scene.detections),
        heat_map.measures,
    )
    own, random = measures.areas or (None, None)
    verdict = {"scene": scene.name, "score": round(score, 5), "reported": reported}
    verdict["clean_score"] = round(scene.verdict(explained.target, scene.unattacked)[0], 5)
    areas = {"deletion_area": own, "random_deletion_area": random}
    return verdict | {"blank": not heat_map.heat.any()} | asdict(measures) | areas


def _saved(cloud: Cloud, kind: str, folder: Path, stem: str) -> dict[str, Any]:
    npy, ply = (f"{stem}_{kind}.{ending}" for ending in ("npy", "ply"))
    cloud.save(kind, folder / npy, folder / ply)
    kept = int(cloud.kept[kind].sum())
    return {"points": kept, "removed": 1 - kept / len(cloud.points), "npy": npy, "ply": ply}


def _overview(scene: Scene) -> tuple[Picture, int]:
    said = scene.detections.above(scene.mapper.model.card.thresholds)
    content = overview(scene.photo, [(box, FOUND) for box, _, _ in said])
    return Picture(content, "image/jpeg", scene.name), len(said)


def _curves(explained: Explained) -> Picture:
    lines = {}
    for method, (clean, *_) in explained.maps.items():
        lines[method] = (SHARES, clean.measures.deletion)
        lines[f"random, for {method}"] = (SHARES, clean.measures.random_deletion)
    return line_plot(
        "Raw clean score as the hottest pixels are hidden", "share hidden", lines, sparse=True
    )
