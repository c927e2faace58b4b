import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask
from torchvision.ops import batched_nms

from linepatrol.core.boxes import Detections, inside, iou, suppress

xywh = st.lists(
    st.tuples(*[st.floats(0, 50)] * 2, *[st.floats(1, 50)] * 2), min_size=1, max_size=20
)


def corners(boxes):
    return np.array([[x, y, x + w, y + h] for x, y, w, h in boxes])


@given(xywh, xywh)
def test_overlaps_equal_pycocotools(a, b):
    for ours, crowd in ((iou, 0), (inside, 1)):
        theirs = mask.iou(np.array(a), np.array(b), [crowd] * len(b))
        assert ours(corners(a), corners(b)) == pytest.approx(theirs, abs=1e-9)


@given(xywh, st.integers(0, 99))
def test_suppression_equals_torchvision(boxes, seed):
    rng = np.random.default_rng(seed)
    scores, classes = rng.random(len(boxes)), rng.integers(2, size=len(boxes))
    kept = batched_nms(*map(torch.tensor, (corners(boxes), scores, classes)), 0.317)
    ours = suppress(Detections.of(corners(boxes), classes, scores), 0.317)
    assert ours.scores.tolist() == scores[kept.numpy()].tolist()


def test_a_nested_box_goes_but_a_neighbour_stays():
    boxes = [[0, 0, 10, 10], [1, 1, 4, 4], [9, 0, 19, 10]]
    found = Detections.of(boxes, ["broken"] * 3, [0.9, 0.8, 0.7])
    assert suppress(found, 0.5, within=0.7).scores.tolist() == [0.9, 0.7]


def test_no_detections_pass_through_every_operation():
    assert list(suppress(Detections.join([]).only(["a"]).above({}), 0.5, 0.5)) == []
