"""The detector that follows strings, on painted photos, with a network that goes by colour."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from painted import CLASSES

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import KINDS, Detections, centres, iou
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.inference.strips import StripLooks
from linepatrol.nets.layers.string_maps import map_targets
from linepatrol.photos.photo import Photo
from linepatrol.recipes.load import load_recipe
from linepatrol.training.preparing.self_labelling import self_labelled

RECIPE = load_recipe("patrol-strips")
SIZE = (2400, 1600)


def string(centre, degrees, discs=14, width=60):
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    places = centre + np.outer(np.arange(discs) - (discs - 1) / 2, along) * 0.55 * width
    return Axis.of(places[[0, -1]] + np.outer([-1, 1], along) * 0.3 * width, width, places)


def paint(strings, defects=()):
    """Strings are blue, with a green dot on each disc. Defects are red."""
    red, green, blue = np.zeros((3, *SIZE[::-1]), np.uint8)
    for axis in strings:
        side = axis.frame[1] * axis.width / 2
        corners = [*(axis.ends + side), *(axis.ends[::-1] - side)]
        cv2.fillConvexPoly(blue, np.rint(corners).astype(np.int32), 255)
        for disc in np.rint(axis.discs).astype(int).tolist():
            cv2.circle(green, disc, round(axis.width / 8), 255, -1)
    for spot in np.rint(defects).astype(int).tolist():
        cv2.circle(red, spot, 15, 255, -1)
    return np.dstack([red, cv2.GaussianBlur(green, (0, 0), 3), blue])


class ByColour:
    """With `blind`, it gives no box for a string, though it maps it."""

    def __init__(self, blind=False):
        self.views, self.blind = [], blind

    def __call__(self, pixels):
        view = pixels[0].copy()
        self.views.append(view)
        view[np.ptp(view, axis=2) < 10] = 0  # the grey beyond the photo
        rows, axes, size = [([0, 0, 1, 1], [0, 0, 0])], [], view.shape[1::-1]
        for channel, scores in ((2, [0.9 * (not self.blind), 0, 0]), (0, [0, 0.8, 0])):
            mask = (view[..., channel] > 127).astype(np.uint8)
            for shape in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
                x, y, w, h = cv2.boundingRect(shape)
                rows.append(([x, y, x + w, y + h], scores))
                if channel == 2 and min(w, h) > 4:
                    corners = cv2.boxPoints(cv2.minAreaRect(shape)) + 0.5
                    if np.hypot(*corners[1] - corners[0]) > np.hypot(*corners[2] - corners[1]):
                        corners = np.roll(corners, 1, axis=0)
                    width = np.hypot(*corners[1] - corners[0]) + 1
                    axes.append(Axis.of(corners.reshape(2, 2, 2).mean(axis=1), width))
        seen = Detections.of(np.zeros((len(axes), 4)), ["insulator"] * len(axes)).with_axes(axes)
        maps = map_targets(Truth(seen), ["insulator"], size)[:5]
        maps[1] = cv2.resize(view[..., 1], maps.shape[:0:-1], interpolation=cv2.INTER_AREA) / 255
        maps[1] = cv2.GaussianBlur(maps[1], (0, 0), 0.8)
        return [*(np.array([column], np.float32) for column in zip(*rows, strict=True)), maps[None]]


def looks(network=None):
    strips = RECIPE.strips.model_copy(update={"turn": 1})  # this network has no cells to turn
    return StripLooks(network or ByColour(), CLASSES, RECIPE.looks, strips, 0.3)


@pytest.mark.parametrize("degrees", [0, 30, 60, 90, 120, 165])
def test_a_string_at_any_slant_is_counted_and_its_damaged_disc_named(degrees):
    true = string([1200, 800], degrees).from_left()
    found = looks()(Photo(paint([true], [true.discs[3]])))
    seen, defect = found.only(["insulator"]), found.only(["broken"])
    assert (seen.discs.tolist(), defect.disc.tolist()) == ([14], [4])
    assert np.abs(seen.axes[0].ends - true.ends).max() < 10
    assert iou(seen.boxes, true.box()[None])[0, 0] > 0.85
    assert defect.boxes[0] == pytest.approx(np.r_[true.discs[3] - 15, true.discs[3] + 15], abs=3)


@pytest.mark.parametrize(("degrees", "discs", "width"), [(0, 8, 40), (45, 30, 40), (70, 10, 70)])
def test_a_strip_has_the_same_pixels_a_disc_whatever_the_string(degrees, discs, width):
    looks(network := ByColour())(Photo(paint([string([1200, 800], degrees, discs, width)])))
    _, strip = network.views
    across = (strip[:, strip.shape[1] // 2, 2] > 127).sum()
    assert (len(strip), across) == (
        RECIPE.strips.height,
        pytest.approx(RECIPE.strips.disc, rel=0.15),
    )


def test_a_near_string_gets_more_pixels_a_disc():
    looks(network := ByColour())(Photo(paint([string([1200, 800], 70, 10, 160)])))
    across = (network.views[1][:, 200, 2] > 127).sum()
    assert across == pytest.approx(RECIPE.strips.near_disc, rel=0.15)


def test_both_of_a_slanting_double_string_are_reported():
    pair = [string([1200, 800 + y], 40, 30) for y in (0, 95)]
    assert iou(*(axis.box()[None] for axis in pair))[0, 0] > 0.7
    found = looks()(Photo(paint(pair, [pair[1].discs[20]])))
    assert found.only(["insulator"]).discs.tolist() == [30, 30]
    assert found.only(["broken"]).disc.tolist() == [21]


def test_a_string_that_runs_off_the_photo_has_no_count():
    true = string([100, 800], 10)
    found = looks()(Photo(paint([true], [true.discs[10]])))
    assert sorted(found.labels) == ["broken", "insulator"]
    assert (found.discs.max(), found.disc.max()) == (0, 0)


def test_a_defect_off_every_string_gets_a_look_and_no_finding():
    found = looks(network := ByColour())(Photo(paint([], [[500, 500]])))
    assert (len(network.views), len(found)) == (2, 0)


def test_a_defect_leads_to_the_string_that_the_first_look_missed():
    true = string([1200, 800], 30, 8)
    found = looks(ByColour(blind=True))(Photo(paint([true], [true.discs[4]])))
    assert sorted(found.labels) == ["broken", "insulator"]
    assert centres(found.only(["broken"]).boxes[0]) == pytest.approx(true.discs[4], abs=3)


def test_no_defect_is_reported_on_a_string_under_its_threshold():
    true = string([1200, 800], 30)
    found = replace(looks(), least=0.99)(Photo(paint([true], [true.discs[4]])))
    assert found.labels.tolist() == ["insulator"]


def test_true_boxes_get_axes_and_false_alarms_are_noted(tmp_path):
    boxed, miscounted, unboxed = (string([x, 800], 60) for x in (500, 1200, 1900))
    path = tmp_path / "photo.png"
    cv2.imwrite(path, paint([boxed, miscounted, unboxed])[..., ::-1])
    objects = Detections.of([boxed.box(), miscounted.box(), [50, 50, 300, 120]], ["insulator"] * 3)
    truth = Truth(replace(objects, discs=np.array([14, 11, 0])), labelled=frozenset(CLASSES.names))
    names = {name: name for name in CLASSES.names}
    (sample,) = self_labelled([Sample(path, SIZE, truth)], looks(), names, CLASSES)
    first, second, empty = sample.truth.objects.axes
    assert np.abs(first.discs - boxed.discs).max() < 4
    assert (second.width, second.discs, empty) == (pytest.approx(60, rel=0.1), None, None)
    assert iou(sample.mistakes.boxes, unboxed.box()[None]).ravel() == pytest.approx([1], abs=0.15)


class OfOneKind(ByColour):
    """It has traits: all that it sees is shown, and of one kind."""

    def __init__(self, kind):
        super().__init__()
        self.traits = np.eye(6, dtype=np.float32)[[KINDS.index(kind), 3]].sum(axis=0)

    def __call__(self, pixels):
        boxes, scores, maps = super().__call__(pixels)
        traits = np.broadcast_to(self.traits[:, None, None], (6, *maps.shape[2:]))
        return boxes, scores, np.concatenate([maps, traits[None]], axis=1)


def test_a_string_has_a_kind_and_a_state_for_each_disc():
    whole, cut = string([1200, 800], 30), string([100, 300], 0)
    found = looks(OfOneKind("disc"))(Photo(paint([whole, cut])))
    cut_off, seen = (found.axes[i].visibility for i in np.argsort(found.boxes[:, 0]))
    assert (found.kind.tolist(), seen.states) == (["disc"] * 2, ("shown",) * 14)
    assert np.abs(seen.points - whole.discs).max() < 4
    assert (cut_off.states[0], cut_off.shown[1:].all()) == ("out-of-frame", True)


def test_a_composite_string_has_no_count():
    found = looks(OfOneKind("composite"))(Photo(paint([string([1200, 800], 30)])))
    assert (found.kind.tolist(), found.discs.tolist()) == (["composite"], [0])


def test_a_pin_is_boxed_again_in_a_close_square_and_searched():
    pin = string([1200, 800], 90, 2, 200)
    found = looks(network := OfOneKind("pin"))(Photo(paint([pin], [[1250, 800]])))
    assert (found.labels.tolist(), found.kind.tolist()) == (["insulator", "broken"], ["pin", ""])
    assert iou(found.boxes[:1], pin.box()[None])[0, 0] > 0.9
    assert {view.shape[:2] for view in network.views[1:]} == {(224, 224)}
