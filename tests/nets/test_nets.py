import math

import pytest
import torch
from timm.layers import Conv2dSame

from linepatrol.core.boxes import Detections
from linepatrol.core.errors import InputError
from linepatrol.datasets.sample import Truth
from linepatrol.nets.layers.backbone import Backbone
from linepatrol.nets.layers.head import Head
from linepatrol.nets.losses.assign import assign
from linepatrol.nets.losses.box_losses import BoxLoss
from linepatrol.nets.losses.detection import detection_loss, dfl
from linepatrol.nets.targets import Targets
from linepatrol.recipes.load import load_recipe

RECIPE = load_recipe("patrol")


def on(backbone):
    small = {"size": 288, "max_strings": 0}
    return load_recipe("patrol", {"net": {"backbone": backbone}, "looks": small})


def test_uniform_logits_give_a_dfl_of_ln_16():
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
    loss = detection_loss(p, Targets.of([truth], ["a", "b"]), BoxLoss(RECIPE.loss)).sum()
    (pull,) = torch.autograd.grad(loss, p.class_logits)
    assert torch.equal(pull[0, :, 0] > 0, p.centres[:, 0] > 32)
    assert not pull[..., 1].any()


def test_the_focal_exponent_scales_the_class_loss_and_zero_restores_it():
    _, p = predict()
    targets = Targets.of([Truth(Detections.of(), labelled=frozenset("ab"))], ["a", "b"])
    scores = p.class_logits.sigmoid().double()
    for exponent in (0, 2):
        loss = BoxLoss(RECIPE.loss.model_copy(update={"focal": exponent, "classes": 1}))
        expected = (-torch.log1p(-scores) * scores**exponent).sum().item()
        assert detection_loss(p, targets, loss)[1].item() == pytest.approx(expected, rel=1e-3)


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
    backbone = Backbone(on(name), (8, 16, 32), False)
    for height, width in ((64, 160), (288, 96)):
        shapes = [tuple(x.shape[1:]) for x in backbone(torch.rand(2, 3, height, width))]
        strides = zip(backbone.widths, (8, 16, 32), strict=True)
        assert shapes == [(n, height // s, width // s) for n, s in strides]


def test_ported_backbones_get_padding_that_exports():
    backbone = Backbone(on("tf_efficientnet_b0"), (8,), False)
    assert not any(isinstance(module, Conv2dSame) for module in backbone.modules())


def test_an_unknown_backbone_is_named():
    with pytest.raises(InputError, match="resnet19"):
        Backbone(on("resnet19"), (8, 16, 32), False)


def test_a_plain_transformer_uses_every_block_on_whole_patches():
    backbone = Backbone(on("vit_small_patch14_dinov2"), (8, 16, 32), False)
    seen = []
    backbone.model.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].shape[2:]))
    sum(x.square().mean() for x in backbone(torch.rand(1, 3, 32, 64))).backward()
    assert seen == [(42, 84)]
    assert backbone.model.model.blocks[11].mlp.fc1.weight.grad.any()
