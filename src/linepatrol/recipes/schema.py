"""A recipe: everything about a detector and its training except the data and the budget.

A setting with a default is one that the recipes stored in older model folders lack.
"""

from typing import Annotated, Literal, Self, get_args

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from linepatrol.core.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=32, le=4096, multiple_of=32)]
BoxLossName = Literal[
    "giou", "diou", "ciou", "eiou", "siou", "inner-siou", "shape-iou", "wise-shape-iou"
]
Schedule = Literal["residual", "residual-only", "cosine"]
WeatherKind = Literal[
    "fog", "rain", "snow", "glare", "low-light", "brightness", "noise", "motion-blur", "jpeg"
]
WEATHER_KINDS: tuple[WeatherKind, ...] = get_args(WeatherKind)
UNTRAINED_BACKBONES = ("yolo12n", "fasternet")
"""The papers' own backbones. Any other name is a timm model."""


class Net(Settings):
    backbone: str
    pretrained: bool
    width: PositiveInt
    frozen: tuple[str, ...]
    drop_path: Share
    detector: Literal["one-stage", "iddet", "faster-rcnn"] = "one-stage"
    neck: Literal["light", "yolo12"] = "light"
    blocks: Literal["standard", "sgc2f", "lr-relan"] = "standard"
    int8_attention: bool = False
    pg_ra: Literal["off", "top", "constant"] = "off"
    side_prior: Annotated[float, Field(ge=0, le=2)] = 0.4
    single_block: PositiveInt | None = None
    axes: bool = False
    traits: bool = False
    frozen_statistics: bool = False
    conv_stem: bool = False
    hardswish: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_own = self.backbone in UNTRAINED_BACKBONES
        if is_own and self.pretrained:
            raise ValueError(f"{self.backbone} has no pretrained weights; set pretrained = false")
        if self.int8_attention and self.blocks != "sgc2f":
            raise ValueError('int8_attention needs blocks = "sgc2f"')
        parts = (self.neck, self.blocks, self.pg_ra)
        if self.detector != "one-stage" and (is_own or parts != ("light", "standard", "off")):
            raise ValueError(f"{self.detector} takes a timm backbone, and no neck, blocks or pg_ra")
        if self.conv_stem and not (
            self.backbone.startswith("convnext") and self.detector == "one-stage"
        ):
            raise ValueError("conv_stem needs a one-stage detector on a ConvNeXt")
        if self.axes and self.detector != "one-stage":
            raise ValueError("axes needs a one-stage detector")
        if self.traits and not self.axes:
            raise ValueError("traits needs axes")
        multiple = {"sgc2f": 64, "lr-relan": 8}.get(self.blocks, 1 if self.pg_ra == "off" else 4)
        if self.neck == "light" and self.width % multiple:
            raise ValueError(f"with these parts, width must be a multiple of {multiple}")
        return self


class Looks(Settings):
    size: Side
    zoom_score: Share
    max_strings: NonNegativeInt
    string_diagonal: PositiveInt
    string_width: PositiveInt
    piece: Annotated[Side, Field(ge=64)]
    half_turn: bool = False


class Strips(Settings):
    """How to look along a string. `patrol-strips.toml` explains each setting."""

    disc: Annotated[int, Field(ge=16, le=512)] = 56
    height: Side = 96
    doubt: Share = 0.12
    turn: Share = 0.25
    sure: Share = 1.0
    close_disc: Annotated[int, Field(ge=16, le=512)] = 128
    close_size: Side = 224
    detail: Annotated[float, Field(gt=0, le=1)] = 0.8
    close_share: Share = 0.38
    near: Share = 0.035
    near_disc: Annotated[int, Field(ge=16, le=512)] = 72
    near_height: Side = 128
    near_doubt: Share = 0.03

    def suited(self, width: float, photo: tuple[int, int]) -> Self:
        """The settings for a string whose discs are `width` pixels wide in a photo of this size."""
        return self if width < self.near * max(photo) else self.for_near()

    def for_near(self) -> Self:
        nearer = {"disc": self.near_disc, "height": self.near_height, "doubt": self.near_doubt}
        return self.model_copy(update=nearer)


