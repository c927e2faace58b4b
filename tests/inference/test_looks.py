import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from painted import CLASSES, by_colour, paint

from linepatrol.core.boxes import Detections, iou
from linepatrol.core.classes import assume_classes
from linepatrol.inference.looks import OneLook, TwoLooks
from linepatrol.inference.network import with_half_turn
from linepatrol.inference.views import string_views, whole_view
from linepatrol.photos.photo import Photo
from linepatrol.recipes.load import load_recipe

LOOKS = load_recipe("patrol").looks
SIZE = (4000, 3000)
STRING = ("insulator", (300, 1000, 3700, 1200))
share = st.floats(0, 1)


@given(st.tuples(*[st.integers(1, 9000)] * 2), st.tuples(*[share] * 4), share, share)
def test_a_strings_views_lie_in_the_photo_and_cover_the_string(size, shares, across, down):
    (x1, x2), (y1, y2) = (sorted(s * side for s in shares[i::2]) for i, side in enumerate(size))
    views = string_views((x1, y1, x2, y2), size, LOOKS)
    for view in [*views, whole_view(size, LOOKS.size)]:
        assert 0 <= view.box[0] < view.box[2] <= size[0]
        assert 0 <= view.box[1] < view.box[3] <= size[1]
        assert all(side > 0 and side % 32 == 0 for side in view.size)
    x, y = x1 + across * (x2 - x1), y1 + down * (y2 - y1)
    boxes = (np.array(view.box) + np.array([-1, -1, 1, 1]) * 1e-6 for view in views)
    assert any(a <= x <= c and b <= y <= d for a, b, c, d in boxes)


def detect(objects, network=by_colour, classes=CLASSES):
    return TwoLooks(network, classes, LOOKS)(Photo(paint(objects, SIZE)))


def test_the_second_look_finds_a_chip_that_the_first_cannot_see():
    chip = (2000, 1080, 2020, 1100)
    one_look = assume_classes(["broken"])
    assert not len(detect([STRING, ("broken", chip)], classes=one_look).only(["broken"]))
    found = detect([STRING, ("broken", chip)]).only(["broken"])
    assert found.boxes == pytest.approx(np.array([chip]), abs=2.5)


@pytest.mark.parametrize("shift", range(0, 200, 40))
def test_each_disc_gets_one_whole_box_wherever_the_pieces_are_cut(shift):
    discs = np.array([(x, 1040, x + 130, 1160) for x in range(320 + shift, 3500, 200)])
    assert len(string_views(STRING[1], SIZE, LOOKS)) > 2
    found = detect([STRING, *(("broken", disc) for disc in discs)]).only(["broken"])
    assert len(found) == len(discs)
    assert (iou(discs.astype(float), found.boxes).max(axis=1) > 0.85).all()


def test_a_defect_is_kept_when_its_string_is_missed():
    def blind_to_strings(views):
        return [found.only(CLASSES.defects) for found in by_colour(views)]

    found = detect([STRING, ("flashover", (900, 1020, 1050, 1170))], blind_to_strings)
    assert [(label, score) for _, score, label in found] == [("flashover", 0.9)]


def test_a_stretch_of_a_string_is_not_looked_at_twice():
    detector = TwoLooks(by_colour, CLASSES, LOOKS)
    twice = Detections.of([STRING[1], (400, 1000, 2000, 1200)], ["insulator"] * 2, [0.9, 0.5])
    assert detector.second_views(twice, SIZE) == detector.second_views(twice[:1], SIZE)


@pytest.mark.parametrize("size", [(800, 450), (333, 800), (3000, 40)])
def test_one_look_keeps_the_photos_shape_and_gives_boxes_in_its_pixels(size):
    box, shown = (40, 10, 300, 35), []
    detector = OneLook(lambda views: shown.extend(views) or by_colour(views), 640)
    found = detector(Photo(paint([("insulator", box)], size)))
    assert found.boxes == pytest.approx(np.array([box]), abs=max(size) / 640)
    height, width, _ = shown[0].shape
    assert (max(width, height), min(width, height) % 32) == (640, 0)
    assert (shown[0][..., 0] != 114).sum() == 640 * round(640 * min(size) / max(size))


def by_cell(pixels):
    """A dense graph whose cells score their red, and give their own squares, 2 px to the right."""
    boxes, scores = [], []
    for stride in (8, 16, 32):
        for y in range(0, pixels.shape[1], stride):
            for x in range(0, pixels.shape[2], stride):
                boxes.append([x + 2, y, x + stride + 2, y + stride])
                scores.append([pixels[0, y : y + stride, x : x + stride, 0].mean() / 255])
    return [np.float32([boxes]), np.float32([scores])]


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 3))
def test_a_half_turn_pairs_each_cell_with_itself_and_cancels_a_bias(seed, rows, columns):
    pixels = np.random.default_rng(seed).integers(0, 256, (1, 32 * rows, 32 * columns, 3), np.uint8)
    (boxes, scores), plain = with_half_turn(by_cell)(pixels), by_cell(pixels)
    assert scores == pytest.approx(plain[1])
    assert boxes == pytest.approx(plain[0] - [2, 0, 2, 0])
