"""The `patrol` network: a pretrained backbone, a light neck and the YOLOv12 head."""

from torch import Tensor, nn

from linepatrol.nets.backbone import Backbone
from linepatrol.nets.head import Head, Prediction
from linepatrol.nets.loss import detection_loss
from linepatrol.nets.neck import Neck
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Recipe


class OneStage(nn.Module):
    """Maps RGB in [0, 1], shaped (B, 3, H, W) with sides a multiple of 32, to a `Prediction`.

    With `download`, the backbone starts from its pretrained weights.
    """

    def __init__(self, recipe: Recipe, classes: int, download: bool = False) -> None:
        super().__init__()
        self.gains = recipe.loss
        self.backbone = Backbone(recipe.net, download)
        self.neck = Neck(self.backbone.widths, recipe.net.width)
        self.head = Head([recipe.net.width] * 3, classes, side_prior=0.4)

    def forward(self, images: Tensor) -> Prediction:
        prediction: Prediction = self.head(self.neck(self.backbone(images)))
        return prediction

    def class_outputs(self) -> list[str]:
        """The names of the parameters that have a row for each class."""
        last = (f"head.classes.{i}.4" for i in range(len(self.head.classes)))
        return [f"{layer}.{kind}" for layer in last for kind in ("weight", "bias")]

    def loss(self, prediction: Prediction, targets: Targets) -> Tensor:
        """The box, class and DFL terms, (3,)."""
        return detection_loss(prediction, targets, self.gains)


def as_images(pixels: Tensor) -> Tensor:
    """8-bit (B, H, W, 3) as the network's input, which is then channels-last in memory."""
    return pixels.permute(0, 3, 1, 2).float() / 255
