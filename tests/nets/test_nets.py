import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from timm.layers import Conv2dSame
from torchvision.ops import complete_box_iou

from linepatrol.boxes import Detections
from linepatrol.datasets.sample import Truth
from linepatrol.errors import InputError
from linepatrol.nets.assign import assign
from linepatrol.nets.backbone import Backbone
from linepatrol.nets.box_losses import ciou
from linepatrol.nets.head import Head
from linepatrol.nets.loss import detection_loss, dfl
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import load_recipe

RECIPE = load_recipe("patrol")
box = st.tuples(*[st.floats(0, 50)] * 2, *[st.floats(1, 50)] * 2).map(
    lambda b: torch.tensor([[b[0], b[1], b[0] + b[2], b[1] + b[3]]], dtype=torch.float64)
)


@given(box, box)
def test_ciou_equals_torchvision(a, b):
    assert ciou(a, b).item() == pytest.approx(complete_box_iou(a, b).item(), abs=1e-5)


def test_worked_values():
    loss = 1 - ciou(torch.tensor([2.0, 1, 8, 5]), torch.tensor([0.0, 0, 8, 2]))
    assert loss.item() == pytest.approx(0.88232, abs=1e-5)
    assert dfl(torch.zeros(1, 4, 16), torch.rand(1, 4) * 14).item() == pytest.approx(math.log(16))


def predict(side=64, widths=(8, 8, 8)):
    torch.manual_seed(0)
    head = Head(widths, 2, side_prior=0.4)
    levels = [
        torch.randn(1, w, side // s, side // s) for w, s in zip(widths, (8, 16, 32), strict=True)
    ]
    return head, head(levels)


def test_the_head_has_the_published_size():
    head, prediction = predict(640, (64, 128, 256))
    assert sum(parameter.numel() for parameter in head.parameters()) == 431_046
    assert prediction.boxes().shape == (1, 8400, 4)


def test_a_chip_smaller_than_a_cell_is_still_assigned():
    _, p = predict()
    chip = torch.tensor([[[29.0, 29, 35, 35]]])
    soft, boxes = assign(p.class_logits.sigmoid(), p.boxes(), p.centres, chip, torch.tensor([[1]]))
    taught = soft[0, :, 1] > 0
    assert 1 <= taught.sum() <= 10
    assert not soft[..., 0].any()
    assert (boxes[0, taught] == chip[0]).all()


def test_ignore_regions_and_unlabelled_classes_teach_nothing():
    _, p = predict()
    truth = Truth(Detections.of(), Detections.of([[0, 0, 32, 64]], ["a"]), frozenset("a"))
    loss = detection_loss(p, Targets.of([truth], ["a", "b"]), RECIPE.loss).sum()
    (pull,) = torch.autograd.grad(loss, p.class_logits)
    assert torch.equal(pull[0, :, 0] > 0, p.centres[:, 0] > 32)
    assert not pull[..., 1].any()


@pytest.mark.parametrize(
    "name",
    [
        "resnet18",
        "mobilenetv4_conv_small",
        "efficientnet_b0",
        "convnext_atto",
        "cs3darknet_focus_s",
        "vit_tiny_patch16_224",
        "swin_tiny_patch4_window7_224",
    ],
)
def test_any_kind_of_backbone_gives_three_strides_for_any_shape(name):
    backbone = Backbone(RECIPE.net.model_copy(update={"backbone": name}), download=False)
    for height, width in ((64, 160), (288, 96)):
        shapes = [tuple(x.shape[1:]) for x in backbone(torch.rand(2, 3, height, width))]
        strides = zip(backbone.widths, (8, 16, 32), strict=True)
        assert shapes == [(n, height // s, width // s) for n, s in strides]


def test_ported_backbones_get_padding_that_exports():
    backbone = Backbone(RECIPE.net.model_copy(update={"backbone": "tf_efficientnet_b0"}), False)
    assert not any(isinstance(module, Conv2dSame) for module in backbone.modules())


def test_an_unknown_backbone_is_named():
    with pytest.raises(InputError, match="resnet19"):
        Backbone(RECIPE.net.model_copy(update={"backbone": "resnet19"}), download=False)
