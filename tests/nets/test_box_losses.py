from typing import get_args

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision import ops

from linepatrol.nets.losses.box_losses import BoxLoss, wise_gain
from linepatrol.recipes.load import load_recipe
from linepatrol.recipes.schema import BoxLossName

PREDICTED, TRUE = torch.tensor([[2.0, 1, 8, 5]]), torch.tensor([[0.0, 0, 8, 2]])
box = st.tuples(*[st.floats(0, 50)] * 2, *[st.floats(1, 50)] * 2).map(
    lambda b: torch.tensor([[b[0], b[1], b[0] + b[2], b[1] + b[3]]], dtype=torch.float64)
)


def named(name, **more):
    return BoxLoss(load_recipe("patrol", {"loss": {"box_loss": name, **more}}).loss)


LOSSES = {name: named(name).eval() for name in get_args(BoxLossName)}


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("giou", {}, 0.97353),
        ("diou", {}, 0.87971),
        ("ciou", {}, 0.88232),
        ("eiou", {}, 1.10221),
        ("siou", {}, 0.93334),
        ("inner-siou", {}, 0.84399),
        ("inner-siou", {"inner_ratio": 1}, 0.93334),
        ("shape-iou", {}, 0.94595),
        ("shape-iou", {"shape_swapped": True}, 0.90550),
        ("inner-siou", {"slenderness": 0.1}, 0.94208),
    ],
)
def test_worked_values(name, settings, expected):
    assert named(name, **settings)(PREDICTED, TRUE).item() == pytest.approx(expected, abs=1e-5)


@given(box, box)
def test_three_losses_equal_torchvision(a, b):
    for name, reference in (
        ("giou", ops.generalized_box_iou_loss),
        ("diou", ops.distance_box_iou_loss),
        ("ciou", ops.complete_box_iou_loss),
    ):
        assert LOSSES[name](a, b).item() == pytest.approx(reference(a, b).item(), abs=1e-5)


@given(box, box)
def test_every_loss_is_zero_on_a_match_ignores_scale_and_has_a_gradient(a, b):
    for loss in LOSSES.values():
        assert loss(a, a).item() == pytest.approx(0, abs=1e-5)
        assert loss(a * 8 + 3, b * 8 + 3).item() == pytest.approx(loss(a, b).item(), abs=1e-3)
        for start in (a, b):
            moving = start.clone().requires_grad_()
            assert torch.autograd.grad(loss(moving, b).sum(), moving)[0].isfinite().all()


def test_the_wise_gain_peaks_on_middling_boxes():
    assert wise_gain(torch.tensor([0.0, 1, 3])).tolist() == pytest.approx([0, 1.2033, 1], abs=1e-4)
    gains = wise_gain(outliers := torch.arange(0, 5, 0.001))
    assert gains.max().item() == pytest.approx(1.3104, abs=1e-4)
    assert outliers[gains.argmax()].item() == pytest.approx(1.558, abs=2e-3)


def test_the_running_mean_is_checkpointed_and_moves_only_in_training():
    loss = named("wise-shape-iou").eval()
    beta = 14 / 17
    assert loss(PREDICTED, TRUE).item() == pytest.approx(
        0.94595 * beta / 3 / 1.9 ** (beta - 3), 1e-4
    )
    assert loss.state_dict()["mean"] == 1
    loss.train()(PREDICTED, TRUE)
    loss(PREDICTED[:0], TRUE[:0])
    assert loss.state_dict()["mean"].item() == pytest.approx(0.99 + 0.01 * beta)
    by_batch = named("wise-shape-iou", wise_mean="batch")(PREDICTED, TRUE)
    assert by_batch.item() == pytest.approx(0.94595 * 1.2033, abs=1e-4)
