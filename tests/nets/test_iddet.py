import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision.models.detection._utils import BoxCoder
from torchvision.ops import MultiScaleRoIAlign

from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Truth
from linepatrol.nets.build import build_net
from linepatrol.nets.layers import pyramid
from linepatrol.nets.layers.iddet_stage import apply_deltas
from linepatrol.nets.losses.set_loss import match, set_loss
from linepatrol.nets.targets import Targets
from linepatrol.recipes.load import load_recipe

GAINS, SIZE = load_recipe("iddet").loss, torch.tensor([100.0, 100])


def count(*modules):
    return sum(p.numel() for module in modules for p in module.parameters() if p.requires_grad)


def boxes(*shape, side=100):
    return (torch.rand(*shape, 2, 2) * side).sort(-2).values.flatten(-2)


def targets(true, ignored=()):
    found, unsure = (Detections.of(some, ["a"] * len(some)) for some in (true, ignored))
    return Targets.of([Truth(found, unsure, frozenset("a"))], ["a"])


def test_published_sizes():
    with torch.device("meta"):
        net = build_net(load_recipe("iddet"), 2)
    assert list(map(count, net.stages)) == [13_740_166] * 6
    assert round(count(net.backbone, net.pyramid) / 1e6, 1) == 26.9
    assert round(count(net) / 1e6, 1) == 110.6


@pytest.mark.parametrize("training", [False, True])
def test_pooling_from_the_stacked_map_equals_torchvisions_from_the_pyramid(training):
    torch.manual_seed(0)
    levels = [torch.randn(2, 3, 640 // s, 800 // s, requires_grad=training) for s in (4, 8, 16, 32)]
    edges = torch.tensor(
        [[0.0, 0, 800, 640], [0, 0, 5, 5], [790, 630, 800, 640], [0, 400, 300, 640]]
    )
    regions = [torch.cat([boxes(60, side=630) + torch.tensor([0, 0, 9, 9]), edges]) for _ in "ab"]
    named = {str(i): x for i, x in enumerate(levels)}
    expected = _aligned(named, regions).flatten(2).mT
    views, size = torch.arange(2).repeat_interleave(64), torch.tensor([800.0, 640])
    pooled = pyramid.pool(pyramid.stack(levels), size, torch.cat(regions), views)
    torch.testing.assert_close(pooled, expected, atol=2e-4, rtol=0)


def _aligned(levels, regions):
    """torchvision's pooler chooses the levels, and each is sampled with aligned corners."""
    pooler = MultiScaleRoIAlign(list(levels), 7, 2)
    pooler(levels, regions, [(640, 800)] * 2)
    every = [
        torch.ops.torchvision.roi_align(x, _numbered(regions), scale, 7, 7, 2, True)
        for x, scale in zip(levels.values(), pooler.scales, strict=True)
    ]
    chosen = pooler.map_levels(regions)
    assert chosen.unique().tolist() == [0, 1, 2, 3]
    return torch.stack(every)[chosen, torch.arange(len(chosen))]


def _numbered(regions):
    return torch.cat([torch.nn.functional.pad(x, (1, 0), value=i) for i, x in enumerate(regions)])


def test_deltas_move_boxes_as_torchvisions_coder_does():
    torch.manual_seed(0)
    start, deltas = boxes(50), torch.randn(50, 4) * 5
    expected = BoxCoder((2, 2, 1, 1), bbox_xform_clip=8.74).decode_single(deltas, start)
    torch.testing.assert_close(apply_deltas(start, deltas), expected, rtol=1e-4, atol=1e-2)


@given(st.integers(0, 12), st.integers(0, 20), st.booleans(), st.integers(0, 1000))
def test_every_truth_is_matched_and_no_prediction_twice(truths, spare, crowded, seed):
    torch.manual_seed(seed)
    true = torch.tensor([10.0, 10, 60, 60]) + torch.rand(truths, 4) if crowded else boxes(truths)
    predictions = max(truths + spare, 1)
    predicted = boxes(1, predictions) * (0.05 if crowded else 1) + crowded * SIZE.repeat(2) * 0.1
    predicted[..., 2:] += 45 * crowded
    logits = torch.randn(1, predictions, 1)
    (owner,) = match(predicted, logits, targets(true.tolist()), SIZE, GAINS)
    assert owner.shape == (predictions,)
    assert set(owner.tolist()) - {-1} == set(range(truths))


def test_a_truth_takes_as_many_predictions_as_their_overlaps_add_up_to():
    good, bad = [[20.0, 20, 60, 56]] * 4, [[70.0, 70, 90, 90]] * 3  # 4 x 0.9 = 3.6
    logits = torch.tensor([[[0.0], [3], [2], [1], [9], [9], [9]]])
    owner = match(torch.tensor([good + bad]), logits, targets([[20, 20, 60, 60]]), SIZE, GAINS)
    assert owner.tolist() == [[-1, 0, 0, 0, -1, -1, -1]]


def test_the_set_loss_by_hand_with_and_without_an_ignore_region():
    predicted, logits = torch.tensor([[[2.0, 1, 8, 5], [70, 70, 90, 90]]]), torch.zeros(1, 2, 1)
    hit, false = (alpha * 0.5**2 * math.log(2) for alpha in (0.25, 0.75))
    for ignored, classes in (([], hit + false), ([[60, 60, 100, 100]], hit)):
        terms = set_loss(predicted, logits, targets([[0, 0, 8, 2]], ignored), SIZE, GAINS)
        assert terms.tolist() == pytest.approx([2 * classes, 5 * 0.06, 2 * 0.97353], abs=1e-4)
