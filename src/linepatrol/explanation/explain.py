"""`explain`: a heat map and a point cloud for each detection in a photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Detections, iou
from linepatrol.core.progress import OnProgress, Progress
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.explanation.clouds import Cloud, Filters
from linepatrol.explanation.maps import HeatMap, Mapper
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo
from linepatrol.robustness.bench import attacker_of
from linepatrol.robustness.budgets import noisy
from linepatrol.robustness.conditions import Condition

MATCH = 0.3
"""Models box one defect differently, so this is looser than scoring's."""


@dataclass(frozen=True, eq=False)
class Scene:
    """One column of the comparison: a model, the photo that it is shown, and all that it finds."""

    name: str
    mapper: Mapper
    photo: Photo
    detections: Detections
    unattacked: Detections

    @classmethod
    def of(cls, name: str, mapper: Mapper, photo: Photo) -> "Scene":
        detections = mapper.model.detector(photo)
        unattacked = detections if photo is mapper.clean else mapper.model.detector(mapper.clean)
        return cls(name, mapper, photo, detections, unattacked)

    def verdict(self, target: Detections, detections: Detections) -> tuple[float, bool]:
        """The score that `target` gets in `detections`, and whether that reaches the threshold."""
        model = self.mapper.model
        label = model.classes.resolve(target.labels.tolist()[0]) or ""
        same = detections.only([label])
        score = float(same.scores[iou(same.boxes, target.boxes)[:, 0] >= MATCH].max(initial=0))
        return score, score >= model.card.thresholds[label]


@dataclass(frozen=True, eq=False)
class Explained:
    """`maps` holds, for each method, one map for each scene."""

    target: Detections
    maps: dict[str, list[HeatMap]]
    cloud: Cloud


def defects_first(model: Model, detections: Detections) -> Detections:
    return detections[np.argsort(~detections.among(model.classes.defects), kind="stable")]


def attacked(
    photo: Photo, victim: Model, min_score: float | None, attack: Condition, seed: int
) -> Photo:
    """The photo has no labels, so the attack takes what the victim finds in it for the truth."""
    if not attack.needs_gradients:
        return Photo(noisy(photo.view(), attack, np.random.default_rng(seed)))
    truth = Truth(victim.detect(photo, min_score), labelled=frozenset(victim.classes.names))
    sample = Sample(Path(photo.name), photo.size, truth)
    (pixels,) = attacker_of(victim).attack(photo.view(), sample, [attack], seed)
    return Photo(pixels)


def explain(
    scenes: Sequence[Scene],
    targets: Detections,
    methods: Sequence[str],
    filters: Filters,
    on_progress: OnProgress,
) -> list[Explained]:
    """The first scene is the clean one, whose detections `targets` are."""
    each = [targets[[i]] for i in range(len(targets))]
    for method in methods:
        for scene in scenes:
            for target in each:
                scene.mapper.check(method, target)
    done = []
    for i, (target, (box, _, _)) in enumerate(zip(each, targets, strict=True)):
        on_progress(Progress("explaining", i, len(each)))
        maps = {m: [scene.mapper.map(m, target, scene.photo) for scene in scenes] for m in methods}
        done.append(Explained(target, maps, Cloud.of(scenes[0].photo, box, filters)))
    return done
