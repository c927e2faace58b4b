"""Faster R-CNN (Ren et al., 2015), from torchvision's parts, on any timm backbone."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.models.detection import faster_rcnn, roi_heads, rpn
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList

from linepatrol.inference.proposals import propose
from linepatrol.model.architecture import Proposals
from linepatrol.nets.base import DetectorNet, Export, Graph, as_images, full_precision
from linepatrol.nets.layers import pyramid
from linepatrol.nets.layers.backbone import Backbone
from linepatrol.nets.losses.assign import cells_inside
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Recipe

ANCHORS = ((32,), (64,), (128,), (256,), (512,))


class FasterRCNN(DetectorNet):
    """With torchvision's default settings, and twice as many regions a view as the net's width."""

    terms = ("objectness", "proposal", "class", "box")
    background = True

    def __init__(self, recipe: Recipe, classes: int, download: bool = False) -> None:
        super().__init__()
        self.width = width = recipe.net.width
        self.gains, self.architecture = recipe.loss, Proposals()
        self.backbone = Backbone(recipe, pyramid.STRIDES, download)
        self.pyramid = pyramid.Pyramid(self.backbone.widths, width)
        self.pyramid.out_channels = width  # type: ignore[assignment]
        whole = faster_rcnn.FasterRCNN(
            self.pyramid,
            rpn_anchor_generator=AnchorGenerator(ANCHORS, ((0.5, 1.0, 2.0),) * len(ANCHORS)),
            box_head=faster_rcnn.TwoMLPHead(width * pyramid.POOLED**2, 4 * width),
            box_predictor=faster_rcnn.FastRCNNPredictor(4 * width, classes + 1),
            box_batch_size_per_image=2 * width,
        )
        self.rpn, self.heads = whole.rpn, whole.roi_heads

    def forward(self, images: Tensor) -> tuple[Tensor, list[Tensor], Tensor, Tensor, list[int]]:
        """Stacked features, each view's anchors, their logits and deltas, and a count by level."""
        levels = self.pyramid(self.backbone(images))
        searched = [*levels, functional.max_pool2d(levels[-1], 1, 2)]
        logits, deltas = self.rpn.head(searched)
        views = ImageList(images, [images.shape[2:]] * len(images))
        anchors = self.rpn.anchor_generator(views, [x.float() for x in searched])
        counts = [x[0].numel() for x in logits]
        logits, deltas = rpn.concat_box_prediction_layers(logits, deltas)
        return pyramid.stack(levels), anchors, logits.float(), deltas.float(), counts

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        features, anchors, logits, deltas, counts = self(images)
        truths = [
            {"boxes": boxes[labels >= 0], "labels": labels[labels >= 0] + 1}
            for boxes, labels in zip(targets.boxes, targets.labels, strict=True)
        ]
        with full_precision(images):
            kinds, matched = self.rpn.assign_targets_to_anchors(anchors, truths)
            wanted = self.rpn.box_coder.encode(matched, anchors)
            first = self.rpn.compute_loss(logits, deltas, _unsure(kinds, anchors, targets), wanted)
            moved = self.rpn.box_coder.decode(deltas.detach(), anchors).view(len(images), -1, 4)
            shapes = [images.shape[2:]] * len(images)
            proposals, _ = self.rpn.filter_proposals(moved, logits, shapes, counts)
            regions, _, labels, wanted = self.heads.select_training_samples(proposals, truths)
        views = torch.cat([torch.full_like(region[:, 0], i) for i, region in enumerate(regions)])
        outputs = self._classify(features, pyramid.size_of(images), torch.cat(regions), views)
        with full_precision(images):
            kept = torch.cat(_unsure(labels, regions, targets)) >= 0
            kept_labels, kept_wanted = ([torch.cat(x)[kept]] for x in (labels, wanted))
            second = roi_heads.fastrcnn_loss(*(x[kept] for x in outputs), kept_labels, kept_wanted)
        gains: Tensor = features.new_tensor([self.gains.classes, self.gains.box] * 2)
        return torch.stack([*first, *second]) * gains

    def _classify(
        self, features: Tensor, size: Tensor, boxes: Tensor, views: Tensor
    ) -> tuple[Tensor, Tensor]:
        pooled = pyramid.pool(features, size, boxes, views)
        logits, deltas = self.heads.box_predictor(self.heads.box_head(pooled))
        return logits.float(), deltas.float()

    def candidates(self, image: Tensor) -> tuple[Tensor, Tensor]:
        features, anchors, objectness, moves, _ = self(image)
        size, anchored = pyramid.size_of(image), self.rpn.box_coder.decode_single(moves, anchors[0])
        inputs = (x.numpy(force=True) for x in (anchored, objectness.sigmoid().flatten(), size))
        boxes, logits = self._refine(features, size, torch.from_numpy(propose(*inputs)).to(size))
        # Each class against all others, so that the sigmoid gives the softmax's score.
        itself = torch.eye(logits.shape[1], dtype=torch.bool, device=logits.device)
        others = torch.where(itself, -torch.inf, logits[:, None]).logsumexp(2)
        return boxes, (logits - others)[:, 1:]

    def _refine(self, features: Tensor, size: Tensor, regions: Tensor) -> tuple[Tensor, Tensor]:
        """One view's boxes (N, classes, 4), and logits that start with the background's."""
        logits, deltas = self._classify(features, size, regions, torch.zeros_like(regions[:, 0]))
        boxes = self.heads.box_coder.decode_single(deltas, regions).unflatten(1, (-1, 4))
        return boxes[:, 1:], logits

    def encode(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Features, every anchor's proposal (1, A, 4) and its objectness (1, A)."""
        features, anchors, logits, deltas, _ = self(as_images(pixels))
        proposals = self.rpn.box_coder.decode_single(deltas, anchors[0])
        return features, proposals[None], logits.sigmoid().view(1, -1)

    def decode(self, features: Tensor, size: Tensor, proposals: Tensor) -> tuple[Tensor, Tensor]:
        """A box (1, N, classes, 4) and a score (1, N, classes) for each proposal and class."""
        boxes, logits = self._refine(features, size, proposals[0])
        return boxes[None], logits.softmax(1)[None, :, 1:]

    def exports(self) -> dict[str, Export]:
        return {
            "encoder": Export.of_view(Graph(self, self.encode), "features", "boxes", "scores"),
            "decoder": Export.of_boxes(Graph(self, self.decode), self.width),
        }

    def class_outputs(self) -> list[str]:
        last = (f"heads.box_predictor.{layer}" for layer in ("cls_score", "bbox_pred"))
        return [f"{layer}.{kind}" for layer in last for kind in ("weight", "bias")]


def _unsure(labels: list[Tensor], boxes: list[Tensor], targets: Targets) -> list[Tensor]:
    """`labels` with -1 for background that may hold an object: torchvision has no such idea."""
    marked = []
    for i, (own, places) in enumerate(zip(labels, boxes, strict=True)):
        view = Targets(*(tensor[i : i + 1] for tensor in targets))
        within = cells_inside((places[:, :2] + places[:, 2:]) / 2, view.ignored_boxes)
        marked.append(own.masked_fill((own == 0) & ~view.known(within)[0].all(-1), -1))
    return marked