class Views(Settings):
    shapes: tuple[tuple[Side, Side], ...] = Field(min_length=1)
    close: Share
    far: Share
    on_defect: Share
    smallest_string: Annotated[float, Field(gt=0, le=0.3)]
    rotation: Annotated[float, Field(ge=0, le=45)]
    colour: Annotated[float, Field(ge=0, le=2)]
    whole: bool = False
    upright: bool = False


class Augment(Settings):
    expand_normal: PositiveInt = 1
    expand_defective: PositiveInt = 1
    flip: Share = 0.5
    scale: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    shift: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    hsv: Share = 0.0
    brightness: Share = 0.0
    contrast: Share = 0.0
    noise: Share = 0.0
    mosaic: Share = 0.0
    mosaic_until: Share = 0.9
    mixup: Share = 0.0
    copy_paste: Share = 0.0
    graft: Share = 0.0
    grid: Share = 0.0
    elastic: Share = 0.0
    steel: Share = 0.0
    marks: Share = 0.0
    weather: Share = 0.0
    weather_kinds: tuple[WeatherKind, ...] = Field(WEATHER_KINDS, min_length=1)
    weather_level: Annotated[int, Field(ge=1, le=5)] = 5


class Loss(Settings):
    box: NonNegativeFloat
    classes: NonNegativeFloat
    dfl: NonNegativeFloat
    l1: NonNegativeFloat = 0.0
    box_loss: BoxLossName = "ciou"
    inner_ratio: PositiveFloat = 1.25
    shape_scale: Annotated[float, Field(ge=0, le=4)] = 1.0
    shape_swapped: bool = False
    wise_mean: Literal["running", "batch"] = "running"
    slenderness: NonNegativeFloat = 0.0
    focal: Annotated[float, Field(ge=0, le=5)] = 0.0
    maps: NonNegativeFloat = 2.0


class Distilling(Settings):
    """Gains of the student's distance from a teacher."""

    scores: NonNegativeFloat = 1.0
    sides: NonNegativeFloat = 1.0
    features: NonNegativeFloat = 3.0


class Sampling(Settings):
    """How IDDet turns noise into boxes."""

    boxes: Annotated[int, Field(ge=2, le=5000)] = 500
    steps: Annotated[int, Field(ge=1, le=100)] = 1
    scale: PositiveFloat = 1.0
    schedule: Schedule = "residual"
    seed: NonNegativeInt = 0


class Decoder(Settings):
    """IDDet's stages. Their width is the net's."""

    stages: PositiveInt = 6
    heads: PositiveInt = 8
    dynamic_width: PositiveInt = 64
    mlp_width: PositiveInt = 2048


class Optimiser(Settings):
    batch: PositiveInt
    rate: PositiveFloat
    backbone_rate: NonNegativeFloat
    weight_decay: NonNegativeFloat
    warm_up: Share
    averaging: Annotated[float, Field(ge=0, lt=1)]
    method: Literal["adamw", "sgd"] = "adamw"
    momentum: Annotated[float, Field(gt=0, lt=1)] = 0.9
    accumulate: PositiveInt = 1
    final_rate: Share = 0.02
    max_gradient: PositiveFloat = 10.0
    averaging_ramp: NonNegativeInt = 0

    @property
    def views_a_step(self) -> int:
        return self.batch * self.accumulate


class TrainingAttack(Settings):
    """PGD, in 255ths. One step of `eps` without a random start is FGSM."""

    eps: Annotated[float, Field(gt=0, le=255)]
    steps: Annotated[int, Field(ge=1, le=100)]
    step: Annotated[float, Field(gt=0, le=510)]
    random_start: bool


class Adversarial(Settings):
    """`patrol-hardened.toml` beside this file explains each setting."""

    share: Share = 0.0
    attacks: tuple[TrainingAttack, ...] = ()
    ramp: Share = 0.0
    check_eps: Annotated[int, Field(ge=1, le=255)] = 2
    check_steps: Annotated[int, Field(ge=1, le=100)] = 3

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.share and not self.attacks:
            raise ValueError("a share needs attacks; the patrol-hardened recipe has an example")
        return self


class Validation(Settings):
    times: PositiveInt
    patience: PositiveInt
    by: Literal["mean", "map50"] = "mean"


def _is_upright(net: Net, views: Views) -> bool:
    return views.upright or net.pg_ra != "off"


