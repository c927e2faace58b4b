import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from painted import CLASSES
from PIL import Image
from tiny import RECIPES, tiny

import linepatrol
from linepatrol.core.boxes import Detections
from linepatrol.explanation.gradients import Insight
from linepatrol.explanation.measures import measure, points_at
from linepatrol.explanation.probes import Probe, own_vantage, small_vantage
from linepatrol.explanation.rise import d_rise
from linepatrol.model.loading import model_folder
from linepatrol.nets.build import build_net
from linepatrol.photos.photo import Photo

EVERYWHERE = (slice(0, 96), slice(0, 128))
TARGET = Detections.of([[60, 10, 120, 60]], ["broken"])


def judged_by_one_patch(pixels):
    """A detector whose whole reason is known: the brightness at x 90 to 100, y 20 to 30."""
    score = (pixels[20:30, 90:100].mean() - 114) / 141
    return Detections.of([*TARGET.boxes, *TARGET.boxes], ["broken", "flashover"], [score, 1])


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.fixture(scope="module")
def model():
    return linepatrol.load_model()


@pytest.fixture(scope="module")
def defective(flight, model):
    photos = sorted(flight.glob("*.JPG"))
    return next(path for path in photos if len(model.detect(path).only(model.classes.defects)))


def test_d_rise_finds_the_known_reason_and_the_measures_tell_right_from_wrong():
    probe = Probe(np.full((96, 128, 3), 255, np.uint8), EVERYWHERE, TARGET, judged_by_one_patch)
    heat = d_rise(probe, 400, np.random.default_rng(0))
    assert points_at(heat, (88, 18, 102, 32))
    right, wrong, blank = (
        measure(probe, one, np.random.default_rng(0)) for one in (heat, heat.max() - heat, 0 * heat)
    )
    assert (right.points, wrong.points, blank.points) == (True, False, False)
    assert right.chance == 60 * 50 / (128 * 96)
    assert right.areas[0] < 0.05 < right.areas[1] < 0.8 < wrong.areas[0]


def test_a_small_view_gives_the_detection_nearly_its_own_score(model, defective):
    photo = Photo(defective)
    target = model.detect(photo).only(model.classes.defects)[:1]
    own, small = (one(model, photo, target).probe(photo) for one in (own_vantage, small_vantage))
    looks, label = model.looks, target.labels.tolist()
    raw, in_strip = (
        x.only(label).scores[0] for x in (looks(photo), looks.doubts(looks.follow(photo)[1]))
    )
    assert (own.score() + in_strip) / 2 == pytest.approx(raw, abs=1e-4)
    assert small.pixels.size < own.pixels.size
    assert small.score() > 0.7 * own.score()


def test_distant_detections_get_their_own_maps(model, defective):
    one = Photo(defective).view(size=(320, 240))
    photo = Photo(np.hstack([one, one]))
    strings = model.detect(photo).only(model.classes.parents)
    ends = [[strings.boxes[:, 0].argmin()], [strings.boxes[:, 0].argmax()]]
    left, right = (own_vantage(model, photo, strings[i]).probe(photo) for i in ends)
    insight = Insight.of(model)
    maps = [insight.detection_cam(probe) for probe in (left, right)]
    assert points_at(maps[0], left.box)
    assert points_at(maps[1], right.box)
    assert correlation(*maps) < 0.1


def test_random_weights_leave_nothing_of_a_map_but_its_place(small_model, flight):
    """Whatever the weights, detection-cam stays around the cell that made the detection. So maps
    are compared only where they are hot, and there a map that ignored the weights would score 1.
    """
    photo, insight = Photo(flight / "DJI_0001.JPG"), Insight.of(small_model)
    probe = own_vantage(small_model, photo, small_model.detect(photo)[:1]).probe(photo)
    methods = (insight.detection_cam, insight.grad_cam, insight.eigen_cam)
    trained = [method(probe) for method in methods]
    weights = {w: w.clone() for w in insight.net.parameters() if w.ndim > 1}

    def likeness(seed, noise):
        torch.manual_seed(seed)
        for weight, own in weights.items():
            weight.copy_(own.lerp(torch.randn_like(own) * own.std(), noise))
        pairs = [(old, method(probe)) for old, method in zip(trained, methods, strict=True)]
        hot = [np.maximum(old / old.max(), new / (new.max() or 1)) > 0.5 for old, new in pairs]
        return [
            np.nan_to_num(correlation(a[at], b[at])) for (a, b), at in zip(pairs, hot, strict=True)
        ]

    assert min(likeness(0, 0.0005)) > 0.95
    assert np.median([likeness(seed, 1) for seed in range(9)], axis=0).max() < 0.3


