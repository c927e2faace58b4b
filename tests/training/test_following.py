"""Training the recipe that follows strings."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from painted import CLASSES

import linepatrol
from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Dataset, Sample, Truth
from linepatrol.inference.strips import StripLooks
from linepatrol.nets.build import build_net
from linepatrol.nets.layers.string_maps import LINE, LINE_KNOWN, map_loss, map_targets
from linepatrol.recipes.load import load_recipe
from linepatrol.training.preparing.data import combine
from linepatrol.training.views.sampler import ViewSampler

PLAIN = {
    "views": {"colour": 0},
    "augment": {"steel": 0, "marks": 0, "weather": 0, "weather_level": 5},
}


@pytest.fixture
def sample(tmp_path):
    """A slanting blue string with a red defect."""
    axis, pixels = Axis.of([[200, 150], [700, 450]], 50), np.zeros((600, 900, 3), np.uint8)
    side = axis.frame[1] * 25
    corners = np.rint([*(axis.ends + side), *(axis.ends[::-1] - side)]).astype(np.int32)
    cv2.fillConvexPoly(pixels, corners, (255, 0, 0))
    cv2.circle(pixels, (450, 300), 12, (255, 0, 255), -1)
    cv2.imwrite(path := tmp_path / "photo.png", pixels)
    objects = Detections.of([axis.box(), [438, 288, 462, 312]], ["insulator", "broken"])
    return Sample(
        path, (900, 600), Truth(objects.with_axes([axis, None]), labelled=frozenset(CLASSES.names))
    )


def test_in_every_kind_of_view_the_labels_follow_the_pixels(sample):
    sampler = ViewSampler([sample], np.ones(1), CLASSES, load_recipe("patrol-strips", PLAIN), 0)
    views = [view for step in range(14) for view in sampler.batch(step)]
    assert {(256, 64), (512, 128), (224, 224)} < {view.size for view in views}
    on_line, on_defect = [], []
    for view in views:
        line = map_targets(view.truth, CLASSES.parents, view.size)[LINE]
        on_line += (view.pixels[2::4, 2::4, 2][line > 0.8] > 127).tolist()
        for x1, y1, x2, y2 in view.truth.objects.only(["broken"]).boxes.astype(int):
            on_defect.append(view.pixels[(y1 + y2) // 2, (x1 + x2) // 2, 0] > 127)
    assert (len(on_line) > 5000, len(on_defect) > 40) == (True, True)
    assert min(np.mean(on_line), np.mean(on_defect)) > 0.97


def test_the_map_loss_is_least_at_the_target_and_blind_where_nothing_is_known(sample):
    wanted = torch.from_numpy(map_targets(sample.truth, CLASSES.parents, (896, 576)))[None]
    right = torch.cat([wanted[:, :2].logit(1e-7), wanted[:, 2:5]], 1)
    assert map_loss(right, wanted).abs().max() < 1e-3
    assert (map_loss(right.roll(4, 2) + 0.2, wanted)[[0, 2]] > 0.1).all()
    wanted[:, LINE_KNOWN:] = 0
    assert map_loss(right.roll(4, 2), wanted)[:2].tolist() == [0, 0]


def test_frozen_statistics_outlast_a_change_of_mode():
    recipe = load_recipe("patrol-strips", {"net": {"backbone": "test_convnext", "width": 16}})
    net = build_net(recipe, 3).eval().train()
    before = [buffer.clone() for buffer in net.buffers()]
    net(torch.rand(2, 3, 64, 64))
    assert all(map(torch.equal, before, net.buffers()))


def test_renders_are_never_held_out_while_there_are_real_photos(flight, sample):
    real = [replace(sample, path=path) for path in sorted(flight.glob("*.JPG"))]
    sets = [real[:2], [replace(one, rendered=True) for one in real[2:]]]
    data = combine([Dataset(str(i), splits={"train": s}) for i, s in enumerate(sets)], (), CLASSES)
    assert [[one.rendered for one in some] for _, some in data.val] == [[False]]


def test_labels_with_no_axis_need_a_model_that_gives_them(cli, flight, tmp_path):
    refused = cli("train", flight, "-o", "none", "--recipe", "patrol-strips", code=2)
    assert "data render" in refused.stderr
    done = cli("train", flight, "-o", "model", "--from", "default", "--epochs", 1)
    assert "Of 8 strings, 8 have an axis" in done.stderr
    nests, learnt = linepatrol.load_model(tmp_path / "model").members
    assert isinstance(learnt.looks, StripLooks)
    default, photo = linepatrol.load_model(), flight / "DJI_0001.JPG"
    assert list(nests.detect(photo, 0)) == list(default.detect(photo, 0).only(["nest"]))
    line = json.loads(cli("detect", flight / "DJI_0001.JPG", "--model", "model").stdout)
    (string,) = (one for one in line["detections"] if one["label"] == "insulator")
    (x1, y1, x2, y2), (left, top, right, bottom) = string["axis"], string["box"]
    first, *others = string["visibility"]
    assert (string["kind"], set(others)) == ("disc", {"shown"})
    assert first in ("shown", "out-of-frame")  # the frame leaves just the room of a fitting
    assert left < x1 < right
    assert left < x2 < right
    assert (y1, y2) == pytest.approx((top, bottom), abs=20)


def test_the_default_still_trains_on_labels_that_have_no_strings(cli, flight, tmp_path):
    (tmp_path / "classes.toml").write_text("[broken]\nrole='defect'")
    options = ("--from", "default", "--classes", "classes.toml", "--preview")
    assert "will not follow strings" not in cli("train", flight, "-o", "model", *options).stderr
    alone = cli("train", flight, "-o", "model", *options, "--no-keep").stderr
    assert "will not follow strings" in alone
    assert "will not look for: flashover, insulator, nest" in alone