class Recipe(Settings):
    """`patrol.toml`, `yolo12n.toml` and `iddet.toml` beside this file explain each setting."""

    name: str
    net: Net
    views: Views
    looks: Looks
    loss: Loss
    optimiser: Optimiser
    validation: Validation
    augment: Augment = Augment()
    sampling: Sampling = Sampling()
    decoder: Decoder = Decoder()
    adversarial: Adversarial = Adversarial()
    distilling: Distilling = Distilling()
    strips: Strips = Strips()

    @property
    def longest_side(self) -> int:
        """Of any view, in training or in either look."""
        second = self.looks.piece if self.looks.max_strings else 0
        return max(self.looks.size, second, *map(max, self.views.shapes))

    @property
    def upright(self) -> bool:
        return _is_upright(self.net, self.views)

    @field_validator("looks")
    @classmethod
    def _turns_if_it_can(cls, looks: Looks, known: ValidationInfo) -> Looks:
        net, views = known.data.get("net"), known.data.get("views")
        can = net and views and net.detector == "one-stage" and not _is_upright(net, views)
        turns = can and looks.max_strings and net and not net.axes
        return looks if turns else looks.model_copy(update={"half_turn": False})

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.views.whole and self.looks.max_strings:
            raise ValueError("whole views don't train a second look; set looks.max_strings = 0")
        if self.net.axes and (self.upright or not self.looks.max_strings):
            raise ValueError(
                "net.axes needs a second look, and views that may be turned: no views.upright"
                " or net.pg_ra"
            )
        if self.net.detector == "iddet" and self.net.width % (2 * self.decoder.heads):
            raise ValueError("net.width must be a multiple of twice decoder.heads")
        for why, unused in self._unused().items():
            for table, key in (name.split(".") for name in unused):
                settings = getattr(self, table)
                if getattr(settings, key) != type(settings).model_fields[key].default:
                    raise ValueError(f"{table}.{key} does nothing {why}; leave it at its default")
        if self.net.detector == "iddet" and self.loss.box_loss != "giou":
            raise ValueError('iddet has its own box loss; leave loss.box_loss at "giou"')
        return self

    def _unused(self) -> dict[str, list[str]]:
        """Settings that this recipe would ignore, so that an ablation of them would mislead."""
        detector, loss = self.net.detector, self.loss.box_loss
        diffusion = [f"sampling.{key}" for key in Sampling.model_fields]
        diffusion += ["loss.l1", *(f"decoder.{key}" for key in Decoder.model_fields)]
        one_stage = ["loss.focal", "loss.slenderness", "net.side_prior"]
        by_detector = {
            "one-stage": diffusion,
            "iddet": one_stage,
            "faster-rcnn": [*diffusion, *one_stage, "loss.box_loss"],
        }
        needs = {"inner_ratio": "inner", "shape_scale": "shape", "shape_swapped": "shape"}
        needs["wise_mean"] = "wise"
        framing = ["augment.mosaic", "augment.scale", "augment.shift"]
        weather = ["augment.weather_kinds", "augment.weather_level"]
        strips = ["loss.maps", *(f"strips.{key}" for key in Strips.model_fields)]
        reshaping = [f"augment.{key}" for key in ("grid", "elastic", "mixup", "copy_paste")]
        return {
            "with net.axes": reshaping if self.net.axes else [],
            "without net.axes": [] if self.net.axes else strips,
            f"in a {detector} detector": by_detector[detector],
            f"with {loss}": [f"loss.{key}" for key, word in needs.items() if word not in loss],
            "without views.whole": [] if self.views.whole else framing,
            "without augment.weather": [] if self.augment.weather else weather,
        }


class Refining(Settings):
    """How ACR uses its refiner."""

    above: Share
    boxes: bool
    rescore: bool
    crop: Annotated[int, Field(ge=16, le=512, multiple_of=16)]


class RefinerTraining(Settings):
    channel_gate: bool
    epochs: PositiveInt
    batch: PositiveInt
    rate: PositiveFloat
    weight_decay: NonNegativeFloat
    patience: PositiveInt
    jitters: NonNegativeInt
    jitter: Annotated[float, Field(ge=0, le=0.3)]


class AcrRecipe(Settings):
    """`acr.toml` beside this file explains each setting."""

    name: str
    refining: Refining
    refiner: RefinerTraining
