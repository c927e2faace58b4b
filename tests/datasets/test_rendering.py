import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from linepatrol.core.boxes import KINDS, centres, hosts
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.synthetic import cutouts, scenes
from linepatrol.datasets.synthetic.assembly import Assembly, assemble
from linepatrol.datasets.synthetic.meshes import plate


@pytest.fixture(scope="module")
def backgrounds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backgrounds")
    Image.new("RGB", (320, 200), (90, 110, 60)).save(folder / "field.jpg")
    return folder


@pytest.fixture(scope="module")
def damaged():
    """The number of a short glass string with one shell missing from its middle."""
    for index in range(2000):
        built = assemble(np.random.default_rng([0, 0, index]))
        is_short = len(built.rims) == 1 and len(built.rims[0]) < 9
        if is_short and built.material == "glass" and [d.disc for d in built.damage] == [3]:
            return index
    raise AssertionError


@pytest.fixture
def square_on(monkeypatch):
    monkeypatch.setattr(cutouts, "STEEPEST", 0.01)


def test_the_labels_are_where_the_pixels_are(damaged, square_on):
    cutout = cutouts.render_cutout(0, damaged)
    string, defect = cutout.objects.only(["insulator"]), cutout.objects.only(["broken"])
    axis, solid = string.axes[0], cutout.pixels[..., 3] > 127
    widths = [solid[:, round(x) - 2 : round(x) + 3].sum(axis=0).max() for x, _ in axis.discs]
    whole = np.delete(widths, 2)[1:-1]  # a ring may stand around either end
    assert whole / axis.width == pytest.approx(1, abs=0.1)
    assert widths[2] < 0.5 * axis.width
    assert (string.discs[0], defect.disc[0], defect.scores[0]) == (len(axis.discs), 3, 1)
    assert np.abs(centres(defect.boxes[0]) - axis.discs[2]).max() < 0.2 * axis.width


def test_damage_behind_a_plate_is_no_target(damaged, square_on, monkeypatch):
    def screened(rng):
        built = assemble(rng)
        corners = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]) * 0.7
        return replace(built, metal=[*built.metal, plate(built.rims[0][2] + corners, [0, 0, 0.1])])

    monkeypatch.setattr(cutouts, "assemble", screened)
    assert cutouts.render_cutout(0, damaged).objects.only(["broken"]).scores.tolist() == [0]


def test_damage_that_is_too_far_or_covered_is_no_target(damaged, square_on):
    cutout = cutouts.render_cutout(0, damaged)
    clear = np.zeros(scenes.SIZE[::-1], bool)

    def score(disc, covered):
        matrix = np.eye(2, 3) * disc / cutout.objects.axes[0].width
        return scenes._labels(scenes.Placed(cutout, matrix), covered).only(["broken"]).scores[0]

    assert [score(40, clear), score(10, clear), score(40, ~clear)] == [1, 0, 0]


def test_the_command_writes_a_set_that_keeps_its_axes(cli, backgrounds, tmp_path):
    cli("data", "render", backgrounds, "-o", "set", "--photos", 3, "--seed", 2)
    cli("data", "convert", "set", "-o", "copy")
    for name in ("set", "copy"):
        dataset = load_dataset(tmp_path / name)
        assert (list(dataset.splits), len(dataset.samples), dataset.warnings) == (["train"], 3, [])
        assert all(sample.rendered for sample in dataset.samples)
        for truth in (sample.truth for sample in dataset.samples):
            strings = truth.objects.join([truth.objects, truth.ignored]).only(["insulator"])
            assert all(axis.visibility.states for axis in truth.objects.only(["insulator"]).axes)
            assert set(strings.kind) <= set(KINDS)
            assert (hosts(truth.objects.only(["broken", "flashover"]), strings) >= 0).all()
    labels = json.loads((tmp_path / "set/train/_annotations.coco.json").read_text())
    assert any(one.get("attributes", {}).get("discs") for one in labels["annotations"])


def test_it_refuses_before_rendering(cli, backgrounds, tmp_path):
    inside = cli("data", "render", backgrounds, "-o", backgrounds / "set", code=2)
    assert "among the backgrounds" in inside.stderr
    (tmp_path / "empty").mkdir()
    assert "no photo" in cli("data", "render", "empty", "-o", "set", code=2).stderr.lower()
    assert not (tmp_path / "set").exists()


def rendered(material, wanted=lambda built: True):
    for index in range(2000):
        built = assemble(np.random.default_rng([0, 0, index]))
        if built.material == material and wanted(built):
            return cutouts.render_cutout(0, index)
    raise AssertionError


@pytest.mark.parametrize("material", ["pin", "composite"])
def test_other_kinds_have_damage_and_no_discs(material, square_on):
    cutout = rendered(material, lambda built: built.damage and np.ptp(built.rims[0]) < 7)
    strings = cutout.objects.only(["insulator"])
    assert (set(strings.kind), set(strings.discs)) == ({material}, {0})
    assert (hosts(cutout.objects.only(["broken", "flashover"]), strings) >= 0).tolist() == [True]


def test_discs_behind_their_neighbours_or_another_string_are_marked():
    rims = np.outer(np.arange(6) * 0.55, [1, 0, 0])

    def states(eye, *others):
        built = Assembly("glass", np.ones(3), rims=[rims, *others])
        ahead = -np.array(eye) / np.linalg.norm(eye)
        frame = np.array([np.cross(ahead, [0, 1, 0]), [0, -1, 0], ahead])
        camera = cutouts.Camera(np.array(eye, float), frame, 1000, np.zeros(2))
        return cutouts._visibility(camera, built, rims).states

    assert states([0, 0, 50]) == states([30, 0, 50]) == ("shown",) * 6
    assert states([50, 0, 12]) == (*["end-on"] * 5, "shown")
    assert states([0, 0, 50], rims + np.array([0, 0.2, 1.5])) == ("covered",) * 6
    assert states([0, 0, 50], rims - np.array([0, 0.2, 1.5])) == ("shown",) * 6


def test_steel_covers_only_the_disc_that_it_crosses(damaged, square_on):
    cutout, covered = cutouts.render_cutout(0, damaged), np.zeros(scenes.SIZE[::-1], bool)
    axis = cutout.objects.axes[0]
    x, half = round(axis.discs[1, 0]), round(axis.width / 6)
    covered[:, x - half : x + half] = True
    seen = scenes._labels(scenes.Placed(cutout, np.eye(2, 3)), covered).axes[0].visibility
    assert np.flatnonzero(~seen.shown).tolist() == [1]
