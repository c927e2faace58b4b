"""`explain`: why each detection in a photo was made."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linepatrol.api.arguments import (
    AnyModel,
    as_model,
    as_names,
    check_seed,
    require_train_extra,
    whole_eps,
)
from linepatrol.core.boxes import Box, Detections
from linepatrol.core.errors import InputError, check_range
from linepatrol.core.folders import check_folder, claim_folder
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.explanation import explain as explaining
from linepatrol.explanation.clouds import Cloud, Filters
from linepatrol.explanation.drawing import overlay
from linepatrol.explanation.explain import Scene, attacked, defects_first
from linepatrol.explanation.folder import SUMMARY, write_explanation
from linepatrol.explanation.maps import BLIND, METHODS, Mapper
from linepatrol.explanation.results import Explanation
from linepatrol.explanation.rise import MASKS
from linepatrol.model.loading import Model, Place
from linepatrol.photos.photo import Photo, Source
from linepatrol.robustness.conditions import attack_conditions, chosen

log = logging.getLogger(__name__)
EPS = 4


@dataclass(frozen=True)
class BoxExplanation:
    """One box's point `cloud`, and its D-RISE heat map as a JPEG, if `model` knows its class.

    `is_sound` says whether hiding the hot parts makes the detection fade sooner than chance does.
    """

    cloud: Cloud
    heat: bytes | None = None
    is_sound: bool = False


def explain_box(photo: Photo, box: Box, label: str, model: Model | None) -> BoxExplanation:
    """As `explain`, for one stored box, and without writing anything."""
    cloud = Cloud.of(photo, box, Filters())
    if not model or not model.classes.resolve(label):
        return BoxExplanation(cloud)
    heat_map = Mapper(model, photo).map(BLIND, Detections.of([box], [label]), photo)
    areas = heat_map.measures.areas
    return BoxExplanation(cloud, overlay(heat_map), bool(areas and areas[0] < areas[1]))


def explain(
    photo: Source,
    output: Place,
    model: AnyModel = None,
    *,
    method: str | Sequence[str] = BLIND,
    min_score: float | None = None,
    top: int = 20,
    masks: int = MASKS,
    attack: str | None = None,
    eps: float | Sequence[float] = (),
    steps: int | None = None,
    defended: AnyModel = None,
    sor: tuple[int, float] = (20, 2),
    ror: tuple[float, int] = (2.5, 5),
    seed: int = 0,
    on_progress: OnProgress = quiet,
) -> Explanation:
    """Write a heat map and a point cloud for each detection, and one page, into `output`.

    Args:
        method: "d-rise", "detection-cam", "grad-cam", "eigen-cam" or "all".
        top: Explain at most this many, defects first.
        masks: For "d-rise". More are steadier.
        attack: Also explain under this attack, with a budget of `eps` 255ths; by default 4.
        defended: A hardened model, to attack as well.
        sor: Statistical outlier removal's neighbours and standard deviations.
        ror: Radius outlier removal's radius and neighbours.

    Example:
        for detection in linepatrol.explain("DJI_0001.JPG", "why").detections:
            print(detection.label, detection.maps[0].file, detection.maps[0].points)
    """
    if not attack and (whole_eps(eps) or steps or defended):
        raise InputError("`eps=`, `steps=` and `defended=` go with `attack=`.")
    check_range("min_score", min_score, 0, 1)
    check_range("top", top, 1)
    check_range("masks", masks, 2, 100_000)
    check_seed(seed)
    if not all(0 < count <= 200 for count in (sor[0], ror[1])):
        raise InputError("`sor=` and `ror=` take from 1 to 200 neighbours.")
    check_range("sor", sor[1], 0)
    check_range("ror", ror[0], 0)
    methods = chosen(as_names(method or BLIND), list(METHODS), "method")
    attacks = attack_conditions(as_names(attack), whole_eps(eps) or [EPS], (), steps)
    if len(attacks) > 1:
        raise InputError("`attack=` takes one attack here.")
    if methods != [BLIND] or any(condition.needs_gradients for condition in attacks):
        require_train_extra()
    check_folder(folder := Path(output), SUMMARY)
    clean, loaded = Photo(photo), as_model(model)
    victims = {"attacked": loaded} | ({"defended": as_model(defended)} if defended else {})
    detections = defects_first(loaded, loaded.detect(clean, min_score))
    scenes = [Scene.of("clean", Mapper(loaded, clean, masks, seed), clean)]
    attacks = attacks if len(detections) else []
    for condition in attacks:
        for name, victim in victims.items():
            log.info(f"Attacking {victim.card.name} with {condition}.")
            changed = attacked(clean, victim, min_score, condition, seed)
            scenes.append(Scene.of(name, Mapper(victim, clean, masks, seed), changed))
    filters = Filters(*sor, *ror)
    explained = explaining.explain(scenes, detections[:top], methods, filters, on_progress)
    facts = Explanation(
        photo=Path(clean.name).name,
        model=loaded.card.name,
        attack=str(attacks[0]) if attacks else None,
        seed=seed,
        filters=filters,
        left_out=len(detections[top:]),
    )
    claim_folder(folder, SUMMARY)
    return write_explanation(folder, scenes, explained, facts)
