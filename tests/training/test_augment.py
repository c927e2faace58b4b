"""Boxes must follow the pixels. The objects are ellipses, whose boxes a rotation keeps exact."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from painted import CLASSES, by_colour, paint
from PIL import Image

from linepatrol.core.boxes import Detections, inside, iou, sides
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.recipes.load import load_recipe
from linepatrol.recipes.schema import Augment
from linepatrol.training.acr.pairs import Pair, mirrored
from linepatrol.training.augment.colour import jitter
from linepatrol.training.augment.cutting import Cut
from linepatrol.training.augment.grafting import graft
from linepatrol.training.augment.mixing import copy_paste, mixup
from linepatrol.training.augment.warps import elastic_warp, grid_warp
from linepatrol.training.views.sampler import ViewSampler

OBJECTS = [("insulator", (240, 150, 560, 270)), ("broken", (300, 180, 380, 240))]


def truth_of(objects):
    labels, boxes = zip(*objects, strict=True)
    return Truth(Detections.of(boxes, labels), labelled=frozenset(CLASSES.names))


def painted(objects):
    return Cut(paint(objects, (320, 256)), truth_of(objects))


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    pixels = paint([])
    for (_, (x1, y1, x2, y2)), colour in zip(OBJECTS, ((0, 0, 255), (255, 0, 255)), strict=True):
        middle, axes = ((x1 + x2) // 2, (y1 + y2) // 2), ((x2 - x1) // 2, (y2 - y1) // 2)
        cv2.ellipse(pixels, middle, axes, 0, 0, 360, colour, -1)
    Image.fromarray(pixels).save(path := tmp_path_factory.mktemp("set") / "a.png")

    def draw(base="yolo12n", rotation=0, **augment):
        changes = {
            "views": {"shapes": [[320, 256]], "rotation": rotation, "colour": 0, "far": 0},
            "augment": Augment(**augment).model_dump(),
            "optimiser": {"batch": 40, "accumulate": 1},
            "net": {"pg_ra": "top"},
        }
        sample, recipe = Sample(path, (800, 600), truth_of(OBJECTS)), load_recipe(base, changes)
        return ViewSampler([sample], np.ones(1), CLASSES, recipe, seed=0).batch(0)

    return draw


def fits(view):
    """For each target, its best IoU with what is painted there."""
    (seen,) = by_colour([view.pixels], smallest=1)
    return [
        iou(np.array([box]), seen.only([label]).boxes).max(initial=0)
        for box, _, label in view.truth.objects
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"rotation": 45},
        {"scale": 0.2, "shift": 0.1},
        {"mosaic": 1},
        {"copy_paste": 1},
        {"grid": 1},
        {"elastic": 1},
    ],
    ids=str,
)
def test_boxes_follow_each_transform(views, settings):
    changed = views(flip=0.5, **settings)
    assert len({view.pixels.tobytes() for view in changed}) > 15
    assert all(view.size == (320, 256) for view in changed)
    assert np.quantile([fit for view in changed for fit in fits(view)], 0.1) > 0.82
    for view in changed:
        known = Detections.join([view.truth.objects, view.truth.ignored]).only(["broken"]).boxes
        for box in by_colour([view.pixels], smallest=8)[0].only(["broken"]).boxes:
            assert inside(box[None], known).sum() > 0.6


def test_a_mosaic_shows_several_photos(views):
    assert max(len(view.truth.objects.only(["broken"])) for view in views(mosaic=1)) >= 3


def test_pg_ra_keeps_views_upright(views):
    for view in views(flip=0.5):
        assert (view.truth.objects.boxes[:, 3] < 128).all()
    strings = [v.truth.objects.only(["insulator"]).boxes for v in views("patrol")]
    width, height = sides(np.vstack(strings)).T
    assert (width > height).all()


@given(st.integers(0, 10_000), st.sampled_from([grid_warp, elastic_warp]))
def test_a_warp_keeps_each_edge_within_two_pixels(seed, warp):
    before = painted([("insulator", (30, 40, 290, 130)), ("broken", (200, 60, 240, 100))])
    after = warp(np.random.default_rng(seed), before)
    assert not np.array_equal(after.pixels, before.pixels)
    assert after.truth.objects.boxes == pytest.approx(by_colour([after.pixels])[0].boxes, abs=2)


def test_mixup_keeps_both_sets_of_boxes_and_vouches_only_for_what_both_label():
    first, second = (
        painted([("insulator", (0, 0, 90, 40))]),
        painted([("broken", (99, 99, 150, 150))]),
    )
    second = Cut(second.pixels, Truth(second.truth.objects, labelled=frozenset(["broken"])))
    mixed = mixup(np.random.default_rng(0), first, second)
    assert mixed.truth.objects.labels.tolist() == ["insulator", "broken"]
    assert mixed.truth.labelled == {"broken"}
    assert int(mixed.pixels[10, 10, 2]) + int(mixed.pixels[120, 120, 2]) == pytest.approx(
        255, abs=1
    )


@given(st.integers(0, 10_000))
def test_a_pasted_string_brings_its_defect_and_covers_nothing(seed):
    view = painted([("insulator", (10, 10, 200, 50))])
    other = painted([("insulator", (20, 20, 120, 60)), ("broken", (40, 25, 70, 55))])
    pasted = copy_paste(np.random.default_rng(seed), view, other, CLASSES)
    assert pasted.truth.objects.labels.tolist() == ["insulator", "insulator", "broken"]
    assert min(fits(pasted)) == 1


def test_colour_changes_keep_to_their_limits():
    grey, rng = np.full((64, 64, 3), 100, np.uint8), np.random.default_rng(0)
    assert jitter(grey, rng, Augment()) is grey
    levels = [jitter(grey, rng, Augment(brightness=0.2))[0, 0, 0] for _ in range(200)]
    assert (min(levels), max(levels)) == (80, 120)
    spreads = [jitter(grey, rng, Augment(noise=0.02)).std() for _ in range(10)]
    assert (min(spreads), max(spreads)) == pytest.approx((0, 0.02 * 255), abs=0.15)


@pytest.mark.parametrize(("across", "down"), [(True, False), (False, True), (True, True)])
def test_a_refiners_offsets_follow_a_mirrored_crop(across, down):
    corners, true = np.array([16, 16, 48, 48]), np.array([12, 18, 50, 43])
    pair = Pair(paint([("insulator", true)], (64, 64)), corners / 64, (true - corners) / 64)
    crop, start, offsets = mirrored(pair, across, down)
    assert (start + offsets) * 64 == pytest.approx(by_colour([crop])[0].boxes[0])


def test_a_graft_is_labelled_where_it_lands_on_the_string():
    string, own = ("insulator", (10, 80, 310, 180)), ("broken", (20, 110, 50, 140))
    view, donor = painted([string, own]), painted([string, ("flashover", (250, 115, 275, 140))])
    grafted = [graft(np.random.default_rng(seed), view, donor, CLASSES) for seed in range(20)]
    assert 5 < sum("flashover" in one.truth.objects.labels for one in grafted) < 20
    for one in grafted:
        said, seen = (x.only(["flashover"]) for x in (one.truth.objects, *by_colour([one.pixels])))
        assert seen.boxes == pytest.approx(said.boxes, abs=1)
        assert (inside(said.boxes, np.array([string[1]], float)) == 1).all()
        assert not iou(said.boxes, np.array([own[1]], float)).any()
