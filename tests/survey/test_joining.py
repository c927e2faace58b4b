from pathlib import Path

import cv2
import numpy as np
import pytest
from flown import CHIP, STRING, shoot, tower_list
from painted import paint

import linepatrol
from linepatrol.photos.photo import Photo
from linepatrol.survey.exports.orders import work_orders


def scene(objects, seed):
    """Painted strings on ground that has features of its own, too dim to pass for a string."""
    blobs = np.random.default_rng(seed).integers(0, 100, (60, 80, 3), np.uint8)
    ground = cv2.resize(blobs, (800, 600), interpolation=cv2.INTER_NEAREST)
    return np.where((painted := paint(objects)).any(axis=2, keepdims=True), painted, ground)


def moved(pixels):
    turn = cv2.getRotationMatrix2D((400, 300), 4, 1.05) + np.array([[0, 0, 20], [0, 0, -35]])
    return cv2.warpAffine(pixels, turn, pixels.shape[1::-1])


@pytest.fixture
def pair(tmp_path, following):
    def inspect(first, second, east=3):
        for n, pixels in enumerate((first, second)):
            shoot(tmp_path / f"in/{n}.jpg", [], n * east, -12, n * 5, pixels=pixels)
        towers = [("a", 0, 0, 2), ("b", 300, 0, 2)]
        listed = tower_list(tmp_path / "t.csv", towers, "tower,lat,lon,strings")
        return linepatrol.inspect(tmp_path / "in", tmp_path / "survey", following, towers=listed)

    return inspect


def test_one_defect_in_overlapping_photos_is_one_finding_on_one_string(pair):
    survey = pair(first := scene([STRING, CHIP], 0), moved(first))
    assert [len(one.sightings) for one in survey.findings] == [2]
    assert survey.towers[0].remarks.startswith("1 of 2 strings seen; ")
    assert survey.superseded == 0


def test_the_next_disc_is_another_finding_in_the_same_work_order(pair):
    survey = pair(
        scene([STRING, CHIP], 0), moved(scene([STRING, ("broken", (345, 240, 385, 280))], 0))
    )
    assert [len(one.sightings) for one in survey.findings] == [1, 1]
    assert [len(order.findings) for order in work_orders(survey)[1]] == [2]


def test_a_twin_string_before_other_ground_is_not_joined(pair):
    survey = pair(scene([STRING, CHIP], 0), scene([STRING, CHIP], 1))
    # Neither are they surely two strings.
    assert (len(survey.findings), survey.towers[0].strings) == (2, 1)


def test_nothing_is_joined_across_towers(pair):
    first = scene([STRING, CHIP], 0)
    assert len(pair(first, moved(first), east=300).findings) == 2


def test_real_defects_join_with_themselves_and_with_no_other(shared, tmp_path):
    originals = sorted((shared / "data/idid/val").glob("*.jpg"))[::5]
    (tmp_path / "in").mkdir()
    for path in originals:
        pixels = Photo(path).view()[..., ::-1]
        cv2.imwrite(tmp_path / f"in/{path.stem}a.jpg", pixels)
        cv2.imwrite(tmp_path / f"in/{path.stem}b.jpg", pixels[12:, 30:] * 0.9)
    findings = linepatrol.inspect(tmp_path / "in", tmp_path / "survey").findings
    assert all(len({s.photo.stem[:-1] for s in one.sightings}) == 1 for one in findings)
    assert sum(len(one.sightings) == 2 for one in findings) >= 5


@pytest.mark.parametrize(("lowered", "joined"), [(0, [[306, 382]]), (36, [])])
def test_real_shots_of_one_string_join_although_the_ground_has_moved_behind_it(
    shared, model, tmp_path, lowered, joined
):
    """With the true boxes, so that no change of model moves it; or with one photo's a disc lower.

    Each shows a plain burn, and a faint one that is too featureless to be sure of.
    """
    samples = linepatrol.load_dataset(shared / "data/idid/test").samples
    first, second = (s for s in samples if s.path.stem in ("130012", "130013"))
    objects = second.truth.objects
    down = np.outer(objects.among(["flashover"]), [0, lowered, 0, lowered])
    boxes = {"130012": first.truth.objects, "130013": objects.with_boxes(objects.boxes + down)}
    model.detector = lambda photo: boxes[Path(photo.name).stem]
    findings = linepatrol.inspect([first.path, second.path], tmp_path / "survey", model).findings
    lefts = [sorted(round(sighting.box[0]) for sighting in f.sightings) for f in findings]
    assert [pair for pair in lefts if len(pair) > 1] == joined
    assert len(findings) == 4 - len(joined)
