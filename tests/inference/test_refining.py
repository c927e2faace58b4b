import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from painted import paint

from linepatrol.core.boxes import Detections, iou
from linepatrol.inference.refining import Refined, context_scale, crop, region, score_factor
from linepatrol.nets.detectors.refiner import Refiner
from linepatrol.photos.photo import Photo
from linepatrol.recipes.load import load_any_recipe

SETTINGS = load_any_recipe("acr").refining
PHOTO = Photo(paint([("insulator", (100, 100, 200, 150))]))
BOX = [100.0, 100, 200, 150]


def refine(offsets, found=None, **settings):
    """`offsets` are the same at every scale, or a row for each."""
    found = found or Detections.of([BOX], ["a"], [0.5])
    changed = SETTINGS.model_copy(update=settings)
    return Refined(lambda _: found, lambda *_: [np.broadcast_to(offsets, (3, 4))], changed)(PHOTO)


def test_published_sizes():
    sizes = [sum(p.numel() for p in Refiner(gate).parameters()) for gate in (False, True)]
    assert sizes == [107_398, 109_446]


@pytest.mark.parametrize("gate", [False, True])
def test_an_untrained_refiner_moves_no_box(gate):
    found = Detections.of([BOX, [0, 0, 800, 600]], ["a", "b"], [0.99, 0.5])
    with torch.no_grad():
        refined = Refined(lambda _: found, Refiner(gate).eval().export(64).graph.run, SETTINGS)(
            PHOTO
        )
    assert np.array_equal(refined.boxes, found.boxes)
    assert refined.scores == pytest.approx([1, 0.525])


def test_the_worked_example_and_its_two_halves():
    moved = [107.5, 100, 207.5, 150]
    assert iou(np.array([BOX]), np.array([moved]))[0, 0] == pytest.approx(0.8605, abs=1e-4)
    for settings, box, score in (
        ({}, moved, 0.51),
        ({"rescore": False}, moved, 0.5),
        ({"boxes": False}, BOX, 0.51),
        ({"above": 0.5}, BOX, 0.5),
    ):
        ((new_box, new_score, _),) = refine([0.05, 0, 0.05, 0], **settings)
        assert (*new_box, new_score) == pytest.approx((*box, score))


def test_the_best_score_wins_then_the_least_movement():
    offsets = np.array([[0.05], [0.02], [0.01]]) * [1, 0, 1, 0]
    assert refine(offsets).boxes[0, 0] == pytest.approx(101.1)


def test_the_rules_change_at_their_stated_limits():
    areas = (100, 101, 500, 501)
    assert [context_scale(np.array([0, 0, a, 1.0]), (1000, 1)) for a in areas] == [
        1.5,
        1.3,
        1.3,
        1.1,
    ]
    assert list(map(score_factor, (0.91, 0.9, 0.7, 0.5))) == [1.05, 1.02, 0.98, 0.9]


@given(st.lists(st.floats(-0.1, 0.1) | st.sampled_from([-0.1, 0.1]), min_size=4, max_size=4))
def test_no_detection_is_added_dropped_relabelled_or_moved_far(offsets):
    found = Detections.of([BOX, [0, 0, 3, 3], [5, 5, 90, 90]], list("abc"), [0.9, 0.5, 0.2])
    refined = refine(offsets, found)
    assert refined.labels.tolist() == list("abc")
    assert iou(found.boxes[:1], refined.boxes[:1])[0, 0] >= 0.49 - 1e-9
    assert list(refined[2:]) == list(found[2:])


def test_a_crop_centres_its_box_and_is_grey_beyond_the_photo():
    blue = crop(PHOTO, region(np.array(BOX), 2), 64)[..., 2] > 127
    assert [np.flatnonzero(blue.any(axis))[[0, -1]].tolist() for axis in (0, 1)] == [[16, 47]] * 2
    corner = crop(PHOTO, np.array([-20.0, -40, 60, 40]), 64)
    assert (corner[32:, 16:] == 0).all()
    assert (corner[:32] == 114).all()
    assert (corner[:, :16] == 114).all()