def test_grad_cam_weighs_each_channel_by_how_much_it_moves_the_logit(model, defective):
    """Against finite differences, which use no gradient."""
    photo, insight = Photo(defective), Insight.of(model)
    probe = own_vantage(model, photo, model.detect(photo).only(["insulator"])[:1]).probe(photo)
    net, column = insight.net.double(), model.classes.names.index("insulator")
    features = net.backbone(torch.from_numpy(probe.pixels).permute(2, 0, 1)[None].double() / 255)

    def logits(last):
        levels = net.neck([*features[:-1], last])
        return torch.cat(
            [b(x).flatten(2) for b, x in zip(net.head.classes, levels, strict=True)], 2
        )

    last, heat = features[-1], Insight.of(model).grad_cam(probe)
    height, width = last.shape[2:]
    likeliest = tuple(x // 32 for x in np.unravel_index(heat.argmax(), heat.shape))
    plain = logits(last)[0, column]
    cell, cells = int(plain.argmax()), []
    for row, across in np.ndindex(2, 3):
        at = (
            likeliest
            if row == across == 0
            else ((row + 1) * height // 3, (across + 1) * width // 4)
        )
        nudged = logits(last + 1e-6 * last[..., at[0], at[1], None, None])[0, column, cell]
        cells.append((at, max(float(nudged - plain[cell]) / 1e-6, 0) / last[0, 0].numel()))
    found = [heat[32 * row + 16, 32 * across + 16] for (row, across), _ in cells]
    assert max(value for _, value in cells) > 0
    assert found == pytest.approx([value for _, value in cells], abs=0.05 * float(heat.max()))


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_can_be_looked_into(name):
    torch.manual_seed(0)
    insight = Insight(build_net(tiny(name), 3).eval().requires_grad_(False), CLASSES.names)
    pixels = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    probe = Probe(pixels, EVERYWHERE, TARGET, None)
    for method in (insight.detection_cam, insight.grad_cam, insight.eigen_cam):
        assert method(probe).shape == (96, 128)
    assert insight.detection_cam(probe).any()


def test_the_default_needs_no_torch_and_no_weights(defective, cli, tmp_path):
    bare = shutil.copytree(model_folder("default"), tmp_path / "bare")
    (bare / "weights.safetensors").unlink()
    photo = shutil.copy(defective, tmp_path / "<b>&.jpg")
    script = "import sys; sys.modules['torch'] = None; from linepatrol.cli.main import main; main()"
    asked = ["explain", photo, "-o", "why", "--model", bare, "--top", 1, "--masks", 100, "--json"]
    command = [sys.executable, "-c", script, *map(str, asked)]
    summary = json.loads(subprocess.check_output(command, cwd=tmp_path))
    (one,), why = summary["detections"], tmp_path / "why"
    assert one["label"] in CLASSES.defects
    assert summary["left_out"] > 0
    assert one["maps"][0]["points"]
    assert Image.open(why / one["maps"][0]["file"]).format == "JPEG"
    for kind, cloud in one["clouds"].items():
        assert cloud["npy"].endswith(f"_1_{one['label']}_{kind}.npy")
        assert np.load(why / cloud["npy"]).shape == (cloud["points"], 3)
    page = (why / "explanation.html").read_text("utf-8")
    assert "Height is brightness, not depth" in page
    assert "<b>&.jpg" not in page
    refused = cli("explain", photo, "-o", "x", "--model", bare, "--method", "grad-cam", code=2)
    assert "d-rise" in refused.stderr
    assert not (tmp_path / "x").exists()


def test_an_attack_is_shown_beside_the_clean_and_the_defended(defective, cli):
    attack = ["--attack", "tog-vanishing", "--eps", 32, "--steps", 10, "--defended", "default"]
    asked = ["explain", defective, "-o", "why", "--method", "grad-cam", "--top", 1, "--json"]
    (one,) = json.loads(cli(*asked, *attack).stdout)["detections"]
    verdicts = [(heat["scene"], heat["reported"]) for heat in one["maps"]]
    assert verdicts == [("clean", True), ("attacked", False), ("defended", False)]


def test_a_fusion_is_explained_through_its_whole_detector(model, defective):
    fused, photo = linepatrol.load_model(["default", "default"]), Photo(defective)
    target = fused.detect(photo).only(model.classes.defects)[:1]
    probe = small_vantage(fused, photo, target).probe(photo)
    assert probe.pixels.shape == (480, 640, 3)
    assert probe.score() == pytest.approx(target.scores[0], abs=0.02)
    assert probe.score(np.zeros_like(probe.shown)) < 0.1


def test_an_empty_photo_is_not_called_sound_and_a_folder_in_use_is_refused(cli, tmp_path):
    Image.new("RGB", (64, 64)).save(tmp_path / "night.png")
    assert "in use" in cli("explain", "night.png", "-o", ".", code=2).stderr
    assert "0 detections" in cli("explain", "night.png", "-o", "why").stdout
    assert "doesn't show that the line" in (tmp_path / "why/explanation.html").read_text("utf-8")
