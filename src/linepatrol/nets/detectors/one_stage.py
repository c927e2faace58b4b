"""The one-stage detectors: any backbone and neck under the YOLOv12 head."""

from functools import partial

from torch import Tensor, nn

from linepatrol.inference.network import STRIDES
from linepatrol.model.architecture import Dense
from linepatrol.nets.base import DetectorNet, Export, Graph, as_images, full_precision
from linepatrol.nets.layers.backbone import build_backbone
from linepatrol.nets.layers.faster_yolo import SGC2f
from linepatrol.nets.layers.head import Head, Prediction
from linepatrol.nets.layers.neck import LightNeck
from linepatrol.nets.layers.rppva import PriorGuidedAttention, lr_relan
from linepatrol.nets.layers.yolo12 import Block, Yolo12Neck
from linepatrol.nets.losses.box_losses import BoxLoss
from linepatrol.nets.losses.detection import detection_loss
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Loss, Recipe


class OneStage(DetectorNet):
    """With `download`, the backbone starts from its pretrained weights."""

    terms: tuple[str, ...] = ("box", "class", "dfl")
    neck_name = "neck"

    def __init__(self, recipe: Recipe, classes: int, download: bool = False) -> None:
        super().__init__()
        net, self.architecture = recipe.net, Dense()
        blocks: dict[str, Block] = {
            "sgc2f": partial(SGC2f, int8=net.int8_attention),
            "lr-relan": lr_relan,
        }
        self.backbone = build_backbone(recipe, STRIDES, download)
        widths, block = self.backbone.widths, blocks.get(net.blocks)
        is_light = net.neck == "light"
        self.neck = LightNeck(widths, net.width, block) if is_light else Yolo12Neck(widths, block)
        guide = partial(PriorGuidedAttention, constant=net.pg_ra == "constant")
        self.guides = nn.ModuleList(
            nn.Identity() if net.pg_ra == "off" else guide(width) for width in self.neck.widths
        )
        self.head = Head(self.neck.widths, classes, net.side_prior)
        self.box_loss = BoxLoss(recipe.loss)

    def levels(self, images: Tensor) -> list[Tensor]:
        """The maps that the head reads."""
        levels = zip(self.guides, self.neck(self.backbone(images)), strict=True)
        return [guide(x) for guide, x in levels]

    def forward(self, images: Tensor) -> Prediction:
        prediction: Prediction = self.head(self.levels(images))
        return prediction

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        levels = self.levels(images)
        return self.loss_at(levels, self.head(levels), targets)

    def loss_at(self, levels: list[Tensor], prediction: Prediction, targets: Targets) -> Tensor:
        with full_precision(levels[0]):
            return detection_loss(prediction, targets, self.box_loss)

    def attack_loss(self, images: Tensor, targets: Targets, plain: bool) -> Tensor:
        gains = self.box_loss.settings
        ciou = BoxLoss(Loss(box=gains.box, classes=gains.classes, dfl=gains.dfl))
        return detection_loss(self(images), targets, ciou if plain else self.box_loss).sum()

    def candidates(self, image: Tensor) -> tuple[Tensor, Tensor]:
        prediction = self(image)
        return prediction.boxes()[0, :, None], prediction.class_logits[0]

    def detect(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """8-bit views (B, H, W, 3) to boxes (B, A, 4) and scores (B, A, classes)."""
        prediction = self(as_images(pixels))
        return prediction.boxes(), prediction.class_logits.sigmoid()

    def exports(self) -> dict[str, Export]:
        return {"detector": Export.of_view(Graph(self, self.detect), "boxes", "scores")}

    def class_outputs(self) -> list[str]:
        last = (f"head.classes.{i}.4" for i in range(len(self.head.classes)))
        return [f"{layer}.{kind}" for layer in last for kind in ("weight", "bias")]
